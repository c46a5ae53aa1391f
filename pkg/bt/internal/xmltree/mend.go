package xmltree

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// mender is the pass before etree. It notes each element's line, finds repeated attributes and
// unmatched tags, escapes the bare < and & that people write in scripts, and drops comments (which
// may hold "--") and all else that a tree does not need. Its output keeps the line numbers.
//
// Its methods report whether reading can go on.
type mender struct {
	rest     string // the input still to read
	line     int
	out      bytes.Buffer
	outLine  int
	elements []Element // in document order, with their lines and attributes
	attrs    []Attr    // room for those
	open     []openTag
	seen     []string // the attributes of the current tag
	budget   *Budget
	problems []Problem
}

type openTag struct {
	name string
	line int
}

func (m *mender) failf(line int, format string, args ...any) bool {
	m.problems = append(m.problems, Problem{line, fmt.Sprintf(format, args...)})
	return false
}

func (m *mender) take(n int) string {
	taken := m.rest[:n]
	m.rest = m.rest[n:]
	m.line += strings.Count(taken, "\n")
	return taken
}

func (m *mender) at(prefix string) bool { return strings.HasPrefix(m.rest, prefix) }

func (m *mender) accept(prefix string) bool {
	found := m.at(prefix)
	if found {
		m.rest = m.rest[len(prefix):]
	}
	return found
}

func (m *mender) skipSpace() {
	rest, i := m.rest, 0
	for ; i < len(rest) && rest[i] <= ' '; i++ {
		if rest[i] == '\n' {
			m.line++
		}
	}
	if i > 0 {
		m.rest = rest[i:]
	}
}

// xmlName is the name of an element or an attribute.
type xmlName struct {
	text string
	// plain is set for a name that is sure to be legal and has no namespace, so that etree need not check it.
	plain bool
}

func (m *mender) name() xmlName {
	rest, i, all := m.rest, 0, byteClass(0)
	for ; i < len(rest) && byteClasses[rest[i]]&inName != 0; i++ {
		all |= byteClasses[rest[i]]
	}
	m.rest = rest[i:]
	return xmlName{rest[:i], i > 0 && rest[0] >= 'A' && all&notInPlainName == 0}
}

// short spares etree all but the first letter of a plain tag.
func (n xmlName) short() string {
	if n.plain {
		return n.text[:1]
	}
	return n.text
}

// byteClass is a set of facts about a byte. The union over a text says what it holds.
type byteClass uint8

const (
	inName byteClass = 1 << iota
	notInPlainName
	notPrintable // as ASCII
	ampersand
)

var byteClasses = func() (classes [256]byteClass) {
	for c := range classes {
		switch {
		case 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-' || c == '.':
			classes[c] = inName
		case c == ':':
			classes[c] = inName | notInPlainName
		case c >= utf8.RuneSelf:
			classes[c] = inName | notInPlainName | notPrintable
		case c < ' ' || c > '~':
			classes[c] = notPrintable
		case c == '&':
			classes[c] = ampersand
		}
	}
	return classes
}()

// until returns what precedes end, and moves past both.
func (m *mender) until(end, what string) (string, bool) {
	length := strings.Index(m.rest, end)
	if length < 0 {
		return "", m.failf(m.line, "%s is not closed with %s", what, end)
	}
	return m.take(length + len(end))[:length], true
}

// skipAsides moves past white space, comments and declarations.
func (m *mender) skipAsides() bool {
	for ok := true; ok; {
		switch m.skipSpace(); {
		case m.accept("<!--"):
			_, ok = m.until("-->", "the comment")
		case m.accept("<?"):
			_, ok = m.until("?>", "the declaration")
		case m.accept("<!DOCTYPE"):
			var head string
			if head, ok = m.until(">", "the DOCTYPE"); strings.Contains(head, "[") {
				return m.failf(m.line, "a DOCTYPE with declarations of its own is not supported")
			}
		default:
			return true
		}
	}
	return false
}

func (m *mender) document() bool {
	if !m.skipAsides() {
		return false
	}
	if m.rest == "" {
		return m.failf(1, "the file is empty")
	}
	if strings.Contains(m.rest[:min(len(m.rest), 4)], "\x00") {
		return m.failf(1, "not a behavior tree file, or UTF-16 without a byte-order mark; save it as UTF-8")
	}
	if !m.accept("<") || m.name().text != "root" {
		return m.failf(m.line, "not a behavior tree file: it does not start with <root>")
	}
	for ok := m.startTag(xmlName{"root", true}); len(m.open) > 0 || !ok; ok = m.content() {
		if !ok {
			return false
		}
	}
	if !m.skipAsides() {
		return false
	}
	return !m.at("<") || m.failf(m.line, "there is more after </root>")
}

// content reads the next piece inside an element.
func (m *mender) content() bool {
	keepText := len(m.open) > 2 && m.open[1].name == "TreeNodesModel"
	if !keepText {
		m.skipSpace()
	}
	length := 0
	if !m.at("<") {
		length = strings.IndexByte(m.rest, '<')
	}
	switch {
	case length < 0:
		last := m.open[len(m.open)-1]
		return m.failf(last.line, "<%s> is never closed", last.name)
	case length > 0:
		line, text := m.line, m.take(length)
		return !keepText || m.escape(text, line)
	case m.accept("</"):
		return m.endTag()
	case m.accept("<![CDATA["):
		line := m.line
		text, ok := m.until("]]>", "the CDATA section")
		return ok && (!keepText || m.escape(strings.ReplaceAll(text, "&", "&amp;"), line))
	case m.at("<!--") || m.at("<?"):
		return m.skipAsides()
	}
	m.rest = m.rest[1:]
	return m.startTag(m.name())
}

func (m *mender) startTag(tag xmlName) bool {
	line, name := m.line, tag.text
	switch m.budget.Elements--; {
	case name == "":
		return m.failf(line, "expected an element's name after <")
	case m.budget.Elements < 0:
		return m.failf(line, "there are more elements than the limit")
	case len(m.open) == maxDepth:
		return m.failf(line, "elements are nested deeper than the limit of %d", maxDepth)
	}
	m.elements = append(m.elements, Element{Tag: name, Line: line})
	m.out.WriteByte('<')
	m.out.WriteString(tag.short())
	m.seen = m.seen[:0]
	for {
		m.skipSpace()
		// Line breaks go inside tags, where they cost etree no text node.
		for ; m.outLine < m.line; m.outLine++ {
			m.out.WriteByte('\n')
		}
		switch {
		case m.accept("/>"):
			m.out.WriteString("/>")
			return true
		case m.accept(">"):
			m.out.WriteByte('>')
			m.open = append(m.open, openTag{name, line})
			return true
		case !m.attribute(name):
			return false
		}
	}
}

// MaxAttributes bounds the work that is quadratic in the attributes of one element.
const MaxAttributes = 500

func (m *mender) attribute(tag string) bool {
	line, key := m.line, m.name()
	name := key.text
	m.skipSpace()
	if name == "" || !m.accept("=") {
		return m.failf(line, `expected name="value", > or /> in <%s>; is a quote or a bracket missing?`, tag)
	}
	if m.budget.Attributes--; m.budget.Attributes < 0 || len(m.seen) == MaxAttributes {
		return m.failf(line, "there are more attributes than the limit")
	}
	if m.skipSpace(); !m.at(`"`) && !m.at("'") {
		return m.failf(line, `the value of %s needs straight quotes: %[1]s="..."`, name)
	}
	quote := m.rest[:1]
	m.rest = m.rest[1:]
	value, ok := m.until(quote, "the value")
	if slices.Contains(m.seen, name) {
		m.failf(line, "<%s> has the attribute %s twice", tag, name)
		return ok && len(m.problems) < MaxAttributes
	}
	m.seen = append(m.seen, name)
	if decoded, isPlain := plainValue(value); isPlain && key.plain {
		m.keep(Attr{name, decoded})
		return ok
	}
	m.keep(Attr{}) // for etree to fill in
	m.out.WriteByte(' ')
	m.out.WriteString(name)
	m.out.WriteString(`="`)
	ok = ok && m.escape(value, line)
	m.out.WriteByte('"')
	return ok
}

// plainValue decodes a value that is printable ASCII with no numeric reference. Most
// are, and sparing etree those takes a quarter off the time of a load.
func plainValue(value string) (decoded string, isPlain bool) {
	var all byteClass
	for i := range len(value) {
		all |= byteClasses[value[i]]
	}
	switch {
	case all&notPrintable != 0:
		return "", false
	case all&ampersand == 0:
		return value, true
	default:
		return unescape(value)
	}
}

// keep adds an attribute to the latest element.
func (m *mender) keep(a Attr) {
	m.attrs = append(m.attrs, a)
	m.elements[len(m.elements)-1].Attrs = slices.Clip(m.attrs[len(m.attrs)-len(m.seen):])
}

func (m *mender) endTag() bool {
	line, tag, last := m.line, m.name(), m.open[len(m.open)-1]
	name := tag.text
	if name != last.name {
		return m.failf(line, "found </%s>, but <%s> from line %d is still open", name, last.name, last.line)
	}
	if m.skipSpace(); !m.accept(">") {
		return m.failf(line, "expected > after </%s", name)
	}
	m.open = m.open[:len(m.open)-1]
	m.out.WriteString("</")
	m.out.WriteString(tag.short())
	m.out.WriteByte('>')
	return true
}

var numericReference = regexp.MustCompile(`^&#(?:[0-9]{1,7}|x[0-9a-fA-F]{1,6});`)

// cutNamedReference returns what the reference at the start of s stands for, and the rest.
func cutNamedReference(s string) (text, rest string, found bool) {
	switch {
	case strings.HasPrefix(s, "&lt;"):
		return "<", s[len("&lt;"):], true
	case strings.HasPrefix(s, "&gt;"):
		return ">", s[len("&gt;"):], true
	case strings.HasPrefix(s, "&amp;"):
		return "&", s[len("&amp;"):], true
	case strings.HasPrefix(s, "&quot;"):
		return `"`, s[len("&quot;"):], true
	case strings.HasPrefix(s, "&apos;"):
		return "'", s[len("&apos;"):], true
	}
	return s[:1], s[1:], false
}

// unescape replaces named references, and leaves a bare & as it is. It gives up at a numeric one.
func unescape(s string) (string, bool) {
	out := make([]byte, 0, 128)
	for at := strings.IndexByte(s, '&'); at >= 0; at = strings.IndexByte(s, '&') {
		if strings.HasPrefix(s[at:], "&#") {
			return "", false
		}
		text, rest, _ := cutNamedReference(s[at:])
		out, s = append(append(out, s[:at]...), text...), rest
	}
	return string(append(out, s...)), true
}

func startsWithReference(s string) bool {
	if _, _, found := cutNamedReference(s); found {
		return true
	}
	return strings.HasPrefix(s, "&#") && numericReference.MatchString(s[:min(len(s), len("&#1234567;"))])
}

func (m *mender) escape(text string, line int) bool {
	if !utf8.ValidString(text) {
		return m.failf(line, `the text is not UTF-8; save the file as UTF-8, or declare its encoding: <?xml version="1.0" encoding="ISO-8859-1"?>`)
	}
	written := 0
	for i := range len(text) {
		escaped := ""
		switch c := text[i]; {
		case c > '>':
		case c == '\n':
			m.outLine++
		case c == '<':
			escaped = "&lt;"
		case c == '>' && i > 0 && text[i-1] == ']':
			escaped = "&gt;"
		case c == '"':
			escaped = "&quot;"
		case c == '&' && !startsWithReference(text[i:]):
			escaped = "&amp;"
		}
		if escaped != "" {
			m.out.WriteString(text[written:i])
			m.out.WriteString(escaped)
			written = i + 1
		}
	}
	m.out.WriteString(text[written:])
	return true
}
