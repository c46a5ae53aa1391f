package executor

import (
	"fmt"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

// With on_finish "restart", the rest after a failure doubles from the first to the longest.
const (
	firstRest   = 500 * time.Millisecond
	longestRest = 30 * time.Second
)

// tick takes in the world, ticks the root once, sends what the leaves asked
// for, and only then tells the observers.
func (e *Executor) tick() {
	r := e.current
	if r.resting {
		r.resting, r.startedAt = false, e.treeTime()
		e.enter(journal.PhaseRunning, "restarted")
	}
	e.journal.hold()
	e.leaves.Refresh()
	e.leaves.BeginTick()
	status, err := r.tree.Tick(e.treeTime())
	e.flush()

	switch {
	case err != nil:
		e.end(bt.Idle, journal.PhaseError, err.Error())
	case status != bt.Running:
		e.finish(status)
	default:
		if when, ok := r.tree.NextWake(); ok {
			e.schedule.wakeTreeAt(when + e.pausedFor)
		}
	}
	if e.config.AfterTick != nil {
		e.config.AfterTick()
	}
}

// flush sends what the leaves asked for, and reports the tree's changes ahead
// of the cancels and goals that they caused.
func (e *Executor) flush() {
	e.leaves.Flush()
	r := e.current
	changes := r.tree.Changes()
	r.noteFailures(changes)
	e.journal.release(changes)
	if r.request != nil {
		r.request.report(changes, r.description)
	}
}

// answersChanged reports whether what has arrived since the last tick would change the next.
func (e *Executor) answersChanged() bool {
	e.leaves.Refresh()
	if e.candidate != nil {
		e.candidateTimer.After(0)
	}
	return e.ticking() && !e.current.resting && (e.leaves.Changed() || e.current.tree.GuardsChanged())
}

func (e *Executor) ticking() bool {
	return e.current != nil && !e.current.ended && !e.settings.paused
}

func (e *Executor) treeTime() time.Duration {
	if e.settings.paused {
		return e.pausedAt - e.pausedFor
	}
	return e.clock.Now() - e.pausedFor
}

// finish handles the root's SUCCESS, FAILURE or SKIPPED.
func (e *Executor) finish(status bt.Status) {
	r := e.current
	if r.request != nil || e.settings.onFinish != finishRestart {
		switch status {
		case bt.Failure:
			e.end(status, journal.PhaseFailed, r.lastFailure())
		case bt.Skipped:
			e.end(status, journal.PhaseSucceeded, "its root was skipped")
		default:
			e.end(status, journal.PhaseSucceeded, "")
		}
		return
	}
	// A tree that succeeds may do so on every tick, so it just goes on at the next.
	if status != bt.Failure {
		r.rest, r.startedAt = 0, e.treeTime()
		return
	}
	if e.treeTime()-r.startedAt > longestRest {
		r.rest = 0
	}
	r.rest, r.resting = min(max(2*r.rest, firstRest), longestRest), true
	delay := max(r.rest, e.schedule.period)
	e.enter(journal.PhaseFailed, joinReasons(r.lastFailure(), fmt.Sprintf("restarting in %v", delay)))
	e.schedule.stop()
	e.schedule.start(delay)
}

// end leaves the current tree in place, to be looked at, but ticks it no more.
func (e *Executor) end(status bt.Status, phase, reason string) {
	r := e.current
	r.ended = true
	e.schedule.stop()
	e.enter(phase, reason)
	switch {
	case r.request != nil:
		r.request.answer(status, reason)
	case e.settings.onFinish == finishExit && e.candidate == nil && e.config.Exit != nil:
		e.config.Exit(phase == journal.PhaseSucceeded)
	}
}

// halt stops the current tree from outside, and cancels its goals.
func (e *Executor) halt(reason string) {
	r := e.current
	if r == nil || r.ended {
		return
	}
	r.ended = true
	e.schedule.stop()
	e.journal.hold()
	err := r.tree.Halt()
	e.flush()
	if err != nil {
		e.journal.notice(journal.Error, "while halting: %v", err)
	}
	if r.request != nil {
		r.request.answer(bt.Idle, reason)
	}
}

// pause cancels the goals and stops the tree's time, but keeps its place.
func (e *Executor) pause() {
	wasTicking := e.ticking()
	e.settings.paused, e.pausedAt = true, e.clock.Now()
	if !wasTicking {
		return
	}
	e.schedule.stop()
	e.enter(journal.PhasePaused, "")
	e.journal.hold()
	err := e.current.tree.Pause()
	e.flush()
	if err != nil {
		e.halt(err.Error())
		e.enter(journal.PhaseError, err.Error())
	}
}

func (e *Executor) resume() {
	e.settings.paused = false
	e.pausedFor += e.clock.Now() - e.pausedAt
	if e.candidate != nil {
		// The paused tree has been replaced, and must not move the robot while the new one waits.
		e.unload("preempted by the tree " + e.candidate.description.ID)
		e.enter(journal.PhaseWaiting, "resumed")
	} else if e.ticking() {
		e.current.resting = false
		e.enter(journal.PhaseRunning, "resumed")
		e.schedule.start(0)
	}
}

// enter announces a new phase.
func (e *Executor) enter(phase, reason string) {
	event := journal.Event{Kind: journal.KindPhase, Level: journal.Info, Status: phase, Reason: reason}
	switch phase {
	case journal.PhaseFailed:
		event.Level = journal.Warning
	case journal.PhaseError:
		event.Level = journal.Error
	}
	if e.current != nil && !e.stopping && phase != journal.PhaseWaiting {
		event.Name = e.current.description.ID
	}
	e.journal.emit(event)
}

func joinReasons(first, second string) string {
	if first == "" {
		return second
	}
	return first + "; " + second
}
