package bt

import (
	"fmt"
	"strconv"
)

// node is a place in a tree. Between ticks it is either running or idle: a node that has finished
// needs no reset, because every behavior sets up its state when it starts.
type node struct {
	behavior behavior
	children []*node
	tree     *Tree
	running  bool
	last     Status // its previous answer; Idle after a halt
	// revisited is set by a PipelineSequence on a child that it has already ticked in this run.
	revisited bool
	recheck   bool
	index     int32

	parent  int32
	cost    int32 // of a tick of it and all below it, in nodes
	element *element
	typ     *NodeType
	scope   *scope
}

// behavior is what a type of node does.
type behavior interface {
	// tick ends with n.answer. It reports an error by panicking with n.fault, which Tree.Tick
	// recovers; that keeps error checks off the path of every node.
	tick(n *node) Status
	// halted is called once n's children have been halted and n is idle.
	halted(n *node)
	// explain says why n has just given the answer n.last, if there is more to say than the tree shows.
	explain(n *node) string
}

// plain is embedded by behaviors that need no halted or no explain.
type plain struct{}

func (plain) halted(*node)         {}
func (plain) explain(*node) string { return "" }

func (n *node) tick() Status { return n.behavior.tick(n) }

func (n *node) answer(s Status) Status {
	n.running = s == Running
	if s != n.last {
		n.changed(s)
	}
	return s
}

// yield answers Running in order to go on in the next tick, and asks for that tick at once.
func (n *node) yield() Status {
	n.tree.yielded = true
	return n.answer(Running)
}

// halt stops n if it is running. why comes from blame or blameAnswer.
func (n *node) halt(why string) {
	if n.running {
		n.stop(why)
	}
}

func (n *node) haltChildren(why string) {
	for _, child := range n.children {
		child.halt(why)
	}
}

// stop marks n idle only after its children and just before its own hook. So if a hook panics,
// halting the tree again goes on where this stopped, and calls no hook twice.
func (n *node) stop(why string) {
	n.haltChildren(why)
	n.running, n.last = false, Idle
	t := n.tree
	if t.tracking {
		n.addChange(why).Halted = true
	}
	if t.unwinding {
		t.attempt(func() { n.behavior.halted(n) })
	} else {
		n.behavior.halted(n)
	}
}

// mayRepeat charges the tick for running n once more, and reports whether it can afford that.
func (n *node) mayRepeat() bool {
	n.tree.repeatedWork += int(n.cost)
	return n.tree.repeatedWork <= maxRepeatedWork
}

func instanceName(e *element) string {
	if name, _ := e.Attr("name"); name != "" {
		return name
	}
	return typeID(e)
}

// path names n as BehaviorTree.CPP does: the subtrees that lead to it, and its name or else ID::number.
func (n *node) path() string {
	name := instanceName(n.element)
	if name == typeID(n.element) {
		name += "::" + strconv.Itoa(int(n.index)+1)
	}
	return n.scope.prefix() + name
}

func (n *node) errorAt(err error) *Error {
	return &Error{File: n.scope.def.file.name, Line: n.element.Line, Path: n.path(), Message: err.Error(), cause: err}
}

// fault is the panic that ends a tick.
type fault struct{ *Error }

func (n *node) fault(err error) fault {
	e := n.errorAt(err)
	e.Message = fmt.Sprintf("%s: %s", e.Path, e.Message)
	return fault{e}
}
