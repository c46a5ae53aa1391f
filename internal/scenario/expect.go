package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// defaultWithin is how long an expectation waits if it does not say.
const defaultWithin = time.Minute

// probe recognizes what an expectation is about: an event, a state, or either.
type probe struct {
	// text completes "expected …", and noText "expected no …".
	text, noText string
	stream       stream
	// about picks the sightings of the subject, and matches those of them that
	// are as described. Both are nil for a state that only steps change.
	about, matches func(*sighting) bool
	describe       func(*sighting) string
	// holds reports whether the state is so now, and actual says how it is. Both are nil for an event.
	holds  func(*world) bool
	actual func(*world) string
}

// meets judges a sighting, which is nil after a step.
func (p *probe) meets(w *world, s *sighting) bool {
	if s == nil {
		return p.holds(w)
	}
	return p.about(s) && p.matches(s)
}

type expectation struct {
	probe
	// next is set if the subject's next sighting must be the one.
	next          bool
	times         int
	within, after time.Duration
	// span is how long a state must last, or an event stay away; never means to the end.
	span time.Duration
}

func (c *compiler) expectation(n, key *yaml.Node) {
	name, _ := strings.CutPrefix(key.Value, "expect ")
	name, negated := strings.CutPrefix(name, "no ")
	name, next := strings.CutPrefix(name, "next ")
	i := slices.IndexFunc(subjects, func(s subject) bool { return s.name == name })
	if i < 0 || negated && next {
		c.unknownStep(key)
		return
	}
	timing := []string{"within", "after", "times", "for"}
	if negated {
		timing = []string{"for"}
	}
	f := c.stepFields(n, key.Value, slices.Concat(subjects[i].keys, timing)...)
	if f[key.Value] == nil {
		return
	}
	e := &expectation{
		probe: subjects[i].read(c, f[key.Value], f), next: next,
		times: max(c.count(f["times"]), 1), after: c.duration(f["after"]), span: c.period(f["for"]),
	}
	soonest := time.Duration(min(float64(e.after)*float64(e.times), float64(Longest+1)))
	if e.within = soonest + defaultWithin; f["within"] != nil {
		e.within = c.duration(f["within"])
	}
	c.spend(n, soonest+e.span)

	switch {
	case negated && e.noText == "":
		c.errorf(key, "there is no step %q: %s", key.Value, subjects[i].whyNotNegated)
	case e.holds != nil && (next || f["times"] != nil):
		c.errorf(key, "\"next\" and \"times\" count events, and this is a state")
	case e.holds == nil && !negated && f["for"] != nil:
		c.errorf(f["for"], "an event does not last; did you mean \"within\"?")
	case soonest > e.within:
		c.errorf(n, "nothing can come after %s and within %s", short(soonest), short(e.within))
	}
	run := e.await
	if negated {
		e.span, run = cmp.Or(e.span, never), e.forbid
	}
	c.steps = append(c.steps, step{n.Line, run})
}

// await lets time pass until the expectation is met.
func (e *expectation) await(w *world) {
	last, count := w.loop.Now(), 0
	var others []string
	meet := func(s *sighting) {
		if early := w.loop.Now() - last; early < e.after {
			w.fail("expected %s after %s, but that was so after %s", e.text, short(e.after), short(early))
		}
		last = w.loop.Now()
		if count++; s != nil {
			w.use(s)
		} else {
			w.since = w.loop.Now()
		}
	}
	stop := w.watch(e.stream, func(s *sighting) {
		switch {
		case count == e.times:
		case e.meets(w, s):
			meet(s)
		case s != nil && e.about(s) && e.next:
			w.fail("expected %s next, but got %s", e.text, e.describe(s))
		case s != nil && e.about(s) && e.holds == nil && len(others) < 5:
			others = append(others, fmt.Sprintf("at %s there was %s", short(s.at), e.describe(s)))
		}
	})
	// A state is judged only once the steps before have had their effect.
	if w.settle(); count == 0 && e.holds != nil && e.holds(w) {
		meet(nil)
	}
	w.pass(e.within, func() bool { return count == e.times })
	stop()
	if count < e.times {
		e.explainAbsence(w, count, others)
	} else if e.span > 0 {
		e.hold(w)
	}
}

func (e *expectation) explainAbsence(w *world, count int, notes []string) {
	outcome := "that did not happen"
	switch {
	case e.holds != nil:
		outcome = e.actual(w)
	case e.times > 1:
		outcome = fmt.Sprintf("that happened %d times, not %d", count, e.times)
	}
	for _, s := range slices.Backward(w.recent) {
		if s.stream == e.stream && !s.used && e.meets(w, s) {
			notes = append(notes, fmt.Sprintf("it did happen at %s, before this step; an expectation looks only at what follows the step above it", short(s.at)))
			break
		}
	}
	if w.fail("expected %s within %s, but %s", e.text, short(e.within), outcome) {
		w.failure.notes = notes
	}
}

// hold lets the span pass, and fails if the state does not last through it.
func (e *expectation) hold(w *world) {
	start := w.loop.Now()
	judge := func(*sighting) {
		if !e.holds(w) {
			w.fail("expected %s for %s, but after %s %s", e.text, short(e.span), short(w.loop.Now()-start), e.actual(w))
		}
	}
	judge(nil)
	stop := w.watch(e.stream, judge)
	w.pass(e.span, nil)
	stop()
}

// forbid fails the scenario if the thing happens during the span.
func (e *expectation) forbid(w *world) {
	line, start, endedBefore := w.line, w.loop.Now(), w.treeEnded()
	span := "to the end"
	if e.span != never {
		span = "for " + short(e.span)
	}
	judge := func(s *sighting) {
		if s == nil && e.holds != nil && e.holds(w) {
			w.failAt(line, "expected %s %s, but after %s %s", e.noText, span, short(w.loop.Now()-start), e.actual(w))
		} else if s != nil && e.meets(w, s) {
			w.failAt(line, "expected %s %s, but after %s there was %s", e.noText, span, short(max(s.at-start, 0)), e.describe(s))
		}
	}
	stop := w.watch(e.stream, judge)
	// A span to the end takes no time of its own, so that the steps below it may still set the scene.
	w.whenSettled = append(w.whenSettled, func() { judge(nil) })
	if e.span != never {
		w.pass(e.span, nil)
		stop()
		return
	}
	w.atEnd = append(w.atEnd, func() {
		// A tree that has run to its end in no time has had its chance.
		if w.loop.Now() == start && (endedBefore || !w.treeEnded()) {
			w.failAt(line, "no time passes after this step, so it proves nothing; add \"for\", or steps that take time")
		}
	})
}
