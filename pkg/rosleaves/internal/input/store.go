package input

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

const never = time.Duration(math.MaxInt64)

// graphPeriod is how often subscriptions are compared with their topics' publishers.
const graphPeriod = 500 * time.Millisecond

// Host is what a Store runs on.
type Host struct {
	Transport ros.Transport
	Clock     *ros.Clock
	Emit      func(journal.Event)
	// Wake is called when Refresh has something to take in.
	Wake func()
}

// Store holds the inputs. They outlive the trees that read them, but are
// subscribed only while acquired. Use it on the transport's Loop.
type Store struct {
	Host
	loop    *ros.Loop
	started time.Duration

	inputs map[key]*Input
	// active holds the acquired inputs, each after its sources.
	active []*Input
	feeds  []*feed
	frames frames

	// Refresh has work when dirty is set, and from deadline on.
	dirty    bool
	deadline time.Duration
	alarm    *ros.Timer  // on the clock, at deadline
	poll     *ros.Timer  // on the loop
	chores   *ros.Chores // reviews and closes subscriptions
}

type key struct {
	definition *Definition
	topic      string
}

// NewStore returns a store with no inputs.
func NewStore(host Host) *Store {
	loop := host.Transport.Loop()
	s := &Store{Host: host, loop: loop, started: loop.Now(), inputs: map[key]*Input{}, deadline: never, chores: loop.NewChores()}
	s.frames.store, s.frames.deliver = s, s.frames.takeIn
	s.alarm = host.Clock.NewTimer(host.Wake)
	s.poll = loop.NewLazyTimer(func() {
		for _, f := range s.feeds {
			f.review()
		}
		s.schedulePoll()
	})
	return s
}

func (s *Store) schedulePoll() {
	if len(s.feeds) == 0 {
		s.poll.Stop()
	} else {
		s.poll.At(s.loop.NextMultiple(graphPeriod))
	}
}

// Acquire subscribes to what the input needs, until each Acquire has had its
// Release. A topic that is not empty takes the place of the definition's.
func (s *Store) Acquire(d *Definition, topic string) (*Input, error) {
	if topic == "" {
		topic = d.Topic
	}
	in := s.inputs[key{d, topic}]
	if in == nil {
		s.forgetIdleTopics()
		in = newInput(s, d, topic)
		s.inputs[key{d, topic}] = in
	}
	if in.users == 0 {
		if err := in.connect(); err != nil {
			in.disconnect()
			return nil, err
		}
		s.active = append(s.active, in)
		in.update(s.Clock.Now())
		s.dirty = true
	}
	in.users++
	return in, nil
}

// forgetIdleTopics drops the topics that conditions read by themselves and whose
// values have lapsed, since names from the blackboard need never repeat.
func (s *Store) forgetIdleTopics() {
	maps.DeleteFunc(s.inputs, func(_ key, in *Input) bool {
		lapsed := s.Clock.Now()-in.received > in.MaxAge && s.loop.Now()-in.leftAt > harmlessGap
		return in.users == 0 && in.Definition.Name == "" && (in.sample == nil || lapsed)
	})
}

// Release undoes one Acquire.
func (in *Input) Release() {
	if in.users--; in.users == 0 {
		in.store.active = slices.DeleteFunc(in.store.active, func(other *Input) bool { return other == in })
		in.disconnect()
	}
}

// Refresh takes in what has arrived or expired, and reports whether there was any.
func (s *Store) Refresh() bool {
	if !s.dirty && (s.deadline == never || s.Clock.Now() < s.deadline) {
		return false
	}
	now, previous := s.Clock.Now(), s.deadline
	s.dirty, s.deadline = false, never
	for _, in := range s.active {
		s.deadline = min(s.deadline, in.update(now), in.report(now))
	}
	if s.deadline == never {
		s.alarm.Stop()
	} else if s.deadline != previous {
		s.alarm.At(s.deadline)
	}
	return true
}

func (s *Store) wake() {
	s.dirty = true
	s.Wake()
}

// Close stops the store's timers. Release the inputs first.
func (s *Store) Close() {
	s.alarm.Stop()
	s.poll.Stop()
	s.chores.Finish()
}

// Snapshot lists the acquired inputs by name.
func (s *Store) Snapshot() []journal.Input {
	inputs := make([]journal.Input, len(s.active))
	for i, in := range s.active {
		inputs[i] = journal.Input{Name: in.Name(), Topic: in.origin, Unknown: in.why}
		if in.why == "" {
			inputs[i].Value = in.value
		}
		if in.sample != nil {
			inputs[i].Heard, inputs[i].Age = true, max(s.Clock.Now()-in.received, 0)
		}
	}
	slices.SortStableFunc(inputs, func(a, b journal.Input) int { return strings.Compare(a.Name, b.Name) })
	return inputs
}

// Problems lists the inputs that are unknown, and the publishers that cannot be heard.
func (s *Store) Problems() []journal.Problem {
	var problems []journal.Problem
	for _, in := range s.active {
		if in.matters() {
			problems = append(problems, journal.Problem{Level: journal.Warning, Subject: "input " + in.Name(), Reason: in.why})
		}
	}
	for _, f := range s.feeds {
		if f.mismatch != "" {
			problems = append(problems, journal.Problem{Level: journal.Warning, Subject: "topic " + f.name, Reason: f.mismatch})
		}
	}
	return problems
}
