package executor_test

import (
	"slices"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

const forever = "<KeepRunningUntilFailure><AlwaysSuccess/></KeepRunningUntilFailure>"

func TestTicksKeepToTheRate(t *testing.T) {
	r := newRig(t)
	r.start(forever, params{"tick_rate": 4})
	r.must(r.set(params{"tick_rate": 2.5}))
	r.loop.RunFor(time.Second)
	if want := []time.Duration{0, 250 * ms, 500 * ms, 750 * ms, 1000 * ms, 1250 * ms, 1650 * ms}; !slices.Equal(r.ticks, want) {
		t.Errorf("ticked at %v, want %v", r.ticks, want)
	}
}

func TestALowBatteryCancelsAtOnceAtAnyRate(t *testing.T) {
	for name, tree := range map[string]string{
		"condition":                homeWhenLow,
		"guard":                    `<NavigateToWaypoint waypoint="2;0;0" _failureIf="battery_level < 0.15"/>`,
		"beside a tree that spins": `<Parallel><Repeat num_cycles="-1"><AlwaysSuccess/></Repeat>` + homeWhenLow + "</Parallel>",
	} {
		for _, rate := range []float64{0.2, 10, 1000} {
			r := newRig(t)
			r.battery(0.9)
			r.start(tree, params{"tick_rate": rate})
			r.loop.RunFor(33*ms + 7)
			lowAt := r.loop.Now()
			r.battery(0.1)
			r.loop.RunFor(100 * ms)
			if r.cancelledAt != lowAt {
				t.Errorf("%s at %v Hz: low at %v, cancelled at %v", name, rate, lowAt, r.cancelledAt)
			}
		}
	}
}

func TestWithoutTickOnEventsTheCancelWaitsForTheGrid(t *testing.T) {
	r := newRig(t)
	r.battery(0.9)
	r.start(homeWhenLow, params{"tick_on_events": false, "tick_rate": 2})
	r.battery(0.1)
	r.loop.RunFor(time.Second)
	if !slices.Contains(r.ticks, r.cancelledAt) || r.cancelledAt <= time.Second || r.executor.Ticks().Extra != 0 {
		t.Errorf("cancelled at %v, with ticks at %v", r.cancelledAt, r.ticks)
	}
}

func TestAFastTopicThatChangesNoAnswerCausesNoExtraTick(t *testing.T) {
	r := newRig(t)
	r.battery(0.9)
	r.start(`<Sequence _failureIf="battery_level < 0.1">`+homeWhenLow+"</Sequence>", nil)
	level, logged := 0.9, len(r.events)
	r.loop.Every(ms, func() { level -= 0.0001; r.battery(level) })
	r.loop.RunFor(3 * time.Second)
	if extra := r.executor.Ticks().Extra; extra != 0 || len(r.events) != logged {
		t.Errorf("%d extra ticks, and the events %v", extra, r.events[logged:])
	}
}

func TestExtraTicksAreBoundedButNeverLost(t *testing.T) {
	r := newRig(t)
	r.battery(0.9)
	r.start(`<KeepRunningUntilFailure><Script code="seen := battery_level" _skipIf="battery_level > 0.5"/></KeepRunningUntilFailure>`,
		params{"tick_rate": 0.1})
	high := true
	flapping := r.loop.Every(ms, func() {
		high = !high
		r.battery(map[bool]float64{true: 0.9, false: 0.375}[high])
	})
	r.loop.RunFor(time.Second - 10*ms)
	flapping.Stop()
	r.battery(0.25)
	r.loop.RunFor(100 * ms)
	if extra := r.executor.Ticks().Extra; extra > 220 || r.entry("seen") != "0.25" {
		t.Errorf("%d extra ticks, and the tree last saw %s", extra, r.entry("seen"))
	}
}

func TestATreesTimerDoesNotWaitForTheGrid(t *testing.T) {
	r := newRig(t)
	r.start(`<Timeout msec="1234">`+drive(1)+"</Timeout>", params{"tick_rate": 0.1})
	r.loop.RunFor(time.Second)
	if r.cancelledAt != 1234*ms {
		t.Errorf("cancelled at %v, want 1.234s", r.cancelledAt)
	}
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	r := newRig(t)
	r.config.AfterTick = nil
	r.battery(0.9)
	r.start(homeWhenLow, params{"tick_rate": 1000})
	before := r.executor.Ticks().Scheduled
	allocations := testing.AllocsPerRun(100, func() { r.loop.RunFor(ms) })
	if ticks := r.executor.Ticks().Scheduled - before; allocations != 0 || ticks < 100 {
		t.Errorf("%v allocations in each of %d ticks", allocations, ticks)
	}
}

func TestAnErrorHaltsTheTreeAndTheNodeTakesAnother(t *testing.T) {
	for leaf, cause := range map[string]string{`<Script code="x := nothing"/>`: "nothing", "<Faulty/>": "loose wire"} {
		r := newRig(t)
		r.must(r.config.Registry.Register(bt.ActionFunc("Faulty", func() (bt.Status, error) { panic("loose wire") })))
		r.start("<Parallel>"+drive(1)+`<Delay delay_msec="2000">`+leaf+"</Delay></Parallel>", params{"on_finish": "restart"})
		r.loop.RunFor(time.Minute)
		r.wantWire("goal 1", "cancel 1", "ended 1")
		r.wantPhase(journal.PhaseError)
		r.wantText(r.executor.State().Phase.Reason, "Main.xml:2:", cause)
		if slices.ContainsFunc(r.executor.State().Nodes, func(e journal.Event) bool { return e.Status == "RUNNING" }) {
			t.Errorf("a node still shows as running: %v", r.executor.State().Nodes)
		}

		r.must(r.set(params{"tree_file": r.tree("Next.xml", drive(2))}))
		r.loop.RunFor(time.Second)
		r.wantWire("goal 1", "cancel 1", "ended 1", "goal 2")
	}
}

func TestOnFinish(t *testing.T) {
	t.Run("stay", func(t *testing.T) {
		r := newRig(t)
		r.start("<AlwaysSuccess/>", nil)
		r.wantPhase(journal.PhaseSucceeded)
		if len(r.ticks) != 1 {
			t.Errorf("ticked at %v, want once", r.ticks)
		}
	})
	t.Run("restart at the rate after a success", func(t *testing.T) {
		r := newRig(t)
		r.start("<AlwaysSuccess/>", params{"on_finish": "restart"})
		if len(r.ticks) != 11 || len(r.events) != 3 {
			t.Errorf("ticked at %v, with the events %v", r.ticks, r.events)
		}
	})
	t.Run("restart ever later while it fails", func(t *testing.T) {
		r := newRig(t)
		r.start("<AlwaysFailure/>", params{"on_finish": "restart"})
		r.loop.RunFor(100 * time.Second)
		if want := []time.Duration{0, 500 * ms, 1500 * ms, 3500 * ms, 7500 * ms, 15500 * ms, 31500 * ms, 61500 * ms, 91500 * ms}; !slices.Equal(r.ticks, want) {
			t.Errorf("ticked at %v, want %v", r.ticks, want)
		}
	})
	t.Run("exit", func(t *testing.T) {
		var results []bool
		for _, tree := range []string{"<AlwaysSuccess/>", "<AlwaysFailure/>", `<Script code="x := y"/>`} {
			r := newRig(t)
			r.config.Exit = func(succeeded bool) { results = append(results, succeeded) }
			r.start(tree, params{"on_finish": "exit"})
		}
		if !slices.Equal(results, []bool{true, false, false}) {
			t.Errorf("exits were %v", results)
		}
	})
}

func TestPauseCancelsFreezesAndKeepsThePlace(t *testing.T) {
	r := newRig(t)
	r.start(`<Timeout msec="10000"><Sequence>`+drive(1)+drive(2)+"</Sequence></Timeout>", nil)
	r.driving.Succeed(nil)
	r.loop.RunFor(time.Second)
	r.must(r.set(params{"paused": true}))
	r.loop.RunFor(time.Minute)
	r.wantWire("goal 1", "goal 2", "cancel 2", "ended 2")

	r.must(r.set(params{"paused": false}))
	r.loop.RunFor(time.Minute)
	r.wantWire("goal 1", "goal 2", "cancel 2", "ended 2", "goal 2", "cancel 2", "ended 2")
	if r.cancelledAt != 70*time.Second {
		t.Errorf("the timeout came at %v, want after 10 s of running, at 70 s", r.cancelledAt)
	}
}

func TestResumingChecksTheGuardsFirst(t *testing.T) {
	r := newRig(t)
	r.battery(0.9)
	r.start(homeWhenLow, nil)
	r.must(r.set(params{"paused": true}))
	r.battery(0.1)
	r.loop.RunFor(time.Second)
	r.must(r.set(params{"paused": false}))
	r.loop.RunFor(time.Second)
	r.wantWire("goal 2", "cancel 2", "ended 2", "goal 0")
}

func TestASwapWhilePausedStaysPaused(t *testing.T) {
	r := newRig(t)
	r.start(drive(1), params{"paused": true})
	r.must(r.set(params{"tree_file": r.tree("Next.xml", drive(2))}))
	r.loop.RunFor(time.Minute)
	r.wantWire()
	r.wantPhase(journal.PhasePaused)
	r.must(r.set(params{"paused": false}))
	r.loop.RunFor(time.Second)
	r.wantWire("goal 2")
}

func TestResumingWithANewTreeNeverResumesTheOldOne(t *testing.T) {
	r := newRig(t)
	r.start(drive(1), params{"paused": true})
	r.must(r.set(params{"tree_file": r.tree("Next.xml", homeWhenLow)}))
	r.must(r.set(params{"paused": false}))
	r.loop.RunFor(time.Second)
	r.battery(0.9)
	r.loop.RunFor(time.Second)
	r.wantWire("goal 2")
}

// simulate publishes /clock in steps of 50 ms, one for each millisecond of steady time.
func (r *rig) simulate(from, to time.Duration) {
	for now := from; now <= to; now += 50 * ms {
		r.publish("/clock", "rosgraph_msgs/msg/Clock", ros.Message{"clock": ros.TimeMessage(time.Unix(0, int64(now)))})
		r.loop.RunFor(ms)
	}
}

func TestSimulatedTimeDrivesTicksAndTimersThroughPausesAndJumps(t *testing.T) {
	r := newRig(t)
	r.start(`<Timeout msec="5000">`+drive(1)+"</Timeout>", params{"use_sim_time": true})
	r.wantPhase(journal.PhaseWaiting)

	r.simulate(100*time.Second, 100*time.Second)
	r.loop.RunFor(time.Second)
	r.simulate(100*time.Second, 103*time.Second)
	r.loop.RunFor(time.Hour)
	r.simulate(0, 1950*ms)
	r.wantWire("goal 1")
	if len(r.ticks) != 50 {
		t.Errorf("%d ticks in 4.95 simulated seconds, want 50", len(r.ticks))
	}
	r.simulate(2*time.Second, 2*time.Second)
	r.wantWire("goal 1", "cancel 1")
}

func TestTicksMissedInAJumpAreDroppedAndCounted(t *testing.T) {
	r := newRig(t)
	r.start(forever, params{"use_sim_time": true})
	r.simulate(0, 0)
	r.loop.RunFor(time.Second)
	r.simulate(1050*ms, 1100*ms)
	if ticks := r.executor.Ticks(); ticks.Scheduled != 3 || ticks.Dropped != 9 {
		t.Errorf("%d ticks and %d dropped, want 3 and 9", ticks.Scheduled, ticks.Dropped)
	}
}

func TestShutdownWaitsForTheGoalsButNotForEver(t *testing.T) {
	for ignore, want := range map[bool]time.Duration{false: stopTime, true: 3 * time.Second} {
		r := newRig(t)
		r.ignoreCancel = ignore
		r.start(drive(1), nil)
		// A stopped simulator must not hang it.
		r.must(r.set(params{"use_sim_time": true}))
		began, done := r.loop.Now(), 0
		var took time.Duration
		for range 2 {
			r.executor.Shutdown(func() { took, done = r.loop.Now()-began, done+1 })
		}
		if r.set(params{"tree_file": r.tree("Late.xml", drive(2))}) == nil {
			t.Error("took a new tree while stopping")
		}
		r.loop.RunFor(time.Minute)
		if done != 2 || took < want || took > want+20*ms || r.cancelledAt != began {
			t.Errorf("%d of 2 callers were done after %v, want %v", done, took, want)
		}
		if ignore {
			r.wantText(r.timeline(), "error stopping after 3s")
		}
	}
}
