package formula

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/parser"

	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// resolver binds the names in a parsed expression. It puts constants in place,
// turns an optional field (msg?.field) that the interface lacks into nil, and
// notes which variables and fields are read.
type resolver struct {
	scope   *Scope
	formula *Formula
	err     error

	callees map[ast.Node]bool
	locals  map[string]bool
	// accesses holds the nodes that are a variable, or a part of one.
	accesses map[ast.Node]*access
	order    []*access
}

// access is a variable followed by fields and indices.
type access struct {
	typ Type
	// path stops at the first list, and then inList is set.
	path   string
	inList bool
	// extended is set when a larger access takes this one's place.
	extended bool
}

func resolve(tree *parser.Tree, scope *Scope) (*resolver, error) {
	r := &resolver{
		scope: scope, formula: &Formula{},
		callees: map[ast.Node]bool{}, locals: map[string]bool{}, accesses: map[ast.Node]*access{},
	}
	visit(&tree.Node, func(node *ast.Node) {
		switch n := (*node).(type) {
		case *ast.CallNode:
			r.callees[n.Callee] = true
		case *ast.VariableDeclaratorNode:
			r.locals[n.Name] = true
			if _, taken := scope.Lookup(n.Name); taken {
				// Its value would stay in the Env, for the leaf's other expressions.
				r.fail(fmt.Errorf("let cannot redefine %s", n.Name))
			}
		case *ast.SequenceNode:
			r.fail(fmt.Errorf("%q has a ; between values; write a list as [1, 2]", tree.Source.String()))
		}
	})
	visit(&tree.Node, func(node *ast.Node) {
		if n, ok := (*node).(*ast.IdentifierNode); ok && !r.callees[n] && !r.locals[n.Value] {
			r.variable(n)
		}
	})
	visit(&tree.Node, r.bind)
	for _, a := range r.order {
		if !a.extended {
			r.formula.paths = append(r.formula.paths, a.path)
		}
	}
	return r, r.err
}

func (r *resolver) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *resolver) record(node ast.Node, a access) {
	r.accesses[node] = &a
	r.order = append(r.order, &a)
}

func (r *resolver) variable(n *ast.IdentifierNode) {
	v, ok := r.scope.Lookup(n.Value)
	if !ok {
		return
	}
	if v.Err != nil {
		r.fail(v.Err)
	}
	r.record(n, access{typ: v.Type, path: n.Value})
	if !slices.Contains(r.formula.Reads, n.Value) {
		r.formula.Reads = append(r.formula.Reads, n.Value)
	}
}

func (r *resolver) bind(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if r.accesses[n] == nil && !r.callees[n] && !r.locals[n.Value] {
			r.constant(node, n.Value)
		}
	case *ast.ChainNode:
		// Every field of a message is there, so ?. has no work left at run time.
		if a := r.accesses[n.Node]; a != nil && a.typ.Kind != Any || isConstant(n.Node) {
			*node = n.Node
			r.makePlain(n.Node)
		}
	case *ast.MemberNode:
		r.member(node, n)
	case *ast.CallNode:
		r.call(n)
	}
}

func (r *resolver) makePlain(node ast.Node) {
	for member, ok := node.(*ast.MemberNode); ok; member, ok = member.Node.(*ast.MemberNode) {
		member.Optional = false
	}
}

func isConstant(node ast.Node) bool {
	switch node.(type) {
	case *ast.NilNode, *ast.ConstantNode:
		return true
	}
	return false
}

func (r *resolver) constant(node *ast.Node, name string) {
	value, ok := r.scope.Constants[name]
	if !ok {
		value, ok = r.lentConstants()[name]
	}
	if ok {
		if _, ambiguous := value.(conflict); ambiguous {
			r.fail(fmt.Errorf("%s has different values in the interfaces here; name its message, as in msg.%[1]s", name))
		}
		ast.Patch(node, &ast.ConstantNode{Value: value})
		return
	}
	variables := slices.AppendSeq(slices.Collect(maps.Keys(r.scope.Variables)), maps.Keys(r.scope.Shared))
	constants := slices.AppendSeq(slices.Collect(maps.Keys(r.scope.Constants)), maps.Keys(r.lentConstants()))
	hint := suggest.DidYouMean(name, append(constants, variables...))
	if hint == "" {
		hint = quotingHint(name)
	}
	r.fail(fmt.Errorf("unknown name %q (known here: %s)%s", name, suggest.List(variables), hint))
}

// conflict stands for a constant that two interfaces define differently.
type conflict struct{}

// lentConstants gathers the constants of mathematics, and of the interfaces at hand.
func (r *resolver) lentConstants() map[string]any {
	constants := map[string]any{"pi": math.Pi, "inf": math.Inf(1), "nan": math.NaN()}
	var add func(t *ros.MessageType)
	add = func(t *ros.MessageType) {
		if t == nil {
			return
		}
		for name, value := range t.Constants {
			if earlier, ok := constants[name]; ok && earlier != value {
				value = conflict{}
			}
			constants[name] = value
		}
		for _, field := range t.Fields {
			add(field.Message)
		}
	}
	for _, t := range r.scope.Interfaces {
		add(t)
	}
	for _, name := range r.formula.Reads {
		v, _ := r.scope.Lookup(name)
		add(v.Type.Message)
		add(v.Origin)
	}
	return constants
}

func (r *resolver) member(node *ast.Node, member *ast.MemberNode) {
	if _, missing := member.Node.(*ast.NilNode); missing {
		*node = member.Node
		return
	}
	base := r.accesses[member.Node]
	if base == nil {
		return
	}
	_, name, named := namedMember(member)
	switch t := base.typ.Message; {
	case base.typ.Kind == List && !named:
		base.extended = true
		r.record(member, access{typ: *base.typ.Item, path: base.path, inList: true})
	case t != nil && named:
		base.extended = true
		if i := slices.IndexFunc(t.Fields, func(f ros.Field) bool { return f.Name == name }); i >= 0 {
			inner := access{typ: FieldType(t.Fields[i]), path: base.path, inList: base.inList}
			if !base.inList {
				inner.path += "." + name
			}
			r.record(member, inner)
		} else if value, ok := t.Constants[name]; ok {
			ast.Patch(node, &ast.ConstantNode{Value: value})
		} else if member.Optional {
			ast.Patch(node, &ast.NilNode{})
		} else {
			r.fail(noField(t, name))
		}
	}
}

func (r *resolver) call(call *ast.CallNode) {
	callee, ok := call.Callee.(*ast.IdentifierNode)
	if !ok {
		return
	}
	name := callee.Value
	fn, ok := functions[name]
	if !ok {
		r.fail(fmt.Errorf("unknown function %q%s", name, suggest.DidYouMean(name, slices.AppendSeq(slices.Clone(builtin.Names), maps.Keys(functions)))))
		return
	}
	var argument *access
	if len(call.Arguments) > 0 {
		argument = r.accesses[call.Arguments[0]]
	}
	switch name {
	case "now":
		r.formula.UsesClock = true
		if !r.scope.Clock {
			r.fail(fmt.Errorf("now() is for goals, requests and messages; max_age limits the age of an input"))
		}
	case "known":
		// That a message is there shows without any of its fields.
		if argument != nil && argument.typ.Message != nil && !strings.Contains(argument.path, ".") {
			argument.extended = true
		}
	case "changed", "entering":
		r.formula.UsesHistory = true
		if !r.scope.History {
			r.fail(fmt.Errorf("%s() works only in the when of a condition that has no recover or debounce", name))
		}
		if name == "changed" && len(call.Arguments) == 1 {
			if variable, ok := call.Arguments[0].(*ast.IdentifierNode); ok && argument != nil {
				r.formula.Watches = append(r.formula.Watches, variable.Value)
			} else {
				r.fail(fmt.Errorf("changed() takes the name of a port or an input"))
			}
		}
	}
	if argument == nil || argument.typ.Message == nil || argument.inList || fn.fields == nil {
		return
	}
	argument.extended = true
	for _, field := range fn.fields {
		if _, err := argument.typ.Message.Lookup(field); err != nil {
			r.fail(fmt.Errorf("%s() cannot read %v: %w", name, argument.typ, err))
		}
		r.formula.paths = append(r.formula.paths, argument.path+"."+field)
	}
}

// Names lists the identifiers in an expression, so that what they name can be
// compiled first. It finds none in one that cannot be parsed.
func Names(source string) []string {
	tree, err := parser.Parse(source)
	if err != nil {
		return nil
	}
	var names []string
	visit(&tree.Node, func(node *ast.Node) {
		if n, ok := (*node).(*ast.IdentifierNode); ok {
			names = append(names, n.Value)
		}
	})
	return names
}
