package script

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
)

// Limits of one script.
const (
	maxLength  = 64 << 10 // bytes of source
	maxNesting = 200      // brackets and operators inside one another
	maxText    = 1 << 20  // bytes in a text that it computes
)

// How tightly the operators bind, loosest first.
const (
	notInfix = iota
	assignmentPower
	ternaryPower
	orPower
	andPower
	comparisonPower
	bitOrPower
	bitAndPower
	sumPower
	productPower
	prefixPower
)

func powerOf(symbol string) int {
	switch symbol {
	case ":=", "=", "+=", "-=", "*=", "/=":
		return assignmentPower
	case "?":
		return ternaryPower
	case "||":
		return orPower
	case "&&":
		return andPower
	case "==", "!=", "<", "<=", ">", ">=":
		return comparisonPower
	case "|", "^":
		return bitOrPower
	case "&":
		return bitAndPower
	case "+", "-", "..":
		return sumPower
	case "*", "/", "%":
		return productPower
	}
	return notInfix
}

// Script is a parsed script. It can be bound many times.
//
// The syntax tree is expr's. An assignment is a BinaryNode. A comparison whose left side is a
// comparison goes on with it, as in a < b < c, unless a ChainNode stands between them for brackets.
type Script struct {
	source     string
	statements []ast.Node
}

// Parse reads a script.
func Parse(source string) (*Script, error) { return new(Parser).Parse(source) }

// Parser reads one script after another into the same memory, since expr's nodes are large.
type Parser struct {
	script   Script
	binaries room[ast.BinaryNode]
	prefixes room[ast.UnaryNode]
	choices  room[ast.ConditionalNode]
	names    room[ast.IdentifierNode]
	integers room[ast.IntegerNode]
	floats   room[ast.FloatNode]
	truths   room[ast.BoolNode]
	texts    room[ast.StringNode]
}

// room holds nodes of one type. It is a linked list, and so never has more seats than one script needed.
type room[T any] struct{ first, lastTaken *seat[T] }

type seat[T any] struct {
	next *seat[T]
	node T
}

func (r *room[T]) add(node T) *T {
	free := &r.first
	if r.lastTaken != nil {
		free = &r.lastTaken.next
	}
	if *free == nil {
		*free = new(seat[T])
	}
	r.lastTaken = *free
	r.lastTaken.node = node
	return &r.lastTaken.node
}

func (r *room[T]) vacate() { r.lastTaken = nil }

func (r *Parser) vacate() {
	r.binaries.vacate()
	r.prefixes.vacate()
	r.choices.vacate()
	r.names.vacate()
	r.integers.vacate()
	r.floats.vacate()
	r.truths.vacate()
	r.texts.vacate()
}

// Parse reads a script, which is valid until the next call. What it is bound to by then stays valid.
func (r *Parser) Parse(source string) (*Script, error) {
	if len(source) > maxLength {
		return nil, fmt.Errorf("the script is longer than the limit of %d bytes", maxLength)
	}
	r.vacate()
	p := parser{Parser: r, source: source, next: scan(source, 0)}
	if p.next.kind == endToken {
		return nil, errors.New("the script is empty")
	}
	s := &r.script
	s.source, s.statements = source, s.statements[:0]
	for p.next.kind != endToken {
		statement := p.expression(assignmentPower)
		s.statements = append(s.statements, statement)
		p.endStatement(statement)
	}
	if p.err != nil {
		return nil, p.err
	}
	return s, nil
}

// parser is a precedence climber. After an error it sees only the end, so every loop stops.
type parser struct {
	*Parser
	source     string
	last, next token
	depth      int
	err        error
}

func (p *parser) take() token {
	p.last, p.next = p.next, scan(p.source, p.next.end())
	return p.last
}

func (p *parser) accept(symbol string) bool {
	found := p.next.is(symbol)
	if found {
		p.take()
	}
	return found
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.expected(strconv.Quote(symbol))
	}
}

func (p *parser) expected(what string) ast.Node {
	found := "the end"
	if p.next.kind != endToken {
		found = Text(p.next.text).brief()
	}
	return p.fail(p.next, "expected %s but found %s%s", what, found, hints[p.next.text])
}

var hints = map[string]string{
	"and": " (write &&)",
	"or":  " (write ||)",
	"{":   " (a script names a key without braces)",
	"'":   " (the quote is not closed)",
	`"`:   " (the quote is not closed)",
}

func (p *parser) fail(at token, format string, args ...any) ast.Node {
	if p.err == nil {
		column := utf8.RuneCountInString(p.source[:at.pos]) + 1
		p.err = fmt.Errorf("%s at character %d", fmt.Sprintf(format, args...), column)
	}
	p.next = token{pos: len(p.source)}
	return &ast.NilNode{}
}

// endStatement lets the semicolon be left out, as BehaviorTree.CPP does, but only where that is
// unlikely to hide a missing operator: at a line break, or after an assignment.
func (p *parser) endStatement(statement ast.Node) {
	if !p.next.is(";") && p.next.kind != endToken && !isAssignment(statement) &&
		!strings.Contains(p.source[p.last.end():p.next.pos], "\n") {
		p.expected(`an operator or ";"`)
	}
	for p.next.is(";") {
		p.take()
	}
}

func isAssignment(n ast.Node) bool { return hasPower(n, assignmentPower) }
func isComparison(n ast.Node) bool { return hasPower(n, comparisonPower) }

func hasPower(n ast.Node, power int) bool {
	b, ok := n.(*ast.BinaryNode)
	return ok && powerOf(b.Operator) == power
}

func (p *parser) expression(minPower int) ast.Node {
	if p.depth++; p.depth > maxNesting {
		return p.fail(p.next, "the script is nested deeper than the limit of %d", maxNesting)
	}
	left := p.operand()
	for int(p.next.power) >= minPower {
		switch power := int(p.next.power); power {
		case assignmentPower:
			left = p.assignment(left)
		case ternaryPower:
			left = p.ternary(left)
		default:
			operator := p.take().text
			left = p.binaries.add(ast.BinaryNode{Operator: operator, Left: left, Right: p.expression(power + 1)})
		}
	}
	p.depth--
	return left
}

func (p *parser) assignment(target ast.Node) ast.Node {
	operator := p.take()
	if _, ok := target.(*ast.IdentifierNode); !ok {
		return p.fail(operator, "only a name can stand to the left of %q", operator.text)
	}
	return p.binaries.add(ast.BinaryNode{Operator: operator.text, Left: target, Right: p.expression(assignmentPower)})
}

func (p *parser) ternary(condition ast.Node) ast.Node {
	p.take()
	then := p.expression(assignmentPower)
	p.expect(":")
	return p.choices.add(ast.ConditionalNode{Ternary: true, Cond: condition, Exp1: then, Exp2: p.expression(ternaryPower)})
}

func (p *parser) operand() ast.Node {
	switch {
	case p.next.is("-") || p.next.is("~") || p.next.is("!"):
		operator := p.take().text
		return p.prefixes.add(ast.UnaryNode{Operator: operator, Node: p.expression(prefixPower)})
	case p.accept("("):
		inner := p.expression(assignmentPower)
		p.expect(")")
		if isComparison(inner) && p.next.power == comparisonPower {
			return &ast.ChainNode{Node: inner}
		}
		return p.members(inner)
	case p.next.kind == numberToken:
		return p.number(p.take())
	case p.next.kind == textToken:
		quoted := p.take().text
		return p.texts.add(ast.StringNode{Value: quoted[1 : len(quoted)-1]})
	case p.next.kind == nameToken && p.next.text != "@":
		return p.members(p.name(p.take()))
	}
	return p.expected("a value")
}

func (p *parser) name(name token) ast.Node {
	switch {
	case name.text == "true" || name.text == "false":
		return p.truths.add(ast.BoolNode{Value: name.text == "true"})
	case p.next.pos != name.end() || !p.accept("("):
		return p.names.add(ast.IdentifierNode{Value: name.text})
	}
	call := &ast.BuiltinNode{Name: name.text}
	for more := !p.next.is(")"); more; more = p.accept(",") {
		call.Arguments = append(call.Arguments, p.expression(assignmentPower))
	}
	p.expect(")")
	if err := checkCall(call.Name, len(call.Arguments)); err != nil {
		return p.fail(name, "%v", err)
	}
	return call
}

func (p *parser) members(of ast.Node) ast.Node {
	for {
		switch {
		case p.accept("."):
			if p.next.kind != nameToken {
				return p.expected("a field's name")
			}
			of = &ast.MemberNode{Node: of, Property: p.texts.add(ast.StringNode{Value: p.take().text})}
		case p.accept("["):
			of = &ast.MemberNode{Node: of, Property: p.expression(assignmentPower)}
			p.expect("]")
		default:
			return of
		}
	}
}

func (p *parser) number(t token) ast.Node {
	digits, base := t.text, 10
	if isHex(digits) {
		digits, base = digits[2:], 16
	}
	var node ast.Node
	var err error
	if base == 10 && strings.ContainsAny(digits, ".eE") && !strings.Contains(digits, "_") {
		var f float64
		f, err = strconv.ParseFloat(digits, 64)
		node = p.floats.add(ast.FloatNode{Value: f})
	} else {
		var i int64
		i, err = strconv.ParseInt(digits, base, strconv.IntSize)
		node = p.integers.add(ast.IntegerNode{Value: int(i)})
	}
	switch {
	case errors.Is(err, strconv.ErrRange):
		return p.fail(t, "the number %s is too large", Text(t.text).brief())
	case err != nil:
		return p.fail(t, "%s is not a number", Text(t.text).brief())
	}
	return node
}
