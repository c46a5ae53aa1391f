package bt

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/bt/script"
)

// mapping replaces its child's Success and Failure: Inverter, ForceSuccess, ForceFailure and SubTree.
type mapping struct {
	plain
	success, failure Status
}

func (m *mapping) tick(n *node) Status {
	switch s := n.children[0].tick(); s {
	case Success:
		return n.answer(m.success)
	case Failure:
		return n.answer(m.failure)
	default:
		return n.answer(s)
	}
}

type keepRunning struct{ plain }

func (keepRunning) tick(n *node) Status {
	if n.children[0].tick() == Failure {
		return n.answer(Failure)
	}
	return n.answer(Running)
}

// repeat is Repeat and RetryUntilSuccessful.
type repeat struct {
	plain
	again Status // the answer that runs the child again
	limit PortReader[int]
	eager bool // version 3 does not yield between rounds
	count int
	// Whether its last answer was Skipped, and the tree's count of halts at that time.
	skipped bool
	halts   int
}

const forever = -1

func newRepeat(again Status, port string) func(*Setup) behavior {
	return func(s *Setup) behavior {
		return &repeat{again: again, limit: Reader[int](s, port), eager: s.node.scope.def.file.format == format3}
	}
}

func (r *repeat) tick(n *node) Status {
	if !n.running && (!r.skipped || r.halts != n.tree.halts || !n.remembersSkip()) {
		r.count = 0
	}
	r.skipped = false
	child := n.children[0]
	for limit := need(n, r.limit); r.count < limit || limit == forever; {
		fresh := !child.running
		if s := child.tick(); s != r.again {
			r.skipped, r.halts = s == Skipped, n.tree.halts
			return n.answer(s)
		}
		r.count++
		if r.again == Failure {
			limit = need(n, r.limit)
		}
		yields := fresh && (!r.eager || limit == forever)
		if (r.count < limit || limit == forever) && (yields || !child.mayRepeat()) {
			return n.yield()
		}
	}
	child.halt(n.blame("had its limit lowered"))
	return n.answer(r.again)
}

// remembersSkip reports whether n, which was skipped, is still in the same run. In BehaviorTree.CPP
// a skipped round keeps the count until a node above moves on.
func (n *node) remembersSkip() bool {
	for n.parent >= 0 {
		n = &n.tree.nodes[n.parent]
		switch n.unguarded().(type) {
		case *mapping, *precondition, *timeout, *runOnce, *whenUpdated, *switchNode:
		case *parallel, *parallelAll, *keepRunning, *loop:
			return n.running
		default:
			return false
		}
	}
	return true
}

func (r *repeat) explain(n *node) string {
	if r.again == Failure && n.last == Failure {
		return fmt.Sprintf("all %d attempts failed", r.count)
	}
	return ""
}

type runOnce struct {
	plain
	thenSkip PortReader[bool]
	result   Status
}

func (r *runOnce) tick(n *node) Status {
	if r.result != Idle {
		if skip, err := r.thenSkip.Get(); skip || err != nil {
			return n.answer(Skipped)
		}
		return n.answer(r.result)
	}
	s := n.children[0].tick()
	if s.finished() {
		r.result = s
	}
	return n.answer(s)
}

// typeStatus is the type of a port that holds an answer.
var typeStatus = CustomType("BT::NodeStatus", func(text string) (Value, error) {
	if s := slices.Index(statusNames[:], strings.TrimSpace(text)); s > int(Idle) {
		return Int(int64(s)), nil
	}
	return Value{}, errNotAStatus
})

var errNotAStatus = errors.New("a status is SUCCESS, FAILURE, RUNNING or SKIPPED")

func statusPortNamed(name, byDefault, description string) Port {
	return Port{Name: name, Description: description, Type: typeStatus, Default: &byDefault}
}

type statusPort struct{ reader PortReader[int] }

func newStatusPort(s *Setup, port string) statusPort { return statusPort{Reader[int](s, port)} }

func (p statusPort) read(n *node) Status {
	s := need(n, p.reader)
	if s <= int(Idle) || s > int(Skipped) {
		panic(n.fault(errNotAStatus))
	}
	return Status(s)
}

type precondition struct {
	plain
	condition scriptPort
	otherwise statusPort
	refused   bool
}

func newPrecondition(s *Setup) behavior {
	p := &precondition{}
	p.condition.init(s, "if", verdicts{script.Undecided: Failure})
	p.otherwise = newStatusPort(s, "else")
	return p
}

func (p *precondition) tick(n *node) Status {
	child := n.children[0]
	p.condition.verdicts[script.False] = p.otherwise.read(n)
	if p.refused = (n.recheck || !child.running) && p.condition.run(n) != Idle; !p.refused {
		return n.answer(child.tick())
	}
	if child.running {
		child.halt(n.blameGuard(&p.condition.code))
	}
	return n.answer(p.condition.verdict)
}

func (p *precondition) explain(*node) string {
	if p.refused {
		return p.condition.explain("")
	}
	return ""
}

// updates tells whether an entry was written since it last looked.
type updates struct {
	plain
	entry *entry
	seen  uint64
}

func newUpdates(s *Setup) updates {
	b := s.binding("entry")
	if b.entry == nil {
		b.entry = s.namedEntry(b)
		b.entry.read = true
	}
	return updates{entry: b.entry}
}

func (u *updates) arrived() bool {
	previous := u.seen
	u.seen = u.entry.Version()
	return u.seen != previous && u.entry.Get().IsSet()
}

// whenUpdated is SkipUnlessUpdated and WaitValueUpdate.
type whenUpdated struct {
	updates
	otherwise Status
}

func (w *whenUpdated) tick(n *node) Status {
	if child := n.children[0]; child.running || w.arrived() {
		return n.answer(child.tick())
	}
	return n.answer(w.otherwise)
}
