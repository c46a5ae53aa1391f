package bt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/bt/script"
)

// verdicts is what a test answers to each script.Truth. For a guard, Idle lets the node run.
type verdicts [3]Status

// guardKinds are in the order in which they are checked. Unknown never excuses work and never permits it.
var guardKinds = [...]struct {
	attribute string
	verdicts  verdicts
}{
	{"_failureIf", verdicts{script.True: Failure, script.Undecided: Failure}},
	{"_successIf", verdicts{script.True: Success}},
	{"_skipIf", verdicts{script.True: Skipped}},
	{whileAttribute, verdicts{script.False: Skipped, script.Undecided: Failure}},
}

const (
	whileAttribute   = "_while"
	recheckAttribute = "_recheck"
)

var (
	postAttributes     = [...]string{"_onSuccess", "_onFailure", "_onHalted", "_post"}
	reservedAttributes = append([]string{"_failureIf", "_successIf", "_skipIf", whileAttribute, recheckAttribute, "_autoremap"}, postAttributes[:]...)
)

// code is a script bound to a node's scope.
type code struct {
	program   *script.Program
	verdicts  verdicts
	verdict   Status   // the latest
	inputs    []*entry // those of its variables that may be inputs
	attribute string
}

func (c *code) bind(n *node, parsed *script.Script) {
	t := n.tree
	c.inputs = nil
	env := script.Env{Constants: t.registry.constants, Cell: func(name string, written bool) *script.Cell {
		e := t.entry(n.scope, name)
		if written {
			e.claim()
		} else if e.read = true; e.isInput && c.isTest() {
			c.inputs = append(c.inputs, e)
		}
		return &e.Cell
	}}
	if c.isTest() {
		c.program = parsed.BindTest(env)
	} else {
		c.program = parsed.Bind(env)
	}
}

func (c *code) isTest() bool { return c.verdicts != verdicts{} }

func (c *code) run(n *node) Status {
	truth, err := c.program.Run()
	if err != nil {
		panic(n.fault(fmt.Errorf("%s=%q: %w", c.attribute, shorten(c.program.Source()), err)))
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

func (c *code) explain() string { return c.attribute + ": " + c.program.Explain() }

func shorten(source string) string {
	const longest = 80
	if len(source) > longest {
		return strings.ToValidUTF8(source[:longest], "") + "..."
	}
	return source
}

// compile binds the script in one of n's attributes, and reports whether it is sound.
func (b *builder) compile(n *node, c *code, source string) bool {
	parsed, err := b.parseScript(source)
	if err != nil {
		b.fail(n, fmt.Errorf("%s=%q: %w", c.attribute, shorten(source), err))
		return false
	}
	c.bind(n, parsed)
	return true
}

// guarded wraps the behavior of a node that has scripts in its attributes. No other node pays for them.
type guarded struct {
	inner                                  behavior
	onStart, whileRunning                  []*code
	onSuccess, onFailure, onHalt, onFinish *code
	refusal                                *code // the guard that gave the latest answer
}

func (b *builder) addScripts(n *node) {
	if !slices.ContainsFunc(n.element.Attrs, func(a attribute) bool { return a.Name[0] == '_' }) {
		return
	}
	count := 0
	compile := func(attribute string, v verdicts) *code {
		// Editors write empty attributes for the scripts that a node does not have.
		source, _ := n.element.Attr(attribute)
		if source == "" {
			return nil
		}
		count++
		c := &code{attribute: attribute, verdicts: v}
		b.compile(n, c, source)
		return c
	}
	g := &guarded{inner: n.behavior}
	for _, kind := range guardKinds {
		if guard := compile(kind.attribute, kind.verdicts); guard != nil {
			g.onStart = append(g.onStart, guard)
			if n.rechecks(kind.attribute) {
				g.whileRunning = append(g.whileRunning, guard)
			}
		}
	}
	for i, post := range [...]**code{&g.onSuccess, &g.onFailure, &g.onHalt, &g.onFinish} {
		*post = compile(postAttributes[i], verdicts{})
	}
	if count > 0 {
		n.behavior = g
	}
}

// rechecks reports whether the guard in that attribute is checked while n runs.
func (n *node) rechecks(attribute string) bool {
	return !n.typ.Irrevocable && (n.recheck || attribute == whileAttribute)
}

func (n *node) unguarded() behavior {
	if g, ok := n.behavior.(*guarded); ok {
		return g.inner
	}
	return n.behavior
}

func (g *guarded) tick(n *node) Status {
	guards := g.onStart
	if n.running {
		guards = g.whileRunning
	}
	s := Idle
	for _, guard := range guards {
		if s = guard.run(n); s != Idle {
			if n.running {
				n.halt(n.blameGuard(guard))
			}
			g.refusal = guard
			n.answer(s)
			g.refusal = nil
			break
		}
	}
	if s == Idle {
		s = g.inner.tick(n)
	}
	switch {
	case s == Success && g.onSuccess != nil:
		g.onSuccess.run(n)
	case s == Failure && g.onFailure != nil:
		g.onFailure.run(n)
	}
	if g.onFinish != nil && s.finished() {
		g.onFinish.run(n)
	}
	return s
}

// blameGuard returns the reason for a halt that a guard of n caused.
func (n *node) blameGuard(guard *code) string {
	if !n.tree.tracking {
		return ""
	}
	return guard.explain() + " on " + n.path()
}

func (g *guarded) halted(n *node) {
	g.inner.halted(n)
	if g.onHalt != nil {
		g.onHalt.run(n)
	}
}

func (g *guarded) explain(n *node) string {
	if g.refusal != nil {
		return g.refusal.explain()
	}
	return g.inner.explain(n)
}

// typeScript marks a port of a built-in node whose text is a script.
var typeScript = CustomType("string", nil)

// scriptPort is a script in a port. One that comes from the blackboard is compiled whenever it changes.
type scriptPort struct {
	code
	dynamic *PortReader[string]
	source  string
}

func newScriptPort(s *Setup, port string, v verdicts) scriptPort {
	b := s.binding(port)
	p := scriptPort{code: code{attribute: b.port.Name, verdicts: v}}
	if b.entry != nil {
		p.dynamic = new(Reader[string](s, port))
	} else {
		s.builder.compile(s.node, &p.code, b.literal.String())
	}
	return p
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
		panic(n.fault(fmt.Errorf("%s=%q: %w", p.attribute, shorten(source), err)))
	}
	p.source = source
	p.bind(n, parsed)
}
