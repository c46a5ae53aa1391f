package simulation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
)

const (
	// cancelWithin is how long an unwanted goal may go without a cancel, on a network that works.
	cancelWithin = 2 * time.Second
	// arrivalLimit is the default server_timeout: a goal that its server still denies then frees its group.
	arrivalLimit = 10 * time.Second
	// waitLimit is the longest that a leaf may wait in the calm while no goal is sent or runs.
	waitLimit = 12 * time.Second
)

// judge checks the invariants. What leaves want comes from the tree's events,
// and what became of goals from the servers. Of the tracker it believes only
// which id it gave to which leaf.
//
//  1. A goal that no leaf wants ends, or is being cancelled, and no other goal is cancelled.
//  2. A halted goal never overlaps a goal of its group that was sent after the halt,
//     nor does another leaf's goal in a named group.
//  3. A leaf ends only as one of its own goals did, and with that goal's result.
//  4. No leaf waits for ever.
type judge struct {
	*world
	goals map[string]*goal
	// turns holds the running leaves by name, and results each leaf's output as last seen.
	turns     map[string]*turn
	results   map[string]any
	disturbed map[string]time.Duration // by action
	// steps orders what happens within one instant.
	steps     int
	idleSince time.Duration
	paused    bool
	violation string
}

// turn is one leaf's time as RUNNING.
type turn struct {
	goals []*goal
}

type goal struct {
	serial  int
	leaf    string
	process *process
	server  *server
	handle  *action.ServerGoal

	sentAt, acceptedAt time.Duration
	sentStep           int
	// releasedStep is when its leaf stopped wanting it, or zero.
	releasedStep int
	releasedAt   time.Duration
	replaced     bool
	lastCancel   time.Duration
	ending       string
}

func (g *goal) String() string {
	return fmt.Sprintf("#%d (%s, %s)", g.serial, g.leaf, g.handle.ID[24:])
}

func newJudge(w *world) *judge {
	j := &judge{world: w, goals: map[string]*goal{}, turns: map[string]*turn{}, results: map[string]any{}, disturbed: map[string]time.Duration{}}
	w.loop.Every(250*ms, func() {
		j.checkCancels()
		j.checkProgress()
	})
	return j
}

func (j *judge) fail(format string, args ...any) {
	j.tell("VIOLATION "+format, args...)
	if j.violation == "" {
		j.violation = fmt.Sprintf("at %v: ", j.loop.Now()) + fmt.Sprintf(format, args...)
	}
}

func (j *judge) observe(p *process, e journal.Event) {
	switch {
	case e.Kind == journal.KindTree:
		j.releaseAll()
	case e.Kind == journal.KindPhase:
		j.observePhase(e)
	case e.Kind == journal.KindNode && strings.HasPrefix(e.Name, goalLeafPrefix):
		j.observeLeaf(p, e)
	case e.Kind == journal.KindGoal && e.Status == journal.GoalSent:
		j.sent(p, e)
	case e.Kind == journal.KindGoal && e.Status == journal.GoalHeld && strings.Contains(e.Reason, "cancelled goal"):
		j.count("handovers")
	}
}

func (j *judge) observePhase(e journal.Event) {
	j.paused = e.Status == journal.PhasePaused
	switch e.Status {
	case journal.PhaseError:
		j.fail("the tree broke: %s", e.Reason)
	case journal.PhasePaused:
		for _, t := range j.turns {
			j.release(t)
		}
	case journal.PhaseRunning:
	default:
		j.releaseAll()
	}
}

func (j *judge) observeLeaf(p *process, e journal.Event) {
	t := j.turns[e.Name]
	if e.Status == "RUNNING" {
		if t == nil {
			j.turns[e.Name] = &turn{}
		}
		return
	}
	if t == nil {
		t = &turn{}
	}
	j.checkEnding(p, t, e)
	j.release(t)
	delete(j.turns, e.Name)
}

func (j *judge) release(t *turn) {
	for _, g := range t.goals {
		if g.releasedStep == 0 {
			g.releasedStep, g.releasedAt = j.steps+1, j.loop.Now()
		}
	}
}

func (j *judge) releaseAll() {
	for _, t := range j.turns {
		j.release(t)
	}
	clear(j.turns)
}

func (j *judge) sent(p *process, e journal.Event) {
	t := j.turns[e.Leaf]
	if t == nil || j.paused {
		j.fail("a goal was sent for %s, which is not running", e.Leaf)
		t = &turn{}
	}
	j.steps++
	j.idleSince = j.loop.Now()
	g := &goal{serial: len(j.goals) + 1, leaf: e.Leaf, process: p, sentAt: j.loop.Now(), sentStep: j.steps}
	for _, old := range t.goals {
		if old.releasedStep == 0 && !old.replaced && old.ending == "" {
			j.count("goals replaced")
		}
		old.replaced = true
	}
	t.goals = append(t.goals, g)
	j.goals[e.Goal] = g
}

func (j *judge) arrived(s *server, handle *action.ServerGoal) *goal {
	g := j.goals[handle.ID]
	if g == nil || g.handle != nil {
		j.fail("%s received the id %s twice, or with no event", s.name, handle.ID)
		return nil
	}
	g.server, g.handle = s, handle
	return g
}

func (j *judge) accepted(g *goal) {
	g.acceptedAt = j.loop.Now()
	j.tell("%s accepts %v", g.server.name, g)
	j.count("goals accepted")
	if g.releasedStep != 0 {
		j.count("goals accepted after their halt")
	}
	for _, s := range j.servers {
		for _, other := range s.running {
			if s.group == g.server.group {
				j.checkOverlap(other, g)
				j.checkOverlap(g, other)
			}
		}
	}
}

func (j *judge) checkOverlap(old, next *goal) {
	wanted := old.releasedStep == 0 || old.releasedStep > next.sentStep
	switch {
	case old.sentStep > next.sentStep, wanted && (old.leaf == next.leaf || old.server.group == ""):
	// The two limits that docs/safety.md states:
	case old.acceptedAt > old.sentAt+arrivalLimit:
		j.count("overlaps with a goal accepted after server_timeout")
	case old.process != next.process && (next.process.blind || old.acceptedAt+j.latency >= next.process.startedAt):
		j.count("overlaps with an earlier run's goal that showed up late")
	default:
		j.fail("%v overlaps %v", old, next)
	}
}

func (j *judge) cancelArrived(g *goal) {
	j.tell("%s is asked to cancel %v", g.server.name, g)
	switch {
	case g.releasedStep == 0 && !g.replaced && g.acceptedAt+j.latency < g.sentAt+arrivalLimit && j.disturbed[g.server.name] < g.sentAt:
		j.fail("%v was cancelled while its leaf wanted it", g)
	case g.lastCancel != 0:
	case j.process != nil && j.process != g.process:
		j.count("goals of an earlier run cancelled")
	}
	g.lastCancel = j.loop.Now()
}

func (j *judge) disturbedUntil(action string, until time.Duration) {
	j.disturbed[action] = max(j.disturbed[action], until)
}

func (j *judge) checkCancels() {
	if j.process == nil {
		return
	}
	for _, s := range j.servers {
		for _, g := range s.running {
			since := max(g.releasedAt, g.acceptedAt, g.lastCancel, j.disturbed[s.name], j.process.startedAt)
			if g.releasedStep != 0 && !g.handle.Cancelling() && j.loop.Now() > since+cancelWithin {
				j.fail("no leaf wants %v, and nobody is cancelling it", g)
			}
		}
	}
}

// onlyStatusCanTell reports whether the action has a goal that the executor may have no other way to find.
func (j *judge) onlyStatusCanTell(action string) bool {
	return slices.ContainsFunc(j.servers, func(s *server) bool {
		return s.name == action && slices.ContainsFunc(s.running, func(g *goal) bool {
			return g.process != j.process || g.acceptedAt > g.sentAt+arrivalLimit
		})
	})
}

func (j *judge) checkEnding(p *process, t *turn, e journal.Event) {
	had := func(ending string) bool {
		return slices.ContainsFunc(t.goals, func(g *goal) bool { return g.ending == ending })
	}
	claims := map[string]bool{
		journal.GoalSucceeded: e.Status == "SUCCESS",
		journal.GoalAborted:   strings.Contains(e.Reason, "aborted the goal"),
		journal.GoalRejected:  strings.Contains(e.Reason, "rejected the goal"),
		journal.GoalCancelled: strings.Contains(e.Reason, "someone else cancelled"),
	}
	for ending, claimed := range claims {
		if claimed && !had(ending) {
			j.fail("%s ended as if its goal had %s, but none had", e.Name, ending)
		}
	}
	if e.Status == "FAILURE" && e.Reason == "" {
		j.fail("%s failed with no reason", e.Name)
	}
	for _, entry := range p.executor.Snapshot().Blackboard {
		if entry.Key != e.Name || entry.Value == j.results[e.Name] {
			continue
		}
		j.results[e.Name] = entry.Value
		j.count("results checked")
		if !slices.ContainsFunc(t.goals, func(g *goal) bool { return entry.Value == int64(g.serial) }) {
			j.fail("%s was given the result of goal #%v", e.Name, entry.Value)
		}
	}
}

func (j *judge) checkProgress() {
	working := slices.ContainsFunc(j.servers, func(s *server) bool { return len(s.running) > 0 })
	if working || len(j.turns) == 0 || !j.calm() {
		j.idleSince = j.loop.Now()
	} else if j.loop.Now() > j.idleSince+waitLimit {
		j.fail("leaves have waited for %v with no goal running", waitLimit)
	}
}

func (j *judge) checkNothingRuns() {
	for _, s := range j.servers {
		for _, g := range s.running {
			j.fail("%v still runs after the shutdown", g)
		}
	}
}
