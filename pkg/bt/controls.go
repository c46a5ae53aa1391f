package bt

// sequence is Sequence and Fallback and their relatives: it ticks its children in turn, and resumes at a running one.
type sequence struct {
	plain
	proceed   Status // the answer that moves on to the next child
	yields    bool   // spends a tick after a child that started and finished in this one
	remembers bool   // starts where it last stopped
	next      int
	skipped   int
}

func (q *sequence) tick(n *node) Status {
	if !n.running {
		if q.skipped = 0; !q.remembers {
			q.next = 0
		}
	}
	for q.next < len(n.children) {
		child := n.children[q.next]
		fresh := !child.running
		switch s := child.tick(); s {
		case q.proceed:
			if q.next++; q.yields && fresh && q.next < len(n.children) {
				return n.yield()
			}
		case Skipped:
			q.next++
			q.skipped++
		default:
			return n.answer(s)
		}
	}
	if q.next = 0; q.skipped == len(n.children) {
		return n.answer(Skipped)
	}
	return n.answer(q.proceed)
}

// reactive is ReactiveSequence and ReactiveFallback: it starts over on every tick.
type reactive struct {
	plain
	proceed Status
	active  int // the child that was running after the last tick
}

func (r *reactive) tick(n *node) Status {
	result := Skipped
	for i, child := range n.children {
		switch s := child.tick(); s {
		case r.proceed:
			result = s
		case Skipped:
		default:
			if r.active > i && n.children[r.active].running {
				n.children[r.active].halt(child.blameAnswer())
			}
			r.active = i
			return n.answer(s)
		}
	}
	return n.answer(result)
}

// conditional is IfThenElse and, if reactive, WhileDoElse.
type conditional struct {
	plain
	reactive bool
	branch   int // the child that the condition last chose, or 0
}

func (c *conditional) tick(n *node) Status {
	if c.reactive || !n.running || c.branch == 0 {
		condition := n.children[0]
		s, chosen := condition.tick(), 0
		if s == Success {
			chosen = 1
		} else if s == Failure && len(n.children) == 3 {
			chosen = 2
		}
		if old := n.children[c.branch]; c.branch != chosen && c.branch != 0 && old.running {
			old.halt(condition.blameAnswer())
		}
		if c.branch = chosen; chosen == 0 {
			return n.answer(s)
		}
	}
	return n.answer(n.children[c.branch].tick())
}

// tryCatch is a Sequence of all children but the last, which runs after a failure.
type tryCatch struct {
	plain
	catchOnHalt PortReader[bool]
	next        int
	result      Status // if nothing fails
}

func (c *tryCatch) tick(n *node) Status {
	if !n.running {
		c.next, c.result = 0, Skipped
	}
	catch := len(n.children) - 1
	for c.next < catch {
		s := n.children[c.next].tick()
		if s == Running {
			return n.answer(Running)
		}
		if s == Failure {
			c.next = catch
			break
		}
		if s != Skipped {
			c.result = Success
		}
		if c.next++; c.next == catch {
			return n.answer(c.result)
		}
	}
	if n.children[catch].tick() == Running {
		return n.answer(Running)
	}
	return n.answer(Failure)
}

func (c *tryCatch) halted(n *node) {
	catch := len(n.children) - 1
	if wanted, _ := c.catchOnHalt.Get(); wanted && c.next != catch {
		n.children[catch].tick()
		n.children[catch].halt(n.blame("gives its catch one tick when halted"))
	}
}
