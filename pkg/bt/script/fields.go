package script

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/bt-executor/bt_executor/internal/suggest"
)

// CheckFields returns an error for the first field or item that s reads and that cannot be there.
// For a name, example gives a value with the same fields, or the unset Value if they are not known.
// The first item of a list stands for all.
func (s *Script) CheckFields(example func(name string) Value) error {
	c := &fieldCheck{example: example, known: map[ast.Node]Value{}}
	for _, statement := range s.statements {
		ast.Walk(&statement, c)
	}
	return c.err
}

type fieldCheck struct {
	example func(name string) Value
	known   map[ast.Node]Value
	err     error
}

// Visit sees a node after those below it.
func (c *fieldCheck) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		c.known[n] = c.example(n.Value)
	case *ast.MemberNode:
		if of := c.known[n.Node]; of.IsSet() && c.err == nil {
			c.known[n], c.err = memberOf(of, n)
		}
	}
}

func memberOf(of Value, n *ast.MemberNode) (Value, error) {
	name, isNamed := n.Property.(*ast.StringNode)
	switch data := of.Any().(type) {
	case map[string]any:
		if !isNamed {
			break
		}
		if field, found := data[name.Value]; found {
			return ValueOf(field), nil
		}
		fields := slices.Sorted(maps.Keys(data))
		return Value{}, fmt.Errorf("%v has no field %q (it has %s)%s",
			n.Node, name.Value, strings.Join(fields, ", "), suggest.DidYouMean(name.Value, fields))
	case []any:
		if isNamed {
			return Value{}, fmt.Errorf("%v is a list, and has no field %q", n.Node, name.Value)
		}
		if len(data) > 0 {
			return ValueOf(data[0]), nil
		}
	case bool, int64, float64, string:
		return Value{}, fmt.Errorf("%v has no fields or items", n.Node)
	}
	return Value{}, nil
}
