package bt

import (
	"errors"
	"fmt"
)

// adapt makes a user's Node a behavior.
func adapt(kind Kind, instance Node) behavior {
	if kind < Action {
		return &instant{user: instance}
	}
	s := &stateful{user: instance}
	s.starter, _ = instance.(starter)
	s.halter, _ = instance.(halter)
	return s
}

// The two halves of ActionNode work apart, so that a simple node needs no empty methods.
type (
	starter interface{ Start() (Status, error) }
	halter  interface{ Halt() }
)

// instant runs a condition or a synchronous action.
type instant struct{ user Node }

func (l *instant) tick(n *node) Status {
	n.tree.current = n.index
	s, err := l.user.Tick()
	if err != nil || !s.finished() {
		checkAnswer(n, s, err)
	}
	return n.answer(s)
}

func checkAnswer(n *node, s Status, err error) {
	switch {
	case err != nil:
		panic(n.fault(err))
	case s == Idle || s > Skipped:
		panic(n.fault(fmt.Errorf("%v is not an answer that a node can give", s)))
	case s == Running && n.typ.Kind == SyncAction:
		panic(n.fault(errors.New("a synchronous action cannot answer RUNNING")))
	}
}

// halted matters only to a condition that answered Running.
func (l *instant) halted(n *node) {
	if h, ok := l.user.(halter); ok {
		n.tree.current = n.index
		h.Halt()
	}
}

func (l *instant) explain(*node) string {
	if e, ok := l.user.(Explainer); ok {
		return e.Explain()
	}
	return ""
}

// stateful runs an action, a control or a decorator.
type stateful struct {
	instant
	starter starter
	halter  halter
	started bool // differs from node.running after a pause
}

func (a *stateful) tick(n *node) Status {
	n.tree.current = n.index
	var s Status
	var err error
	// It counts as running from before Start, so that a Start which fails half way is halted too.
	wasStarted := a.started
	a.started, n.running = true, true
	if wasStarted || a.starter == nil {
		s, err = a.user.Tick()
	} else {
		s, err = a.starter.Start()
	}
	if err != nil || s != Running {
		checkAnswer(n, s, err)
		a.started = false
		if len(n.children) > 0 {
			n.haltChildren(n.blame(answered[s]))
		}
	}
	return n.answer(s)
}

func (a *stateful) halted(n *node) {
	wasStarted := a.started
	if a.started = false; wasStarted && a.halter != nil {
		n.tree.current = n.index
		a.halter.Halt()
	}
}

func (a *stateful) pause(n *node) {
	if p, ok := a.user.(Pauser); ok {
		n.tree.current = n.index
		p.Pause()
	} else if n.typ.Kind == Action {
		a.halted(n)
	}
}

// Child is a child of a user's control or decorator. Its methods may be called only from its
// parent's Start and Tick. An error below it ends the tick by a panic that the Tree recovers.
type Child struct{ node *node }

// Tick ticks the child, with its guards. A child that is not running starts afresh.
func (c Child) Tick() Status {
	t := c.node.tree
	if t.repeatedWork++; t.repeatedWork > 2*maxRepeatedWork {
		panic(c.parent().fault(fmt.Errorf("it ticked its children more than the limit of %d times in one tick", 2*maxRepeatedWork)))
	}
	s := c.node.tick()
	t.current = c.node.parent
	return s
}

// Halt halts the child if it is running.
func (c Child) Halt() {
	if c.node.running {
		c.node.halt(c.parent().blame("halted it"))
		c.node.tree.current = c.node.parent
	}
}

// Running reports whether the child is running.
func (c Child) Running() bool { return c.node.running }

func (c Child) parent() *node { return &c.node.tree.nodes[c.node.parent] }
