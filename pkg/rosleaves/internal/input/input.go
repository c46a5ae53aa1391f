package input

import (
	"cmp"
	"fmt"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/geometry"
)

const (
	// harmlessGap is how long an input may be unsubscribed without its value falling under suspicion.
	harmlessGap = time.Second
	// latchedWait is how long an optional input waits for a latched publisher's stored message.
	latchedWait = time.Second
	// reportPeriod keeps an input that flickers from flooding the log.
	reportPeriod = time.Second
)

// state is why an input is unknown, if it is.
type state uint8

const (
	unheard state = iota
	known
	stale
	bad
	misscaled
)

// Input is the live value of a Definition.
type Input struct {
	*Definition
	store *Store
	topic string
	// origin names the resolved topic or the transform, for people.
	origin string
	users  int

	// sample is the last value that arrived, or nil, and received when it did.
	sample   any
	received time.Duration
	// fresh is set while sample has not been taken in.
	fresh bool
	// heard is set once a sample has arrived on the present subscription, and
	// overdue once a tree has stopped waiting for that.
	heard, overdue bool
	// connectedAt and leftAt are on the loop's steady time.
	connectedAt, leftAt time.Duration

	// discredited, once the source has shown a wrong scale, stands for all its values.
	discredited atomic.Pointer[formula.Unknown]

	// value, state and why hold still between two calls of Store.Refresh.
	value   any
	state   state
	why     string
	version uint64

	reported   state
	warned     bool
	quietUntil time.Duration

	feed    *feed          // of a topic
	mailbox *mailbox       // of a topic
	pose    *geometry.Pose // of a transform, once it was found
	sources []Reading      // of a derived input
	env     formula.Env
}

func newInput(s *Store, d *Definition, topic string) *Input {
	in := &Input{Definition: d, store: s, topic: topic}
	in.mailbox = newMailbox(in)
	in.env.Detail = func(name string) string { return Detail(in.sources, name) }
	return in
}

// Name is the input's name or, if it has none, its topic's.
func (in *Input) Name() string { return cmp.Or(in.Definition.Name, in.origin) }

// Current is plain data, or formula.Unknown.
func (in *Input) Current() any { return in.value }

// Version rises whenever Current changes, and is never 0.
func (in *Input) Version() uint64 { return in.version }

func (in *Input) connect() (err error) {
	s := in.store
	in.connectedAt, in.heard, in.overdue, in.fresh = s.loop.Now(), false, false, true
	// Without a max_age, nothing else would show that the value has missed the
	// news. With an initial value it stays: a swap must not clear an emergency.
	if in.MaxAge == 0 && in.Initial == nil && in.connectedAt-in.leftAt > harmlessGap {
		in.sample = nil
	}
	switch {
	case in.isDerived():
		for _, d := range in.Sources {
			source, err := s.Acquire(d, "")
			if err != nil {
				return err
			}
			in.sources = append(in.sources, Reading{Variable: d.Name, Input: source})
		}
	case in.isTransform():
		in.origin = in.Parent + " → " + in.Child
		err = s.frames.watch(in)
	default:
		if in.sample == nil || s.Clock.Now() >= in.expiry() {
			in.mailbox.lapse()
		}
		options := feedOptions{
			topic: in.topic, typ: in.Type, fields: in.Fields, depth: 1, override: in.QoS, onPublishers: in.mailbox.review,
			sporadic: in.MaxAge == 0, // such a topic is sent on change
		}
		if in.feed, err = s.openFeed(options, in.mailbox.peek); err == nil {
			in.origin = in.feed.name
			in.feed.onMismatch = func() { in.fresh = true }
		}
	}
	return err
}

func (in *Input) disconnect() {
	in.leftAt = in.store.loop.Now()
	for _, source := range in.sources {
		source.Input.Release()
	}
	if in.isTransform() {
		in.store.frames.unwatch(in)
	}
	in.feed.close()
	in.sources, in.feed, in.pose = nil, nil, nil
}

// receive stores a sample. One that only repeats the last wakes nobody.
func (in *Input) receive(sample any, differs bool, at time.Duration) {
	changed := differs || !in.heard || at < in.received || in.state == stale && at > in.received
	in.sample, in.received, in.heard = sample, at, true
	if changed && in.users > 0 {
		in.fresh = true
		in.store.wake()
	}
}

// update brings the value up to date, and returns when it will expire.
func (in *Input) update(now time.Duration) time.Duration {
	if in.isDerived() {
		if Load(&in.env, in.sources) || in.fresh {
			in.fresh = false
			if value := in.evaluate(&in.env); !reflect.DeepEqual(value, in.value) {
				in.take(value)
			}
		}
		return never
	}
	expiry := in.expiry()
	expired := now >= expiry
	if in.fresh || expired != (in.state == stale) {
		switch {
		case expired:
			in.lack(stale, fmt.Sprintf("%s for %v", in.silence(), in.MaxAge))
		case in.sample != nil:
			in.take(in.sample)
		case in.Initial != nil:
			in.take(in.Initial)
		default:
			in.lack(unheard, in.silence()+" yet")
		}
	}
	in.fresh = false
	if expired {
		return never
	}
	return expiry
}

// expiry is the first moment at which the sample is too old.
func (in *Input) expiry() time.Duration {
	if in.sample == nil || in.MaxAge <= 0 || in.received == geometry.Timeless {
		return never
	}
	return in.received + in.MaxAge + 1
}

func (in *Input) silence() string {
	if in.isTransform() {
		return fmt.Sprintf("no transform from %s to %s", in.Parent, in.Child)
	}
	return "no message on " + in.origin
}

func (in *Input) take(value any) {
	if unknown, ok := value.(formula.Unknown); ok {
		cause := bad
		if in.discredited.Load() != nil {
			cause = misscaled
		}
		in.lack(cause, unknown.Reason)
		return
	}
	in.value, in.state, in.why = value, known, ""
	in.version++
}

func (in *Input) lack(cause state, why string) {
	if (cause == unheard || cause == stale) && in.feed != nil && in.feed.mismatch != "" {
		why += ": " + in.feed.mismatch
	}
	in.value, in.state, in.why = formula.Unknown{Reason: in.Name() + " is unknown: " + why}, cause, why
	in.version++
}

// matters reports whether the input is unknown in a way that a person should hear of.
func (in *Input) matters() bool {
	return in.state != known && !in.isDerived() && (in.state != unheard || !in.Optional)
}

// report announces a change of state, or returns when it may.
func (in *Input) report(now time.Duration) time.Duration {
	awaited := in.state != known && !in.heard && !in.overdue && !in.isDerived()
	if awaited || in.state == in.reported && (in.warned || !in.matters()) {
		return never
	}
	if now < in.quietUntil {
		return in.quietUntil
	}
	event := journal.Event{Kind: journal.KindInput, Name: in.Name(), Status: journal.InputUnknown, Reason: in.why}
	if in.state == known {
		event.Status, event.Value = journal.InputKnown, in.value
	}
	if in.matters() {
		event.Level = journal.Warning
	} else if in.warned {
		event.Level = journal.Info
	}
	if in.reported != unheard && in.state == known {
		in.quietUntil = now + reportPeriod
	}
	in.reported, in.warned = in.state, in.matters()
	in.store.Emit(event)
	return never
}

// Awaited appends the names of the inputs, this one or its sources, that a tree
// should still wait for: they have had no message, and less than timeout to get one.
func (in *Input) Awaited(names []string, timeout time.Duration) []string {
	s := in.store
	for _, source := range in.sources {
		names = source.Input.Awaited(names, timeout)
	}
	// A value from before a gap will do if the next should come well before it expires.
	recent := in.sample != nil && (in.MaxAge == 0 && in.Initial == nil || s.Clock.Now()-in.received < in.MaxAge/2)
	if in.isDerived() || in.heard || in.overdue || recent {
		return names
	}
	limit := in.connectedAt + timeout
	if in.isTransform() {
		s.frames.review()
	} else {
		in.feed.review()
	}
	if in.Optional {
		limit = min(limit, in.optionalLimit())
	}
	if s.loop.Now() < limit {
		return append(names, in.Name())
	}
	in.overdue, s.dirty = true, true
	return names
}

// optionalLimit is when a message that was already there would have arrived.
func (in *Input) optionalLimit() time.Duration {
	s := in.store
	discovery := s.Transport.DiscoveryTime()
	switch {
	case in.isTransform():
		return in.connectedAt + discovery
	case in.feed.latched:
		// A latched publisher has most likely spoken, and a slow start delays its message too.
		return max(in.feed.changedAt+max(latchedWait, discovery), s.started+s.Transport.SlowestDiscovery())
	case in.feed.publishers > 0:
		return in.feed.changedAt + discovery
	}
	return s.started + s.Transport.SlowestDiscovery()
}

// Reading follows an input as a variable of an Env.
type Reading struct {
	Variable string
	Input    *Input
	seen     uint64
}

// Load copies the inputs that have changed into env, and reports whether any had.
func Load(env *formula.Env, readings []Reading) bool {
	changed := false
	for i := range readings {
		if r := &readings[i]; r.seen != r.Input.version {
			r.seen, changed = r.Input.version, true
			env.Set(r.Variable, r.Input.value)
		}
	}
	return changed
}

// Detail explains the reading with the name, if it is a truth value derived from other inputs.
func Detail(readings []Reading, name string) string {
	for _, r := range readings {
		if in := r.Input; r.Variable == name && in.isDerived() && in.Value.Type.Kind == formula.Bool {
			return in.Value.Explain(&in.env)
		}
	}
	return ""
}

// Event says that the input's value has changed a condition's answer.
func (in *Input) Event() (_ journal.Event, ok bool) {
	_, large := in.value.(ros.Message)
	return journal.Event{Kind: journal.KindInput, Name: in.Name(), Status: journal.InputKnown, Value: in.value}, in.state == known && !large
}
