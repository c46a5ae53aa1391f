// Package outbox sends the messages and service calls that leaves ask for, once
// the tick is over. What it holds outlives the tree that asked.
package outbox

import (
	"fmt"
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// retryPeriod is how often an item that waits for its peer is looked at.
const retryPeriod = 20 * time.Millisecond

// drainTime is how long a network is given to deliver a message before the process may end.
const drainTime = 100 * time.Millisecond

// Outbox holds items until their peers are there. Use it on the transport's Loop.
type Outbox struct {
	transport ros.Transport
	loop      *ros.Loop
	emit      func(journal.Event)
	discovery time.Duration

	endpoints []*Endpoint
	// unsent has the urgent items first; calls holds those that await a response.
	unsent, calls []*Item
	retry         *ros.Timer
	drainedAt     time.Duration
}

// New returns an empty outbox.
func New(transport ros.Transport, emit func(journal.Event)) *Outbox {
	o := &Outbox{transport: transport, loop: transport.Loop(), emit: emit, discovery: transport.DiscoveryTime()}
	o.retry = o.loop.NewTimer(o.Flush)
	return o
}

// Item is a message or a request.
type Item struct {
	To      *Endpoint
	Leaf    string
	Message ros.Message
	// Urgent items make hardware safe. They go first, and shutdown waits for them.
	Urgent bool
	// Timeout bounds the wait for a service, and then the wait for its response.
	Timeout time.Duration
	// Done gets the response, or why there is none. It is nil for a message.
	Done func(ros.Message, error)

	deadline time.Duration
	timer    *ros.Timer
	forget   func()
}

// Add queues an item for the next Flush.
func (o *Outbox) Add(item *Item) {
	item.To.users++
	item.deadline = o.loop.Now() + item.Timeout
	place := len(o.unsent)
	for item.Urgent && place > 0 && !o.unsent[place-1].Urgent {
		place--
	}
	o.unsent = slices.Insert(o.unsent, place, item)
}

// Withdraw takes back a request that is still waiting for its server, and
// reports whether it was. One that could have left already is past recall.
func (o *Outbox) Withdraw(item *Item) bool {
	i := slices.Index(o.unsent, item)
	if i < 0 || item.To.ready() {
		return false
	}
	o.unsent = slices.Delete(o.unsent, i, i+1)
	item.To.Release()
	return true
}

// Flush sends all that can be sent.
func (o *Outbox) Flush() {
	if len(o.unsent) == 0 {
		return
	}
	var blocked []*Endpoint // so that no item overtakes another to the same place
	o.unsent = slices.DeleteFunc(o.unsent, func(item *Item) bool {
		switch ready := !slices.Contains(blocked, item.To) && item.To.ready(); {
		case ready && item.To.publisher != nil:
			o.publish(item)
		case ready:
			o.call(item)
		case item.To.client != nil && o.loop.Now() >= item.deadline:
			o.finish(item, nil, fmt.Errorf("no server within %v", item.Timeout))
		default:
			blocked = append(blocked, item.To)
			return false
		}
		return true
	})
	if len(o.unsent) > 0 && !o.retry.Pending() {
		o.retry.After(retryPeriod)
	}
}

func (o *Outbox) publish(item *Item) {
	event := item.event(journal.KindPublish)
	event.Value = item.Message
	if err := item.To.publisher.Publish(item.Message); err != nil {
		event = journal.Event{
			Kind: journal.KindNotice, Level: journal.Error, Name: item.Leaf,
			Reason: fmt.Sprintf("cannot publish on %s: %v", item.To.name, err),
		}
	}
	o.emit(event)
	o.drainedAt = o.loop.Now() + min(drainTime, o.discovery)
	item.To.Release()
}

func (o *Outbox) call(item *Item) {
	var err error
	item.forget, err = item.To.client.Call(item.Message, func(response ros.Message) { o.finish(item, response, nil) })
	if err != nil {
		o.finish(item, nil, err)
		return
	}
	item.timer = o.loop.After(item.Timeout, func() { o.finish(item, nil, fmt.Errorf("no response within %v", item.Timeout)) })
	o.calls = append(o.calls, item)
	event := item.event(journal.KindCall)
	event.Status, event.Value = journal.CallSent, item.Message
	o.emit(event)
}

func (o *Outbox) finish(item *Item, response ros.Message, err error) {
	if item.timer != nil {
		item.timer.Stop()
		item.forget()
		o.calls = slices.DeleteFunc(o.calls, func(other *Item) bool { return other == item })
	}
	event := item.event(journal.KindCall)
	event.Status = journal.CallAnswered
	if err != nil {
		event.Status, event.Reason, event.Level = journal.CallFailed, err.Error(), journal.Warning
		if item.Urgent {
			event.Level = journal.Error
		}
		err = fmt.Errorf("%s: %w", item.To.name, err)
	}
	o.emit(event)
	item.To.Release()
	// Flush may be running at the end of a tick, where leaves expect no news.
	o.loop.Post(func() { item.Done(response, err) })
}

func (item *Item) event(kind journal.Kind) journal.Event {
	event := journal.Event{Kind: kind, Name: item.To.name, Leaf: item.Leaf}
	if item.Urgent {
		event.Level = journal.Info
	}
	return event
}

// Busy reports whether ending the process now could lose a message or an urgent call.
func (o *Outbox) Busy() bool {
	return len(o.unsent) > 0 || o.loop.Now() < o.drainedAt || slices.ContainsFunc(o.calls, func(item *Item) bool { return item.Urgent })
}

// Problems lists the services that a tree needs and that have no server.
func (o *Outbox) Problems() []journal.Problem {
	var problems []journal.Problem
	for _, e := range o.endpoints {
		if e.client != nil && e.users > 0 && !e.client.Available() {
			problems = append(problems, journal.Problem{Level: journal.Warning, Subject: "service " + e.name, Reason: "there is no server"})
		}
	}
	return problems
}

// Close drops what is left, and closes every endpoint.
func (o *Outbox) Close() {
	o.retry.Stop()
	for _, item := range o.calls {
		item.timer.Stop()
	}
	o.unsent, o.calls = nil, nil
	for len(o.endpoints) > 0 {
		o.endpoints[0].close()
	}
}
