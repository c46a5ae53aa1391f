package action

import (
	"fmt"
	"strings"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

const (
	// resultPatience is how long a result may trail the status that ended its goal.
	resultPatience = 3 * time.Second
	// replacePatience is how long a server gets to end a replaced goal by itself.
	replacePatience = 500 * time.Millisecond
)

var (
	// A running goal's result is asked for again only rarely, as the server keeps every request.
	runningPace = pace{first: 5 * time.Second, longest: time.Minute}
	urgentPace  = pace{first: statusLag, longest: time.Minute}
)

// phase is what is known of an attempt. Whether it is still wanted is a separate matter.
type phase uint8

const (
	queued   phase = iota // until the next Flush
	held                  // for its group or its server
	sent                  // the server may or may not have it
	accepted              // the server is running it
	ended                 // by the status topic; its result is still to come
	missing               // taken for lost, but cancelled in case it is not
	over                  // nothing is left to do
)

// attempt is one goal as a server sees it: one id, sent at most once. News of it
// comes from three services and two topics, in any order, and any of it may be lost.
type attempt struct {
	link   *link
	id     goalID
	goal   *Goal // nil if it was found on the status topic
	fields ros.Message
	phase  phase
	status goalStatus // the furthest that the server has reported

	// leftover marks a goal of an earlier run.
	leftover bool
	// routine marks a replacement, whose start stays out of the log.
	routine bool
	// afterHandover marks a goal that left just after a cancelled one ended.
	afterHandover bool
	gaveFeedback  bool
	// heldFor is the last reason given for holding the attempt.
	heldFor string

	// serverDeadline ends the wait for the server, and is zero before it begins.
	serverDeadline time.Duration
	// notBefore delays a resend.
	notBefore                   time.Duration
	sentAt, acceptedAt, endedAt time.Duration
	// retireAt is when a replaced goal is cancelled, or zero.
	retireAt time.Duration
	// deniedAt is when the server first said that it does not know this accepted goal.
	deniedAt time.Duration
	denied   bool

	forgetReply func()
	result      question
	stop        stop
}

// live reports whether a server may be running the attempt.
func (a *attempt) live() bool { return a.phase == sent || a.phase == accepted }

// wanted reports whether a leaf waits for the attempt's end.
func (a *attempt) wanted() bool { return a.goal != nil && !a.goal.ended && a.goal.current == a }

func (a *attempt) now() time.Duration { return a.link.tracker.loop.Now() }

func (a *attempt) emit(status string, level journal.Level, reason string) {
	e := journal.Event{Kind: journal.KindGoal, Level: level, Name: a.link.name, Status: status, Reason: reason, Goal: a.id.String()}
	if a.goal != nil {
		e.Leaf = a.goal.request.Leaf
	}
	if status == journal.GoalSent {
		e.Value = a.fields
	}
	a.link.tracker.config.Emit(e)
}

func (a *attempt) review() {
	t, l := a.link.tracker, a.link
	if a.live() && len(l.servers) == 0 && t.due(max(l.changedAt, a.acceptedAt)+statusLag) {
		a.lose(missing, "the server went away; it has stopped, or the network is down")
	}
	if a.wanted() {
		a.checkDeadlines()
	}
	if a.live() && a.retireAt > 0 && t.due(a.retireAt) {
		a.cancel("it was replaced, and the server let it run on", journal.Detail)
	}
	a.keepCancelling()
	a.askForResult()
}

func (a *attempt) checkDeadlines() {
	t, g := a.link.tracker, a.goal
	timeout, silence := g.request.ServerTimeout, g.request.FeedbackTimeout
	switch {
	case a.phase == sent && t.due(a.sentAt+timeout):
		reason := fmt.Sprintf("the server did not acknowledge the goal within %v; it may be overloaded, hung or killed", timeout)
		g.end(Outcome{Status: journal.GoalLost, Reason: reason}, journal.Warning)
	case a.phase == accepted && silence > 0 && t.due(g.heardAt+silence):
		reason := fmt.Sprintf("the server gave no feedback for %v; it may be hung or killed", silence)
		g.end(Outcome{Status: journal.GoalLost, Reason: reason}, journal.Warning)
	case a.phase == accepted:
		a.resendIfStuck()
	case a.phase == ended && t.due(a.endedAt+resultPatience):
		a.finish(a.status, nil)
	}
}

func (a *attempt) askForResult() {
	t, s := a.link.tracker, a.link.sender
	if a.phase != accepted && a.phase != ended || !t.due(a.result.nextAt()) {
		return
	}
	if s == nil {
		// Without the action's type only the status can tell of the end, and it may have been missed.
		if a.result.interval > 0 {
			_ = a.link.subscribeToStatus() // the old subscription stays
		}
		a.result.wait(t, runningPace)
		return
	}
	p := runningPace
	if a.phase == ended || a.denied || a.stopping() || a.link.changedAt > a.acceptedAt {
		p = urgentPace
	}
	a.result.ask(t, s.getResult, ros.Message{"goal_id": a.id.message()}, p, a.receiveResult)
}

func (a *attempt) receiveReply(reply ros.Message) {
	a.link.tracker.reviewSoon()
	switch {
	case reply["accepted"].(bool):
		a.acknowledge()
	case a.phase == missing:
		a.close()
	case a.phase == sent:
		a.conclude(Outcome{
			Status: journal.GoalRejected,
			Reason: "the server rejected the goal; it may be inactive (ros2 lifecycle get) or busy, and its log should say",
		})
	}
}

// acknowledge takes in any sign that the server has the goal.
func (a *attempt) acknowledge() {
	before := a.phase
	if before != sent && before != missing {
		return
	}
	t := a.link.tracker
	a.phase, a.acceptedAt, a.denied = accepted, a.now(), false
	a.status = max(a.status, statusAccepted)
	t.reviewSoon()
	switch {
	case before == missing:
		a.stop.question.drop()
		a.stop = stop{}
		a.cancel(turnedUp, journal.Warning)
	case a.stop.asked:
		// The first cancel may have come before the goal.
		a.stop.question.restart()
		a.keepCancelling()
	default:
		a.emit(journal.GoalAccepted, journal.Detail, "")
		if !a.routine {
			a.goal.heardAt = a.now()
		}
		for _, old := range t.attempts {
			if old.goal == a.goal && old != a && old.live() && old.retireAt == 0 {
				old.retireAt = a.now() + replacePatience
			}
		}
	}
}

func (a *attempt) receiveStatus(status goalStatus) {
	switch {
	case status.live():
		a.acknowledge()
		a.status = max(a.status, status)
	case status.ending() == "" || a.phase == ended:
	case a.wanted():
		a.acknowledge()
		a.phase, a.status, a.endedAt = ended, status, a.now()
		if len(a.result.forgets) > 0 {
			// The result is most likely on its way.
			a.result.askedAt, a.result.interval = a.now(), statusLag
		}
	default:
		a.finish(status, nil)
	}
}

func (a *attempt) receiveFeedback(feedback ros.Message) {
	g := a.goal
	if g == nil || a.phase == missing {
		return // status and cancel replies tell whether it still runs
	}
	a.acknowledge()
	if !a.gaveFeedback {
		a.gaveFeedback = true
		a.link.sender.talkative = a.now()-a.acceptedAt < stuckAfter/2
	}
	g.heardAt = a.now()
	if a.wanted() && g.request.OnFeedback != nil {
		g.request.OnFeedback(feedback)
	}
}

func (a *attempt) receiveResult(reply ros.Message, askedAt time.Duration) {
	switch status := statusOf(reply); {
	case status.ending() != "":
		a.finish(status, reply["result"].(ros.Message))
	case a.phase == ended:
		a.finish(a.status, nil)
	case status == statusUnknown:
		a.receiveDenial(askedAt)
	}
}

// receiveDenial takes in that the server does not know a goal that was accepted.
// It has to say so twice: rclcpp replies to a goal before it files it, and the
// status that ended an expired goal may still be on its way.
func (a *attempt) receiveDenial(askedAt time.Duration) {
	switch {
	case a.phase != accepted || askedAt < a.acceptedAt:
	case !a.denied:
		a.denied, a.deniedAt = true, a.now()
		a.result.askedAt, a.result.interval = a.now(), statusLag
	case askedAt < a.deniedAt+statusLag:
	case a.link.changedAt > a.sentAt:
		a.lose(over, "the server restarted and no longer knows the goal")
	default:
		a.lose(over, "the server no longer knows the goal; it restarted, or let the result expire (result_timeout)")
	}
}

// finish takes in the server's word that the goal has ended. The result may be nil.
func (a *attempt) finish(status goalStatus, result ros.Message) {
	a.link.tracker.rememberEnded(a.id)
	if a.phase == missing {
		a.close()
		return
	}
	if a.stop.asked || status == statusCancelled {
		a.link.noteHandover(a.id.group())
	}
	o := Outcome{Status: status.ending(), Result: result}
	switch {
	case !a.wanted():
	case status == statusAborted && a.resendIfCaught():
		return
	case status == statusAborted:
		o.Reason = "the server aborted the goal" + explanation(result)
	case status == statusCancelled:
		o.Reason = "someone else cancelled the goal"
	case result == nil:
		o.Reason = "the goal succeeded, but its result never came"
	}
	a.conclude(o)
}

// explanation quotes the fields in which results usually say what went wrong.
func explanation(result ros.Message) string {
	var parts []string
	for _, field := range []string{"error_code", "error_msg", "error_string", "message", "return_message"} {
		if value := result[field]; value != nil && value != "" && value != int64(0) {
			parts = append(parts, field+" "+journal.Brief(value))
		}
	}
	if parts == nil {
		return "; its log should say why"
	}
	return " with " + strings.Join(parts, ", ")
}

// conclude reports the attempt's end, and passes it on to a leaf that waits for it.
func (a *attempt) conclude(o Outcome) {
	wanted, succeeded := a.wanted(), o.Status == journal.GoalSucceeded
	a.close()
	switch {
	case a.stop.asked && a.stop.level != journal.Detail:
		if o.Reason == "" && o.Status != journal.GoalCancelled {
			o.Reason = "it ended while it was being cancelled"
		}
		a.emit(o.Status, journal.Info, o.Reason)
	case !wanted && a.goal.current != a:
		a.emit(o.Status, journal.Detail, "it was replaced")
	case !wanted:
		a.emit(o.Status, journal.Info, "")
	case succeeded && a.goal.next != nil && a.goal.next.routine:
		a.emit(o.Status, journal.Detail, "its replacement follows")
		a.goal.current = nil
	default:
		level := journal.Info
		if o.Reason != "" {
			level = journal.Warning
		}
		a.link.paceRetries(!succeeded && a.now()-a.sentAt < quickFailure)
		a.emit(o.Status, level, o.Reason)
		a.goal.end(o, journal.Info)
	}
}

// lose gives up on a live attempt without word of its end, and leaves it missing or over.
func (a *attempt) lose(then phase, reason string) {
	wanted := a.wanted()
	a.link.suspect = true
	if then == over {
		a.close()
	} else {
		a.goMissing()
	}
	level := journal.Warning
	if wanted {
		level = journal.Error
	}
	a.emit(journal.GoalLost, level, reason)
	if wanted {
		a.goal.end(Outcome{Status: journal.GoalLost, Reason: reason}, journal.Info)
	}
}

// abandon stops the attempt, in any phase.
func (a *attempt) abandon(reason string, level journal.Level) {
	switch a.phase {
	case queued, held:
		a.close()
		if a.heldFor != "" {
			a.emit(journal.GoalDropped, journal.Detail, reason)
		}
	case sent, accepted:
		if a.goal.current != a && !a.stop.asked {
			level = journal.Detail // one line for the goal, not one for each replacement
		}
		a.cancel(reason, level)
	case ended:
		a.finish(a.status, nil)
	case missing, over:
	}
}

func (a *attempt) close() {
	a.phase = over
	if a.forgetReply != nil {
		a.forgetReply()
	}
	a.result.drop()
	a.stop.question.drop()
	a.link.tracker.reviewSoon()
}
