package bt

import (
	"fmt"
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt/script"
)

// Tree is a behavior tree that is ready to tick, with its blackboards.
type Tree struct {
	nodes    []node // depth first
	root     *scope
	entries  []*entry
	registry *Registry
	// dropLooseAt is the number of entries at which looseEntry next looks for unused ones.
	dropLooseAt int

	now          time.Duration
	firstTick    time.Duration // valid once ticked is set
	ticked       bool
	current      int32 // the node whose user code runs, to be blamed for a panic
	repeatedWork int
	scriptData   script.Budget
	yielded      bool
	paused       bool
	halts        int    // how often the whole tree was halted
	unwinding    bool   // the whole tree is being stopped, so a fault must not cut that short
	failure      *Error // the first since Tick, Halt or Pause began

	timers  []*timer
	nextDue time.Duration // no timer is due earlier
	watched []watcher     // the decisions of the last tick that may hang on an input

	tracking bool
	changes  []Change
	blames   map[blameKey]string
	infos    []NodeInfo
}

// ID returns the ID of the tree's BehaviorTree element.
func (t *Tree) ID() string { return t.root.def.id }

// Tick ticks the root exactly once. now is the time since any fixed moment, and should not go back.
// A tree that has finished starts again.
//
// An error or a panic in a node halts the tree and comes back as an *Error, with Failure.
func (t *Tree) Tick(now time.Duration) (status Status, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			t.record(problem)
			status, err = Failure, t.haltAll("the tree was halted by an error")
		}
	}()
	t.now, t.repeatedWork, t.yielded, t.paused, t.watched = now, 0, false, false, t.watched[:0]
	t.scriptData.Renew()
	if !t.ticked {
		t.ticked, t.firstTick = true, now
	}
	if len(t.timers) > 0 && now >= t.nextDue {
		t.fireTimers()
	}
	return t.nodes[0].tick(), nil
}

// Halt halts every running node, even if some fail at it, and returns the first such failure.
// The next tick starts the tree afresh. Halting an idle tree does nothing.
func (t *Tree) Halt() error { return t.haltAll("the tree was halted") }

func (t *Tree) haltAll(why string) error {
	t.unwinding = true
	t.halts++
	t.scriptData.Renew()
	// An error leaves running nodes below ones that never got to answer, so the root is not enough.
	for i := range t.nodes {
		t.nodes[i].halt(why)
	}
	t.unwinding, t.yielded, t.paused = false, false, false
	t.watched = t.watched[:0]
	t.dropTimers(func(*timer) bool { return true })
	if failure := t.failure; failure != nil {
		t.failure = nil
		return failure
	}
	return nil
}

func (t *Tree) attempt(run func()) {
	defer func() {
		if problem := recover(); problem != nil {
			t.record(problem)
		}
	}()
	run()
}

func (t *Tree) record(problem any) {
	f, ok := problem.(fault)
	if !ok {
		f = t.nodes[t.current].fault(fmt.Errorf("panic: %v", problem))
	}
	if t.failure == nil {
		t.failure = f.Error
	}
}

// Pause stops the tree's work but keeps its place. A running Pauser is paused. Any other running
// action is halted, without its _onHalted, and the next tick starts it again. Timers stand still
// only if the host stops the time that it gives to Tick.
//
// If a node panics, the whole tree is halted.
func (t *Tree) Pause() error {
	if t.paused {
		return nil
	}
	t.paused = true
	for i := range t.nodes {
		if n := &t.nodes[i]; n.running {
			if user, ok := n.unguarded().(*stateful); ok {
				t.attempt(func() { user.pause(n) })
			}
		}
	}
	if t.failure != nil {
		return t.haltAll("the tree was halted by an error")
	}
	return nil
}

// watcher is a decision that may hang on an input.
type watcher interface {
	// differs reports, without side effects, whether it would now go another way than in the last tick.
	differs() bool
}

// GuardsChanged reports whether a guard, Precondition, ScriptCondition or Switch that the last tick
// evaluated, and that reads an Input, would now answer differently. It has no side effects.
func (t *Tree) GuardsChanged() bool { return slices.ContainsFunc(t.watched, watcher.differs) }

// Inputs returns the names of the inputs that the tree's scripts, ports and leaves read, sorted.
func (t *Tree) Inputs() []string {
	var names []string
	for _, e := range t.entries {
		if e.read && e.followsInput() {
			names = append(names, e.key)
		}
	}
	for i := range t.nodes {
		names = append(names, t.nodes[i].typ.Inputs...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
