// Package simulation runs the real executor on random trees, against servers and
// a network that misbehave, and judges it by what the servers see.
//
// Each run follows from its seed alone:
//
//	BT_SIM_RUNS=100000 go test ./test/simulation -timeout 0   # more runs
//	BT_SIM_SEED=17 go test ./test/simulation -v               # one run, with its story
package simulation

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const defaultRuns = 300

func TestNoGoalIsLost(t *testing.T) {
	if seed := number(t, "BT_SIM_SEED"); seed != 0 {
		w := simulate(seed, true)
		t.Log("\n" + strings.Join(w.story, "\n"))
		if w.judge.violation != "" {
			t.Fatal(w.judge.violation)
		}
		return
	}

	runs, failed, totals := cmp.Or(number(t, "BT_SIM_RUNS"), defaultRuns), 0, map[string]int{}
	for seed := uint64(1); seed <= runs && failed < 5; seed++ {
		w := simulate(seed, false)
		if w.judge.violation != "" {
			failed++
			t.Errorf("BT_SIM_SEED=%d: %s", seed, w.judge.violation)
		}
		for name, n := range w.tally {
			totals[name] += n
		}
	}
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		t.Logf("%9d %s", totals[name], name)
	}
	// Invariants hold trivially in runs where nothing happens.
	for _, name := range mustHappen {
		if runs >= defaultRuns && failed == 0 && totals[name] == 0 {
			t.Errorf("no run had any %s", name)
		}
	}
}

var mustHappen = []string{
	"goals accepted after their halt", "handovers", "goals of an earlier run cancelled", "goals replaced",
	"results checked", "cancels refused", "packets dropped", "swaps", "pauses", "server restarts", "executor crashes",
}

func TestRunsRepeatExactly(t *testing.T) {
	for seed := uint64(1); seed <= 10; seed++ {
		if !slices.Equal(simulate(seed, true).story, simulate(seed, true).story) {
			t.Errorf("seed %d told two stories", seed)
		}
	}
}

func number(t *testing.T, variable string) uint64 {
	n, err := strconv.ParseUint(cmp.Or(os.Getenv(variable), "0"), 10, 64)
	if err != nil {
		t.Fatalf("%s: %v", variable, err)
	}
	return n
}
