package action

import (
	"strings"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
)

const (
	// sweepDuration is how long actions that no client uses are watched.
	sweepDuration = time.Minute
	// sweepPatience is how long a server that says nothing may delay the first goal.
	sweepPatience = 2 * time.Second
	// DDS finds the servers that are already running one by one. During the first
	// discoveryDuration, each one found keeps the first goal back for discoveryLull.
	discoveryDuration = 5 * time.Second
	discoveryLull     = 300 * time.Millisecond
)

// sweep finds the goals that an earlier run of this node left behind, by
// watching the status topic of every action in the graph for a while.
type sweep struct {
	tracker              *Tracker
	startedAt            time.Duration
	nextScan, lullEndsAt time.Duration
	// cleared is set once goals no longer wait for the sweep, and finished when it ends.
	cleared, finished bool
}

func (s *sweep) age() time.Duration { return s.tracker.loop.Now() - s.startedAt }

func (s *sweep) review() {
	t := s.tracker
	if s.finished || !t.due(s.nextScan) {
		return
	}
	if s.age() >= sweepDuration {
		s.cleared, s.finished = true, true
		return
	}
	s.scan()
	period := 5 * quickPoll
	if s.age() >= discoveryDuration {
		period = 4 * slowPoll
	}
	s.nextScan = t.loop.Now().Truncate(period) + period
	t.reviewAt(s.nextScan)
}

func (s *sweep) scan() {
	for _, topic := range s.tracker.transport.Topics() {
		if name, ok := strings.CutSuffix(topic, statusSuffix); ok {
			// A topic that cannot be read as an action's status holds no goal of ours.
			_, _ = s.tracker.linkTo(name)
		}
	}
}

func (s *sweep) noteServer() {
	if age := s.age(); age > 0 && age < discoveryDuration {
		s.lullEndsAt = s.tracker.loop.Now() + discoveryLull
	}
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
	a := &attempt{link: l, id: id, phase: accepted, status: statusAccepted, acceptedAt: t.loop.Now(), leftover: !t.ids.fromThisRun(id)}
	t.attempts = append(t.attempts, a)
	if a.leftover {
		a.cancel("an earlier run of this node left it running", journal.Warning)
	} else {
		a.cancel(turnedUp, journal.Warning)
	}
}
