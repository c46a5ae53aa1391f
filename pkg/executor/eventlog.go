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
	loop.Post(func() {
		for _, event := range l.takeHeld() {
			l.emit(event)
		}
	})
}

func (l *eventLog) emit(event journal.Event) {
	if l.holding {
		l.held = append(l.held, event)
		return
	}
	event.Time, event.Date = l.clock.Now(), l.loop.Date()
	l.state.Apply(event)
	if l.observe != nil {
		l.observe(event)
	}
}

func (l *eventLog) notice(level journal.Level, format string, args ...any) {
	l.emit(journal.Event{Kind: journal.KindNotice, Level: level, Reason: fmt.Sprintf(format, args...)})
}

// hold keeps events from the observer until takeHeld, so that it cannot delay a cancel.
func (l *eventLog) hold() { l.holding = true }

// takeHeld ends the hold. The result is valid until the next.
func (l *eventLog) takeHeld() []journal.Event {
	held := l.held
	l.holding, l.held = false, held[:0]
	return held
}
