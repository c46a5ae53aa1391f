package action

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// Nav2's servers have one slot for a running goal and one for a waiting goal, and
// a cancel ends both. Holding a new goal until the old one has ended avoids most
// of that. Two windows are left: a goal can be aborted while the server still
// winds down, or be accepted just as its worker exits, and never run.
const (
	// handoverPause lets the worker that sent a cancelled goal's result exit.
	handoverPause = 20 * time.Millisecond
	// raceWindow is how soon after a handover a goal must leave, and how soon after
	// its acceptance it must be aborted, for the handover to get the blame.
	raceWindow = 500 * time.Millisecond
	// stuckAfter is when a goal that shows no sign of running is taken to be stuck.
	stuckAfter  = 2 * time.Second
	maxResends  = 2
	resendDelay = 200 * time.Millisecond
)

const (
	// A tree that retries a goal which fails within quickFailure would flood the
	// server and the log. From the second failure on, goals are spaced out.
	quickFailure      = time.Second
	firstRetryDelay   = 100 * time.Millisecond
	longestRetryDelay = time.Second

	// maxUnanswered keeps a burst of goals within the ten requests that a server queues.
	maxUnanswered = 8
)

// sendWhenFree sends a held attempt, unless something stands in its way.
func (a *attempt) sendWhenFree() {
	t, l := a.link.tracker, a.link
	if reason := a.heldByOthers(); reason != "" {
		a.serverDeadline = 0
		a.announceHeld(reason, journal.Detail)
	} else if rival := a.rival(); rival != nil {
		a.serverDeadline = 0
		a.announceHeld("waiting for "+rival.request.Leaf+" to end, since a group has one goal at a time", journal.Warning)
	} else if fault := l.fault(); fault != "" {
		a.waitForServer(fault)
	} else if l.unanswered() >= maxUnanswered {
		a.waitForServer("the server has not answered earlier goals")
	} else if !l.statusKnown() || !t.sweep.clear() {
		a.announceHeld("looking for goals that an earlier run left behind", journal.Detail)
	} else {
		a.send()
	}
}

func (a *attempt) waitForServer(fault string) {
	t, timeout := a.link.tracker, a.goal.request.ServerTimeout
	if a.serverDeadline == 0 {
		a.serverDeadline = a.now() + timeout
	}
	if t.due(a.serverDeadline) {
		a.giveUp(fmt.Sprintf("gave up after %v: %s", timeout, fault))
		return
	}
	t.pollQuickly()
	a.announceHeld(fault, journal.Detail)
}

// heldByOthers says which other goal the attempt has to wait for, or is empty.
func (a *attempt) heldByOthers() string {
	t, l := a.link.tracker, a.link
	for _, other := range t.attempts {
		if other.stopping() && other.holdsBack(a) {
			return "waiting for a cancelled goal on " + other.link.name + " to end"
		}
	}
	if slices.ContainsFunc(t.cancelAlls, func(c *cancelAll) bool { return c.link == l }) {
		return "waiting for the server to cancel all its goals"
	}
	if old := a.goal.current; old != nil && (old.phase == sent || old.phase == ended) {
		return "waiting for word of the goal that it replaces"
	}
	if !t.due(max(l.quietUntil, a.notBefore)) {
		return "giving the server a moment after its last goal"
	}
	return ""
}

// holdsBack reports whether a new goal must wait for this cancelled one. An earlier
// run may have had other groups, so for a while its leftovers hold back every goal.
func (a *attempt) holdsBack(next *attempt) bool {
	return a.link == next.link || a.id.group() == next.id.group() || a.leftover && !a.stop.overdue
}

// rival returns another goal that is using the attempt's group, as under a Parallel, or nil.
func (a *attempt) rival() *Goal {
	if !a.goal.client.takesTurns {
		return nil
	}
	for _, other := range a.link.tracker.attempts {
		if other.live() && other.goal != nil && other.goal != a.goal && other.id.group() == a.id.group() {
			return other.goal
		}
	}
	return nil
}

func (l *link) unanswered() int {
	n := 0
	for _, a := range l.tracker.attempts {
		if a.link == l && a.phase == sent {
			n++
		}
	}
	return n
}

func (a *attempt) announceHeld(reason string, level journal.Level) {
	if a.heldFor != reason {
		a.heldFor = reason
		a.emit(journal.GoalHeld, level, reason)
	}
}

func (a *attempt) send() {
	t, g := a.link.tracker, a.goal
	forget, err := a.link.sender.sendGoal.Call(ros.Message{"goal_id": a.id.message(), "goal": a.fields}, a.receiveReply)
	if err != nil {
		a.giveUp("the goal could not be sent: " + err.Error())
		return
	}
	a.phase, a.sentAt, a.forgetReply = sent, a.now(), forget
	g.current, g.next = a, nil
	if at, ok := t.handovers[a.id.group()]; ok && a.sentAt-at < raceWindow {
		a.afterHandover = true
	}
	t.reviewAt(a.sentAt + g.request.ServerTimeout)
	if a.routine {
		a.emit(journal.GoalSent, journal.Detail, "it replaces the last one")
	} else {
		a.emit(journal.GoalSent, journal.Info, "")
	}
}

// giveUp fails the goal of an attempt that cannot be sent.
func (a *attempt) giveUp(reason string) {
	a.close()
	a.emit(journal.GoalDropped, journal.Warning, reason)
	a.goal.end(Outcome{Status: journal.GoalDropped, Reason: reason}, journal.Info)
}

func (l *link) noteHandover(group groupTag) {
	now := l.tracker.loop.Now()
	maps.DeleteFunc(l.tracker.handovers, func(_ groupTag, at time.Duration) bool { return now-at >= raceWindow })
	l.tracker.handovers[group] = now
	l.quietUntil = max(l.quietUntil, now+handoverPause)
}

func (l *link) paceRetries(failedAtOnce bool) {
	if !failedAtOnce {
		l.failures = 0
		return
	}
	if l.failures++; l.failures > 1 {
		delay := min(firstRetryDelay<<min(l.failures-2, 8), longestRetryDelay)
		l.quietUntil = max(l.quietUntil, l.tracker.loop.Now()+delay)
	}
}

// mayBeCaught reports whether a handover may have kept the attempt from running, and it may be sent again.
func (a *attempt) mayBeCaught() bool {
	return a.afterHandover && !a.gaveFeedback && a.goal.resends < maxResends && !a.goal.request.Unrepeatable
}

// resendIfCaught sends an aborted goal again, if the handover before it is the likely cause.
func (a *attempt) resendIfCaught() bool {
	abortedAt := a.now()
	if a.phase == ended {
		abortedAt = a.endedAt
	}
	if !a.mayBeCaught() || abortedAt-a.acceptedAt >= raceWindow {
		return false
	}
	a.close()
	a.emit(journal.GoalAborted, journal.Info, "it came too soon after a cancelled goal, and will be sent again")
	a.goal.current = nil
	a.resend()
	return true
}

// resendIfStuck replaces a goal that the server accepted but did not start. A
// cancel would be no use, as nothing is running there to act on it.
func (a *attempt) resendIfStuck() {
	l := a.link
	notStarted := l.heardStatus && a.status < statusExecuting
	// Where the acceptance was slow to come, so are status and feedback.
	deadline := a.acceptedAt + stuckAfter + 2*(a.acceptedAt-a.sentAt)
	if !a.mayBeCaught() || a.goal.next != nil || !notStarted && !l.sender.talkative || !l.tracker.due(deadline) {
		return
	}
	a.emit(journal.GoalAccepted, journal.Warning,
		fmt.Sprintf("it came just after a cancelled goal and shows no sign of running after %v, so it will be sent again", stuckAfter))
	a.resend()
	l.sender.talkative = false // one false alarm at most, if the server has merely gone quiet
}

func (a *attempt) resend() {
	g := a.goal
	if g.next == nil {
		g.queue(a.fields).phase = held
	}
	g.resends++
	g.next.afterHandover, g.next.routine = true, false
	g.next.notBefore = a.now() + time.Duration(g.resends)*resendDelay
	a.link.tracker.reviewSoon()
}
