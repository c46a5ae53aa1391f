package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/bt-executor/bt_executor/internal/benchstubs"
	"github.com/bt-executor/bt_executor/internal/liveheap"
	"github.com/bt-executor/bt_executor/pkg/bt"
)

// As in peer/engine.cpp.
const (
	countedTicks = 1000
	batchTime    = 100 * time.Millisecond
	batches      = 5
)

// engineCost is what one tree costs, in nanoseconds of CPU time and in bytes.
type engineCost struct {
	benchstubs.Counts
	tick, load, heap float64
}

func (c *engineCost) keepBest(other engineCost) {
	c.tick, c.load = min(c.tick, other.tick), min(c.load, other.load)
}

func compareEngines(folders []string) {
	buildPeer("engine", []string{"engine"})
	heading("Tree", "Tick", "Load", "Heap", "Tick in the executor, recorded", "The same, with the recorder's thread")
	for _, folder := range folders {
		product, count := 1.0, 0.0
		for _, file := range must(filepath.Glob(filepath.Join(folder, "*.xml"))) {
			if !wanted(file) {
				continue
			}
			name, rule := "`"+filepath.Base(file)+"`", bt.Recheck
			theirs, ours := peerEngineCost(file), ourEngineCost(file, rule)
			if ours.Counts != theirs.Counts {
				// One of its guards halts a running node, which BehaviorTree.CPP's rule does not.
				name, rule = name+", `on_start`", bt.OnStart
				ours = ourEngineCost(file, rule)
			}
			if ours.Counts != theirs.Counts {
				fail("%s: the engines did different work: ours %+v, theirs %+v", file, ours.Counts, theirs.Counts)
			}
			for range *rounds - 1 {
				theirs.keepBest(peerEngineCost(file))
				ours.keepBest(ourEngineCost(file, rule))
			}
			onLoop, inAll := recordedTickCost(file, rule)
			row(name,
				nanoseconds.versus(ours.tick, theirs.tick), microseconds.versus(ours.load, theirs.load), kibibytes.versus(ours.heap, theirs.heap),
				nanoseconds.withGain(onLoop, theirs.tick), nanoseconds.withGain(inAll, theirs.tick))
			product, count = product*theirs.tick/ours.tick, count+1
		}
		if count > 0 {
			row("Geometric mean", times.format(math.Pow(product, 1/count)), "", "", "", "")
		}
	}
	footnote("Ours / BehaviorTree.CPP's (how many times cheaper ours is). Calls and halts were equal.")
}

func (u unit) versus(ours, theirs float64) string {
	return fmt.Sprintf("%s / %s (%s)", unit{size: u.size}.format(ours), u.format(theirs), times.format(theirs/ours))
}

func (u unit) withGain(ours, theirs float64) string {
	return fmt.Sprintf("%s (%s)", u.format(ours), times.format(theirs/ours))
}

func peerEngineCost(file string) (c engineCost) {
	must(fmt.Sscan(output(buildDir+"/engine/engine", file), &c.Calls, &c.Halts, &c.tick, &c.load, &c.heap))
	return c
}

func ourEngineCost(file string, rule bt.Rule) (c engineCost) {
	xml := must(os.ReadFile(file))
	registry, counts := benchstubs.NewRegistry()
	load := func() *bt.Tree { return must(registry.Load(file, xml, bt.Options{Preconditions: rule})) }
	before := liveheap.Bytes()
	tree := load()
	c.heap = float64(liveheap.Bytes() - before)

	tick := func(n int) {
		for range n {
			if status, err := tree.Tick(0); status != bt.Running {
				fail("%s must keep running, but gave %v, %v", file, status, err)
			}
		}
	}
	tick(countedTicks)
	c.Counts = *counts
	c.tick = bestMean(tick)
	c.load = bestMean(func(n int) {
		for range n {
			load()
		}
	})
	return c
}

// bestMean returns the process's CPU time for one piece of work, in the best of several batches.
func bestMean(work func(n int)) float64 {
	timed := func(n int) time.Duration {
		start := readClock(unix.CLOCK_PROCESS_CPUTIME_ID)
		work(n)
		return readClock(unix.CLOCK_PROCESS_CPUTIME_ID) - start
	}
	n := 1
	for timed(n) < batchTime/2 {
		n *= 2
	}
	best := timed(n)
	for range batches - 1 {
		best = min(best, timed(n))
	}
	return float64(best) / float64(n)
}

func readClock(id int32) time.Duration {
	var now unix.Timespec
	check(unix.ClockGettime(id, &now))
	return time.Duration(now.Nano())
}
