package action

import (
	"cmp"
	"fmt"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// Request is what a leaf wants of an action.
type Request struct {
	// Goal is copied. Fields that it leaves out get their defaults.
	Goal ros.Message
	// Leaf names the sender in events.
	Leaf string
	// ServerTimeout replaces Config.ServerTimeout, if set. Time spent waiting for
	// the group does not count.
	ServerTimeout time.Duration
	// FeedbackTimeout, if set, fails and cancels a goal whose server is silent for that long.
	FeedbackTimeout time.Duration
	// Unrepeatable is for a goal such as a relative move, which is never sent
	// again, even if a handover seems to have caught it.
	Unrepeatable bool

	// OnFeedback may be nil. Feedback is subscribed to only if someone needs it.
	OnFeedback func(ros.Message)
	// FeedbackFields lists the paths that OnFeedback reads. Nil means all.
	FeedbackFields []string
	// OnEnd is called once, from the Loop, unless Cancel comes first.
	OnEnd func(Outcome)
}

// Outcome is how a goal ended.
type Outcome struct {
	// Status is one of the journal's final goal states.
	Status string
	// Reason names the action and says what went wrong. It is empty for a success with a result.
	Reason string
	// Result is nil if none came, which can happen even to a goal that succeeded.
	Result ros.Message
}

// Goal is a Request under way. On the wire it may be several goals in turn,
// each an attempt with an id of its own.
type Goal struct {
	client  *Client
	request Request
	// current is the attempt whose end is the goal's end, and next the one that
	// waits to take its place. Either may be nil.
	current, next *attempt
	resends       int
	// heardAt is when silence began. It spans replacements, which would hide it.
	heardAt time.Duration
	// ended is set once the outcome is decided, and cancelled once it is not wanted.
	ended, cancelled bool
}

// Send queues a goal for the next Flush.
func (c *Client) Send(r Request) *Goal {
	r.ServerTimeout = cmp.Or(r.ServerTimeout, c.link.tracker.config.ServerTimeout)
	g := &Goal{client: c, request: r}
	var err error
	switch {
	case !c.usable():
		err = errClosed
	case r.OnFeedback != nil:
		err = c.link.subscribeToFeedback(r.FeedbackFields)
	case r.FeedbackTimeout > 0:
		err = c.link.subscribeToFeedback([]string{})
	}
	if err != nil {
		g.queue(nil).giveUp(err.Error())
	} else {
		g.Replace(r.Goal)
	}
	return g
}

// Replace queues new fields for the next Flush, to be sent as a new goal with no
// cancel before it, as Nav2's FollowPath expects. The old goal is cancelled if
// the server lets it live. Once the goal has ended, Replace does nothing.
func (g *Goal) Replace(goal ros.Message) {
	if g.ended {
		return
	}
	if g.next == nil {
		g.queue(nil).routine = g.current != nil
	}
	var err error
	if g.next.fields, err = g.client.types.Goal.Complete(goal); err != nil {
		g.next.giveUp("the goal is not valid: " + err.Error())
	}
	g.client.link.tracker.unflushed = true
}

// Cancel gives the goal up, in whatever state it is. If the goal has been sent,
// the cancel leaves at once and is repeated until the goal has ended.
func (g *Goal) Cancel(reason string) {
	g.cancelled = true
	g.abandon(reason, journal.Info)
}

func (g *Goal) queue(fields ros.Message) *attempt {
	l := g.client.link
	t := l.tracker
	g.next = &attempt{link: l, goal: g, id: t.ids.next(g.client.group), fields: fields}
	t.attempts = append(t.attempts, g.next)
	return g.next
}

// end decides the outcome, and stops the attempts that are left.
func (g *Goal) end(o Outcome, level journal.Level) {
	if g.ended {
		return
	}
	g.abandon(cmp.Or(o.Reason, "the goal that replaced it has ended"), level)
	if o.Reason != "" {
		o.Reason = fmt.Sprintf("%s: %s", g.client.link.name, o.Reason)
	}
	g.client.link.tracker.loop.Post(func() {
		if !g.cancelled && g.request.OnEnd != nil {
			g.request.OnEnd(o)
		}
	})
}

func (g *Goal) abandon(reason string, level journal.Level) {
	if g.ended {
		return
	}
	g.ended = true
	for _, a := range g.client.link.tracker.attempts {
		if a.goal == g {
			a.abandon(reason, level)
		}
	}
}
