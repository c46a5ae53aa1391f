package scenario

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// variable matches $name and ${name}, and $$ for a dollar sign.
var variable = regexp.MustCompile(`\$(?:\$|[A-Za-z_]\w*|\{\w+\})`)

// row is one line of a "for each" table.
type row struct {
	columns []pair
	used    map[string]bool
}

// expander copies YAML with its aliases resolved and its variables filled in.
// One budget covers a file, since both can multiply its size.
type expander struct {
	*reader
	spent int
}

func (e *expander) exhausted() bool { return e.spent > mostValues }

// expand leaves dollar signs alone if r is nil.
func (e *expander) expand(n *yaml.Node, r *row, depth int) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	within := !e.exhausted()
	if e.spent += 1 + len(n.Value)/64; depth > deepestValue {
		e.spent += mostValues
	}
	if e.exhausted() {
		if within {
			e.errorf(n, "with aliases and tables written out, the file has more than %d values or %d levels", mostValues, deepestValue)
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Line: n.Line}
	}
	if n.Kind == yaml.ScalarNode && r != nil {
		return e.fill(n, r)
	}
	out := *n
	out.Content = make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		out.Content[i] = e.expand(child, r, depth+1)
	}
	if out.Kind == yaml.MappingNode {
		out.Content = merged(out.Content)
	}
	return &out
}

// merged replaces YAML's "<<" by the entries that it brings and that are not there yet.
func merged(content []*yaml.Node) []*yaml.Node {
	var entries, sources []*yaml.Node
	present := map[string]bool{}
	for entry := range slices.Chunk(content, 2) {
		brought := items(entry[1])
		if entry[0].ShortTag() == "!!merge" && !slices.ContainsFunc(brought, func(n *yaml.Node) bool { return n.Kind != yaml.MappingNode }) {
			sources = append(sources, brought...)
		} else {
			entries, present[entry[0].Value] = append(entries, entry...), true
		}
	}
	for _, source := range sources {
		for entry := range slices.Chunk(source.Content, 2) {
			if !present[entry[0].Value] {
				entries, present[entry[0].Value] = append(entries, entry...), true
			}
		}
	}
	return entries
}

func (e *expander) fill(n *yaml.Node, r *row) *yaml.Node {
	lookup := func(match string) *yaml.Node {
		if match == "$$" {
			return &yaml.Node{Kind: yaml.ScalarNode, Value: "$", Line: n.Line}
		}
		name := strings.Trim(match, "${}")
		for _, column := range r.columns {
			if column.key.Value == name {
				r.used[name] = true
				return e.expand(column.value, nil, 0)
			}
		}
		e.errorf(n, "a row of \"for each\" has no value for %s", match)
		return n
	}
	match := variable.FindString(n.Value)
	if match == "" {
		return n
	}
	if match == n.Value {
		return lookup(match)
	}
	filled := *n
	filled.Value = variable.ReplaceAllStringFunc(n.Value, func(match string) string { return flow(lookup(match)) })
	filled.Tag = "" // so that -$x can be a number
	return &filled
}
