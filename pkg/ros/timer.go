package ros

import (
	"container/heap"
	"time"
)

// Timer calls a function on the Loop at a set time, and can be set again
// without allocating. Use it only on the Loop.
type Timer struct {
	queue *timerQueue
	fire  func()
	slack time.Duration // how long it may wait for the loop to wake for something else
	when  time.Duration // with the slack
	order uint64        // breaks ties, so that virtual runs repeat exactly
	index int           // in the queue, or -1 when not set
}

// At sets the timer for the time t, in place of any earlier setting.
func (t *Timer) At(when time.Duration) {
	q := t.queue
	q.settings++
	t.when, t.order = when+t.slack, q.settings
	if t.Pending() {
		heap.Fix(&q.timers, t.index)
	} else {
		heap.Push(&q.timers, t)
	}
	if q.onSet != nil {
		q.onSet()
	}
}

// After sets the timer for d from now.
func (t *Timer) After(d time.Duration) { t.At(t.queue.now() + d) }

// Stop unsets the timer.
func (t *Timer) Stop() {
	if t.Pending() {
		heap.Remove(&t.queue.timers, t.index)
	}
}

// Pending reports whether the timer is set and has not fired.
func (t *Timer) Pending() bool { return t.index >= 0 }

// timerQueue holds the timers of one clock.
type timerQueue struct {
	now      func() time.Duration
	onSet    func()
	timers   timerHeap
	settings uint64
}

func (q *timerQueue) newTimer(fire func()) *Timer {
	return &Timer{queue: q, fire: fire, index: -1}
}

func (q *timerQueue) next() (time.Duration, bool) {
	if len(q.timers) == 0 {
		return 0, false
	}
	return q.timers[0].when, true
}

// fireOne fires the earliest timer if it is due, and reports whether it was.
func (q *timerQueue) fireOne() bool {
	if when, ok := q.next(); !ok || when-q.timers[0].slack > q.now() {
		return false
	}
	heap.Pop(&q.timers).(*Timer).fire()
	return true
}

type timerHeap []*Timer

func (h timerHeap) Len() int { return len(h) }

func (h timerHeap) Less(i, j int) bool {
	if h[i].when != h[j].when {
		return h[i].when < h[j].when
	}
	return h[i].order < h[j].order
}

func (h timerHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *timerHeap) Push(x any) {
	t := x.(*Timer)
	t.index = len(*h)
	*h = append(*h, t)
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last], t.index = nil, -1
	*h = (*h)[:last]
	return t
}
