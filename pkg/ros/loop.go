package ros

import (
	"math"
	"sync"
	"sync/atomic"
	"time"
)

const (
	forever = time.Duration(math.MaxInt64)
	// lazySlack is the time between two ticks at the default rate.
	lazySlack = 100 * time.Millisecond
)

// virtualEpoch is the date at which every virtual loop starts.
var virtualEpoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// Loop runs callbacks one at a time, while Run is running.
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

	// turn is held by whoever may run callbacks. It is free only while Run sleeps, which is until alarm.
	turn  sync.Mutex
	alarm time.Duration

	mu      sync.Mutex
	posted  []func()
	running []func() // the batch being run; swapped with posted to reuse both
}

// NewLoop returns a loop that runs in real time.
func NewLoop() *Loop {
	l := NewVirtualLoop()
	l.started, l.sleeper = time.Now(), newSleeper()
	return l
}

// NewVirtualLoop returns a loop that runs in virtual time.
func NewVirtualLoop() *Loop {
	l := &Loop{}
	l.turn.Lock()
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

// NextMultiple is the first multiple of period after Now. Periodic work that is set for it comes together.
func (l *Loop) NextMultiple(period time.Duration) time.Duration {
	return l.Now().Truncate(period) + period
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
	if first := l.queue(fn); first && l.sleeper != nil {
		l.sleeper.wake()
	}
}

func (l *Loop) queue(fn func()) (first bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.posted = append(l.posted, fn)
	return len(l.posted) == 1
}

// Deliver is Post for a goroutine that holds no lock and can spare the time. If the loop
// is asleep, the caller runs fn in its place, since waking a thread costs more than a tick.
func (l *Loop) Deliver(fn func()) {
	if !l.turn.TryLock() {
		l.Post(fn)
		return
	}
	defer l.turn.Unlock()
	l.queue(fn)
	l.step()
	if when, ok := l.timers.next(); ok && when < l.alarm {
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

// NewLazyTimer is NewTimer for routine work, which may come a tenth of a second late. It
// then follows a tick or a message, and so neither delays one nor wakes a thread of its own.
func (l *Loop) NewLazyTimer(fire func()) *Timer {
	t := l.NewTimer(fire)
	if l.sleeper != nil {
		t.slack = lazySlack
	}
	return t
}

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
		busy := l.step()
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
			l.alarm = next
			l.turn.Unlock()
			l.sleeper.sleep(next - now)
			l.turn.Lock()
		case next == forever:
			return
		default:
			l.virtualNow.Store(int64(next))
		}
	}
}

// step lets posts and timers take turns, so that a flood of one cannot starve the other.
func (l *Loop) step() (busy bool) {
	busy = l.runPosted()
	return l.timers.fireOne() || busy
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
