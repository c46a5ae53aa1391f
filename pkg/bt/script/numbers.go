package script

import (
	"math"

	"github.com/expr-lang/expr/ast"
)

// isArithmetic reports whether node is an operation on numbers, whatever its operands turn out to be.
func (c *compiler) isArithmetic(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.UnaryNode:
		return n.Operator != "!"
	case *ast.BuiltinNode:
		return isMath(n)
	case *ast.BinaryNode:
		if n.Operator != "+" {
			return powerOf(n.Operator) > comparisonPower && n.Operator != ".."
		}
		// Looking further down a long sum would take quadratic time.
		left, isBinary := n.Left.(*ast.BinaryNode)
		return c.isNumeric(n.Right) || (!isBinary || left.Operator != "+") && c.isNumeric(n.Left)
	}
	return false
}

// isNumeric reports whether node is sure to give a number, if it gives anything.
func (c *compiler) isNumeric(node ast.Node) bool {
	if constant, ok := c.constant(node); ok {
		return constant.isNumber()
	}
	return c.isArithmetic(node) || isLogical(node)
}

func (p *Program) toNumber(v Value, readText bool) (float64, bool) {
	if v.IsUnknown() {
		return 0, false
	}
	if readText {
		f, err := p.constants.number(v)
		return f, p.check(err)
	}
	f, err := toReal(v)
	return f, p.check(err)
}

// constantNumber returns the value of a constant that is a number.
func (c *compiler) constantNumber(node ast.Node) (float64, bool) {
	constant, _ := c.constant(node)
	return constant.Number()
}

// number compiles an expression that must give a number or, with readText, text that spells one.
func (c *compiler) number(node ast.Node, readText bool) numberFunc {
	p := c.Program
	if f, ok := c.constantNumber(node); ok {
		return func() (float64, bool) { return f, true }
	}
	if v, ok := c.variable(node); ok {
		return func() (float64, bool) {
			if f, ok := v.cell.Get().Number(); ok {
				return f, true
			}
			return p.toNumber(p.read(v), readText)
		}
	}
	if isLogical(node) {
		truth := c.truth(node)
		return func() (float64, bool) {
			t := truth()
			return float64(t), t != Undecided
		}
	}
	if c.isArithmetic(node) {
		switch n := node.(type) {
		case *ast.UnaryNode:
			return c.prefix(n)
		case *ast.BinaryNode:
			return c.infix(n)
		case *ast.BuiltinNode:
			return c.mathCall(n)
		}
	}
	value := c.value(node)
	return func() (float64, bool) { return p.toNumber(value(), readText) }
}

func (c *compiler) prefix(n *ast.UnaryNode) numberFunc {
	p, operand := c.Program, c.number(n.Node, false)
	if n.Operator == "-" {
		return func() (float64, bool) {
			f, known := operand()
			return -f, known
		}
	}
	return func() (float64, bool) {
		f, known := operand()
		return float64(^int64(f)), known && p.whole(math.Trunc(f))
	}
}

func (p *Program) whole(f float64) bool {
	if isWhole(f) {
		return true
	}
	p.failf("bits are taken of whole numbers, not of %v", f)
	return false
}

func (c *compiler) infix(n *ast.BinaryNode) numberFunc {
	left, apply := c.number(n.Left, false), arithmetic(n.Operator)
	if powerOf(n.Operator) <= bitAndPower {
		p, right := c.Program, c.number(n.Right, false)
		return func() (float64, bool) {
			x, xKnown := left()
			y, yKnown := right()
			return apply(x, y), xKnown && yKnown && p.whole(x) && p.whole(y)
		}
	}
	if y, ok := c.constantNumber(n.Right); ok {
		return func() (float64, bool) {
			x, known := left()
			return apply(x, y), known
		}
	}
	return combined(apply, left, c.number(n.Right, false))
}

func combined(apply func(x, y float64) float64, left, right numberFunc) numberFunc {
	return func() (float64, bool) {
		x, xKnown := left()
		y, yKnown := right()
		return apply(x, y), xKnown && yKnown
	}
}

func arithmetic(operator string) func(x, y float64) float64 {
	switch operator {
	case "+":
		return func(x, y float64) float64 { return x + y }
	case "-":
		return func(x, y float64) float64 { return x - y }
	case "*":
		return func(x, y float64) float64 { return x * y }
	case "/":
		return func(x, y float64) float64 { return x / y }
	case "&":
		return func(x, y float64) float64 { return float64(int64(x) & int64(y)) }
	case "|":
		return func(x, y float64) float64 { return float64(int64(x) | int64(y)) }
	case "^":
		return func(x, y float64) float64 { return float64(int64(x) ^ int64(y)) }
	default:
		return math.Mod
	}
}
