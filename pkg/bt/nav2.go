package bt

import (
	"fmt"
	"time"
)

// The controls and decorators of Nav2's default trees, as they behave in Jazzy.

// pipeline ticks from its first child each time, and passes over running children that it has been past before.
type pipeline struct {
	plain
	furthest int // the last child that it has ticked in this run
}

func (p *pipeline) tick(n *node) Status {
	if !n.running {
		p.furthest = -1
	}
	result := Skipped
	for i, child := range n.children {
		child.revisited = i <= p.furthest && child.last != Skipped
		p.furthest = max(p.furthest, i)
		s := child.tick()
		if s == Failure {
			n.haltChildren(child.blameAnswer())
			return n.answer(Failure)
		}
		if s == Running && i == p.furthest {
			return n.answer(Running)
		}
		if s != Skipped {
			result = Success
		}
	}
	n.haltChildren(n.children[len(n.children)-1].blameAnswer())
	return n.answer(result)
}

// recovery runs its second child after each failure of its first, and then tries the first again.
type recovery struct {
	plain
	limit      PortReader[int]
	retries    int
	recovering bool
}

func (r *recovery) tick(n *node) Status {
	if !n.running {
		r.retries, r.recovering = 0, false
	}
	for {
		if !r.recovering {
			if s := n.children[0].tick(); s != Failure || r.retries >= need(n, r.limit) {
				return n.answer(s)
			}
			r.recovering = true
		}
		if s := n.children[1].tick(); s == Running {
			return n.answer(Running)
		} else if s != Success {
			return n.answer(Failure)
		}
		r.retries, r.recovering = r.retries+1, false
		if !n.mayRepeat() {
			return n.yield()
		}
	}
}

func (r *recovery) explain(n *node) string {
	switch {
	case n.last != Failure:
		return ""
	case r.recovering:
		return "the recovery did not succeed"
	default:
		return fmt.Sprintf("still failing after %d retries", r.retries)
	}
}

// roundRobin is a Fallback that goes on after the child which last succeeded.
type roundRobin struct {
	plain
	next, failed int
}

func (r *roundRobin) tick(n *node) Status {
	if !n.running {
		r.failed = 0
	}
	// Skips count within one tick, so a child that was skipped before another ran is asked again.
	for skipped := 0; r.failed+skipped < len(n.children); {
		s := n.children[r.next].tick()
		if s != Running {
			r.next = (r.next + 1) % len(n.children)
		}
		switch s {
		case Failure:
			r.failed++
		case Skipped:
			skipped++
		default:
			return n.answer(s)
		}
	}
	if r.next = 0; r.failed == 0 {
		return n.answer(Skipped)
	}
	return n.answer(Failure)
}

func (r *roundRobin) halted(*node) { r.next = 0 }

// rateController holds its child back for a period after each success. Only a PipelineSequence
// shows that, since under any other parent the node starts afresh after it has succeeded.
type rateController struct {
	timed
	since time.Duration
}

func (r *rateController) tick(n *node) Status {
	now, child := n.tree.now, n.children[0]
	if !n.running && !n.revisited {
		r.since = now
	} else if left := r.length.read(n) - max(now-r.since, 0); left > 0 && !child.running {
		r.timer.setIn(left)
		return n.answer(Running)
	}
	s := child.tick()
	if s == Success {
		r.since = now
	}
	return n.answer(s)
}
