package executor

import (
	"fmt"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// eventLog dates events, adds them up to a state, and passes them to the observer.
type eventLog struct {
	loop    *ros.Loop
	clock   *ros.Clock
	observe func(journal.Event)
	state   journal.State

	holding bool
	held    []journal.Event
}

// open holds events until the loop runs, so that the observer may be built from the executor.
func (l *eventLog) open(loop *ros.Loop, clock *ros.Clock, observe func(journal.Event)) {
	l.loop, l.clock, l.observe = loop, clock, observe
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

// release delivers the causes and then the held events, as one moment.
func (l *eventLog) release(causes []journal.Event) {
	l.holding = false
	if len(causes)+len(l.held) == 0 {
		return
	}
	now, date := l.clock.Now(), l.loop.Date()
	for _, events := range [][]journal.Event{causes, l.held} {
		for i := range events {
			events[i].Time, events[i].Date = now, date
			l.deliver(&events[i])
		}
	}
	clear(l.held)
	l.held = l.held[:0]
}

func (l *eventLog) deliver(event *journal.Event) {
	l.state.Apply(*event)
	if l.observe != nil {
		l.observe(*event)
	}
}
