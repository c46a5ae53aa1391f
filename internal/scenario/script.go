package scenario

import (
	"cmp"
	"slices"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
)

const feedbackPeriod = time.Second

var (
	actionKeys = []string{
		"accept after", "reject after", "succeed after", "abort after", "cancel after", "result",
		"feedback", "feedback every", "on cancel", "stop after",
	}
	serviceKeys = []string{"reply", "reply after"}
)

// What a server does about a cancel.
const (
	cancelStop   = "stop"
	cancelIgnore = "ignore"
	cancelRefuse = "refuse"
)

// script is how a mock server treats a goal or a request.
type script struct {
	// when picks the goals or requests that it is for. Nil means all.
	when pattern
	// times is how many it is for. Zero means no limit.
	times int

	// answerAfter delays an action's acceptance or rejection, or a service's reply.
	answerAfter time.Duration
	reject      bool
	// reply is a service's response or an action's result.
	reply ros.Message

	end      goalVerb
	endAfter time.Duration

	feedback      ros.Message
	feedbackEvery time.Duration

	onCancel  string // empty if the step does not say, which is to stop at once
	stopAfter time.Duration
}

// goalVerb is something that a server does to a goal.
type goalVerb func(*action.ServerGoal, ros.Message)

var goalEnds = map[string]goalVerb{
	"succeed after": (*action.ServerGoal).Succeed,
	"abort after":   (*action.ServerGoal).Abort,
	"cancel after":  (*action.ServerGoal).Cancelled,
}

func (c *compiler) serve(subject *yaml.Node, f fields) func(*world) {
	e, typeName := c.endpoint(subject, f["type"], rosAction, service)
	types := c.interfaceTypes(subject, e, typeName)
	s := script{times: c.count(f["times"]), endAfter: never}
	if f["when"] != nil {
		s.when = c.messagePattern(types.sent, f["when"])
	}
	foreignKeys := serviceKeys
	if e.role == service {
		foreignKeys = actionKeys
		s.answerAfter, s.reply = c.delay(f["reply after"]), c.reply(types.reply, f["reply"])
	} else {
		c.actionScript(&s, types, f)
	}
	for _, key := range foreignKeys {
		if f[key] != nil && typeName != "" {
			c.errorf(f[key], "%q does not apply to the %s %s", key, e.role, subject.Value)
		}
	}
	// With no keys, the step only brings back a server that has vanished.
	scripted := slices.ContainsFunc(slices.Concat(actionKeys, serviceKeys, []string{"when", "times"}), func(key string) bool { return f[key] != nil })
	return func(w *world) {
		server := w.servers[e]
		if scripted {
			server.learn(s)
		}
		w.check(server.appear())
	}
}

func (c *compiler) actionScript(s *script, types interfaceTypes, f fields) {
	answer := c.oneOf(f, "accept after", "reject after")
	s.answerAfter, s.reject = c.delay(f[answer]), answer == "reject after"
	if end := c.oneOf(f, "reject after", "succeed after", "abort after", "cancel after"); goalEnds[end] != nil {
		s.end, s.endAfter = goalEnds[end], c.delay(f[end])
	}
	c.needs(f, "result", "succeed after", "abort after", "cancel after")
	s.reply = c.message(types.reply, f["result"])
	if f["succeed after"] != nil {
		s.reply = c.reply(types.reply, f["result"])
	}

	if f["feedback"] != nil || f["feedback every"] != nil {
		s.feedback = c.message(types.feedback, f["feedback"])
		s.feedbackEvery = cmp.Or(c.period(f["feedback every"]), feedbackPeriod)
	}
	s.onCancel = c.choice(f["on cancel"], cancelStop, cancelIgnore, cancelRefuse)
	s.stopAfter = c.delay(f["stop after"])
	if f["stop after"] == nil {
		return
	}
	if s.onCancel = cmp.Or(s.onCancel, cancelStop); s.onCancel != cancelStop {
		c.errorf(f["stop after"], "\"stop after\" contradicts \"on cancel: %s\"", s.onCancel)
	}
}

// reply reads the fields in n on top of contentReply.
func (c *compiler) reply(t *ros.MessageType, n *yaml.Node) ros.Message {
	if t == nil {
		return nil
	}
	return c.messageOver(t, contentReply(t), n)
}

// contentReply is the answer of a server that has not been told what to say.
func contentReply(t *ros.MessageType) ros.Message {
	if field, err := t.Lookup("success"); err == nil && field.Kind == ros.Bool && field.Shape == ros.Single {
		return ros.Message{"success": true}
	}
	return ros.Message{}
}

// The steps that act on the goal that is running.

func succeed(c *compiler, types interfaceTypes, with *yaml.Node) (goalVerb, ros.Message) {
	return (*action.ServerGoal).Succeed, c.reply(types.reply, with)
}

func abort(c *compiler, types interfaceTypes, with *yaml.Node) (goalVerb, ros.Message) {
	return (*action.ServerGoal).Abort, c.message(types.reply, with)
}

func feedback(c *compiler, types interfaceTypes, with *yaml.Node) (goalVerb, ros.Message) {
	return (*action.ServerGoal).Feedback, c.message(types.feedback, with)
}

func command(read func(*compiler, interfaceTypes, *yaml.Node) (goalVerb, ros.Message)) func(*compiler, *yaml.Node, fields) func(*world) {
	return func(c *compiler, subject *yaml.Node, f fields) func(*world) {
		e, typeName := c.endpoint(subject, nil, rosAction)
		do, message := read(c, c.interfaceTypes(subject, e, typeName), f["with"])
		return func(w *world) {
			if goal := w.servers[e].running(); goal != nil {
				do(goal, message)
			} else {
				w.fail("no goal is running on %s; wait for one with \"expect goal\"", subject.Value)
			}
		}
	}
}

func (c *compiler) vanish(subject *yaml.Node, f fields) func(*world) {
	e, typeName := c.endpoint(subject, f["type"], rosAction, service)
	c.interfaceTypes(subject, e, typeName)
	linger := c.duration(f["linger"])
	return func(w *world) { w.servers[e].vanish(linger) }
}
