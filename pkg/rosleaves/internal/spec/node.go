package spec

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/internal/yamlfile"
)

// maxNodes bounds a file once its aliases are expanded.
const maxNodes = 200_000

// Pos is where something was written.
type Pos struct {
	File string
	Line int
	// Shipped marks the files that are built into the program.
	Shipped bool
}

// Given reports whether the thing was written at all.
func (p Pos) Given() bool { return p.Line > 0 }

// Errorf returns an error at this position.
func (p Pos) Errorf(format string, args ...any) *Error {
	return &Error{Pos: p, Err: fmt.Errorf(format, args...)}
}

// Error is a fault in a leaves file.
type Error struct {
	Pos
	Err error
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// node is YAML with its aliases expanded and its file remembered. It does not change once it is built.
type node struct {
	Pos
	kind   yaml.Kind
	scalar *yaml.Node
	items  []*node
	pairs  []pair
}

type pair struct {
	key string
	Pos
	value *node
}

func (n *node) isNull() bool { return n.kind == yaml.ScalarNode && n.scalar.ShortTag() == "!!null" }

func (n *node) get(key string) *node {
	if i := slices.IndexFunc(n.pairs, func(p pair) bool { return p.key == key }); i >= 0 {
		return n.pairs[i].value
	}
	return nil
}

// Document is one parsed file.
type Document struct {
	// Unreadable is set when the file is not YAML.
	Unreadable bool

	root *node // nil if the file is empty
	errs []*Error
}

// Parse reads one file. Its errors are reported by Merge.
func Parse(name string, content []byte, shipped bool) *Document {
	p := &parser{file: Pos{File: name, Shipped: shipped}}
	document := &Document{}
	for parsed, err := range yamlfile.Documents(content) {
		if err != nil {
			line, message := yamlfile.Explain(content, err)
			return &Document{Unreadable: true, errs: []*Error{p.at(line).Errorf("%s", message)}}
		}
		switch root := p.convert(parsed); {
		case p.nodes > maxNodes:
			// What is left of the file would only add errors of its own.
			return &Document{Unreadable: true, errs: []*Error{p.tooLarge}}
		case root.isNull():
		case root.kind != yaml.MappingNode:
			p.errs = append(p.errs, root.Errorf("a leaves file is a map of sections, such as inputs and actions"))
		case document.root != nil:
			p.errs = append(p.errs, root.Errorf("a second YAML document begins here; remove the --- before it"))
		default:
			document.root = root
		}
	}
	document.errs = p.errs
	return document
}

type parser struct {
	file     Pos
	errs     []*Error
	nodes    int
	tooLarge *Error
	// expanding holds the anchors being expanded, to catch one that contains itself.
	expanding []*yaml.Node
}

func (p *parser) at(line int) Pos {
	pos := p.file
	pos.Line = max(line, 1)
	return pos
}

func (p *parser) convert(y *yaml.Node) *node {
	n := &node{Pos: p.at(y.Line), kind: y.Kind, scalar: y}
	null := &node{Pos: n.Pos, kind: yaml.ScalarNode, scalar: &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}}
	if p.nodes++; p.nodes > maxNodes {
		if p.nodes == maxNodes+1 {
			p.tooLarge = n.Errorf("the file exceeds the limit of %d values", maxNodes)
		}
		return null
	}
	if strings.HasPrefix(y.Tag, "!") && !strings.HasPrefix(y.Tag, "!!") {
		p.errs = append(p.errs, n.Errorf("YAML takes %s for a tag; put an expression that starts with ! in quotes", y.Tag))
	}
	switch y.Kind {
	case yaml.AliasNode:
		if slices.Contains(p.expanding, y.Alias) {
			p.errs = append(p.errs, n.Errorf("the anchor %s contains itself", y.Value))
			return null
		}
		p.expanding = append(p.expanding, y.Alias)
		n = p.convert(y.Alias)
		p.expanding = p.expanding[:len(p.expanding)-1]
	case yaml.SequenceNode:
		for _, item := range y.Content {
			n.items = append(n.items, p.convert(item))
		}
	case yaml.MappingNode:
		// To YAML, an unquoted {key} is a map with one key and no value.
		if c := y.Content; y.Style&yaml.FlowStyle != 0 && len(c) == 2 && c[1].ShortTag() == "!!null" && c[1].Value == "" {
			n.kind, n.scalar = yaml.ScalarNode, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: "{" + c[0].Value + "}"}
		} else {
			n.pairs = p.pairs(y.Content)
		}
	}
	return n
}

func (p *parser) pairs(content []*yaml.Node) []pair {
	var own, inherited []pair
	lines := map[string]int{}
	for i := 0; i < len(content); i += 2 {
		key, value := content[i], p.convert(content[i+1])
		if key.ShortTag() == "!!merge" {
			for _, source := range append([]*node{value}, value.items...) {
				inherited = append(inherited, source.pairs...)
			}
		} else if line, twice := lines[key.Value]; twice {
			p.errs = append(p.errs, p.at(key.Line).Errorf("%s is given twice, first on line %d", key.Value, line))
		} else {
			lines[key.Value] = key.Line
			own = append(own, pair{key.Value, p.at(key.Line), value})
		}
	}
	for _, extra := range inherited {
		if _, given := lines[extra.key]; !given {
			lines[extra.key] = extra.Line
			own = append(own, extra)
		}
	}
	return own
}
