package action

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// Client sends goals to one action, as part of one group.
type Client struct {
	link  *link
	types *ros.ActionType
	group groupTag
	// takesTurns is set in a named group, which has one goal at a time.
	takesTurns bool
	closed     bool
}

// Client returns a client of the action, without waiting for its server.
// Clients of one action share its connection.
//
// Actions that move the same thing share a group: a new goal is held while another
// goal of its group, or a cancelled goal of its action, is alive. The group "" is
// the action's own, whose server decides whether wanted goals may run side by side.
func (t *Tracker) Client(name, typeName, group string) (*Client, error) {
	if t.closed {
		return nil, errors.New("the goal tracker is closed")
	}
	types, err := ros.FindAction(t.transport.Types(), typeName)
	if err != nil {
		return nil, err
	}
	resolved, err := t.transport.Resolve(name)
	if err != nil {
		return nil, err
	}
	l, err := t.linkTo(resolved)
	if err != nil {
		return nil, err
	}
	t.reviewSoon()
	if err := l.openSender(types); err != nil {
		return nil, fmt.Errorf("action %s: %w", resolved, err)
	}
	l.clients++
	return &Client{link: l, types: types, group: tagOf(cmp.Or(group, resolved)), takesTurns: group != ""}, nil
}

// WantFeedback subscribes ahead of the first goal, so that none of its feedback
// is missed. It takes the paths that will be read; none means all.
func (c *Client) WantFeedback(fields ...string) {
	if c.usable() {
		// Send tries again, and fails its goal with the reason.
		_ = c.link.subscribeToFeedback(fields)
	}
}

// Close gives the client up. Its goals are still tracked, and the connection is
// freed once they have ended and no other client uses it.
func (c *Client) Close() {
	if !c.closed {
		c.closed = true
		c.link.clients--
		c.link.tracker.reviewSoon()
	}
}

func (c *Client) usable() bool { return !c.closed && !c.link.tracker.closed }

var errClosed = errors.New("the client is closed")

// sender is the part of a link that depends on the action's type.
type sender struct {
	types               *ros.ActionType
	sendGoal, getResult ros.Client

	feedback       ros.Closer // nil until someone reads it
	feedbackFields []string   // as in ros.Subscription
	// talkative is set while the server's goals give feedback soon after they start.
	talkative bool
}

func (l *link) openSender(types *ros.ActionType) error {
	if l.clients == 0 && !l.busy() && l.sender != nil && l.sender.types.Name != types.Name {
		l.closeSender()
	}
	if l.sender != nil {
		if inUse := l.sender.types.Name; inUse != types.Name {
			return fmt.Errorf("it is in use as %s, so it cannot also be %s", inUse, types.Name)
		}
		return nil
	}
	transport := l.tracker.transport
	sendGoal, err := transport.Client(l.name+sendGoalSuffix, types.SendGoal)
	if err != nil {
		return err
	}
	getResult, err := transport.Client(l.name+getResultSuffix, types.GetResult)
	if err != nil {
		sendGoal.Close()
		return err
	}
	l.sender = &sender{types: types, sendGoal: sendGoal, getResult: getResult}
	// Greet again, so that the server has found these two clients before a goal leaves.
	l.greetAgain()
	return nil
}

// subscribeToFeedback widens the subscription to take in these fields; nil means all.
func (l *link) subscribeToFeedback(fields []string) error {
	s := l.sender
	var paths []string
	if fields != nil && (s.feedback == nil || s.feedbackFields != nil) {
		paths = append([]string{"goal_id"}, s.feedbackFields...)
		for _, field := range fields {
			paths = append(paths, "feedback."+field)
		}
		slices.Sort(paths)
		paths = slices.Compact(paths)
	}
	if s.feedback != nil && slices.Equal(paths, s.feedbackFields) {
		return nil
	}
	subscription, err := l.tracker.transport.Subscribe(ros.Subscription{
		Topic:  l.name + feedbackSuffix,
		Type:   s.types.FeedbackMessage,
		QoS:    ros.QoS{BestEffort: true}, // hears servers of either kind
		Fields: paths,
		Receive: func(m ros.Message) {
			if a := l.tracker.find(idOf(m)); a != nil {
				feedback, _ := m["feedback"].(ros.Message)
				a.receiveFeedback(feedback)
			}
		},
	})
	if err != nil {
		return err
	}
	closeAll(s.feedback)
	s.feedback, s.feedbackFields = subscription, paths
	return nil
}
