//go:build ros

package ros

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"
)

// The soak's pace is 1,000 swaps and 10,000 other handovers in 30 minutes.
const (
	soakStep         = 30 * time.Minute / 11000
	stepsPerSwap     = 11
	soakSampleCount  = 100
	shortestSoakTime = time.Minute
)

// growthLimits says by how much each figure may grow from the second quarter
// of the soak to the last. The first quarter is for warming up.
var growthLimits = map[string]float64{
	"process_resident_memory_bytes": 4e6,
	"go_goroutines":                 5, // a scrape sees a few come and go
	"process_open_fds":              2,
}

func TestSoak(t *testing.T) {
	if os.Getenv("BT_SOAK") == "" {
		t.Skip("BT_SOAK=30m runs it; give go test a longer -timeout than that")
	}
	length, err := time.ParseDuration(os.Getenv("BT_SOAK"))
	if err != nil || length < shortestSoakTime {
		t.Fatalf("BT_SOAK must be a duration of at least %v", shortestSoakTime)
	}
	w := newWorld(t)
	robot := w.robot(charged, "stop_in 0.01")
	executor := w.run(patrol(), "tick_rate:=100")
	robot.starts(toA)

	steps, swaps := int(length/soakStep), 0
	samples := map[string][]float64{}
	goal, other := toA, toBase
	began := time.Now()
	for step := 1; step <= steps; step++ {
		time.Sleep(time.Until(began.Add(time.Duration(step) * soakStep)))
		// The robot's account is read line by line, so an overlap or a stray goal fails here.
		if step%stepsPerSwap == 0 {
			robot.set("tree_file", shipped("trees/patrol.xml"))
			robot.handsOver(goal, goal)
			swaps++
		} else {
			robot.tell(fmt.Sprint("emergency ", other == toBase))
			robot.handsOver(goal, other)
			goal, other = other, goal
		}
		if step%(steps/soakSampleCount) == 0 {
			for name, value := range executor.metrics() {
				samples[name] = append(samples[name], value)
			}
		}
	}
	last := executor.metrics()
	executor.signal(syscall.SIGTERM)
	executor.exitsWith(0)
	robot.stops(goal)
	robot.goals.nothingNew()

	t.Logf("%d swaps and %d other handovers in %v; %.0f ticks, %.0f dropped; %.0f s of CPU", swaps, steps-swaps,
		time.Since(began).Round(time.Second), last[scheduledTicks], last["ticks_dropped_total"], last["process_cpu_seconds_total"])
	for name, limit := range growthLimits {
		if len(samples[name]) == 0 {
			t.Errorf("/metrics has no %s", name)
			continue
		}
		medians := quarterMedians(samples[name])
		t.Logf("%s, by quarter: %.0f", name, medians)
		if growth := medians[3] - medians[1]; growth > limit {
			t.Errorf("%s grew by %.0f; the limit is %.0f", name, growth, limit)
		}
	}
}

func quarterMedians(samples []float64) (medians [4]float64) {
	size := len(samples) / len(medians)
	for i := range medians {
		medians[i] = slices.Sorted(slices.Values(samples[i*size : (i+1)*size]))[size/2]
	}
	return medians
}
