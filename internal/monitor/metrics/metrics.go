// Package metrics serves an executor's snapshot to Prometheus.
package metrics

import (
	"cmp"
	"context"
	"net/http"
	"runtime"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
)

const (
	// scrapeTimeout is how long a scrape waits for the loop.
	scrapeTimeout = 3 * time.Second
	prefix        = "bt_executor_"
)

// Handler answers each scrape from a new snapshot, and keeps nothing in between.
// Dropped counts the events that the recorder could not keep up with.
func Handler(take func(context.Context) (*journal.Snapshot, error), dropped func() uint64) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), scrapeTimeout)
		defer cancel()
		snapshot, err := take(ctx)
		if err != nil {
			http.Error(w, "the executor does not answer", http.StatusServiceUnavailable)
			return
		}
		var p page
		p.addTicks(&snapshot.Ticks)
		p.addState(&snapshot.State)
		p.addHealth(snapshot)
		p.counter(prefix+"recorder_dropped_events_total", "Events that the recorder could not keep up with.").add(float64(dropped()))
		// Go's other figures are left out, since reading some of them stops the world.
		p.gauge("go_goroutines", "Goroutines that exist.").add(float64(runtime.NumGoroutine()))
		p.addProcess()
		w.Header().Set("Content-Type", contentType)
		_, _ = p.WriteTo(w) // a scraper that has left needs no answer
	})
}

func (p *page) addTicks(ticks *journal.Ticks) {
	total := p.counter(prefix+"ticks_total", "Ticks, by what caused them.", "cause")
	total.add(float64(ticks.Scheduled), "schedule")
	total.add(float64(ticks.Extra), "event")
	p.counter(prefix+"ticks_dropped_total", "Scheduled ticks that were missed after an overrun.").add(float64(ticks.Dropped))
	p.gauge(prefix+"tick_rate_hertz", "The configured tick rate.").add(ticks.Rate)
	p.histogram(prefix+"tick_duration_seconds", "How long ticks took.", &ticks.Duration)
	p.histogram(prefix+"tick_lateness_seconds", "How long after their time scheduled ticks began.", &ticks.Lateness)
}

func (p *page) addState(state *journal.State) {
	if tree := state.Tree.Tree; tree != nil {
		p.gauge(prefix+"tree_info", "The loaded tree.", "file", "hash", "id").add(1, tree.File, tree.Hash, tree.ID)
	}
	phases := p.gauge(prefix+"phase", "1 for the executor's phase.", "phase")
	for _, phase := range []string{
		journal.PhaseIdle, journal.PhaseWaiting, journal.PhaseRunning, journal.PhasePaused, journal.PhaseSucceeded,
		journal.PhaseFailed, journal.PhaseError, journal.PhaseStopping, journal.PhaseStopped,
	} {
		phases.add(oneIf(state.Phase.Status == phase), phase)
	}
	goals := p.gauge(prefix+"goals", "Goals that have not ended.", "state")
	for _, status := range []string{journal.GoalHeld, journal.GoalSent, journal.GoalAccepted, journal.GoalCancelling} {
		var count float64
		for _, goal := range state.Goals {
			count += oneIf(goal.Status == status)
		}
		goals.add(count, status)
	}
}

func (p *page) addHealth(snapshot *journal.Snapshot) {
	problems := p.gauge(prefix+"problems", "Lasting faults, such as a missing server.", "level")
	for _, level := range []journal.Level{journal.Warning, journal.Error} {
		var count float64
		for _, problem := range snapshot.Problems {
			count += oneIf(problem.Level == level)
		}
		problems.add(count, string(level))
	}
	inputs := worstByName(snapshot.Inputs)
	known := p.gauge(prefix+"input_known", "1 if the input has a valid, fresh value.", "input")
	for _, input := range inputs {
		known.add(oneIf(input.Unknown == ""), input.Name)
	}
	ages := p.gauge(prefix+"input_age_seconds", "Time since the input's last message.", "input")
	for _, input := range inputs {
		if input.Heard {
			ages.add(input.Age.Seconds(), input.Name)
		}
	}
}

// worstByName merges the inputs of one name, which are neighbours. Leaves that read
// a topic by themselves each have an input named after it, and a series must be unique.
func worstByName(inputs []journal.Input) (merged []journal.Input) {
	for i, input := range inputs {
		if i == 0 || input.Name != inputs[i-1].Name {
			merged = append(merged, input)
			continue
		}
		worst := &merged[len(merged)-1]
		worst.Unknown = cmp.Or(worst.Unknown, input.Unknown)
		worst.Heard, worst.Age = worst.Heard || input.Heard, max(worst.Age, input.Age)
	}
	return merged
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
