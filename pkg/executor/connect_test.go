package executor_test

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// watchedTransport tells of each subscription as it is made.
type watchedTransport struct {
	ros.Transport
	subscribing func(topic string)
}

func (t watchedTransport) Subscribe(s ros.Subscription) (ros.Closer, error) {
	t.subscribing(s.Topic)
	return t.Transport.Subscribe(s)
}

const twoInputs = `<Sequence><IsBatteryOK/><IsCommActive/></Sequence>`

func TestTimersFireWhileANewTreeConnects(t *testing.T) {
	r := newRig(t)
	var fired, firedInBetween bool
	r.config.Transport = watchedTransport{r.config.Transport, func(topic string) {
		switch topic {
		case "battery_state":
			r.loop.After(0, func() { fired = true })
		case "link_quality":
			firedInBetween = fired
		}
	}}
	r.start(drive(1), nil)
	r.must(r.set(params{"tree_file": r.tree("Next.xml", twoInputs)}))
	if !firedInBetween {
		t.Error("a due timer waited until both inputs were connected")
	}
}

func TestShutdownWhileANewTreeConnectsRefusesIt(t *testing.T) {
	r := newRig(t)
	r.config.Transport = watchedTransport{r.config.Transport, func(topic string) {
		if topic == "battery_state" {
			r.loop.Post(func() { r.executor.Shutdown(func() {}) })
		}
	}}
	r.start(drive(1), nil)
	r.wantText(fmt.Sprint(r.set(params{"tree_file": r.tree("Next.xml", twoInputs)})), "shutting down")
	r.loop.RunFor(time.Second)
	r.wantPhase(journal.PhaseStopped)
	r.wantWire("goal 1", "cancel 1", "ended 1")
}

func TestChangesInBulkAreTheSameEvents(t *testing.T) {
	run := func(bulk bool) []journal.Event {
		r := newRig(t)
		if bulk {
			r.config.ObserveChanges = func(changes *journal.Changes) {
				for _, change := range changes.List {
					r.events = append(r.events, changes.Event(change))
				}
			}
		}
		r.battery(0.9)
		r.start(`<ReactiveSequence><IsBatteryOK/>`+drive(1)+`</ReactiveSequence>`, nil)
		r.battery(0.1)
		r.loop.RunFor(time.Second)

		var sum journal.State
		for i, event := range r.events {
			sum.Apply(event)
			r.events[i].Tree = nil // it names the rig's folder
		}
		if !reflect.DeepEqual(sum.Nodes, r.executor.State().Nodes) {
			t.Errorf("the events add up to %v, but the state is %v", sum.Nodes, r.executor.State().Nodes)
		}
		return r.events
	}
	if single, bulk := run(false), run(true); !reflect.DeepEqual(single, bulk) {
		t.Errorf("one by one: %#v\nin bulk: %#v", single, bulk)
	}
}
