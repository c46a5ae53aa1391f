package formula

import (
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/parser"
)

// splitter turns an expression into terms. expr's machine knows nothing of
// Unknown, so logic, comparisons and field reads become terms of our own, and
// what lies between them is compiled by expr and run only on known operands.
//
// It works from the leaves up. A node that has become a term gives way to an
// identifier whose name is the node's text, so an outer node still prints as it was written.
type splitter struct {
	tree   *parser.Tree
	config *conf.Config
	names  *resolver
	terms  map[string]term
	// inPredicate marks the nodes that run once for each item of a list, which stay with expr.
	inPredicate map[ast.Node]bool
	err         error
}

func split(tree *parser.Tree, config *conf.Config, names *resolver) (term, error) {
	s := &splitter{tree: tree, config: config, names: names, terms: map[string]term{}, inPredicate: map[ast.Node]bool{}}
	visit(&tree.Node, func(node *ast.Node) {
		switch (*node).(type) {
		case *ast.PredicateNode, *ast.ChainNode:
			visit(node, func(inner *ast.Node) { s.inPredicate[*inner] = true })
		}
	})
	visit(&tree.Node, func(node *ast.Node) {
		if s.inPredicate[*node] {
			return
		}
		if t := s.own(*node); t != nil {
			text := (*node).String()
			switch t.(type) {
			case *variable, *isKnown, *supplied:
			default:
				text = "(" + text + ")"
			}
			s.terms[text] = t
			*node = &ast.IdentifierNode{Value: text}
		}
	})
	return s.term(tree.Node), s.err
}

// own returns the term for a node that we evaluate ourselves, or nil.
func (s *splitter) own(node ast.Node) term {
	switch n := node.(type) {
	case *ast.MemberNode:
		return s.field(n)
	case *ast.UnaryNode:
		if n.Operator == "!" || n.Operator == "not" {
			return &negation{s.term(n.Node)}
		}
	case *ast.BinaryNode:
		return s.binary(n)
	case *ast.ConditionalNode:
		return &choice{s.term(n.Cond), s.term(n.Exp1), s.term(n.Exp2)}
	case *ast.VariableDeclaratorNode:
		return &binding{n.Name, s.term(n.Value), s.term(n.Expr)}
	case *ast.CallNode:
		switch n.Callee.String() {
		case "known":
			return &isKnown{s.term(n.Arguments[0])}
		case "now", "entering", "changed":
			return &supplied{n.String()}
		}
	}
	return nil
}

func (s *splitter) field(member *ast.MemberNode) term {
	_, name, named := namedMember(member)
	if _, simple := member.Node.(*ast.IdentifierNode); !simple || !named {
		return nil
	}
	base, ok := s.term(member.Node).(*variable)
	if !ok {
		return nil
	}
	field := &variable{text: member.String(), name: base.name, fields: append(slices.Clone(base.fields), name)}
	if a := s.names.accesses[member]; a != nil {
		field.single = a.typ.single
	}
	return field
}

func (s *splitter) binary(n *ast.BinaryNode) term {
	switch n.Operator {
	case "&&", "and":
		return &junction{s.term(n.Left), s.term(n.Right), false}
	case "||", "or":
		return &junction{s.term(n.Left), s.term(n.Right), true}
	case "??":
		return &fallback{s.term(n.Left), s.term(n.Right)}
	}
	operator, ok := comparators[n.Operator]
	if !ok {
		return nil
	}
	if _, toNil := n.Right.(*ast.NilNode); toNil {
		switch n.Operator {
		case "==":
			return &negation{&isKnown{s.term(n.Left)}}
		case "!=":
			return &isKnown{s.term(n.Left)}
		}
	}
	return &comparison{operator, n.Operator, s.operand(n.Left), s.operand(n.Right)}
}

func (s *splitter) operand(node ast.Node) operand { return operand{node.String(), s.term(node)} }

// term returns the term for a node whose children have been split.
func (s *splitter) term(node ast.Node) term {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		if t, ok := s.terms[n.Value]; ok {
			return t
		}
		return &variable{text: n.Value, name: n.Value}
	case *ast.NilNode:
		return &literal{Unknown{Reason: "there is no such value", Unset: true}}
	case *ast.BoolNode:
		return &literal{n.Value}
	case *ast.IntegerNode:
		return &literal{int64(n.Value)}
	case *ast.FloatNode:
		return &literal{n.Value}
	case *ast.StringNode:
		return &literal{n.Value}
	case *ast.ConstantNode:
		return &literal{n.Value}
	}
	p := &program{text: node.String()}
	declared := map[string]bool{}
	visit(&node, func(inner *ast.Node) {
		switch n := (*inner).(type) {
		case *ast.VariableDeclaratorNode:
			declared[n.Name] = true
		case *ast.PredicateNode:
			p.testsItems = true
		}
	})
	visit(&node, func(inner *ast.Node) {
		if n, ok := (*inner).(*ast.IdentifierNode); ok && !s.names.callees[n] && !declared[n.Value] {
			p.operands = append(p.operands, s.operand(n))
		}
	})
	code, err := compiler.Compile(&parser.Tree{Node: node, Source: s.tree.Source}, s.config)
	if err != nil {
		s.err = err
	}
	p.code = code
	return p
}
