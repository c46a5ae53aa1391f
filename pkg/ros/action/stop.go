package action

import (
	"fmt"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

const (
	// unansweredAfter is when a cancel with no answer is worth a warning.
	unansweredAfter = time.Second
	// missingFor is how long a missing goal is cancelled on a server that answers.
	// After that, the status topic alone gives it away.
	missingFor = 10 * time.Minute

	turnedUp = "it was taken for lost, but the server has it"
)

// A server queues only ten requests, so cancels are repeated sparingly.
var (
	cancelPace  = pace{first: 200 * time.Millisecond, longest: time.Second}
	missingPace = pace{first: time.Second, longest: time.Minute}
)

// stop is the effort to cancel one attempt.
type stop struct {
	asked    bool
	since    time.Duration
	level    journal.Level // of the event that announced it
	question question
	answer   cancelAnswer
	overdue  bool
}

// cancelAnswer is what has come of a cancel so far, in words for a person.
type cancelAnswer string

const (
	answerNone    cancelAnswer = "the server has not answered the cancel"
	answerUnknown cancelAnswer = "the server has not acknowledged the goal"
	answerRefused cancelAnswer = "the server refuses to cancel it"
	answerAgreed  cancelAnswer = "the server agreed to cancel it"
)

// stopping reports whether the attempt is cancelled but may still be running.
func (a *attempt) stopping() bool { return a.stop.asked && a.live() }

// cancel sends the first cancel before anything else is done: this is the robot's braking distance.
func (a *attempt) cancel(reason string, level journal.Level) {
	if a.stop.asked {
		return
	}
	a.stop = stop{asked: true, since: a.now(), level: level}
	a.sendCancel(cancelPace)
	a.emit(journal.GoalCancelling, level, reason)
	if len(a.result.forgets) > 0 {
		// The result backs up the status that will free the group.
		a.result.askedAt, a.result.interval = a.now(), cancelPace.longest
	}
	a.link.tracker.reviewSoon()
}

func (a *attempt) sendCancel(p pace) {
	a.stop.question.ask(a.link.tracker, a.link.cancel, cancelRequest(a.id), p, a.receiveCancelReply)
}

func (a *attempt) keepCancelling() {
	t, l, s := a.link.tracker, a.link, &a.stop
	switch {
	case a.phase == missing && l.greeted:
		if t.due(s.question.nextAt()) {
			a.sendCancel(missingPace)
		}
		if t.due(max(s.since, l.greetedAt) + missingFor) {
			a.close()
		}
	case a.stopping():
		lastCall := a.phase == sent && s.question.askedAt < a.arrivalDeadline() && t.due(a.arrivalDeadline())
		if lastCall || t.due(s.question.nextAt()) {
			a.sendCancel(cancelPace)
		}
		if s.answer == "" && t.due(s.since+unansweredAfter) {
			a.noteAnswer(answerNone, journal.Warning)
		}
		if !s.overdue && t.due(s.since+t.config.HandoverTimeout) {
			s.overdue, s.level = true, journal.Error
			a.emit(journal.GoalCancelling, journal.Error, a.overdueReason())
		}
	}
}

// arrivalDeadline is when a goal that its server denies having is taken never to
// have arrived. A leaf's short timeout does not make the network any faster.
func (a *attempt) arrivalDeadline() time.Duration {
	return a.sentAt + max(a.goal.request.ServerTimeout, a.link.tracker.config.ServerTimeout)
}

func (a *attempt) receiveCancelReply(reply ros.Message, askedAt time.Duration) {
	code := reply["return_code"].(int64)
	if code == cancelUnknownGoal {
		a.receiveUnknown(askedAt)
		return
	}
	a.acknowledge()
	switch {
	case code == cancelTooLate || len(reply["goals_canceling"].([]any)) > 0:
		a.noteAnswer(answerAgreed, journal.Detail)
		a.stop.question.interval = cancelPace.longest
	default: // rclpy refuses with no error code, and an empty list
		a.noteAnswer(answerRefused, journal.Warning)
	}
}

func (a *attempt) receiveUnknown(askedAt time.Duration) {
	switch {
	case a.phase == sent && askedAt >= a.arrivalDeadline():
		a.lose(missing, "the server does not have it; it will be cancelled if it still arrives")
	case a.phase == sent:
		a.noteAnswer(answerUnknown, journal.Detail)
	case a.phase == missing && a.status != statusUnknown:
		a.close() // the server that had it is gone for good
	default:
		a.receiveDenial(askedAt)
	}
}

func (a *attempt) noteAnswer(answer cancelAnswer, level journal.Level) {
	if a.stop.answer == answer {
		return
	}
	a.stop.answer = answer
	if level != journal.Detail {
		a.stop.level = level // whoever saw the warning should see the end too
	}
	a.emit(journal.GoalCancelling, level, string(answer))
}

func (a *attempt) overdueReason() string {
	answer := a.stop.answer
	if answer == "" {
		answer = answerNone
	}
	return fmt.Sprintf("a goal has not ended %v after it was cancelled (%s), so the robot may still be acting on it; "+
		"new goals of its group wait until it ends or its server is stopped", a.link.tracker.config.HandoverTimeout, answer)
}

// goMissing frees the attempt's group, but goes on cancelling it.
func (a *attempt) goMissing() {
	a.phase = missing
	a.result.drop()
	a.stop.question.drop()
	a.stop = stop{asked: true, since: a.now()}
}
