package script

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/vm/runtime"
)

// These few of expr's functions are common in guards, and run here without boxing their numbers.
var (
	unaryMath  = map[string]func(float64) float64{"abs": math.Abs, "ceil": math.Ceil, "floor": math.Floor, "round": math.Round}
	binaryMath = map[string]func(x, y float64) float64{"min": math.Min, "max": math.Max}
)

func isMath(n *ast.BuiltinNode) bool {
	return unaryMath[n.Name] != nil || binaryMath[n.Name] != nil && len(n.Arguments) > 1
}

func (c *compiler) mathCall(n *ast.BuiltinNode) numberFunc {
	result := c.number(n.Arguments[0], false)
	if apply := unaryMath[n.Name]; apply != nil {
		return func() (float64, bool) {
			f, known := result()
			return apply(f), known
		}
	}
	for _, argument := range n.Arguments[1:] {
		result = combined(binaryMath[n.Name], result, c.number(argument, false))
	}
	return result
}

// function returns one of expr's functions, except those that take a predicate or deal with the
// wall clock, which would make a tree run differently in a test or a replay.
func function(name string) *builtin.Function {
	i, ok := builtin.Index[name]
	if !ok || builtin.Builtins[i].Predicate || slices.Contains([]string{"now", "date", "duration", "timezone"}, name) {
		return nil
	}
	return builtin.Builtins[i]
}

func checkCall(name string, arguments int) error {
	switch f := function(name); {
	case f == nil:
		return fmt.Errorf("there is no function %s", Text(name).brief())
	case f.Fast != nil && arguments != 1:
		return fmt.Errorf("%s takes one argument", name)
	case arguments == 0:
		return fmt.Errorf("%s needs an argument", name)
	}
	return nil
}

func (c *compiler) values(nodes []ast.Node) []valueFunc {
	values := make([]valueFunc, len(nodes))
	for i, node := range nodes {
		values[i] = c.value(node)
	}
	return values
}

func (c *compiler) call(n *ast.BuiltinNode) valueFunc {
	p, f, arguments := c.Program, function(n.Name), c.values(n.Arguments)
	boxed := make([]any, len(arguments))
	walks := !slices.Contains([]string{"len", "first", "last", "get", "type"}, n.Name) // these take no longer on a large value
	return func() Value {
		known, work := true, 0
		for i, argument := range arguments {
			v := argument()
			known = known && !v.IsUnknown()
			boxed[i], work = forExpr(v), work+dataBytes(v)
		}
		if !known || walks && !p.spend(work) {
			return Unknown()
		}
		result := p.fromExpr(f.Name, func() (any, error) { return invoke(f, boxed) })
		if walks && !p.spend(dataBytes(result)) {
			return Unknown()
		}
		return result
	}
}

func invoke(f *builtin.Function, arguments []any) (any, error) {
	switch {
	case f.Fast != nil:
		return f.Fast(arguments[0]), nil
	case f.Safe != nil:
		result, _, err := f.Safe(maxText, arguments...)
		return result, err
	default:
		return f.Func(arguments...)
	}
}

// forExpr returns v as expr's functions like it.
func forExpr(v Value) any {
	if i, ok := v.AsInt(); ok {
		return int(i)
	}
	return v.Any()
}

// fromExpr runs a piece of expr's runtime, which reports bad arguments by panicking.
func (p *Program) fromExpr(what string, run func() (any, error)) (v Value) {
	defer func() {
		if problem := recover(); problem != nil {
			v = p.failf("%s: %v", what, problem)
		}
	}()
	result, err := run()
	if err != nil {
		return p.failf("%s: %w", what, err)
	}
	return p.fromData(what, result)
}

func (p *Program) fromData(what string, data any) Value {
	v := ValueOf(data)
	if !v.IsSet() {
		return p.failf("%s has no value", what)
	}
	// A sensor says NaN for "not measured", and no guard should take that for a reading.
	if f, ok := v.AsReal(); ok && math.IsNaN(f) || !p.fits(len(v.text)) {
		return Unknown()
	}
	return v
}

// member compiles a.b.c[i] as one walk, so that only its end becomes a Value.
func (c *compiler) member(n *ast.MemberNode) valueFunc {
	var path []ast.Node
	var of ast.Node = n
	for m, ok := n, true; ok; m, ok = of.(*ast.MemberNode) {
		path, of = append(path, m.Property), m.Node
	}
	slices.Reverse(path)
	p, object, keys := c.Program, c.value(of), c.values(path)
	return func() Value {
		v := object()
		if v.IsUnknown() {
			return v
		}
		if v.Kind() != KindObject {
			return p.failf("%s has no fields or items", v.brief())
		}
		data := v.Any()
		for _, key := range keys {
			var ok bool
			if data, ok = p.fetch(data, key()); !ok {
				return Unknown()
			}
		}
		return p.fromData("the field", data)
	}
}

func (p *Program) fetch(from any, key Value) (any, bool) {
	if key.IsUnknown() {
		return nil, false
	}
	if fields, ok := from.(map[string]any); ok {
		field, found := fields[key.text]
		if !found {
			p.failf("there is no field %s among %s", key.brief(), strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
		return field, found
	}
	if key.tag != &textTag {
		index, err := toInt(key)
		if !p.check(err) {
			return nil, false
		}
		key = Int(index)
	}
	item := p.fromExpr("cannot read the item", func() (any, error) { return runtime.Fetch(from, forExpr(key)), nil })
	return item.Any(), !item.IsUnknown()
}
