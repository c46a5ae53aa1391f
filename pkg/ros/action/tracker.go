package action

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

const (
	defaultTimeout = 10 * time.Second

	// The graph gives no notice of changes, so it is polled: quickly while a goal
	// waits for it, slowly while there is something to watch, and otherwise never.
	quickPoll = 20 * time.Millisecond
	slowPoll  = 500 * time.Millisecond

	// endedMemory is how many ended goals are recognised in a status message that
	// their result has overtaken. Forgetting one costs only a needless cancel.
	endedMemory = 256
)

// Config sets up a Tracker. The zero value is usable.
type Config struct {
	// HandoverTimeout is how long a cancelled goal may live on before that is
	// reported as an error. Its group is held all the same. The default is 10 s.
	HandoverTimeout time.Duration
	// ServerTimeout is how long a goal waits for its server, and then for its
	// acceptance. The default is 10 s.
	ServerTimeout time.Duration
	// Seed makes goal ids repeatable, and must differ between runs that meet the
	// same server. Zero picks one at random.
	Seed uint64
	// Emit hears what becomes of each goal. It must not call the Tracker.
	Emit func(journal.Event)
}

// Tracker follows each goal of a node until its server has ended it, and
// cancels those that an earlier run of the node left behind. A node has one.
//
// Callbacks from the network only record what they learn. One function, review,
// then works out what is due and when to look again.
type Tracker struct {
	transport ros.Transport
	loop      *ros.Loop
	config    Config
	types     commonTypes
	ids       idSource

	links      []*link
	attempts   []*attempt // oldest first
	cancelAlls []*cancelAll
	sweep      sweep
	// ended is a ring of the last goals that are known to have ended.
	ended      [endedMemory]goalID
	endedCount int
	// handovers holds the time at which each group's last cancelled goal ended, if that was lately.
	handovers map[groupTag]time.Duration

	alarm     *ros.Timer
	alarmAt   time.Duration
	watch     *ros.Timer // for the slow poll
	unflushed bool
	closed    bool
}

// NewTracker returns a tracker that starts at once to look for goals of an earlier run.
func NewTracker(transport ros.Transport, c Config) (*Tracker, error) {
	types, err := findCommonTypes(transport.Types())
	if err != nil {
		return nil, err
	}
	c.HandoverTimeout = cmp.Or(c.HandoverTimeout, defaultTimeout)
	c.ServerTimeout = cmp.Or(c.ServerTimeout, defaultTimeout)
	if c.Emit == nil {
		c.Emit = func(journal.Event) {}
	}
	t := &Tracker{
		transport: transport,
		loop:      transport.Loop(),
		config:    c,
		types:     types,
		ids:       newIDSource(transport.Name(), c.Seed),
		handovers: map[groupTag]time.Duration{},
	}
	t.sweep = sweep{tracker: t, startedAt: t.loop.Now()}
	t.alarm, t.watch = t.loop.NewTimer(t.review), t.loop.NewLazyTimer(t.review)
	t.reviewSoon()
	return t, nil
}

// Flush sends the goals that were asked for since the last Flush, or holds them
// until they may go. Call it at the end of a tick, when every halt has been made.
func (t *Tracker) Flush() {
	if !t.unflushed {
		return
	}
	t.unflushed = false
	for _, a := range t.attempts {
		if a.phase == queued {
			a.phase = held
		}
	}
	t.review()
}

// Live counts the goals that a server may still be running.
func (t *Tracker) Live() int {
	n := 0
	for _, a := range t.attempts {
		if a.live() {
			n++
		}
	}
	return n
}

// Problems lists the servers that are missing and the goals that will not stop.
func (t *Tracker) Problems() []journal.Problem {
	var problems []journal.Problem
	for _, l := range t.links {
		if l.clients == 0 {
			continue
		}
		if fault := l.fault(); fault != "" {
			problems = append(problems, journal.Problem{Level: journal.Warning, Subject: l.name, Reason: fault})
		}
	}
	for _, a := range t.attempts {
		if a.stopping() && a.stop.overdue {
			problems = append(problems, journal.Problem{Level: journal.Error, Subject: a.link.name, Reason: a.overdueReason()})
		}
	}
	return problems
}

// SetHandoverTimeout changes Config.HandoverTimeout, also for cancels under way.
func (t *Tracker) SetHandoverTimeout(d time.Duration) {
	t.config.HandoverTimeout = cmp.Or(d, defaultTimeout)
	t.reviewSoon()
}

// Close cancels the goals that are still wanted and releases everything, without
// waiting. To be sure that goals end, cancel them and wait for Live to reach zero first.
func (t *Tracker) Close() {
	if t.closed {
		return
	}
	t.closed = true
	t.alarm.Stop()
	t.watch.Stop()
	for _, a := range t.attempts {
		if a.goal != nil {
			a.goal.Cancel("the node is shutting down")
		}
	}
	for _, l := range t.links {
		l.close()
	}
	t.links, t.attempts, t.cancelAlls = nil, nil, nil
}

func (t *Tracker) review() {
	if t.closed {
		return
	}
	t.alarm.Stop()
	t.watch.Stop()
	t.sweep.review()
	for _, l := range t.links {
		l.review()
	}
	// Cancels leave before goals, and a goal that ends here frees its group here.
	for _, a := range t.attempts {
		a.review()
	}
	t.cancelAlls = slices.DeleteFunc(t.cancelAlls, (*cancelAll).review)
	for _, a := range t.attempts {
		if a.phase == held {
			a.sendWhenFree()
		}
	}
	t.attempts = slices.DeleteFunc(t.attempts, func(a *attempt) bool { return a.phase == over })
	t.links = slices.DeleteFunc(t.links, (*link).release)
}

// due reports whether a time has come. If not, there will be a review when it does.
func (t *Tracker) due(at time.Duration) bool {
	if t.loop.Now() >= at {
		return true
	}
	t.reviewAt(at)
	return false
}

func (t *Tracker) reviewAt(at time.Duration) {
	if !t.closed && (!t.alarm.Pending() || at < t.alarmAt) {
		t.alarmAt = at
		t.alarm.At(at)
	}
}

func (t *Tracker) reviewSoon() { t.reviewAt(t.loop.Now()) }

// pollQuickly and pollSlowly ask for a review at the next multiple of their period, when other polls are due too.
func (t *Tracker) pollQuickly() { t.reviewAt(t.loop.NextMultiple(quickPoll)) }
func (t *Tracker) pollSlowly()  { t.watch.At(t.loop.NextMultiple(slowPoll)) }

// find returns the attempt with this id, unless it is over.
func (t *Tracker) find(id goalID) *attempt {
	for _, a := range t.attempts {
		if a.id == id && a.phase != over {
			return a
		}
	}
	return nil
}

func (t *Tracker) rememberEnded(id goalID) {
	t.ended[t.endedCount%endedMemory] = id
	t.endedCount++
}

// linkTo returns the link to the action with this resolved name, opening it if need be.
func (t *Tracker) linkTo(name string) (*link, error) {
	for _, l := range t.links {
		if l.name == name {
			return l, nil
		}
	}
	l, err := openLink(t, name)
	if err != nil {
		return nil, fmt.Errorf("action %s: %w", name, err)
	}
	t.links = append(t.links, l)
	return l, nil
}
