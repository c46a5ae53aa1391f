// Package xmltree reads the XML of a behavior tree file, as people really write and save it,
// into elements that know their line.
package xmltree

import (
	"bytes"
	"encoding/xml"
	"errors"
	"regexp"
	"strings"

	"github.com/beevik/etree"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxDepth is how deep elements may be nested.
const maxDepth = 5000

// Element is an XML element.
type Element struct {
	Tag      string
	Attrs    []Attr
	Children []*Element
	Text     string // kept only inside a TreeNodesModel
	Line     int
}

// Attr is an attribute.
type Attr struct{ Name, Value string }

// Attr returns the value of the named attribute.
func (e *Element) Attr(name string) (string, bool) {
	for i := range e.Attrs {
		if e.Attrs[i].Name == name {
			return e.Attrs[i].Value, true
		}
	}
	return "", false
}

// Problem is something wrong at a line of the file.
type Problem struct {
	Line    int
	Message string
}

// Budget is how much more may be read. Several files can draw on one.
type Budget struct{ Elements, Attributes int }

// Parse returns the <root> element, or nil if a problem made the rest unreadable.
// A problem quotes the file only once the file has shown itself to be a tree, by starting with <root>.
func Parse(data []byte, budget *Budget) (*Element, []Problem) {
	text, err := decode(data)
	if err != nil {
		return nil, []Problem{{1, "the file's encoding is not supported; save it as UTF-8"}}
	}
	m := mender{rest: text, line: 1, outLine: 1, budget: budget}
	m.elements = make([]Element, 0, max(0, min(strings.Count(text, "<")-strings.Count(text, "</"), budget.Elements)))
	m.attrs = make([]Attr, 0, max(0, min(strings.Count(text, `"`)/2, budget.Attributes)))
	m.open, m.seen = make([]openTag, 0, 16), make([]string, 0, 8)
	m.out.Grow(len(text) / 4)
	if !m.document() {
		return nil, m.problems
	}

	doc := etree.NewDocument()
	doc.ReadSettings.PreserveDuplicateAttrs = true
	doc.ReadSettings.MaxDepth = maxDepth
	if _, err := doc.ReadFrom(&m.out); err != nil {
		problem := Problem{1, err.Error()}
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			problem = Problem{syntax.Line, syntax.Msg}
		}
		return nil, append(m.problems, problem)
	}
	c := converter{m.elements, make([]*Element, len(m.elements))}
	return c.convert(doc.Root()), m.problems
}

var (
	declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*encoding\s*=\s*["']([^"']*)`)
	lineEnds         = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// decode returns the file as UTF-8 with plain line ends. A byte-order mark outranks the declaration.
func decode(data []byte) (text string, err error) {
	declared, err := declaredDecoder(data)
	if err != nil {
		return "", err
	}
	text, _, err = transform.String(unicode.BOMOverride(declared), string(data))
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	return text, err
}

func declaredDecoder(data []byte) (transform.Transformer, error) {
	m := declaredEncoding.FindSubmatch(data[:min(len(data), 200)])
	// A declaration that can be read byte by byte is not in UTF-16, whatever it says.
	if m == nil || bytes.HasPrefix(bytes.ToLower(m[1]), []byte("utf")) {
		return transform.Nop, nil
	}
	encoding, _ := ianaindex.IANA.Encoding(string(m[1]))
	if encoding == nil {
		return nil, errors.ErrUnsupported
	}
	return encoding.NewDecoder(), nil
}

// converter completes the mender's elements with what etree has read.
type converter struct {
	elements []Element
	children []*Element
}

func (c *converter) convert(from *etree.Element) *Element {
	e := &c.elements[0]
	c.elements = c.elements[1:]
	e.Text = strings.TrimSpace(from.Text())
	decoded := from.Attr
	for i := range e.Attrs {
		if e.Attrs[i].Name == "" {
			e.Attrs[i], decoded = Attr{decoded[0].FullKey(), decoded[0].Value}, decoded[1:]
		}
	}
	count := 0
	for range from.ChildElementsSeq() {
		count++
	}
	e.Children, c.children = c.children[:0:count], c.children[count:]
	for child := range from.ChildElementsSeq() {
		e.Children = append(e.Children, c.convert(child))
	}
	return e
}
