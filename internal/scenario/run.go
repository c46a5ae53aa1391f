package scenario

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
)

// keptEvents bounds the history of a run.
const keptEvents = 400_000

// Result is the outcome of a run.
type Result struct {
	Scenario *Scenario
	// Err is nil if the scenario passed. It begins with FILE:LINE.
	Err error
	// Interrupted is set if the run was ended from outside, and so has no verdict.
	Interrupted bool
	// Elapsed is how long the scenario lasted on its own clock.
	Elapsed time.Duration
	// Events lead up to the verdict, with the steps among them. Only Run sets them.
	Events []journal.Event

	nodes []*nodeRecord
}

// Playback says how to play a scenario, and who watches.
type Playback struct {
	RealTime bool
	// Observe is told of every event, up to the end of the executor's shutdown.
	Observe func(journal.Event)
	// Started, if not nil, is called before the first event. Any goroutine may
	// call snapshot, which answers later.
	Started func(snapshot func(reply func(journal.Snapshot)))
}

// Run plays the scenario in virtual time. Every run gives the same result.
func (s *Scenario) Run() Result {
	var history History
	var events []journal.Event
	result := s.play(context.Background(), Playback{Observe: history.Observe}, func() { events = slices.Clone(history.Events) })
	result.Events = events
	return result
}

// Play plays the scenario until it ends or ctx does, and then shuts the executor down.
func (s *Scenario) Play(ctx context.Context, playback Playback) Result {
	return s.play(ctx, playback, func() {})
}

func (s *Scenario) play(ctx context.Context, playback Playback, judged func()) Result {
	w, err := s.newWorld(playback)
	if err != nil {
		return Result{Scenario: s, Err: s.located(err)}
	}
	if playback.Started != nil {
		playback.Started(func(reply func(journal.Snapshot)) { w.loop.Post(func() { reply(w.executor.Snapshot()) }) })
	}
	result := Result{Scenario: s, Err: w.play(ctx)}
	result.Elapsed, result.Interrupted, result.nodes = w.loop.Now(), w.interrupted, w.allNodes
	judged()
	w.shutDown()
	return result
}

// located gives the scenario's line to an error from the executor's start.
func (s *Scenario) located(err error) error {
	if s.aimless {
		return err
	}
	text := strings.ReplaceAll(err.Error(), "\n", "\n  ")
	return fmt.Errorf("%s:%d: the executor cannot start:\n  %s", s.File, s.Line, text)
}

// History keeps a run's events. Past a limit, it sums up the older half.
type History struct {
	Events []journal.Event
}

// Observe takes the next event.
func (h *History) Observe(event journal.Event) {
	if len(h.Events) == keptEvents {
		var state journal.State
		for _, old := range h.Events[:keptEvents/2] {
			state.Apply(old)
		}
		summary := slices.Concat([]journal.Event{state.Tree, state.Phase}, state.Nodes, state.Goals)
		summary = slices.DeleteFunc(summary, func(e journal.Event) bool { return e.Kind == "" })
		slices.SortStableFunc(summary, func(a, b journal.Event) int { return cmp.Compare(a.Time, b.Time) })
		h.Events = append(summary[:min(len(summary), keptEvents/4)], h.Events[keptEvents/2:]...)
	}
	h.Events = append(h.Events, event)
}
