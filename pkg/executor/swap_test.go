package executor_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/executor"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

func TestAGoodTreeTakesOverAndWaitsForTheOldGoal(t *testing.T) {
	r := newRig(t)
	r.start(drive(1), nil)
	r.must(r.set(params{"tree_file": r.tree("Next.xml", drive(2))}))
	r.loop.RunFor(time.Second)
	r.wantWire("goal 1", "cancel 1", "ended 1", "goal 2")
}

func TestABadTreeIsRefusedWithAllItsErrors(t *testing.T) {
	r := newRig(t)
	r.must(r.config.Registry.Register(bt.NodeType{ID: "Explosive", Kind: bt.SyncAction,
		New: func(*bt.Setup) (bt.Node, error) { panic("no fuse") }}))
	r.start(drive(1), nil)
	running := r.executor.Parameter("tree_file")

	err := r.set(params{"tick_rate": 50, "tree_file": r.tree("Bad.xml", "<Sequence><NavigateToWaypont/>\n<Inverter/></Sequence>")})
	r.wantText(fmt.Sprint(err), "Bad.xml:2:", "NavigateToWaypont", `did you mean "NavigateToWaypoint"`, "Bad.xml:3:")
	r.wantText(fmt.Sprint(r.set(params{"tree_file": r.dir + "/none.xml"})), "none.xml", "no such file")
	r.wantText(fmt.Sprint(r.set(params{"tree_id": "Mian"})), `did you mean "Main"`)
	r.wantText(fmt.Sprint(r.set(params{"tree_file": r.tree("Panic.xml", "<Explosive/>")})), "no fuse")

	r.loop.RunFor(time.Second)
	r.wantWire("goal 1")
	if r.executor.Parameter("tree_file") != running || r.executor.Ticks().Rate != 10 {
		t.Errorf("a refusal changed the parameters to %v at %v Hz", r.executor.Parameter("tree_file"), r.executor.Ticks().Rate)
	}
}

func TestSettingTheSamePathReadsItAndItsIncludesAgain(t *testing.T) {
	r := newRig(t)
	r.tree("Leg.xml", drive(1))
	path := r.write("main.xml", `<root BTCPP_format="4"><include path="Leg.xml"/><BehaviorTree ID="M"><SubTree ID="Leg"/></BehaviorTree></root>`)
	r.start("", params{"tree_file": path})
	firstHash := r.executor.State().Tree.Tree.Hash

	r.tree("Leg.xml", drive(2))
	r.must(r.set(params{"tree_file": path}))
	r.loop.RunFor(time.Second)
	r.wantWire("goal 1", "cancel 1", "ended 1", "goal 2")
	if r.executor.State().Tree.Tree.Hash == firstHash {
		t.Error("the hash did not change with the include")
	}
}

func TestTreeIDPicksATreeAndLapsesWithItsFile(t *testing.T) {
	r := newRig(t)
	r.start("", params{"tree_file": r.write("two.xml", `<root BTCPP_format="4" main_tree_to_execute="A">
		<BehaviorTree ID="A">`+drive(1)+`</BehaviorTree><BehaviorTree ID="B">`+drive(2)+`</BehaviorTree></root>`)})
	r.must(r.set(params{"tree_id": "B"}))
	r.loop.RunFor(time.Second)
	r.must(r.set(params{"tree_file": r.tree("C.xml", drive(3))}))
	r.loop.RunFor(time.Second)
	r.wantWire("goal 1", "cancel 1", "ended 1", "goal 2", "cancel 2", "ended 2", "goal 3")
	if id := r.executor.Parameter("tree_id"); id != "" {
		t.Errorf("tree_id is still %q", id)
	}
}

func TestClearingTreeFileHaltsTheTree(t *testing.T) {
	r := newRig(t)
	r.start(drive(1), nil)
	r.must(r.set(params{"tree_file": ""}))
	r.loop.RunFor(time.Second)
	r.wantWire("goal 1", "cancel 1", "ended 1")
	r.wantPhase(journal.PhaseIdle)
}

var homeWhenLow = "<WhileDoElse><IsBatteryOK/>" + drive(2) + "<ReturnToBase/></WhileDoElse>"

func TestTheOldTreeRunsOnUntilTheNewOnesInputsHaveArrived(t *testing.T) {
	r := newRig(t)
	r.start(drive(1), nil)
	r.must(r.set(params{"tree_file": r.tree("Next.xml", homeWhenLow)}))
	r.loop.RunFor(5 * time.Second)
	r.wantWire("goal 1")
	r.wantText(r.timeline(), "starts once it has heard from battery_level")

	r.battery(0.9)
	r.loop.RunFor(time.Second)
	r.wantWire("goal 1", "cancel 1", "ended 1", "goal 2")
}

func TestAnInputThatNeverComesDelaysTheStartOnlySoLong(t *testing.T) {
	r := newRig(t)
	r.start(homeWhenLow, params{"startup_timeout": 3})
	r.wantPhase(journal.PhaseWaiting)
	r.loop.RunFor(3 * time.Second)
	r.wantWire("goal 0")
}

func TestBlackboardParametersReachTheTreeAtStartAndLater(t *testing.T) {
	r := newRig(t)
	r.start(`<ForEach items="{stops}" item="{stop}"><NavigateToWaypoint waypoint="{stop}" _while="laps > 0"/></ForEach>`,
		params{"blackboard.stops": []string{"1;0;0"}, "blackboard.laps": 2, "tick_rate": 0.1})
	r.wantWire("goal 1")
	r.wantText(fmt.Sprint(r.set(params{"blackboard.a": 1, "blackboard.laps": "many"})), "blackboard.laps")
	if r.entry("laps") != "2" || r.entry("a") != "" {
		t.Errorf("a refusal left the blackboard as %v", r.executor.Snapshot().Blackboard)
	}
	r.must(r.set(params{"blackboard.laps": 0}))
	r.wantWire("goal 1", "cancel 1")
}

func TestBadParametersAreRefusedAtStartAndLater(t *testing.T) {
	for _, bad := range []params{
		{"tick_rate": 0}, {"tick_rate": math.NaN()}, {"tick_rate": 1e9}, {"tick_rate": "fast"},
		{"on_finish": "loop"}, {"preconditions": "never"}, {"shutdown_timeout": -1}, {"tick_rat": 1},
		{"blackboard.battery_level": 1.0},
	} {
		for name := range bad {
			r := newRig(t)
			r.config.Parameters = bad
			_, err := executor.New(r.config)
			r.wantText(fmt.Sprint(err), name)

			r = newRig(t)
			r.start("", nil)
			r.wantText(fmt.Sprint(r.set(bad)), name)
		}
	}
}

func TestAMisspeltOverrideIsNamed(t *testing.T) {
	r := newRig(t)
	r.config.Transport = r.network.Node("/other", params{"tree_flie": "x.xml"})
	r.start("", nil)
	r.wantText(r.timeline(), `unknown parameter tree_flie; did you mean "tree_file"`)
}

func TestATreeThatWouldRestartItsActionIsWarnedOfAtLoad(t *testing.T) {
	r := newRig(t)
	r.start("<ReactiveSequence>"+drive(1)+"\n"+drive(2)+"</ReactiveSequence>", nil)
	r.wantText(r.timeline(), "0s warning "+r.dir+"/Main.xml:2: ", "ReactiveSequence")
}

func TestALeavesFilesWarningsAreLogged(t *testing.T) {
	r := newRig(t)
	r.start(drive(1), params{"leaves_files": []string{r.write("my.yaml", "constants: {MAX_YAW_VARIANE: 1}")}})
	r.wantText(r.timeline(), "0s warning "+r.dir+"/my.yaml:1: ", "MAX_YAW_VARIANCE")
}
