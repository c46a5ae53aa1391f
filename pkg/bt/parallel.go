package bt

import "fmt"

// threshold is a port that counts children. A negative k means all but -k-1 of them.
type threshold struct {
	port    string
	dynamic *PortReader[int]
	fixed   int
}

func newThreshold(s *Setup, port string) threshold {
	t := threshold{port: port}
	reader := Reader[int](s, port)
	if _, isFixed := s.Literal(port); !isFixed {
		t.dynamic = &reader
		return t
	}
	t.fixed, _ = reader.Get()
	if err := t.check(s.node, t.fixed); err != nil {
		s.failEach(err)
	}
	return t
}

func (t *threshold) check(n *node, k int) error {
	if k > len(n.children) {
		return fmt.Errorf("%s is %d, more than the number of children (%d)", t.port, k, len(n.children))
	}
	return nil
}

func (t *threshold) read(n *node) int {
	if t.dynamic == nil {
		return t.fixed
	}
	return t.readDynamic(n)
}

func (t *threshold) readDynamic(n *node) int {
	k := need(n, *t.dynamic)
	if err := t.check(n, k); err != nil {
		panic(n.fault(err))
	}
	return k
}

func (n *node) countOf(k int) int {
	if k < 0 {
		return max(len(n.children)+1+k, 0)
	}
	return k
}

// tally holds the results of a parallel node's children in its current run.
type tally struct {
	plain
	finished            []bool
	successes, failures int
	skipped             int // in this tick
}

func newTally(s *Setup) tally { return tally{finished: make([]bool, len(s.node.children))} }

func (t *tally) beginTick(n *node) {
	if t.skipped = 0; !n.running {
		clear(t.finished)
		t.successes, t.failures = 0, 0
	}
}

// tickChild ticks the i-th child unless it has finished, and counts its answer.
func (t *tally) tickChild(i int, child *node) {
	if t.finished[i] {
		return
	}
	s := child.tick()
	switch t.finished[i] = s.finished(); s {
	case Success:
		t.successes++
	case Failure:
		t.failures++
	case Skipped:
		t.skipped++
	case Running, Idle:
	}
}

func (t *tally) explain(n *node) string {
	if n.last != Failure {
		return ""
	}
	return fmt.Sprintf("%d of %d children failed", t.failures, len(n.children))
}

// parallel ticks its unfinished children, and stops at the one that decides.
type parallel struct {
	tally
	toSucceed, toFail threshold
}

func (p *parallel) tick(n *node) Status {
	k := p.toSucceed.read(n)
	toSucceed, toFail := n.countOf(k), n.countOf(p.toFail.read(n))
	p.beginTick(n)
	for i, child := range n.children {
		p.tickChild(i, child)
		result := Running
		if p.successes >= toSucceed || k < 0 && p.successes+p.skipped >= toSucceed {
			result = Success
		} else if p.failures == toFail || len(n.children)-p.failures < toSucceed {
			result = Failure
		}
		if result != Running {
			n.haltChildren(child.blameAnswer())
			return n.answer(result)
		}
	}
	if p.skipped == len(n.children) {
		return n.answer(Skipped)
	}
	return n.answer(Running)
}

// parallelAll waits for all its children.
type parallelAll struct {
	tally
	toFail threshold
}

func (p *parallelAll) tick(n *node) Status {
	toFail := n.countOf(p.toFail.read(n))
	p.beginTick(n)
	for i, child := range n.children {
		p.tickChild(i, child)
	}
	switch {
	case p.skipped == len(n.children):
		return n.answer(Skipped)
	case p.skipped+p.successes+p.failures < len(n.children):
		return n.answer(Running)
	case p.failures >= toFail:
		return n.answer(Failure)
	default:
		return n.answer(Success)
	}
}
