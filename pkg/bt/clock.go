package bt

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Clock is a node's view of the time that the host gives to Tree.Tick.
type Clock struct{ timer *timer }

// Now returns the time of the current tick.
func (c Clock) Now() time.Duration { return c.timer.node.tree.now }

// WakeAt asks the host for a tick at t, in place of the node's earlier request.
// The request lapses when an action, a control or a decorator stops running.
func (c Clock) WakeAt(t time.Duration) { c.timer.set(t) }

// timer is a node's request for a tick.
type timer struct {
	node   *node
	at     time.Duration
	listed bool        // in Tree.timers
	fire   func(*node) // if set, runs at the start of the first tick that is due
}

func (m *timer) set(at time.Duration) {
	t := m.node.tree
	if len(t.timers) == 0 {
		t.nextDue = at
	}
	m.at, t.nextDue = at, min(t.nextDue, at)
	if !m.listed {
		m.listed, t.timers = true, append(t.timers, m)
	}
}

// setIn sets the timer to go off after d, or never if that is beyond the end of time.
func (m *timer) setIn(d time.Duration) {
	now := m.node.tree.now
	m.set(now + min(d, never-max(now, 0)))
}

const never = time.Duration(math.MaxInt64)

func (m *timer) cancel()    { m.at = never }
func (m *timer) due() bool  { return m.node.tree.now >= m.at }
func (m *timer) live() bool { return m.at != never && (m.node.running || m.node.typ.Kind < Action) }

// fireTimers lets timeouts strike in the order of their deadlines, before anything is ticked.
func (t *Tree) fireTimers() {
	slices.SortStableFunc(t.timers, func(a, b *timer) int { return cmp.Compare(a.at, b.at) })
	for i := 0; i < len(t.timers); i++ { // a halt may add timers
		if m := t.timers[i]; m.fire != nil && m.due() && m.live() {
			m.fire(m.node)
		}
	}
	t.dropTimers((*timer).due)
}

// dropTimers forgets the timers that are spent, and those of nodes that no longer run.
func (t *Tree) dropTimers(spent func(*timer) bool) {
	t.nextDue = never
	t.timers = slices.DeleteFunc(t.timers, func(m *timer) bool {
		if m.listed = m.live() && !spent(m); m.listed {
			t.nextDue = min(t.nextDue, m.at)
		}
		return !m.listed
	})
}

// NextWake returns when the tree next has a reason of its own for a tick: its earliest timer,
// or the time of the last tick if a node stopped half way only to let other work in.
func (t *Tree) NextWake() (time.Duration, bool) {
	if t.yielded && t.nodes[0].running {
		return t.now, true
	}
	if t.dropTimers(func(*timer) bool { return false }); len(t.timers) == 0 {
		return 0, false
	}
	return max(t.nextDue, t.now), true
}
