package main

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/bt-executor/bt_executor/internal/benchstubs"
	"github.com/bt-executor/bt_executor/internal/monitor"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/executor"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
)

const (
	recordedRate = 10000
	// Ticks come back to back in bursts. The rest after each lets the recorder
	// catch up, since dropping events would be cheaper than keeping them.
	burstTicks   = 400
	burstRest    = 20 * time.Millisecond
	bursts       = 10
	warmUpBursts = 2
)

var ruleNames = map[bt.Rule]string{bt.Recheck: "recheck", bt.OnStart: "on_start"}

// recordedExecutor is the executor in virtual time, with the recorder and the web view on.
type recordedExecutor struct {
	*executor.Executor
	loop    *ros.Loop
	dir     string
	monitor *monitor.Monitor
}

func startRecorded(file string, rule bt.Rule) *recordedExecutor {
	r := &recordedExecutor{loop: ros.NewVirtualLoop(), dir: must(os.MkdirTemp(scratch, ""))}
	transport := loopback.New(r.loop, msgdef.Embedded()).Node("/bt_executor", nil)
	registry, _ := benchstubs.NewRegistry()
	r.monitor = monitor.Start(monitor.Config{
		Address: "127.0.0.1:0", RecordDir: r.dir,
		Snapshot: func(reply func(journal.Snapshot)) { r.loop.Post(func() { reply(r.Snapshot()) }) },
		Warn:     func(text string) { fail("%s", text) },
	})
	r.Executor = must(executor.New(executor.Config{
		Transport: transport, Registry: registry, Observe: r.monitor.Observe, ObserveChanges: r.monitor.ObserveChanges,
		Parameters: map[string]any{"tree_file": file, "tick_rate": float64(recordedRate), "preconditions": ruleNames[rule]},
	}))
	return r
}

// burst ticks, and returns how often and the CPU time that the loop's thread took.
func (r *recordedExecutor) burst() (ticks, spent float64) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before, start := r.Ticks(), readClock(unix.CLOCK_THREAD_CPUTIME_ID)
	r.loop.RunFor(burstTicks * time.Second / recordedRate)
	spent = float64(readClock(unix.CLOCK_THREAD_CPUTIME_ID) - start)
	after := r.Ticks()
	time.Sleep(burstRest)
	return float64(after.Scheduled + after.Extra - before.Scheduled - before.Extra), spent
}

// close reports whether the recording is whole.
func (r *recordedExecutor) close() bool {
	if phase := r.State().Phase; phase.Status != journal.PhaseRunning {
		fail("the tree must keep running: %s", phase)
	}
	r.monitor.Close()
	return !slices.ContainsFunc(must(filepath.Glob(filepath.Join(r.dir, "*"))), func(file string) bool {
		return bytes.Contains(must(os.ReadFile(file)), []byte(`"dropped":`))
	})
}

// recordedTickCost returns the CPU time of a tick on the loop, and in the whole
// process. A batch in which the recorder dropped events does not count.
func recordedTickCost(file string, rule bt.Rule) (onLoop, inAll float64) {
	onLoop, inAll = math.Inf(1), math.Inf(1)
	for range batches {
		r := startRecorded(file, rule)
		for range warmUpBursts {
			r.burst()
		}
		var allTicks, allSpent float64
		start := readClock(unix.CLOCK_PROCESS_CPUTIME_ID)
		for range bursts {
			ticks, spent := r.burst()
			allTicks, allSpent = allTicks+ticks, allSpent+spent
		}
		inProcess := float64(readClock(unix.CLOCK_PROCESS_CPUTIME_ID) - start)
		if r.close() {
			onLoop, inAll = min(onLoop, allSpent/allTicks), min(inAll, inProcess/allTicks)
		}
		check(os.RemoveAll(r.dir))
	}
	if math.IsInf(onLoop, 1) {
		fail("%s: the recorder dropped events in every batch; try a quieter machine", file)
	}
	return onLoop, inAll
}
