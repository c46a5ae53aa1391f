package script

import (
	"math"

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
		return n.Operator == "&&" || n.Operator == "||"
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
			return c.comparisons(n.Node.(*ast.SequenceNode).Nodes)
		case *ast.BinaryNode:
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

var relations = map[string]relation{
	"<": less, "<=": less | same, ">": greater, ">=": greater | same,
	"==": same | approximate, "!=": less | greater | unordered | approximate,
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
func (c *compiler) comparisons(links []ast.Node) truthFunc {
	operands, between, numeric := []ast.Node{links[0]}, make([]relation, 0, len(links)-1), true
	for i, node := range links[1:] {
		link := node.(*ast.UnaryNode)
		numeric = numeric && (c.isNumeric(link.Node) || c.isNumeric(operands[i]))
		operands, between = append(operands, link.Node), append(between, relations[link.Operator])
	}
	if !numeric {
		return c.compareValues(operands, between)
	}
	if y, ok := c.constantNumber(operands[1]); ok && len(between) == 1 {
		left, r := c.number(operands[0], true), between[0]
		return func() Truth {
			if x, known := left(); known {
				return r.ofNumbers(x, y)
			}
			return Undecided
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
