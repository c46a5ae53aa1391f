// Package metrics serves an executor's snapshot to Prometheus.
package metrics

import (
	"context"
	"net/http"
	"runtime"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/bt-executor/bt_executor/pkg/journal"
)

// scrapeTimeout is how long a scrape waits for the loop.
const scrapeTimeout = 3 * time.Second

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
		// There is no Go collector, since reading some of its figures stops the world.
		registry := prometheus.NewRegistry()
		registry.MustRegister(
			collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
			prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "go_goroutines", Help: "Goroutines that exist."},
				func() float64 { return float64(runtime.NumGoroutine()) }),
			prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
				sender(out).sendTicks(&snapshot.Ticks)
				sender(out).sendState(snapshot)
				sender(out).counter("recorder_dropped_events_total", "Events that the recorder could not keep up with.", dropped())
			}),
		)
		// A compressor would take a megabyte to shrink a few kilobytes.
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}).ServeHTTP(w, r)
	})
}

// sender's methods take labels as pairs of name and value.
type sender chan<- prometheus.Metric

func (s sender) sendTicks(ticks *journal.Ticks) {
	const help = "Ticks, by what caused them."
	s.counter("ticks_total", help, ticks.Scheduled, "cause", "schedule")
	s.counter("ticks_total", help, ticks.Extra, "cause", "event")
	s.counter("ticks_dropped_total", "Scheduled ticks that were missed after an overrun.", ticks.Dropped)
	s.gauge("tick_rate_hertz", "The configured tick rate.", ticks.Rate)
	s.histogram("tick_duration_seconds", "How long ticks took.", &ticks.Duration)
	s.histogram("tick_lateness_seconds", "How long after their time scheduled ticks began.", &ticks.Lateness)
}

func (s sender) sendState(snapshot *journal.Snapshot) {
	state := &snapshot.State
	if tree := state.Tree.Tree; tree != nil {
		s.gauge("tree_info", "The loaded tree.", 1, "id", tree.ID, "file", tree.File, "hash", tree.Hash)
	}
	for _, phase := range []string{
		journal.PhaseIdle, journal.PhaseWaiting, journal.PhaseRunning, journal.PhasePaused, journal.PhaseSucceeded,
		journal.PhaseFailed, journal.PhaseError, journal.PhaseStopping, journal.PhaseStopped,
	} {
		s.gauge("phase", "1 for the executor's phase.", oneIf(state.Phase.Status == phase), "phase", phase)
	}
	for _, status := range []string{journal.GoalHeld, journal.GoalSent, journal.GoalAccepted, journal.GoalCancelling} {
		var count float64
		for _, goal := range state.Goals {
			count += oneIf(goal.Status == status)
		}
		s.gauge("goals", "Goals that have not ended.", count, "state", status)
	}
	for _, level := range []journal.Level{journal.Warning, journal.Error} {
		var count float64
		for _, problem := range snapshot.Problems {
			count += oneIf(problem.Level == level)
		}
		s.gauge("problems", "Lasting faults, such as a missing server.", count, "level", string(level))
	}
	for _, input := range snapshot.Inputs {
		s.gauge("input_known", "1 if the input has a valid, fresh value.", oneIf(input.Unknown == ""), "input", input.Name)
		if input.Heard {
			s.gauge("input_age_seconds", "Time since the input's last message.", input.Age.Seconds(), "input", input.Name)
		}
	}
}

func (s sender) counter(name, help string, value uint64, labels ...string) {
	s <- prometheus.MustNewConstMetric(describe(name, help, labels), prometheus.CounterValue, float64(value))
}

func (s sender) gauge(name, help string, value float64, labels ...string) {
	s <- prometheus.MustNewConstMetric(describe(name, help, labels), prometheus.GaugeValue, value)
}

func (s sender) histogram(name, help string, h *journal.Histogram) {
	buckets := map[float64]uint64{}
	var count uint64
	for i, inBucket := range h.Counts {
		count += inBucket
		if i < len(journal.HistogramBounds) {
			buckets[journal.HistogramBounds[i].Seconds()] = count
		}
	}
	s <- prometheus.MustNewConstHistogram(describe(name, help, nil), count, h.Sum.Seconds(), buckets)
}

func describe(name, help string, pairs []string) *prometheus.Desc {
	labels := prometheus.Labels{}
	for i := 0; i < len(pairs); i += 2 {
		labels[pairs[i]] = strings.ToValidUTF8(pairs[i+1], "\ufffd") // a file's name need not be UTF-8
	}
	return prometheus.NewDesc("bt_executor_"+name, help, nil, labels)
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
