package bt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

func TestTextbookTraces(t *testing.T) {
	const branches = `<ScriptCondition code="battery > 0.1"/><Act name="Mission"/><Act name="Charge"/>`
	runTraces(t, []trace{
		{name: "WhileDoElse halts the old branch first", tree: `<WhileDoElse>` + branches + `</WhileDoElse>`, stubs: "Mission=R Charge=R", transcript: `
			battery=r:0.9, tick  => RUNNING: start Mission R
			tick                 => RUNNING: tick Mission R
			battery=r:0.05, tick => RUNNING: halt Mission, start Charge R
			battery=r:0.9, tick  => RUNNING: halt Charge, start Mission R`},
		{name: "WhileDoElse with two children", tree: `<WhileDoElse><Cond name="c"/><Act name="a"/></WhileDoElse>`, stubs: "c=SF a=R", transcript: `
			tick => RUNNING: tick c S, start a R
			tick => FAILURE: tick c F, halt a`},
		{name: "IfThenElse never switches", tree: `<IfThenElse>` + branches + `</IfThenElse>`, stubs: "Mission=RRS Charge=R", transcript: `
			battery=r:0.9, tick  => RUNNING: start Mission R
			battery=r:0.05, tick => RUNNING: tick Mission R
			tick                 => SUCCESS: tick Mission S`},
		{name: "an emergency takes over a patrol", stubs: "BatteryOK=SSF Navigate=RS Scan=R Return=R", tree: `
			<ReactiveFallback>
			  <ReactiveSequence><Cond name="BatteryOK"/><Act name="Navigate"/><Act name="Scan"/></ReactiveSequence>
			  <ReactiveSequence><Cond name="Emergency"/><Act name="Return"/></ReactiveSequence>
			</ReactiveFallback>`, transcript: `
			tick => RUNNING: tick BatteryOK S, start Navigate R
			tick => RUNNING: tick BatteryOK S, tick Navigate S, start Scan R
			tick => RUNNING: tick BatteryOK F, halt Scan, tick Emergency S, start Return R`},
	})
}

// words returns every word of that length over the letters.
func words(letters string, length int) []string {
	if length == 0 {
		return []string{""}
	}
	var all []string
	for _, word := range words(letters, length-1) {
		for _, letter := range letters {
			all = append(all, word+string(letter))
		}
	}
	return all
}

func TestWhileDoElseWithTwoChildrenIsAReactiveSequence(t *testing.T) {
	history := func(control, condition, action string) string {
		w := newWorld(map[string]string{"c": condition, "a": action})
		tree := w.load(t, fmt.Sprintf(`<%s><Cond name="c"/><Act name="a"/></%[1]s>`, control), bt.Options{})
		for range condition {
			w.log(outcome(tree.Tick(0)))
		}
		return strings.Join(w.events, ", ")
	}
	for _, condition := range words("SF", 4) {
		for _, action := range words("SFR", 4) {
			if got, want := history("WhileDoElse", condition, action), history("ReactiveSequence", condition, action); got != want {
				t.Fatalf("got  %s\nwant %s", got, want)
			}
		}
	}
}

func TestParallelMOfN(t *testing.T) {
	for n := 1; n <= 4; n++ {
		for m := 1; m <= n; m++ {
			for _, answers := range words("SFR", n) {
				want := bt.Running
				if strings.Count(answers, "S") >= m {
					want = bt.Success
				} else if strings.Count(answers, "F") > n-m {
					want = bt.Failure
				}
				xml := fmt.Sprintf(`<Parallel success_count="%d" failure_count="-1">%s</Parallel>`, m, strings.Repeat("<Act/>", n))
				if got, err := newWorld(map[string]string{"Act": answers}).load(t, xml, bt.Options{}).Tick(0); got != want || err != nil {
					t.Errorf("%d of %s: got %v, %v, want %v", m, answers, got, err, want)
				}
			}
		}
	}
}

func TestTimers(t *testing.T) {
	runTraces(t, []trace{
		{name: "the earliest live timer wakes", stubs: "a=RRS", tree: `
			<Parallel><Timeout msec="300"><Act name="a"/></Timeout><Sleep msec="100"/><Delay delay_msec="500"><Sync/></Delay></Parallel>`, transcript: `
			wake             => never
			tick, wake       => 100ms
			+100, tick, wake => 300ms
			+50, tick, wake  => 500ms
			halt, wake       => never`},
		{name: "a yield wants a tick at once", tree: `<Repeat num_cycles="2"><Sync/></Repeat>`, transcript: `
			+40, tick, wake => 40ms
			tick, wake      => never`},
		{name: "timeouts strike in the order of their deadlines", stubs: "a=R b=R", tree: `
			<ParallelAll><Timeout msec="200"><Act name="a"/></Timeout><Timeout msec="100"><Act name="b"/></Timeout></ParallelAll>`, transcript: `
			tick, +99, tick => RUNNING: tick a R, tick b R
			+500, tick      => FAILURE: halt b, halt a`},
		{name: "a restart without a limit drops the old deadline", stubs: "a=RSR", board: "ms=i:100", tree: `<Timeout msec="{ms}"><Act name="a"/></Timeout>`, transcript: `
			tick, tick, ms=i:0, tick, wake => never
			+200, tick                     => RUNNING: tick a R`},
		{name: "a very long wait does not overflow", tree: `<Sleep msec="9000000000000000"/>`, transcript: `
			+1000, tick, +1000, tick => RUNNING`},
		{name: "Throttle", stubs: "a=FSRS", tree: `<Throttle period="0.5"><Act name="a"/></Throttle>`, transcript: `
			tick       => FAILURE: start a F
			tick       => SUCCESS: start a S
			+499, tick => SKIPPED
			+1, tick   => RUNNING: start a R
			tick       => SUCCESS: tick a S`},
		{name: "Throttle that waits first", tree: `<Throttle period="1" wait_first="true" else="RUNNING"><Sync/></Throttle>`, transcript: `
			+200, tick  => RUNNING
			wake        => 1.2s
			+1000, tick => SUCCESS: tick Sync S`},
		{name: "Throttle waits first from the tree's start", stubs: "a=RS", tree: `
			<Sequence><Act name="a"/><Throttle period="1" wait_first="true"><Sync/></Throttle></Sequence>`, transcript: `
			tick        => RUNNING: start a R
			+1000, tick => SUCCESS: tick a S, tick Sync S`},
	})
}

func TestNav2Nodes(t *testing.T) {
	runTraces(t, []trace{
		{name: "replanning beside following", stubs: "plan=RSR follow=RRRRS", tree: `
			<PipelineSequence><RateController hz="2"><Act name="plan"/></RateController><Act name="follow"/></PipelineSequence>`, transcript: `
			tick       => RUNNING: start plan R
			+100, tick => RUNNING: tick plan S, start follow R
			+100, tick => RUNNING: tick follow R
			wake       => 600ms
			+399, tick => RUNNING: tick follow R
			+1, tick   => RUNNING: start plan R, tick follow R
			tick       => SUCCESS: tick plan R, tick follow S, halt plan
			tick       => RUNNING: start plan S, start follow R`},
		{name: "a failure anywhere ends a pipeline", stubs: "a=SF b=R", tree: `<PipelineSequence><Act name="a"/><Act name="b"/></PipelineSequence>`, transcript: `
			tick, tick => FAILURE: start a F, halt b`},
		{name: "a skipped pipeline", tree: `<PipelineSequence><Act _skipIf="true"/></PipelineSequence>`, transcript: `tick => SKIPPED`},
		{name: "RecoveryNode", stubs: "a=F fix=RSSF", tree: `<RecoveryNode number_of_retries="2"><Act name="a"/><Act name="fix"/></RecoveryNode>`, transcript: `
			tick => RUNNING: start a F, start fix R
			tick => FAILURE: tick fix S, start a F, start fix S, start a F
			tick => FAILURE: start a F, start fix F`},
		{name: "a skipped recovery fails", stubs: "a=F", board: "k=b:false", tree: `<RecoveryNode><Act name="a" _skipIf="k"/><Act _skipIf="true"/></RecoveryNode>`, transcript: `
			tick           => FAILURE: start a F
			k=b:true, tick => SKIPPED`},
		{name: "RoundRobin", stubs: "a=SFS b=FFR c=SF", tree: `<RoundRobin><Act name="a"/><Act name="b"/><Act name="c"/></RoundRobin>`, transcript: `
			tick       => SUCCESS: start a S
			tick       => SUCCESS: start b F, start c S
			tick       => FAILURE: start a F, start b F, start c F
			tick, tick => RUNNING: start b R
			halt, tick => SUCCESS: start a S`},
		{name: "RoundRobin asks a skipped child again", stubs: "b=RF", tree: `
			<Sequence><Script code="skip := true"/><RoundRobin><Sync _skipIf="skip"/><Act name="b" _onFailure="skip := false"/></RoundRobin></Sequence>`, transcript: `
			tick => RUNNING: start b R
			tick => SUCCESS: tick b F, tick Sync S`},
	})
}

func TestLoopsOverLists(t *testing.T) {
	run := func(name, tree, stubs string, list any, transcript string) {
		t.Run(name, func(t *testing.T) {
			w := newWorld(pairs(stubs))
			w.Constant("list", bt.Object(list))
			trace{tree: tree, transcript: transcript}.run(t, w)
		})
	}
	run("LoopDouble keeps its list", `<LoopDouble queue="{list}" value="{v}"><ReadReal name="r" in="{v}"/></LoopDouble>`, "", []float32{1.5, 2}, `
		tick => RUNNING: read r r:1.5
		tick => RUNNING: read r r:2
		tick => SUCCESS
		tick => RUNNING: read r r:1.5`)
	run("an item of the wrong type", `<LoopInt queue="{list}"><Sync/></LoopInt>`, "", []any{1, "x"}, `
		tick => error tree.xml:1: LoopInt::1: item 2: "x" is not a whole number`)

	route := []any{map[string]any{"x": 1}, map[string]any{"x": 2}}
	const body = ` items="{list}" item="{p}" index="{i}"><Sequence><Script code="x := p.x + 10*i"/><ReadInt name="r" in="{x}"/><Act name="go"/></Sequence></ForEach>`
	run("ForEach", `<ForEach`+body, "go=RSRSRF", route, `
		tick => RUNNING: read r i:1, start go R
		tick => RUNNING: tick go S, read r i:12, start go R
		tick => SUCCESS: tick go S
		tick => RUNNING: read r i:1, start go R
		tick => FAILURE: tick go F`)
	run("ForEach starts over after a halt", `<ForEach`+body, "go=RSRR", route, `
		tick, tick, halt, tick => RUNNING: read r i:1, start go R`)
	run("ForEach resumes", `<ForEach resume="true"`+body, "go=RSRRS", route, `
		tick, tick, halt, tick => RUNNING: read r i:12, start go R
		tick, tick             => RUNNING: read r i:1, start go R`)
	run("ForEach of nothing", `<ForEach`+body, "", []any{}, `tick => SUCCESS`)
}

func TestSkippedRoundKeepsTheCountOnlyWithinARun(t *testing.T) {
	const repeat = `<Repeat num_cycles="2"><Sync _skipIf="k"/></Repeat>`
	const once = "k=b:false, tick, k=b:true, tick, k=b:false, "
	runTraces(t, []trace{
		{name: "at the root", tree: repeat, transcript: once + "tick => SUCCESS: tick Sync S"},
		{name: "after a halt", tree: repeat, transcript: once + "halt, tick => RUNNING: tick Sync S"},
		{name: "in a Sequence", tree: "<Sequence>" + repeat + "</Sequence>", transcript: once + "tick => RUNNING: tick Sync S"},
	})
}

// TestDefectsOfBehaviorTreeCPP covers each row of the table in docs/from-btcpp.md that is about a tick.
// TestLoadErrors, TestLimits and the script package have the rest.
func TestDefectsOfBehaviorTreeCPP(t *testing.T) {
	traces := []trace{
		{name: "a running condition halts the branch", stubs: "c=SRR a=R", tree: `<WhileDoElse><Cond name="c"/><Act name="a"/></WhileDoElse>`, transcript: `
			tick, tick => RUNNING: tick c R, halt a`},
		{name: "Precondition is checked after a halt", stubs: "a=R", board: "ok=b:true", tree: `<Precondition if="ok"><Act name="a"/></Precondition>`, transcript: `
			tick, halt, ok=b:false, tick => FAILURE`},
		{name: "Precondition is checked after a skip", board: "ok=b:true", tree: `<Precondition if="ok"><Act _skipIf="ok"/></Precondition>`, transcript: `
			tick, ok=b:false, tick => FAILURE`},
		{name: "a stateful condition starts afresh", stubs: "c=SF a=R", tree: `<WhileDoElse><Act name="c"/><Act name="a"/></WhileDoElse>`, transcript: `
			tick, tick => FAILURE: start c F, halt a`},
		{name: "a condition's guards count", stubs: "a=R", board: "stop=b:false", tree: `<WhileDoElse><Cond _failureIf="stop"/><Act name="a"/></WhileDoElse>`, transcript: `
			tick, stop=b:true, tick => FAILURE: halt a`},
		{name: "IfThenElse asks again", stubs: "c=FS", tree: `<IfThenElse><Act name="c"/><Sync/></IfThenElse>`, transcript: `
			tick, tick => SUCCESS: start c S, tick Sync S`},
		{name: "a skipped node is idle", board: "k=b:true stop=b:false", tree: `<Sequence _failureIf="stop"><Sync _skipIf="k"/></Sequence>`, transcript: `
			tick, stop=b:true, k=b:false, tick => FAILURE`},
		{name: "a skipped node is not halted", board: "n=i:0", tree: `
			<ReactiveSequence><TryCatch catch_on_halt="true" _onHalted="n += 1"><Sync _skipIf="true"/><Sync name="catch"/></TryCatch></ReactiveSequence>`, transcript: `
			tick  => SKIPPED
			get n => i:0`},
		{name: "Timeout is armed on every start", stubs: "a=R", board: "k=b:true", tree: `<Timeout msec="100"><Act name="a" _skipIf="k"/></Timeout>`, transcript: `
			tick, +300, k=b:false, tick => RUNNING: start a R
			+100, tick                  => FAILURE: halt a`},
		{name: "_onHalted runs once, for running nodes", stubs: "a=R", board: "x=i:0 y=i:0", tree: `
			<Sequence><Act name="a" _onHalted="x += 1"/><Act _onHalted="y += 1"/></Sequence>`, transcript: `
			tick, halt, halt, get x => i:1
			get y                   => i:0`},
		{name: "an error halts the tree", stubs: "a=R", tree: `<Parallel><Act name="a"/><Script code="nothing"/></Parallel>`, transcript: `
			tick => error tree.xml:1: Script::3: code="nothing": "nothing" is not defined: start a R, halt a`},
		{name: "IfThenElse with a skipped condition", tree: `<IfThenElse><Cond _skipIf="true"/><Act/></IfThenElse>`, transcript: `tick => SKIPPED`},
		{name: "WhileDoElse with a skipped condition", stubs: "a=R", board: "k=b:false", tree: `<WhileDoElse><Cond _skipIf="k"/><Act name="a"/></WhileDoElse>`, transcript: `
			tick, k=b:true, tick => SKIPPED: halt a`},
		{name: "a restarted Sleep takes its full time", stubs: "a=RSRRRRRR", tree: `
			<Repeat num_cycles="2"><Parallel success_count="1"><Sleep msec="5000"/><Act name="a"/></Parallel></Repeat>`, transcript: `
			tick, +1000, tick => RUNNING: tick a S, start a R
			+4999, tick       => RUNNING: tick a R
			+1, tick          => SUCCESS: halt a`},
		{name: "an error in a timeout's halt is a tick error", stubs: "a=R", tree: `<Timeout msec="50"><Act name="a" _onHalted="nothing"/></Timeout>`, transcript: `
			tick, +50, tick => error tree.xml:1: a: _onHalted="nothing": "nothing" is not defined: halt a`},
		{name: "SetBlackboard after a script", board: "s=s:old", tree: `
			<Sequence><Script code="v := 1"/><SetBlackboard value="2" output_key="v"/><SetBlackboard value="new" output_key="s"/></Sequence>`, transcript: `
			tick, get v => r:2
			get s       => s:new`},
		{name: "a port remapped to the root", tree: `<SubTree ID="S" p="{@v}" q="{@w}"/>|||
			<BehaviorTree ID="S"><WriteInt in="5" out="{p}" _post="q := 6"/></BehaviorTree>`, transcript: `
			tick, get v => i:5
			get w       => i:6`},
		{name: "the explicit form in a ReactiveSequence", tree: `<ReactiveSequence><Action ID="Act"/></ReactiveSequence>`, transcript: `tick => SUCCESS: start Act S`},
		{name: "an endless Repeat returns", tree: `<Repeat num_cycles="-1"><Sync/></Repeat>`, transcript: `tick => RUNNING: tick Sync S`},
		{name: "NaN is neither less nor greater", tree: `<ScriptCondition code="n := 0/0; n < 1 || n > 1"/>`, transcript: `tick => FAILURE`},
		{name: "numbers can be joined", tree: `<Script code="s := 1 .. 2"/>`, transcript: `tick, get s => s:12`},
	}
	t.Run("recheck", func(t *testing.T) { runTraces(t, traces) })
	for i := range traces {
		traces[i].rule = bt.OnStart
	}
	t.Run("on start", func(t *testing.T) { runTraces(t, traces) })
}

func TestVersion3(t *testing.T) {
	file := func(root, main, sub string) string {
		return `<root ` + root + ` main_tree_to_execute="M"><BehaviorTree ID="M">` + main + `</BehaviorTree><BehaviorTree ID="S">` + sub + `</BehaviorTree></root>`
	}
	const v3, read = `BTCPP_format="3"`, `<ReadString name="r" in="{p}"/>`
	runTraces(t, []trace{
		{name: "a bare remap is a key", board: "goal=s:dock", tree: file("", `<SubTree ID="S" p="goal"/>`, read), transcript: `tick => SUCCESS: read r s:dock`},
		{name: "but not among marks of version 4", board: "goal=s:dock", tree: file("", `<SubTree ID="S" p="goal" _skipIf="false"/>`, read), transcript: `tick => SUCCESS: read r s:goal`},
		{name: "nor if it cannot be one", tree: file("", `<SubTree ID="S" p="1;2"/>`, read), transcript: `tick => SUCCESS: read r s:1;2`},
		{name: "a shared blackboard", board: "_p=s:x", tree: file("", `<SubTree ID="S" __shared_blackboard="true"/>`, `<ReadString name="r" in="{_p}"/>`), transcript: `tick => SUCCESS: read r s:x`},
		{name: "SubTreePlus", board: "p=s:x", tree: file("", `<Sequence><SubTreePlus ID="S" p="goal"/><SubTreePlus ID="S" __autoremap="1"/></Sequence>`, read), transcript: `
			tick => SUCCESS: read r s:goal, read r s:x`},
		{name: "a tree's ID as a node", board: "goal=s:dock", tree: file(v3, `<S p="goal"/>`, read), transcript: `tick => SUCCESS: read r s:dock`},
		{name: "thresholds", stubs: "a=F b=S", tree: file("", `<Parallel success_threshold="1" failure_threshold="2"><Act name="a"/><Act name="b"/></Parallel>`, read), transcript: `
			tick => SUCCESS: start a F, start b S`},
		{name: "a lone threshold bears failures", stubs: "a=F b=S", tree: file("", `<Parallel threshold="1"><Act name="a"/><Act name="b"/></Parallel>`, read), transcript: `
			tick => SUCCESS: start a F, start b S`},
		{name: "a dollar before a key", board: "p=s:x", tree: file("", `<ReadString name="r" in="${p}"/>`, read), transcript: `tick => SUCCESS: read r s:x`},
		{name: "is text in version 4", tree: file("", `<AsyncSequence><ReadString name="r" in="${p}"/></AsyncSequence>`, read), transcript: `tick => SUCCESS: read r s:${p}`},
		{name: "a tree named like a built-in node", board: "p=s:x", tree: strings.ReplaceAll(file(v3, `<SubTree ID="S" p="p"/>`, read), `"S"`, `"SubTree"`), transcript: `
			tick => SUCCESS: read r s:x`},
		{name: "SequenceStar", stubs: "b=FR", tree: file("", `<SequenceStar><Sync name="a"/><Act name="b"/></SequenceStar>`, read), transcript: `
			tick       => FAILURE: tick a S, start b F
			tick       => RUNNING: start b R
			halt, tick => FAILURE: tick a S, start b F`},
		{name: "retries in one tick", stubs: "a=FFS", tree: file("", `<RetryUntilSuccesful num_attempts="3"><Sync name="a"/></RetryUntilSuccesful>`, read), transcript: `
			tick => SUCCESS: tick a F, tick a F, tick a S`},
		{name: "braces on keys", tree: file(v3, `<Sequence><SetBlackboard output_key="{a}" value="x"/><WriteString name="w" in="${a}" out="b"/></Sequence>`, read), transcript: `
			tick, get b => s:x`},
		{name: "BlackboardCheck", stubs: "a=R", board: "n=i:1", tree: file("", `<BlackboardCheckInt value_A="{n}" value_B="1"><Act name="a"/></BlackboardCheckInt>`, read), transcript: `
			tick        => RUNNING: start a R
			n=i:2, tick => FAILURE: halt a`},
	})
}
