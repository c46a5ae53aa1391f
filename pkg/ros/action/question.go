package action

import (
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// openCalls is how many repeats of a question may still be answered. Over a
// slow link the answer to one arrives after the next has left.
const openCalls = 16

// question is a request that is harmless to repeat, and is repeated at growing
// intervals because it or its answer may be lost. The zero value is due at once.
type question struct {
	askedAt, interval time.Duration
	forgets           []func()
}

// pace bounds the intervals of a question.
type pace struct{ first, longest time.Duration }

func (q *question) nextAt() time.Duration { return q.askedAt + q.interval }

// restart makes the question due at once, and quick to repeat.
func (q *question) restart() { q.interval = 0 }

// ask sends the request. A call that fails is one more that goes unanswered.
func (q *question) ask(t *Tracker, service ros.Client, request ros.Message, p pace, answer func(reply ros.Message, askedAt time.Duration)) {
	now := t.loop.Now()
	forget, err := service.Call(request, func(reply ros.Message) {
		answer(reply, now)
		t.reviewSoon()
	})
	q.wait(t, p)
	if err != nil {
		return
	}
	if len(q.forgets) == openCalls {
		q.forgets[0]()
		q.forgets = q.forgets[1:]
	}
	q.forgets = append(q.forgets, forget)
}

// wait starts the next interval.
func (q *question) wait(t *Tracker, p pace) {
	q.askedAt, q.interval = t.loop.Now(), min(max(2*q.interval, p.first), p.longest)
	t.reviewAt(q.nextAt())
}

// drop ignores the answers that are still to come.
func (q *question) drop() {
	for _, forget := range q.forgets {
		forget()
	}
	*q = question{}
}
