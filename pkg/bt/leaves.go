package bt

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/bt/script"
)

// always is AlwaysSuccess and AlwaysFailure.
type always struct {
	plain
	status Status
}

func (a *always) tick(n *node) Status { return n.answer(a.status) }

type scriptAction struct {
	plain
	script scriptPort
}

func newScriptAction(s *Setup) behavior {
	a := &scriptAction{}
	a.script.init(s, "code", verdicts{})
	return a
}

func (a *scriptAction) tick(n *node) Status {
	a.script.run(n)
	return n.answer(Success)
}

type scriptCondition struct {
	plain
	test        scriptPort
	whenUnknown *statusPort // nil unless it comes from the blackboard
}

func newScriptCondition(s *Setup) behavior {
	c := &scriptCondition{}
	c.test.init(s, "code", verdicts{script.False: Failure, script.True: Success})
	port := newStatusPort(s, "when_unknown")
	if _, isFixed := s.Literal("when_unknown"); isFixed {
		c.test.verdicts[script.Undecided] = port.read(s.node)
	} else {
		c.whenUnknown = new(port)
	}
	return c
}

func (c *scriptCondition) tick(n *node) Status {
	if c.whenUnknown != nil {
		c.test.verdicts[script.Undecided] = c.whenUnknown.read(n)
	}
	return n.answer(c.test.run(n))
}

func (c *scriptCondition) explain(*node) string {
	return string(c.test.program.AppendExplanation(make([]byte, 0, 256)))
}

type wasUpdated struct{ updates }

func (w *wasUpdated) tick(n *node) Status {
	if w.arrived() {
		return n.answer(Success)
	}
	return n.answer(Failure)
}

// Ports of built-in nodes whose literal is the name of a key.
var (
	// typeKey is for a key that the node changes. In braces, it names an entry that holds the key's name.
	typeKey = CustomType("string", nil)
	// typeWatchedKey is for a key that the node looks at. Braces make no difference.
	typeWatchedKey = CustomType("BT::Any", nil)
)

// namedEntry returns the entry that a port's literal names.
func (s *Setup) namedEntry(b binding) *entry {
	key := b.literal.String()
	if strings.TrimSpace(key) == "" {
		s.failPort(b.port, errors.New("it needs the name of a key"))
	}
	return s.node.tree.entry(s.node.scope, key)
}

// keyPort is a port of typeKey.
type keyPort struct {
	name  PortReader[string]
	fixed *entry
}

func newKeyPort(s *Setup, port string) keyPort {
	p := keyPort{name: Reader[string](s, port)}
	if b := s.binding(port); b.entry == nil {
		p.fixed = s.namedEntry(b)
	}
	return p
}

func (p *keyPort) entry(n *node) *entry {
	if p.fixed != nil {
		return p.fixed
	}
	return n.tree.looseEntry(n.scope, need(n, p.name))
}

type setBlackboard struct {
	plain
	key   keyPort
	value *script.Cell
}

func newSetBlackboard(s *Setup) behavior {
	b := s.binding("value")
	set := &setBlackboard{key: newKeyPort(s, "output_key")}
	if b.entry != nil {
		set.value = &b.entry.Cell
	} else {
		set.value = script.NewCell(b.literal)
	}
	if set.key.fixed != nil {
		set.key.fixed.claim()
	}
	return set
}

func (s *setBlackboard) tick(n *node) Status {
	target, v := s.key.entry(n), s.value.Get()
	if !v.IsSet() {
		return n.answer(Failure)
	}
	if err := target.Overwrite(v); err != nil {
		panic(n.fault(fmt.Errorf("cannot set %q: %w", target.key, err)))
	}
	return n.answer(Success)
}

func (s *setBlackboard) explain(n *node) string {
	if n.last == Failure {
		return "the entry to copy has no value"
	}
	return ""
}

type unsetBlackboard struct {
	plain
	key keyPort
}

// tick follows neither remappings nor @, like BehaviorTree.CPP.
func (u *unsetBlackboard) tick(n *node) Status {
	e := u.key.entry(n)
	if e.owner == n.scope && e.key == need(n, u.key.name) {
		e.Remove()
	}
	return n.answer(Success)
}
