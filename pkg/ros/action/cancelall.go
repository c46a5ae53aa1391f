package action

import (
	"errors"
	"fmt"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// cancelAll is a request to cancel everyone's goals. It is sent only once, and
// holds this node's new goals until it is answered, so that it cannot hit them.
type cancelAll struct {
	link     *link
	group    groupTag
	deadline time.Duration
	forget   func()      // set once the request has left
	done     func(error) // nil once nobody waits for the answer
	over     bool
}

// CancelAll asks the server to cancel all its goals, whoever sent them. It calls
// done later with the answer, or with an error after the server timeout. After
// abandon, done is not called, and the request does not leave if it has not yet.
func (c *Client) CancelAll(done func(error)) (abandon func()) {
	t := c.link.tracker
	request := &cancelAll{link: c.link, group: c.group, deadline: t.loop.Now() + t.config.ServerTimeout, done: done}
	if c.usable() {
		t.cancelAlls = append(t.cancelAlls, request)
		t.unflushed = true
		t.reviewSoon()
	} else {
		request.finish(errClosed)
	}
	return func() {
		request.done = nil
		request.over = request.over || request.forget == nil
		t.reviewSoon()
	}
}

// review reports whether the request is over.
func (c *cancelAll) review() bool {
	t := c.link.tracker
	switch {
	case c.over:
	case c.forget != nil:
		if t.due(c.deadline) {
			c.forget()
			c.finish(errors.New("the server did not answer the request to cancel its goals"))
		}
	default:
		c.sendWhenReady()
	}
	return c.over
}

func (c *cancelAll) sendWhenReady() {
	t := c.link.tracker
	if fault := c.link.fault(); fault != "" {
		t.pollQuickly()
		if t.due(c.deadline) {
			c.finish(errors.New(fault))
		}
		return
	}
	var err error
	if c.forget, err = c.link.cancel.Call(cancelRequest(goalID{}), c.receive); err != nil {
		c.finish(err)
	}
	t.reviewAt(c.deadline)
}

func (c *cancelAll) receive(reply ros.Message) {
	if len(reply["goals_canceling"].([]any)) > 0 {
		c.link.noteHandover(c.group)
	}
	if reply["return_code"] == cancelRefused {
		c.finish(errors.New("the server refused to cancel its goals"))
	} else {
		c.finish(nil)
	}
}

func (c *cancelAll) finish(err error) {
	t := c.link.tracker
	c.over = true
	if err != nil {
		err = fmt.Errorf("%s: %w", c.link.name, err)
	}
	t.reviewSoon()
	t.loop.Post(func() {
		if c.done != nil {
			c.done(err)
		}
	})
}
