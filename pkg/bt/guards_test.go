package bt_test

import (
	"testing"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

func TestGuards(t *testing.T) {
	const drive = `<Act name="drive" _failureIf="battery_level < 0.15"/>`
	const lowWhileRunning = "<battery_level=r:0.9, tick, <battery_level=r:0.12, tick => "
	const halts, goesOn = lowWhileRunning + "FAILURE: halt drive", lowWhileRunning + "RUNNING: tick drive R"
	traces := []trace{
		{name: "_skipIf", tree: `<Sequence><Act name="plan" _skipIf="path_valid == true"/><Act name="drive"/></Sequence>`, transcript: `
			path_valid=b:true, tick => RUNNING: start drive R`},
		{name: "_successIf", tree: `<Act _successIf="event_received == true"/>`, transcript: `event_received=b:true, tick => SUCCESS`},
		{name: "_failureIf", tree: drive, transcript: `<battery_level=r:0.12, tick => FAILURE`},
		{name: "_while", rule: bt.OnStart, tree: `<Act name="drive" _while="is_localized == true"/>`, transcript: `
			<is_localized=b:true, tick, <is_localized=b:false, tick => SKIPPED: halt drive`},
		{name: "a running node is rechecked", tree: drive, transcript: halts},
		{name: "Precondition is rechecked", tree: `<Precondition if="battery_level >= 0.15"><Act name="drive"/></Precondition>`, transcript: halts},
		{name: "not under OnStart", rule: bt.OnStart, tree: drive, transcript: goesOn},
		{name: "not below _recheck=false", tree: `<SubTree ID="S" _recheck="false"/>|||<BehaviorTree ID="S">` + drive + `</BehaviorTree>`, transcript: goesOn},
		{name: "not in a tree with _recheck=false", tree: `<SubTree ID="S"/>|||<BehaviorTree ID="S" _recheck="false">` + drive + `</BehaviorTree>`, transcript: goesOn},
		{name: "_recheck=true opts in", rule: bt.OnStart, tree: `<Sequence _recheck="true">` + drive + `</Sequence>`, transcript: halts},
		{name: "scripts after a refusal", board: "log=s:", tree: `
			<Act name="drive" _failureIf="battery_level < 0.15" _onHalted="log += 'H'" _onFailure="log += 'F'" _post="log += 'P'"/>`, transcript: halts + `
			get log => s:HFP`},
		{name: "empty scripts are no scripts", tree: `<Sync _skipIf="" _post=""/>`, transcript: `tick => SUCCESS: tick Sync S`},

		{name: "unknown excuses no work", tree: `<Act name="drive" _skipIf="is_localized" _successIf="!is_localized"/>`, transcript: `tick => RUNNING: start drive R`},
		{name: "unknown _failureIf", tree: drive, transcript: `<battery_level=r:1, tick, <battery_level=r:nan, tick => FAILURE: halt drive`},
		{name: "unknown _while", tree: `<Act name="drive" _while="is_localized"/>`, transcript: `<is_localized=b:true, tick, <is_localized=?, tick => FAILURE: halt drive`},
		{name: "unknown Precondition", tree: `<Precondition if="is_localized" else="SUCCESS"><Act/></Precondition>`, transcript: `tick => FAILURE`},
		{name: "unknown ScriptCondition", tree: `<ScriptCondition code="is_localized"/>`, transcript: `tick => FAILURE`},
		{name: "when_unknown", tree: `<ScriptCondition code="is_localized" when_unknown="SUCCESS"/>`, transcript: `tick => SUCCESS`},
		{name: "a copy of unknown is unknown", tree: `<Sequence><Script code="b := battery_level * 100"/><Act _failureIf="b < 10"/></Sequence>`, transcript: `
			tick                       => FAILURE
			<battery_level=r:0.5, tick => SUCCESS: start Act S`},

		{name: "inputs reach ports in subtrees", tree: `<SubTree ID="S" p="{battery_level}"/>|||
			<BehaviorTree ID="S"><Sequence><ReadReal name="r" in="{p}"/><ReadReal name="r" in="{battery_level}"/></Sequence></BehaviorTree>`, transcript: `
			tick                       => FAILURE: read r error
			<battery_level=r:0.5, tick => SUCCESS: read r r:0.5, read r r:0.5`},
		{name: "a key that the tree writes later hides an input", tree: `
			<Fallback><ReadReal name="r" in="{battery_level}"/><Script code="battery_level := 80"/></Fallback>`, transcript: `
			<battery_level=r:0.5, tick => SUCCESS: read r error
			tick                       => SUCCESS: read r r:80`},
		{name: "so does one that the host sets", tree: `<ReadReal name="r" in="{battery_level}"/>`, transcript: `
			<battery_level=r:0.5, battery_level=r:7, tick => SUCCESS: read r r:7`},
		{name: "only a new value updates an input", tree: `<WasEntryUpdated entry="{battery_level}"/>`, transcript: `
			tick                       => FAILURE
			<battery_level=r:0.5, tick => SUCCESS
			<battery_level=r:0.5, tick => FAILURE`},
	}
	for i := range traces {
		traces[i].stubs, traces[i].inputs = "drive=R", "battery_level is_localized"
	}
	runTraces(t, traces)
}

func TestIrrevocableNodeIsGuardedOnlyAtItsStart(t *testing.T) {
	w := newWorld(pairs("call=RS"))
	w.register(bt.NodeType{ID: "Service", Kind: bt.Action, Irrevocable: true, New: func(*bt.Setup) (bt.Node, error) { return &stub{w, "call"}, nil }})
	trace{tree: `<Service _while="ok" _failureIf="!ok"/>`, transcript: `
		ok=b:true, tick  => RUNNING: start call R
		ok=b:false, tick => SUCCESS: tick call S
		tick             => FAILURE`}.run(t, w)
}

func TestGuardsChanged(t *testing.T) {
	runTraces(t, []trace{
		{name: "only another answer counts", inputs: "level", stubs: "a=R", tree: `<Act name="a" _skipIf="level < 0.2"/>`, transcript: `
			<level=r:0.9, changed => false
			tick, changed         => false
			<level=r:0.5, changed => false
			<level=?, changed     => false
			<level=r:0.1, changed => true
			tick, changed         => false`},
		{name: "only what the last tick looked at", inputs: "level", stubs: "a=R", tree: `<Sequence><ScriptCondition code="level > 0.2"/><Act name="a"/></Sequence>`, transcript: `
			<level=r:0.9, tick, <level=r:0.1, changed => true
			tick, changed                             => false`},
		{name: "no side effects", inputs: "go", board: "n=i:0", tree: `<Precondition if="n += 1; go"><Sync/></Precondition>`, transcript: `
			tick, <go=b:true, changed => true
			get n                     => i:1`},
		{name: "not the blackboard", inputs: "k", board: "k=b:false", stubs: "a=R", tree: `<Act name="a" _skipIf="k"/>`, transcript: `
			tick, k=b:true, changed => false`},
		{name: "Switch", inputs: "docked", tree: `<Switch2 variable="{docked}" case_1="true" case_2="0"><Sync name="on"/><Sync name="off"/><Sync name="unknown"/></Switch2>`, transcript: `
			tick                    => SUCCESS: tick unknown S
			<docked=b:true, changed => true
			tick                    => SUCCESS: tick on S
			changed                 => false
			<docked=b:false, tick   => SUCCESS: tick off S`},
	})
}

func TestChanges(t *testing.T) {
	runTraces(t, []trace{
		{name: "a steady tree has none", stubs: "c=SSF a=R", tree: `<ReactiveSequence name="top"><Cond name="c"/><Act name="a"/></ReactiveSequence>`, transcript: `
			tick, changes => c SUCCESS; a RUNNING; top RUNNING
			tick, changes =>
			tick, changes => c FAILURE; a halted [c answered FAILURE]; top FAILURE
			tick, changes => c SUCCESS; a RUNNING; top RUNNING
			halt, changes => a halted [the tree was halted]; top halted [the tree was halted]`},
		{name: "a guard", inputs: "level", stubs: "a=R", tree: `<Act name="a" _failureIf="level < 0.15"/>`, transcript: `
			tick, changes                => a FAILURE [_failureIf: level < 0.15 (level is unknown)]
			<level=r:1, tick, changes    => a RUNNING
			<level=r:0.12, tick, changes => a halted [_failureIf: level < 0.15 (level = 0.12) on a]; a FAILURE [_failureIf: level < 0.15 (level = 0.12)]`},
		{name: "a timeout", stubs: "a=R", tree: `<Timeout name="t" msec="1500"><Act name="a"/></Timeout>`, transcript: `
			tick, changes, +1500, tick, changes => a halted [t timed out]; t FAILURE [timed out after 1.5s]`},
		{name: "attempts", stubs: "a=F", tree: `<RetryUntilSuccessful name="r" num_attempts="2"><Act name="a"/></RetryUntilSuccessful>`, transcript: `
			tick, changes, tick, changes => r FAILURE [all 2 attempts failed]`},
	})
}
