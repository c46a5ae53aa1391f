package input

import (
	"fmt"
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// overlap is how long a subscription stays once it is no longer needed, so that
// the one in its place has matched by then.
const overlap = time.Second

// rivalsDepth is for a topic with several latched publishers. Their stored
// messages come together, in any order, and DDS must not drop the newest.
const rivalsDepth = 100

type feedOptions struct {
	topic    string
	typ      *ros.MessageType
	fields   []string
	depth    int
	override QoS
	// sporadic is set for a topic on which a single message matters.
	sporadic bool
	// onPublishers, if not nil, sees the publishers that can be heard, at each review.
	onPublishers func([]ros.Endpoint)
}

// feed listens to a topic with one subscription for each QoS among its
// publishers. No single one would do: only a latched one gets a stored message,
// and only a best-effort one hears a best-effort publisher.
type feed struct {
	feedOptions
	store *Store
	name  string // resolved
	peek  func(ros.Message, arrival)

	subscriptions []subscription
	// changedAt is when the last subscription was made, on the loop's time.
	changedAt time.Duration
	// inLine is set while a review waits for its turn.
	inLine, closed bool

	// As of the last review:
	publishers int
	latched    bool
	// mismatch says why a publisher cannot be heard.
	mismatch   string
	onMismatch func()
}

type subscription struct {
	qos      ros.QoS
	neededAt time.Duration
	via      *conduit
	ros.Closer
}

func (s *Store) openFeed(options feedOptions, peek func(ros.Message, arrival)) (*feed, error) {
	name, err := s.Transport.Resolve(options.topic)
	if err != nil {
		return nil, err
	}
	f := &feed{feedOptions: options, store: s, name: name, peek: peek}
	mismatch, err := f.follow()
	if err != nil {
		f.close()
		return nil, err
	}
	f.setMismatch(mismatch)
	s.feeds = append(s.feeds, f)
	s.schedulePoll()
	return f, nil
}

func (f *feed) close() {
	if f == nil {
		return
	}
	f.closed = true
	for _, s := range f.subscriptions {
		s.via.closed.Store(true)
		f.store.chores.Do(s.Close)
	}
	f.store.feeds = slices.DeleteFunc(f.store.feeds, func(other *feed) bool { return other == f })
	f.store.schedulePoll()
}

// review follows the publishers: at once, unless many other feeds are doing so.
func (f *feed) review() {
	if f.inLine {
		return
	}
	f.inLine = true
	f.store.chores.Do(func() {
		if f.inLine = false; f.closed {
			return
		}
		mismatch, err := f.follow()
		if err != nil {
			mismatch = "cannot subscribe: " + err.Error()
		}
		f.setMismatch(mismatch)
	})
}

func (f *feed) setMismatch(mismatch string) {
	if mismatch == f.mismatch {
		return
	}
	f.mismatch = mismatch
	if mismatch != "" {
		f.store.Emit(journal.Event{Kind: journal.KindNotice, Level: journal.Warning, Name: "topic " + f.name, Reason: mismatch})
	}
	if f.onMismatch != nil {
		f.onMismatch()
		f.store.wake()
	}
}

// follow makes the subscriptions suit the publishers, and says why one cannot be heard.
func (f *feed) follow() (mismatch string, err error) {
	var heard []ros.Endpoint
	rivals := 0
	for _, publisher := range f.store.Transport.Publishers(f.topic) {
		switch ours := f.suit(publisher.QoS, 0); {
		case publisher.Type != f.typ.Name:
			mismatch = fmt.Sprintf("a publisher sends %s, but the type here is %s", publisher.Type, f.typ.Name)
		case !ours.Hears(publisher.QoS):
			mismatch = fmt.Sprintf("a publisher's QoS is %s, which the qos set here, %s, cannot hear", describe(publisher.QoS), describe(ours))
		default:
			if heard = append(heard, publisher); ours.Latched {
				rivals++
			}
		}
	}
	f.publishers, f.latched = len(heard), rivals > 0
	if f.onPublishers != nil {
		f.onPublishers(heard)
	}
	return mismatch, f.subscribe(f.wanted(heard, rivals))
}

// suit returns the QoS to hear a publisher with, among so many latched ones.
func (f *feed) suit(theirs ros.QoS, rivals int) ros.QoS {
	ours := ros.QoS{BestEffort: theirs.BestEffort, Latched: theirs.Latched, Depth: f.depth}
	if ours.Latched && rivals > 1 {
		ours.Depth = max(ours.Depth, rivalsDepth)
	}
	return f.override.Apply(ours)
}

// wanted lists the QoS of the subscriptions that the publishers call for, with repeats.
func (f *feed) wanted(publishers []ros.Endpoint, rivals int) []ros.QoS {
	if len(publishers) == 0 {
		// Best effort hears whoever comes, but may miss the first message.
		return []ros.QoS{f.suit(ros.QoS{BestEffort: true}, 0), f.suit(ros.QoS{BestEffort: !f.sporadic}, 0)}
	}
	var wanted []ros.QoS
	for _, publisher := range publishers {
		wanted = append(wanted, f.suit(publisher.QoS, rivals))
		if f.sporadic {
			// The next publisher may not be latched, and may speak before the next review.
			wanted = append(wanted, f.suit(ros.QoS{BestEffort: publisher.QoS.BestEffort}, 0))
		}
	}
	return wanted
}

func (f *feed) subscribe(wanted []ros.QoS) error {
	loop := f.store.loop
	now := loop.Now()
	for _, qos := range wanted {
		if i := slices.IndexFunc(f.subscriptions, func(s subscription) bool { return s.qos == qos }); i >= 0 {
			f.subscriptions[i].neededAt = now
			continue
		}
		via := &conduit{made: now}
		peek := func(m ros.Message, origin ros.Origin) {
			f.peek(m, arrival{origin, via, loop.Now(), loop.Date().UnixNano()})
		}
		closer, err := f.store.Transport.Subscribe(ros.Subscription{Topic: f.topic, Type: f.typ, QoS: qos, Fields: f.fields, Peek: peek})
		if err != nil {
			return err
		}
		f.subscriptions, f.changedAt = append(f.subscriptions, subscription{qos, now, via, closer}), now
	}
	// While there is no publisher all stay, since it may only be out of reach.
	f.subscriptions = slices.DeleteFunc(f.subscriptions, func(s subscription) bool {
		unneeded := f.publishers > 0 && now-s.neededAt > overlap
		if unneeded {
			s.via.closed.Store(true)
			s.Close()
		}
		return unneeded
	})
	return nil
}

func describe(q ros.QoS) string {
	reliability, durability := "reliable", "volatile"
	if q.BestEffort {
		reliability = "best_effort"
	}
	if q.Latched {
		durability = "transient_local"
	}
	return reliability + " and " + durability
}
