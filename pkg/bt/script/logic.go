package script

import (
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"
)

// isLogical reports whether node is a comparison, a negation, && or ||.
func isLogical(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.ChainNode:
		return true
	case *ast.UnaryNode:
		return n.Operator == "!"
	case *ast.BinaryNode:
		return n.Operator == "&&" || n.Operator == "||" || isComparison(n)
	}
	return false
}

// truth compiles an expression that must give a truth value.
func (c *compiler) truth(node ast.Node) truthFunc {
	p := c.Program
	if v, ok := c.variable(node); ok {
		return func() Truth {
			if f, ok := v.cell.Get().Number(); ok && (f == 0 || f == 1) {
				return truthOf(f == 1)
			}
			return p.toTruth(p.read(v))
		}
	}
	if isLogical(node) {
		switch n := node.(type) {
		case *ast.ChainNode:
			return c.truth(n.Node)
		case *ast.BinaryNode:
			if isComparison(n) {
				return c.comparisons(n)
			}
			return c.connective(n)
		case *ast.UnaryNode:
			operand := c.nonZero(n.Node, false)
			return func() Truth { return [...]Truth{True, False, Undecided}[operand()] }
		}
	}
	value := c.value(node)
	return func() Truth { return p.toTruth(value()) }
}

func (p *Program) toTruth(v Value) Truth {
	if v.IsUnknown() {
		return Undecided
	}
	b, err := toBool(v)
	if !p.check(err) {
		return Undecided
	}
	return truthOf(b)
}

// nonZero compiles the operand of ! or the condition of ?:, which may be any number.
func (c *compiler) nonZero(node ast.Node, readText bool) truthFunc {
	if isLogical(node) {
		return c.truth(node)
	}
	number := c.number(node, readText)
	return func() Truth {
		if f, known := number(); known {
			return truthOf(f != 0)
		}
		return Undecided
	}
}

// connective compiles && and ||. Both sides always run, as in BehaviorTree.CPP, and a known side can decide alone.
func (c *compiler) connective(n *ast.BinaryNode) truthFunc {
	left, right, decisive := c.truth(n.Left), c.truth(n.Right), truthOf(n.Operator == "||")
	return func() Truth {
		a, b := left(), right()
		if a == decisive || b == decisive {
			return decisive
		}
		return max(a, b)
	}
}

// relation is a comparison operator, as the set of outcomes that satisfy it.
type relation uint8

const (
	less relation = 1 << iota
	same
	greater
	unordered // one side is NaN
	approximate
)

func relationOf(operator string) relation {
	switch operator {
	case "<":
		return less
	case "<=":
		return less | same
	case ">":
		return greater
	case ">=":
		return greater | same
	case "==":
		return same | approximate
	default:
		return less | greater | unordered | approximate
	}
}

// Tolerance is how far apart two numbers may be and still be equal to == and !=.
const Tolerance = 1.0 / (1 << 23)

func (r relation) ofNumbers(x, y float64) Truth {
	outcome := unordered
	switch {
	case x == y || r&approximate != 0 && math.Abs(x-y) <= Tolerance:
		outcome = same
	case x < y:
		outcome = less
	case x > y:
		outcome = greater
	}
	return truthOf(r&outcome != 0)
}

func (p *Program) compare(r relation, a, b Value) Truth {
	switch {
	case a.IsUnknown() || b.IsUnknown():
		return Undecided
	case a.tag == &textTag && b.tag == &textTag:
		outcome := greater
		if a.text == b.text {
			outcome = same
		} else if r&approximate == 0 && a.text < b.text {
			outcome = less
		}
		return truthOf(r&outcome != 0)
	case a.Kind() == KindObject && b.Kind() == KindObject && r&approximate != 0:
		return truthOf(a.Equal(b) == (r&same != 0))
	}
	x, xKnown := p.toNumber(a, true)
	y, yKnown := p.toNumber(b, true)
	if !xKnown || !yKnown {
		return Undecided
	}
	return r.ofNumbers(x, y)
}

// comparisons compiles a < b <= c: each operand runs at most once, and the first false link ends it.
func (c *compiler) comparisons(n *ast.BinaryNode) truthFunc {
	if y, ok := c.constantNumber(n.Right); ok && !isComparison(n.Left) {
		left, r := c.number(n.Left, true), relationOf(n.Operator)
		return func() Truth {
			if x, known := left(); known {
				return r.ofNumbers(x, y)
			}
			return Undecided
		}
	}
	operands, between := append(make([]ast.Node, 0, 3), n), []relation(nil)
	for last := 0; isComparison(operands[last]); last++ {
		link := operands[last].(*ast.BinaryNode)
		operands, between = append(operands[:last], link.Right, link.Left), append(between, relationOf(link.Operator))
	}
	slices.Reverse(operands)
	slices.Reverse(between)
	for i := range between {
		if !c.isNumeric(operands[i]) && !c.isNumeric(operands[i+1]) {
			return c.compareValues(operands, between)
		}
	}
	return c.compareNumbers(operands, between)
}

func (c *compiler) compareNumbers(operands []ast.Node, between []relation) truthFunc {
	numbers := make([]numberFunc, len(operands))
	for i, operand := range operands {
		numbers[i] = c.number(operand, true)
	}
	return func() Truth {
		all := True
		x, xKnown := numbers[0]()
		for i, r := range between {
			y, yKnown := numbers[i+1]()
			if !xKnown || !yKnown {
				all = Undecided
			} else if r.ofNumbers(x, y) == False {
				return False
			}
			x, xKnown = y, yKnown
		}
		return all
	}
}

func (c *compiler) compareValues(operands []ast.Node, between []relation) truthFunc {
	p, values := c.Program, c.values(operands)
	return func() Truth {
		all, a := True, values[0]()
		for i, r := range between {
			b := values[i+1]()
			link := p.compare(r, a, b)
			if link == False {
				return False
			}
			all, a = max(all, link), b
		}
		return all
	}
}
