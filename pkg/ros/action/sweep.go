package action

import (
	"strings"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
)

const (
	// sweepDuration is how long actions that no client uses are watched.
	sweepDuration = time.Minute
	// discoveryRound covers the 3 s after which Fast DDS resends what a new peer has missed.
	discoveryRound = 3500 * time.Millisecond
	// sweepPatience is how long a server that says nothing may delay the first goal.
	sweepPatience = 2 * discoveryRound
	// eagerScans is how long the graph is scanned often.
	eagerScans = 5 * time.Second
)

// sweep finds the goals that an earlier run of this node left behind, by
// watching the status topic of every action in the graph for a while.
type sweep struct {
	tracker              *Tracker
	startedAt            time.Duration
	nextScan, lullEndsAt time.Duration
	// slowness is the longest that a server has taken to answer its greeting.
	slowness time.Duration
	// cleared is set once goals no longer wait for the sweep, and finished when it ends.
	cleared, finished bool
}

func (s *sweep) age() time.Duration { return s.tracker.loop.Now() - s.startedAt }

func (s *sweep) review() {
	t := s.tracker
	if s.finished {
		return
	}
	if s.age() >= sweepDuration {
		s.cleared, s.finished = true, true
		return
	}
	period := 4 * slowPoll
	eager := s.age() < eagerScans
	if eager {
		period = 5 * quickPoll
	}
	if t.loop.Now() >= s.nextScan {
		s.scan()
		s.nextScan = t.loop.NextMultiple(period)
	}
	if eager {
		t.reviewAt(s.nextScan)
	} else {
		t.pollSlowly()
	}
}

func (s *sweep) scan() {
	for _, topic := range s.tracker.transport.Topics() {
		if name, ok := strings.CutSuffix(topic, statusSuffix); ok {
			// A topic that cannot be read as an action's status holds no goal of ours.
			_, _ = s.tracker.linkTo(name)
		}
	}
}

// discoveryTime is zero for a transport that knows all its peers at once.
func (s *sweep) discoveryTime() time.Duration { return s.tracker.transport.DiscoveryTime() }

// lull keeps the first goal back for d, since more servers may be about to be found.
func (s *sweep) lull(d time.Duration) {
	if s.discoveryTime() > 0 {
		s.lullEndsAt = max(s.lullEndsAt, s.tracker.loop.Now()+d)
	}
}

func (s *sweep) noteServer() { s.lull(s.discoveryTime() * 3 / 10) }

// noteLeftover takes in that there was a crash. More leftovers are then likely
// enough to wait for a server that missed this node's first announcement.
func (s *sweep) noteLeftover() { s.lull(discoveryRound) }

func (s *sweep) noteGreeting(took time.Duration) {
	s.slowness = max(s.slowness, min(took, discoveryRound))
	if took > 2*statusLag {
		s.lull(s.discoveryTime())
	}
}

// statusLag is how long after its greeting a server's status may still come. Just
// after a peer was killed, Fast DDS can take seconds over either, so a slow
// greeting anywhere makes the first goal wait longer for silent servers.
func (s *sweep) statusLag() time.Duration {
	if s.cleared {
		return statusLag
	}
	return min(statusLag+2*s.slowness, discoveryRound)
}

// clear reports whether the goals of every server in sight have been seen. Once
// true it stays so: a leftover that shows up later is cancelled then.
func (s *sweep) clear() bool {
	t := s.tracker
	if s.cleared || !t.due(s.lullEndsAt) {
		return s.cleared
	}
	s.scan()
	known := true
	for _, l := range t.links {
		l.review()
		if len(l.servers) > 0 && !l.statusKnown() && !t.due(l.changedAt+sweepPatience) {
			known = false
		}
	}
	s.cleared = known && t.due(s.lullEndsAt)
	return s.cleared
}

// adopt cancels a live goal that carries this node's name and that nobody tracks.
func (l *link) adopt(id goalID) {
	t := l.tracker
	a := &attempt{link: l, id: id, phase: accepted, status: statusAccepted, leftover: !t.ids.fromThisRun(id)}
	a.sentAt, a.acceptedAt = a.now(), a.now()
	t.attempts = append(t.attempts, a)
	if a.leftover {
		t.sweep.noteLeftover()
		a.cancel("an earlier run of this node left it running", journal.Warning)
	} else {
		a.cancel(turnedUp, journal.Warning)
	}
}
