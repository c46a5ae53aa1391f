package scenario

import (
	"slices"
	"time"
)

// stream is a kind of thing that can be expected. Within a stream the order is
// exact. Between streams only time counts, because the order in which one tick
// sends a goal, a call and a message is nothing that a tree decides.
type stream int

const (
	goals stream = iota // and their cancels
	calls
	messages
	nodeChanges
	stubStarts
	phases
	logLines
	// steps are ticks and the robot's steps, after which values may have changed.
	steps
	streamCount
)

const cancelStatus = "cancel"

// keptSightings is how many past sightings are kept to explain a failure.
const keptSightings = 1000

// sighting is something that happened, as an expectation sees it.
type sighting struct {
	stream stream
	name   string
	status string
	value  any
	// node is the node that changed, for nodeChanges.
	node *nodeRecord

	at     time.Duration
	serial int
	// used is set once it has met an expectation.
	used bool
}

// record is what has been seen, and how far the expectations have got through it.
type record struct {
	recent   []*sighting
	serial   int
	watchers []*watcher
	// A sighting is past if it came before since, or is not beyond its stream's cursor.
	since   time.Duration
	cursors [streamCount]int
}

type watcher struct {
	stream stream
	see    func(*sighting)
}

func (r *record) add(s sighting, now time.Duration) {
	r.serial++
	s.at, s.serial = now, r.serial
	if len(r.recent) >= 2*keptSightings && r.recent[keptSightings].at < now {
		r.recent = slices.Delete(r.recent, 0, keptSightings)
	}
	r.recent = append(r.recent, &s)
	r.tell(s.stream, &s)
}

// tell passes nil for steps.
func (r *record) tell(about stream, s *sighting) {
	for _, w := range r.watchers {
		if w.stream == about {
			w.see(s)
		}
	}
}

// watch calls see for each sighting of a stream that is not yet past, and for all to come until stop.
func (r *record) watch(about stream, see func(*sighting)) (stop func()) {
	for _, s := range r.recent {
		if s.stream == about && !r.isPast(s) {
			see(s)
		}
	}
	w := &watcher{about, see}
	r.watchers = append(r.watchers, w)
	return func() { r.watchers = slices.DeleteFunc(r.watchers, func(other *watcher) bool { return other == w }) }
}

func (r *record) isPast(s *sighting) bool { return s.at < r.since || s.serial <= r.cursors[s.stream] }

// use makes a sighting, and all before it, past.
func (r *record) use(s *sighting) {
	s.used, r.cursors[s.stream], r.since = true, s.serial, s.at
}

// forgetPast makes all that has been seen past, so that only the effects of a stimulus count.
func (r *record) forgetPast() {
	for i := range r.cursors {
		r.cursors[i] = r.serial
	}
}
