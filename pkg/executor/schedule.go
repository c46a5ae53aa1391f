package executor

import (
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// Extra ticks are rationed in windows of fixed length, so that how soon a tree
// reacts does not depend on its rate. Events and the tree's own timers have a
// ration each: a tree that spins cannot use up the ticks that a low battery needs.
const (
	rationWindow = 100 * time.Millisecond
	eventRation  = 20
	timerRation  = 10
)

// schedule decides when to tick: on a fixed grid, and in between when an event
// or a timer of the tree would make a difference.
type schedule struct {
	loop  *ros.Loop
	clock *ros.Clock
	tick  func()
	// matters reports whether a tick now would differ from the last.
	matters func() bool

	period   time.Duration
	onEvents bool
	ticks    journal.Ticks

	active bool
	forced bool          // the next wake ticks even if matters says no
	due    time.Duration // the next point of the grid, on the clock

	gridTimer, treeTimer, retryTimer *ros.Timer // on the clock
	wakeTimer                        *ros.Timer // on the loop
	events, timers                   ration
}

func newSchedule(loop *ros.Loop, clock *ros.Clock, tick func(), matters func() bool) *schedule {
	s := &schedule{
		loop: loop, clock: clock, tick: tick, matters: matters,
		events: ration{size: eventRation}, timers: ration{size: timerRation},
	}
	s.gridTimer = clock.NewTimer(s.tickOnGrid)
	s.treeTimer = clock.NewTimer(func() { s.tickExtra(&s.timers, s.treeTimer) })
	s.retryTimer = clock.NewTimer(s.wake)
	s.wakeTimer = loop.NewTimer(func() {
		if (s.matters() || s.forced) && s.active && s.onEvents {
			s.tickExtra(&s.events, s.retryTimer)
		}
	})
	return s
}

// configure sets the rate in hertz, and whether there are extra ticks.
func (s *schedule) configure(rate float64, onEvents bool) {
	s.onEvents = onEvents
	if rate == s.ticks.Rate {
		return
	}
	s.ticks.Rate, s.period = rate, time.Duration(float64(time.Second)/rate)
	if s.active {
		s.start(min(s.due-s.clock.Now(), s.period))
	}
}

// start lays a new grid whose first tick comes after delay.
func (s *schedule) start(delay time.Duration) {
	s.active, s.due = true, s.clock.Now()+delay
	s.gridTimer.At(s.due)
}

func (s *schedule) stop() {
	s.active = false
	s.gridTimer.Stop()
	s.treeTimer.Stop()
	s.retryTimer.Stop()
}

// wake says that something arrived. The check comes once the caller has
// returned, and covers all that has arrived by then.
func (s *schedule) wake() {
	if !s.wakeTimer.Pending() {
		s.wakeTimer.After(0)
	}
}

// force asks for an extra tick after a change that matters cannot see.
func (s *schedule) force() {
	s.forced = true
	s.wake()
}

// wakeTreeAt asks for a tick at a time on the clock. Any tick before it withdraws the request.
func (s *schedule) wakeTreeAt(when time.Duration) {
	if s.onEvents && when < s.due {
		s.treeTimer.At(when)
	}
}

func (s *schedule) tickOnGrid() {
	late := s.clock.Now() - s.due
	missed := late / s.period
	s.due += (missed + 1) * s.period
	s.gridTimer.At(s.due)
	s.ticks.Scheduled++
	s.ticks.Dropped += uint64(missed)
	s.ticks.Lateness.Add(late)
	s.timedTick()
}

// tickExtra ticks now if the ration allows, or sets retry for when it will.
func (s *schedule) tickExtra(r *ration, retry *ros.Timer) {
	if !r.take(s.clock.Now()) {
		retry.At(r.renewal)
		return
	}
	s.ticks.Extra++
	s.timedTick()
}

func (s *schedule) timedTick() {
	s.treeTimer.Stop()
	s.forced = false
	began := s.loop.Now()
	s.tick()
	s.ticks.Duration.Add(s.loop.Now() - began)
}

// ration allows size takes in each rationWindow.
type ration struct {
	size, left int
	renewal    time.Duration
}

func (r *ration) take(now time.Duration) bool {
	if now >= r.renewal {
		r.left, r.renewal = r.size, now+rationWindow
	}
	if r.left == 0 {
		return false
	}
	r.left--
	return true
}
