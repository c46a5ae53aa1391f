package bt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/bt/script"
)

// verdicts is what a test answers to each script.Truth. For a guard, Idle lets the node run.
type verdicts [3]Status

// code is a script bound to a node's scope.
type code struct {
	program   *script.Program
	verdicts  verdicts
	verdict   Status   // the latest
	inputs    []*entry // those of its variables that may be inputs
	attribute string
}

// binder gives the names in scripts their entries. One serves for any number of scripts.
type binder struct {
	cell   func(name string, written bool) *script.Cell // findCell, made once
	node   *node
	isTest bool
	inputs []*entry
}

func (b *binder) bind(n *node, c *code, parsed *script.Script) {
	if b.cell == nil {
		b.cell = b.findCell
	}
	b.node, b.isTest, b.inputs = n, c.isTest(), nil
	env := script.Env{Constants: n.tree.registry.constants, Budget: &n.tree.scriptData, Cell: b.cell}
	if b.isTest {
		c.program = parsed.BindTest(env)
	} else {
		c.program = parsed.Bind(env)
	}
	c.inputs = b.inputs
}

func (b *binder) findCell(name string, written bool) *script.Cell {
	e := b.node.tree.entry(b.node.scope, name)
	e.loose = false
	if written {
		e.claim()
	} else if e.read = true; e.isInput && b.isTest {
		b.inputs = append(b.inputs, e)
	}
	return &e.Cell
}

func (c *code) isTest() bool { return c.verdicts != verdicts{} }

func (c *code) run(n *node) Status {
	truth, err := c.program.Run()
	if err != nil {
		panic(n.fault(c.blame(c.program.Source(), err)))
	}
	if c.inputs != nil {
		n.tree.watched = append(n.tree.watched, c)
	}
	c.verdict = c.verdicts[truth]
	return c.verdict
}

func (c *code) differs() bool {
	if !slices.ContainsFunc(c.inputs, (*entry).followsInput) {
		return false
	}
	truth, err := c.program.Peek()
	return err != nil || c.verdicts[truth] != c.verdict
}

// explain returns the attribute, its script and the values that it reads, and the node if one is given.
func (c *code) explain(path string) string {
	text := append(append(make([]byte, 0, 256), c.attribute...), ": "...)
	if text = c.program.AppendExplanation(text); path != "" {
		text = append(append(text, " on "...), path...)
	}
	return string(text)
}

// blame says which script an error is about.
func (c *code) blame(source string, err error) error {
	const longest = 80
	if len(source) > longest {
		source = strings.ToValidUTF8(source[:longest], "") + "..."
	}
	return fmt.Errorf("%s=%q: %w", c.attribute, source, err)
}

// compiled is the latest use of a script's text.
type compiled struct {
	scope *scope
	*code
}

// compile binds the script in one of n's attributes. Trees repeat their short scripts often, so those
// are bound once for a run of uses in one scope.
func (b *builder) compile(n *node, c *code, source string) {
	const longest, most = 1000, 1000
	if known := b.scripts[source]; known.scope == n.scope && known.isTest() == c.isTest() {
		c.program, c.inputs = known.program, known.inputs
		return
	}
	parsed, err := b.parser.Parse(source)
	if err != nil {
		b.fail(n, c.blame(source, err))
		return
	}
	if b.binder.bind(n, c, parsed); len(source) < longest {
		if b.scripts == nil || len(b.scripts) == most {
			b.scripts = map[string]compiled{}
		}
		b.scripts[source] = compiled{n.scope, c}
	}
}

// typeScript marks a port of a built-in node whose text is a script.
var typeScript = CustomType("string", nil)

// scriptPort is a script in a port. One that comes from the blackboard is compiled whenever it changes.
type scriptPort struct {
	code
	dynamic *PortReader[string]
	source  string
}

func (p *scriptPort) init(s *Setup, port string, v verdicts) {
	b := s.binding(port)
	p.attribute, p.verdicts = b.port.Name, v
	if b.entry != nil {
		p.dynamic = new(Reader[string](s, port))
	} else {
		s.builder.compile(s.node, &p.code, b.literal.String())
	}
}

func (p *scriptPort) run(n *node) Status {
	if p.dynamic != nil {
		p.recompile(n)
	}
	return p.code.run(n)
}

func (p *scriptPort) recompile(n *node) {
	source := need(n, *p.dynamic)
	if source == p.source && p.program != nil {
		return
	}
	parsed, err := script.Parse(source)
	if err != nil {
		panic(n.fault(p.blame(source, err)))
	}
	p.source = source
	new(binder).bind(n, &p.code, parsed)
}
