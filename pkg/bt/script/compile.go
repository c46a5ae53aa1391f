package script

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"
)

// compiler turns syntax into closures. They capture the Program and never the compiler or the
// syntax, so that both can be freed.
type compiler struct {
	*Program
	cell func(name string, written bool) *Cell
	// The program's reads are gathered here, so that it gets them in one allocation.
	seen      [maxExplained]variable
	seenCount int
}

// constant returns the value of a literal or of a named constant.
func (c *compiler) constant(node ast.Node) (Value, bool) {
	switch n := node.(type) {
	case *ast.IntegerNode:
		return Int(int64(n.Value)), true
	case *ast.FloatNode:
		return Real(n.Value), true
	case *ast.BoolNode:
		return Real(float64(truthOf(n.Value))), true
	case *ast.StringNode:
		return Text(n.Value), true
	case *ast.IdentifierNode:
		v, ok := c.constants[n.Value]
		if f, isNumber := v.Number(); isNumber {
			v = Real(f) // as BehaviorTree.CPP's enums are
		}
		return v, ok
	}
	return Value{}, false
}

// variable returns the variable that node names, if it does name one.
func (c *compiler) variable(node ast.Node) (variable, bool) {
	n, ok := node.(*ast.IdentifierNode)
	if !ok {
		return variable{}, false
	}
	if _, isConstant := c.constants[n.Value]; isConstant {
		return variable{}, false
	}
	v := variable{n.Value, c.cell(n.Value, false)}
	if c.seenCount < maxExplained && !slices.Contains(c.seen[:c.seenCount], v) {
		c.seen[c.seenCount] = v
		c.seenCount++
	}
	return v, true
}

func (p *Program) read(v variable) Value {
	value := v.cell.Get()
	switch {
	case value.IsSet():
		return value
	case v.cell.exists:
		return p.failf("%q has no value yet", v.name)
	default:
		return p.failf("%q is not defined", v.name)
	}
}

// value compiles an expression whose result may be of any kind.
func (c *compiler) value(node ast.Node) valueFunc {
	p := c.Program
	if constant, ok := c.constant(node); ok {
		return func() Value { return constant }
	}
	if v, ok := c.variable(node); ok {
		return func() Value { return p.read(v) }
	}
	if c.isArithmetic(node) || isLogical(node) {
		number := c.number(node, false)
		return func() Value {
			if f, known := number(); known {
				return Real(f)
			}
			return Unknown()
		}
	}
	switch n := node.(type) {
	case *ast.ConditionalNode:
		return c.choice(n)
	case *ast.MemberNode:
		return c.member(n)
	case *ast.BuiltinNode:
		return c.call(n)
	case *ast.BinaryNode:
		if isAssignment(n) {
			return c.assignment(n)
		}
		left, right, combine := c.value(n.Left), c.value(n.Right), (*Program).add
		if n.Operator == ".." {
			combine = (*Program).join
		}
		return func() Value { return combine(p, left(), right()) }
	}
	panic(fmt.Sprintf("script: the parser made a %T", node))
}

func (c *compiler) choice(n *ast.ConditionalNode) valueFunc {
	condition, then, otherwise := c.nonZero(n.Cond, true), c.value(n.Exp1), c.value(n.Exp2)
	return func() Value {
		switch condition() {
		case True:
			return then()
		case False:
			return otherwise()
		default:
			return Unknown()
		}
	}
}

// add is + where only the run can tell whether it has numbers or texts.
func (p *Program) add(a, b Value) Value {
	if a.tag == &textTag && b.tag == &textTag {
		return p.join(a, b)
	}
	if a.IsUnknown() || b.IsUnknown() {
		return Unknown()
	}
	x, xKnown := p.toNumber(a, false)
	y, yKnown := p.toNumber(b, false)
	if !xKnown || !yKnown {
		return Unknown()
	}
	return Real(x + y)
}

func (p *Program) join(a, b Value) Value {
	if a.IsUnknown() || b.IsUnknown() {
		return Unknown()
	}
	x, xErr := toText(a)
	y, yErr := toText(b)
	if !p.check(xErr) || !p.check(yErr) || !p.fits(len(x)+len(y)) || !p.spend(len(x)+len(y)) {
		return Unknown()
	}
	return Text(x + y)
}

// fits stops a script that doubles a text on each tick before it takes all memory.
func (p *Program) fits(length int) bool {
	if length > maxText {
		p.failf("the text is longer than the limit of %d bytes", maxText)
	}
	return length <= maxText
}

func (c *compiler) assignment(n *ast.BinaryNode) valueFunc {
	p, name := c.Program, n.Left.(*ast.IdentifierNode).Value
	target, creates := variable{name, c.cell(name, true)}, n.Operator == ":="
	compute := c.value(n.Right)
	if !creates && n.Operator != "=" {
		compute = c.update(name, n.Operator[:1], compute)
	}
	return func() Value {
		v, cell := compute(), target.cell
		switch {
		case p.err != nil || p.peeking:
			return v
		case !creates && !cell.exists:
			return p.failf("%q is not defined; create it with :=", target.name)
		}
		if err := cell.assign(v, p.constants); err != nil {
			return p.failf("cannot assign to %q: %w", target.name, err)
		}
		return cell.value
	}
}

// update compiles the right side of += and its like. That side runs first, since it may itself assign.
func (c *compiler) update(name, operator string, operand valueFunc) valueFunc {
	p, target, apply := c.Program, variable{name, c.cell(name, false)}, arithmetic(operator)
	return func() Value {
		right := operand()
		left := p.read(target)
		x, xIsNumber := left.Number()
		y, yIsNumber := right.Number()
		switch {
		case xIsNumber && yIsNumber:
			return Real(apply(x, y))
		case operator == "+" || left.IsUnknown() || right.IsUnknown():
			return p.add(left, right)
		default:
			return p.failf("%s= needs numbers, not %s and %s", operator, left.brief(), right.brief())
		}
	}
}
