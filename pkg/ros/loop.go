package ros

import (
	"math"
	"sync"
	"sync/atomic"
	"time"
)

const forever = time.Duration(math.MaxInt64)

// virtualEpoch is the date at which every virtual loop starts.
var virtualEpoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// Loop runs callbacks one at a time, on the goroutine that calls Run.
//
// Its time is steady: a step of the wall clock does not move it. On a virtual
// loop, time jumps to the next timer whenever there is nothing to do, so a run
// takes only as long as its work and repeats exactly.
type Loop struct {
	timers     timerQueue
	started    time.Time
	sleeper    *sleeper // nil on a virtual loop
	virtualNow atomic.Int64
	stopped    atomic.Bool

	mu      sync.Mutex
	posted  []func()
	running []func() // the batch being run; swapped with posted to reuse both
}

// NewLoop returns a loop that runs in real time.
func NewLoop() *Loop {
	l := &Loop{started: time.Now(), sleeper: newSleeper()}
	l.timers.now = l.Now
	return l
}

// NewVirtualLoop returns a loop that runs in virtual time.
func NewVirtualLoop() *Loop {
	l := &Loop{}
	l.timers.now = l.Now
	return l
}

// Now is the time since the loop was made. Any goroutine may call it.
func (l *Loop) Now() time.Duration {
	if l.sleeper == nil {
		return time.Duration(l.virtualNow.Load())
	}
	return time.Since(l.started)
}

// Date is the wall clock's reading, for stamps only: it can jump.
func (l *Loop) Date() time.Time {
	if l.sleeper == nil {
		return virtualEpoch.Add(l.Now())
	}
	return time.Now()
}

// Post queues fn to run on the loop. Any goroutine may call it, and it never blocks.
func (l *Loop) Post(fn func()) {
	l.mu.Lock()
	l.posted = append(l.posted, fn)
	first := len(l.posted) == 1
	l.mu.Unlock()
	if first && l.sleeper != nil {
		l.sleeper.wake()
	}
}

// Background runs slow work off the loop, then done on it. On a virtual loop
// the work takes no time.
func (l *Loop) Background(work, done func()) {
	run := func() {
		work()
		l.Post(done)
	}
	if l.sleeper == nil {
		run()
	} else {
		go run()
	}
}

// NewTimer returns a timer on the loop's steady time that is not yet set.
func (l *Loop) NewTimer(fire func()) *Timer { return l.timers.newTimer(fire) }

// After calls fire once, d from now.
func (l *Loop) After(d time.Duration, fire func()) *Timer {
	t := l.NewTimer(fire)
	t.After(d)
	return t
}

// Every calls fire each period from now, until the timer is stopped.
func (l *Loop) Every(period time.Duration, fire func()) *Timer {
	var t *Timer
	t = l.After(period, func() {
		t.After(period)
		fire()
	})
	return t
}

// Stop makes the current or next Run or RunFor return. Any goroutine may call it.
func (l *Loop) Stop() {
	l.stopped.Store(true)
	if l.sleeper != nil {
		l.sleeper.wake()
	}
}

// Run runs the loop until Stop or, in virtual time, until nothing is left to happen.
func (l *Loop) Run() { l.runUntil(forever) }

// RunFor runs the loop until Stop, or until d has passed and all that is due is done.
func (l *Loop) RunFor(d time.Duration) { l.runUntil(l.Now() + d) }

func (l *Loop) runUntil(end time.Duration) {
	for !l.stopped.CompareAndSwap(true, false) {
		// Posts and timers take turns, so that a flood of one cannot starve the other.
		busy := l.runPosted()
		if l.timers.fireOne() {
			busy = true
		}
		now := l.Now()
		if now > end || now == end && !busy {
			return
		}
		if busy {
			continue
		}
		next := end
		if when, ok := l.timers.next(); ok {
			next = min(when, end)
		}
		switch {
		case l.sleeper != nil:
			l.sleeper.sleep(next - now)
		case next == forever:
			return
		default:
			l.virtualNow.Store(int64(next))
		}
	}
}

func (l *Loop) runPosted() bool {
	l.mu.Lock()
	l.posted, l.running = l.running[:0], l.posted
	l.mu.Unlock()
	for i, fn := range l.running {
		l.running[i] = nil
		fn()
	}
	return len(l.running) > 0
}
