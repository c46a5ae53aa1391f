package executor

import (
	"fmt"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// eventLog dates events, adds them up to a state, and passes them to the observer.
type eventLog struct {
	loop           *ros.Loop
	clock          *ros.Clock
	observe        func(journal.Event)
	observeChanges func(*journal.Changes)

	// The nodes of state are brought up to date only when someone asks. Until
	// then latest holds their changes, and stale lists those that have one.
	state  journal.State
	latest []datedChange
	stale  []int

	holding bool
	held    []journal.Event
	changes journal.Changes // those being delivered
}

type datedChange struct {
	bt.Change
	time  time.Duration
	date  time.Time
	stale bool
}

// open holds events until the loop runs, so that the observer may be built from the executor.
func (l *eventLog) open(loop *ros.Loop, clock *ros.Clock, config Config) {
	l.loop, l.clock, l.observe, l.observeChanges = loop, clock, config.Observe, config.ObserveChanges
	l.hold()
	loop.Post(func() { l.release(nil) })
}

func (l *eventLog) emit(event journal.Event) {
	if l.holding {
		l.held = append(l.held, event)
		return
	}
	event.Time, event.Date = l.clock.Now(), l.loop.Date()
	l.deliver(&event)
}

func (l *eventLog) notice(level journal.Level, format string, args ...any) {
	l.emit(journal.Event{Kind: journal.KindNotice, Level: level, Reason: fmt.Sprintf(format, args...)})
}

// hold keeps events from the observer until release, so that it cannot delay a cancel.
func (l *eventLog) hold() { l.holding = true }

// release delivers the tree's changes and then the held events, as one moment.
func (l *eventLog) release(changes []bt.Change) {
	l.holding = false
	if len(changes)+len(l.held) == 0 {
		return
	}
	now, date := l.clock.Now(), l.loop.Date()
	if len(changes) > 0 {
		l.changes = journal.Changes{Time: now, Date: date, Tree: l.state.Tree.Tree, List: changes}
		l.deliverChanges(&l.changes)
	}
	for i := range l.held {
		l.held[i].Time, l.held[i].Date = now, date
		l.deliver(&l.held[i])
	}
	clear(l.held)
	l.held = l.held[:0]
}

func (l *eventLog) deliver(event *journal.Event) {
	if event.Kind == journal.KindTree {
		l.latest, l.stale = make([]datedChange, len(event.Tree.Nodes)), l.stale[:0]
	}
	l.state.Apply(*event)
	if l.observe != nil {
		l.observe(*event)
	}
}

func (l *eventLog) deliverChanges(c *journal.Changes) {
	for i := range c.List {
		change := &c.List[i]
		latest := &l.latest[change.Node]
		if !latest.stale {
			latest.stale, l.stale = true, append(l.stale, change.Node)
		}
		latest.Change, latest.time, latest.date = *change, c.Time, c.Date
	}
	if l.observeChanges != nil {
		l.observeChanges(c)
	} else if l.observe != nil {
		for _, change := range c.List {
			l.observe(c.Event(change))
		}
	}
}

// currentState returns what the events so far add up to.
func (l *eventLog) currentState() *journal.State {
	for _, node := range l.stale {
		latest := &l.latest[node]
		moment := journal.Changes{Time: latest.time, Date: latest.date, Tree: l.state.Tree.Tree}
		l.state.Apply(moment.Event(latest.Change))
		latest.stale = false
	}
	l.stale = l.stale[:0]
	return &l.state
}
