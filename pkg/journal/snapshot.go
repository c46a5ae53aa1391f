package journal

import "time"

// Snapshot is the executor at one moment: what its events add up to, and the
// values that change too often to be events.
type Snapshot struct {
	Time  time.Duration
	State State
	// Inputs and Blackboard are sorted by name.
	Inputs     []Input
	Blackboard []Entry
	Ticks      Ticks
	// Problems are things that are wrong now, such as a missing server.
	Problems []Problem
}

// Input is the current value of an input.
type Input struct {
	Name, Topic string
	Value       any
	// Unknown is why the input has no value, or empty.
	Unknown string
	// Age is the time since the last message, if Heard.
	Age   time.Duration
	Heard bool
}

// Entry is one key of the blackboard.
type Entry struct {
	Key   string
	Value any
}

// Problem is a fault that lasts, for diagnostics.
type Problem struct {
	Level           Level
	Subject, Reason string
}

// Ticks counts the executor's ticks since it started.
type Ticks struct {
	Rate float64 // as configured, in hertz
	// Scheduled ticks keep to the rate, Extra ones answer events, and Dropped
	// ones were missed after an overrun.
	Scheduled, Extra, Dropped uint64
	// Duration covers all ticks, and Lateness the scheduled ones.
	Duration, Lateness Histogram
}

// HistogramBounds are the upper bounds of a Histogram's buckets, but for the last, which has none.
var HistogramBounds = [...]time.Duration{
	time.Microsecond, 10 * time.Microsecond, 30 * time.Microsecond, 100 * time.Microsecond, 300 * time.Microsecond,
	time.Millisecond, 3 * time.Millisecond, 10 * time.Millisecond, 30 * time.Millisecond, 100 * time.Millisecond, time.Second,
}

// Histogram counts durations by size.
type Histogram struct {
	Counts   [len(HistogramBounds) + 1]uint64
	Sum, Max time.Duration
}

// Add counts one duration.
func (h *Histogram) Add(d time.Duration) {
	bucket := 0
	for bucket < len(HistogramBounds) && d > HistogramBounds[bucket] {
		bucket++
	}
	h.Counts[bucket]++
	h.Sum += d
	h.Max = max(h.Max, d)
}
