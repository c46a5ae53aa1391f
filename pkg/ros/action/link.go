package action

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// statusLag is how long news on one endpoint may trail news on another, on a healthy network.
const statusLag = 250 * time.Millisecond

var greetingPace = pace{first: 50 * time.Millisecond, longest: 800 * time.Millisecond}

// link is the connection to one action, shared by all its clients. It always
// watches the status topic and can cancel; to send goals it needs a sender.
type link struct {
	tracker *Tracker
	name    string
	status  ros.Closer
	cancel  ros.Client
	sender  *sender
	clients int

	// servers are the status topic's publishers when last looked at. A killed
	// server stays among them for up to 20 s, beside its successor.
	servers   []ros.Endpoint
	changedAt time.Duration // when a server last came, or the last one went

	// The greeting is a cancel for an id that was never sent. Its answer shows that
	// the server has discovered this node, and so has sent its status if it has one.
	greeting      question
	greetingSince time.Duration
	greeted       bool
	greetedAt     time.Duration
	heardStatus   bool

	// suspect is set once a goal was given up without word of its end. The status
	// topic is then watched for good, in case the goal turns up.
	suspect bool
	// quietUntil holds goals back after a handover and after repeated failures.
	quietUntil time.Duration
	failures   int // goals in a row that failed at once
}

func openLink(t *Tracker, name string) (*link, error) {
	l := &link{tracker: t, name: name}
	var err error
	if l.cancel, err = t.transport.Client(name+cancelSuffix, t.types.cancel); err != nil {
		return nil, err
	}
	if err := l.subscribeToStatus(); err != nil {
		l.cancel.Close()
		return nil, err
	}
	return l, nil
}

// subscribeToStatus replaces any earlier subscription, and so reads the latched status again.
func (l *link) subscribeToStatus() error {
	subscription, err := l.tracker.transport.Subscribe(ros.Subscription{
		Topic: l.name + statusSuffix, Type: l.tracker.types.status, QoS: statusQoS, Receive: l.receiveStatus,
		// Humble lists every goal of the last 15 minutes.
		Fields: []string{"status_list.goal_info.goal_id", "status_list.status"},
	})
	if err == nil {
		closeAll(l.status)
		l.status = subscription
	}
	return err
}

func (l *link) receiveStatus(m ros.Message) {
	t := l.tracker
	if !l.heardStatus {
		l.heardStatus = true
		t.reviewSoon()
	}
	for _, item := range m["status_list"].([]any) {
		entry := item.(ros.Message)
		id, status := idOf(entry["goal_info"].(ros.Message)), statusOf(entry)
		if !t.ids.fromThisNode(id) {
			continue
		}
		if a := t.find(id); a != nil {
			a.receiveStatus(status)
			t.reviewSoon()
		} else if status.live() && !slices.Contains(t.ended[:], id) {
			l.adopt(id)
		}
	}
}

// busy reports whether a goal or a cancel depends on the link.
func (l *link) busy() bool {
	t := l.tracker
	return slices.ContainsFunc(t.attempts, func(a *attempt) bool { return a.link == l && a.phase != over }) ||
		slices.ContainsFunc(t.cancelAlls, func(c *cancelAll) bool { return c.link == l })
}

func (l *link) review() {
	t := l.tracker
	switch {
	case l.busy(), l.clients > 0 && !l.greeted:
		t.pollSlowly()
	case l.clients == 0 && t.sweep.cleared:
		return
	}
	l.lookForServers()
	if len(l.servers) == 0 || l.greeted {
		return
	}
	if !l.cancel.Available() {
		if t.loop.Now() < l.changedAt+sweepPatience {
			t.pollQuickly()
		}
	} else if t.due(l.greeting.nextAt()) {
		l.greet()
	}
}

func (l *link) greetAgain() {
	l.greeted, l.greetingSince = false, l.tracker.loop.Now()
	l.greeting.drop()
}

func (l *link) greet() {
	t := l.tracker
	id := t.ids.next(groupTag{})
	// A server that ignores cancels is still a server. Asking for the result
	// shows that too, but makes rclpy log a warning, so it is the second choice.
	if l.sender != nil && l.greeting.interval == greetingPace.longest {
		l.greeting.ask(t, l.sender.getResult, ros.Message{"goal_id": id.message()}, greetingPace, l.receiveGreeting)
	}
	l.greeting.ask(t, l.cancel, cancelRequest(id), greetingPace, l.receiveGreeting)
}

func (l *link) lookForServers() {
	t := l.tracker
	before := l.servers
	l.servers = t.transport.Publishers(l.name + statusSuffix)
	came := slices.ContainsFunc(l.servers, func(e ros.Endpoint) bool {
		return !slices.ContainsFunc(before, func(known ros.Endpoint) bool { return known.ID == e.ID })
	})
	went := len(l.servers) == 0 && len(before) > 0
	if !came && !went {
		return
	}
	l.changedAt = t.loop.Now()
	l.greetAgain()
	if len(before) > 0 {
		l.heardStatus = false
	}
	if came {
		t.sweep.noteServer()
	}
}

// receiveGreeting asks again about every goal: this may be a server that has
// restarted and forgotten them, or one that was out of reach and has not.
func (l *link) receiveGreeting(ros.Message, time.Duration) {
	l.greeted, l.greetedAt = true, l.tracker.loop.Now()
	l.greeting.drop()
	l.tracker.sweep.noteGreeting(l.greetedAt - l.greetingSince)
	for _, a := range l.tracker.attempts {
		if a.link == l {
			a.result.restart()
			a.stop.question.restart()
		}
	}
}

// statusKnown reports whether the server's live goals have been seen. A server
// that has never had a goal publishes no status, so silence has to be waited out.
func (l *link) statusKnown() bool {
	return l.heardStatus || l.greeted && l.tracker.due(l.greetedAt+l.tracker.sweep.statusLag())
}

// fault says why a goal sent now might not arrive, or is empty.
func (l *link) fault() string {
	transport, s := l.tracker.transport, l.sender
	feedback := transport.Publishers(l.name + feedbackSuffix)
	isOurType := func(e ros.Endpoint) bool { return e.Type == s.types.FeedbackMessage.Name }
	switch {
	case len(transport.Publishers(l.name+statusSuffix)) == 0:
		return "there is no server; check that it is running, and under this name (ros2 action list)"
	case len(feedback) > 0 && !slices.ContainsFunc(feedback, isOurType):
		return fmt.Sprintf("the server's type is %s, not %s", strings.TrimSuffix(feedback[0].Type, "_FeedbackMessage"), s.types.Name)
	case len(feedback) == 0 || !s.sendGoal.Available() || !s.getResult.Available() || !l.cancel.Available():
		return "only some of the server's services and topics can be reached; check the network"
	case !l.greeted:
		return "the server is listed but does not answer; it may be hung, or just killed"
	default:
		return ""
	}
}

// release closes what is no longer needed, and reports whether that was everything.
func (l *link) release() bool {
	if l.clients > 0 || l.busy() {
		return false
	}
	l.closeSender()
	if l.suspect || !l.tracker.sweep.finished {
		return false
	}
	l.close()
	return true
}

func (l *link) closeSender() {
	if s := l.sender; s != nil {
		closeAll(s.sendGoal, s.getResult, s.feedback)
		l.sender = nil
	}
}

func (l *link) close() {
	l.closeSender()
	closeAll(l.status, l.cancel)
}
