package lint

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

// testRegistry has a leaf of each sort that the rules tell apart. They all answer with answer.
func testRegistry(t testing.TB, answer func(bt.Kind) bt.Status) *bt.Registry {
	r := bt.NewRegistry()
	for _, leaf := range []bt.NodeType{
		{ID: "Drive", Kind: bt.Action, Ports: []bt.Port{bt.InPort[string]("to", ""), bt.OutPort[float64]("left", "")}},
		{ID: "Scan", Kind: bt.Action},
		{ID: "Call", Kind: bt.Action, Irrevocable: true},
		{ID: "Say", Kind: bt.SyncAction},
		{ID: "IsBatteryOK", Inputs: []string{"battery_level"}},
		{ID: "IsLocalized", Inputs: []string{"is_localized"}},
		{ID: "EmergencyDetected", Inputs: []string{"emergency"}},
		{ID: "IsCharging", Inputs: []string{"is_charging"}},
		{ID: "HasCharge", Inputs: []string{"battery_level"}, Test: "battery_level >= least"},
		{ID: "MustCharge", Inputs: []string{"battery_level"}, Test: "battery_level < 0.2"},
		{ID: "IsFull", Inputs: []string{"battery_level"}, Test: "battery_level > 0.95"},
		{ID: "IsDoorOpen", Inputs: []string{"door"}, Test: "door"},
		{ID: "IsNear", Ports: []bt.Port{bt.InPort[string]("goal", "").WithDefault("{goal}").Require()}},
		{ID: "IsThere", Ports: []bt.Port{bt.InPort[string]("goal", "").WithDefault("{goal}")}},
	} {
		leaf.New = func(*bt.Setup) (bt.Node, error) {
			return bt.NodeFunc(func() (bt.Status, error) { return answer(leaf.Kind), nil }), nil
		}
		for _, input := range leaf.Inputs {
			r.Input(input)
		}
		if err := r.Register(leaf); err != nil {
			t.Fatal(err)
		}
	}
	r.Constant("LIMIT", bt.Int(3))
	return r
}

// document wraps the main tree and, after a |, the tree Sub.
func document(trees string) []byte {
	main, sub, _ := strings.Cut(trees, " | ")
	if sub != "" {
		sub = `<BehaviorTree ID="Sub">` + sub + `</BehaviorTree>`
	}
	return fmt.Appendf(nil, `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">%s</BehaviorTree>%s</root>`, main, sub)
}

// expect checks that each tree gets one warning of the rule with the given text in it, or none if that is empty.
func expect(t *testing.T, rule string, o Options, cases map[string]string) {
	t.Helper()
	registry := testRegistry(t, nil)
	o.Inputs = registry.Inputs()
	for trees, want := range cases {
		tree, err := registry.Load("t.xml", document(trees), bt.Options{AllowUnknown: true, Preconditions: o.Preconditions})
		if err != nil {
			t.Errorf("%s\n%v", trees, err)
			continue
		}
		var got []string
		for _, w := range Tree(tree, o) {
			if w.Rule == rule && w.Fix != "" {
				got = append(got, w.String())
			}
		}
		if len(got) != min(len(want), 1) || want != "" && !strings.Contains(got[0], want) {
			t.Errorf("%s\n got %q\nwant %q", trees, got, want)
		}
	}
}

func TestNeverWritten(t *testing.T) {
	expect(t, ruleNeverWritten, Options{HostKeys: []string{"given"}}, map[string]string{
		`<Drive to="{dock}"/>`: `the key "dock" is read but never written; write it first, or declare it`,
		`<Sequence><Script code="target := 1"/><Drive to="{tagret}"/></Sequence>`: `did you mean "target"?`,
		`<Drive _failureIf="batery_level < 0.1"/>`:                                `did you mean "battery_level"?`,
		`<Drive to="{givne}"/>`:                                                   `did you mean "given"?`,
		`<Drive _skipIf="LIMIT > MAX_SPEED"/>`:                                    `under constants`,
		`<Sequence><Drive to="{a}"/>` + "\n" + `<Drive to="{a}"/></Sequence>`:     `t.xml:1:`,
		`<Script code="count += 1"/>`:                                             `"count"`,
		`<Say _onSuccess="done = true"/>`:                                         `assigned to but never created; create it with :=`,
		`<Drive _failureIf="battery_level = 0.1"/>`:                               `never created; to compare it, write ==`,
		`<IsNear/>`:                       `"goal" is read but never written (it is the default of IsNear's port goal)`,
		`<WasEntryUpdated entry="news"/>`: `"news"`,
		`<Sequence><Script code="to := 1"/><SubTree ID="Sub"/><SubTree ID="Sub"/></Sequence> | <Drive to="{to}"/>`:        `pass it to the subtree "Sub" (line 1) with to="{to}"`,
		`<Sequence><Script code="dock := 1"/><SubTree ID="Sub" to="{dokc}"/></Sequence> | ` + "\n" + `<Drive to="{to}"/>`: `t.xml:1: warning: the key "dokc" is read but never written; did you mean "dock"?`,
		`<SubTree ID="Sub" target="1"/> | <Sequence><Drive to="{target}"/><Drive to="{tagret}"/></Sequence>`:              `did you mean "target"?`,
		`<SubTree ID="Sub" target="1"/> | <Drive to="{tagret}"/>`:                                                         `did you mean "target"?`,
		`<Sequence><SubTree ID="Sub"/><Drive to="{d}"/></Sequence> | <Drive left="{d}"/>`:                                 `"d"`,
		`<SubTree ID="Sub"/> | <Drive to="{given}"/>`:                                                                     `pass it`,
		`<SubTree ID="Sub"/> | <Drive to="{@dock}"/>`:                                                                     `"dock" is read but never written; write it first, or declare`,

		`<Drive to="{given}" _skipIf="battery_level > LIMIT"/>`:                                       "",
		`<Sequence><Drive to="{d}"/><Drive left="{d}"/></Sequence>`:                                   "",
		`<Sequence><SetBlackboard output_key="a" value="1"/><Drive to="{a}"/></Sequence>`:             "",
		`<Sequence><Script code="n := 0"/><Script code="n += 1"/></Sequence>`:                         "",
		`<Sequence><Script code="a = 1"/><Drive to="{a}"/></Sequence>`:                                "",
		`<ForEach items="a;b" item="{x}"><Drive to="{x}"/></ForEach>`:                                 "",
		`<Sequence><Mystery port="{a}"/><Drive to="{a}"/></Sequence>`:                                 "",
		`<Sequence><SetBlackboard output_key="{given}" value="1"/><Drive to="{a}"/></Sequence>`:       "",
		`<SubTree ID="Sub" to="1;2"/> | <Drive to="{to}"/>`:                                           "",
		`<SubTree ID="Sub" _autoremap="true"/> | <Drive to="{given}"/>`:                               "",
		`<SubTree ID="Sub"/> | <Drive to="{@given}"/>`:                                                "",
		`<Sequence><SubTree ID="Sub" d="{far}"/><Drive to="{far}"/></Sequence> | <Drive left="{d}"/>`: "",
		`<IsThere/>`: "",
	})
}

func TestHidesInput(t *testing.T) {
	expect(t, ruleHidesInput, Options{}, map[string]string{
		`<Script code="battery_level:=1"/>`:                                 `Script writes the key "battery_level", so guards`,
		`<Say _onSuccess="emergency := false"/>`:                            `"emergency"`,
		`<SetBlackboard output_key="emergency" value="0"/>`:                 `"emergency"`,
		`<Drive left="{battery_level}"/>`:                                   `Drive writes the key "battery_level"`,
		`<SubTree ID="Sub"/> | <Script code="battery_level := 1"/>`:         `"battery_level"`,
		`<SubTree ID="Sub"/> | <Script code="@battery_level := 1"/>`:        `"battery_level"`,
		`<SubTree ID="Sub" out="{battery_level}"/> | <Drive left="{out}"/>`: `"battery_level"`,
		`<Script code="charge := battery_level"/>`:                          ``,
		`<Drive to="{battery_level}" _failureIf="battery_level < 0.1"/>`:    ``,
		`<Undeclared level="{battery_level}"/>`:                             ``,
	})
}

func TestNotAGuard(t *testing.T) {
	expect(t, ruleNotAGuard, Options{}, map[string]string{
		`<SubTree ID="Sub" failureIf="emergency"/> | <Drive/>`: `failureIf is taken for a port of the subtree "Sub", and has no effect; write _failureIf`,
		`<SubTree ID="Sub" skip_if="{done}"/> | <Drive/>`:      "write _skipIf",
		`<SubTree ID="Sub" while="is_localized"/> | <Drive/>`:  "write _while",
		`<SubTree ID="Sub" post="a := 1"/> | <Drive/>`:         "write _post",
		`<SubTree ID="Sub" autoremap="true"/> | <Drive/>`:      "write _autoremap",
		`<Mystery onHalted="a := 1"/>`:                         "write _onHalted",

		`<SubTree ID="Sub" _failureIf="emergency" skipIf=""/> | <Drive/>`: "",
		`<SubTree ID="Sub" post="gate"/> | <Drive to="{post}"/>`:          "",
		`<SubTree ID="Sub" post="2"/> | <Drive _failureIf="post > 1"/>`:   "",
		`<Mystery post="gate"/>`: "",
	})
}

func TestLostOutput(t *testing.T) {
	expect(t, ruleLostOutput, Options{}, map[string]string{
		`<Drive left="d"/>`:  `Drive cannot write its output left="d", which is not a key; write left="{d}"`,
		`<Drive left="{d"/>`: `write left="{d}"`,
		`<ForEach items="a;b" item="x"><Drive/></ForEach>`: `write item="{x}"`,

		`<Drive to="d" left="{d}"/>`:                  "",
		`<Drive left=""/>`:                            "",
		`<SetBlackboard output_key="a" value="1"/>`:   "",
		`<SetBlackboard output_key="{a}" value="1"/>`: "",
		`<Mystery out="d"/>`:                          "",
	})
}

func TestNeverRuns(t *testing.T) {
	const forever = `<KeepRunningUntilFailure><AlwaysSuccess/></KeepRunningUntilFailure>`
	expect(t, ruleNeverRuns, Options{}, map[string]string{
		`<Fallback><AlwaysSuccess/><Drive/></Fallback>`:                                                       "Drive can never run, because AlwaysSuccess (line 1) before it never fails",
		`<Sequence><ForceFailure><Say/></ForceFailure><Drive/><Scan/></Sequence>`:                             "Drive and what follows it can never run",
		`<Sequence><KeepRunningUntilFailure><Drive/></KeepRunningUntilFailure><Scan/></Sequence>`:             "never succeeds",
		`<PipelineSequence>` + forever + `<Scan/></PipelineSequence>`:                                         "run the two in a Parallel",
		`<Fallback><RetryUntilSuccessful num_attempts="-1"><Drive/></RetryUntilSuccessful><Scan/></Fallback>`: "Scan can never run",
		`<Fallback><SubTree ID="Sub"/><Scan/></Fallback> | <ForceSuccess><Drive/></ForceSuccess>`:             `the subtree "Sub"`,
		`<Sequence><Inverter><Script code="a := 1"/></Inverter><Scan/></Sequence>`:                            "Scan can never run",
		`<Sequence><AlwaysFailure/><Fallback><AlwaysSuccess/><Drive/></Fallback></Sequence>`:                  "Fallback can never run",
		`<Drive _skipIf="LIMIT > 2"/>`:                                                                        `its _skipIf="LIMIT > 2" is always true`,
		`<Precondition if="false"><Drive/></Precondition>`:                                                    "is always false",
		`<WhileDoElse><ScriptCondition code="true"/><Drive/><Scan/></WhileDoElse>`:                            "Scan can never run",
		`<IfThenElse><AlwaysFailure/><Drive/></IfThenElse>`:                                                   "Drive can never run",
		`<RecoveryNode><ForceSuccess><Drive/></ForceSuccess><Scan/></RecoveryNode>`:                           "Scan can never run",
		`<Repeat num_cycles="0"><Drive/></Repeat>`:                                                            `num_cycles="0"`,
		`<TryCatch><AlwaysFailure/><Drive/><Scan/></TryCatch>`:                                                "Drive can never run",
		`<Switch2 variable="mode" case_1="a" case_2="b"><Drive/><Scan/><Say/></Switch2>`:                      `write variable="{mode}"`,
		`<Switch2 variable="{mode}" case_1="a" case_2="a"><Drive/><Scan/><Say/></Switch2>`:                    "Scan can never run, because case_2 is the same as case_1",
		`<Sequence><SubTree ID="Sub"/><SubTree ID="Sub"/></Sequence> | <Drive _while="false"/>`:               "Drive can never run",

		`<Fallback><Drive/><AlwaysSuccess/></Fallback>`:                                   "",
		`<Fallback><AlwaysSuccess _skipIf="a"/><Drive/></Fallback>`:                       "",
		`<Fallback><RunOnce><AlwaysSuccess/></RunOnce><Drive/></Fallback>`:                "",
		`<Fallback><ForceSuccess><Drive _while="a"/></ForceSuccess><Scan/></Fallback>`:    "",
		`<Fallback><Timeout msec="5">` + forever + `</Timeout><Drive/></Fallback>`:        "",
		`<Fallback><Mystery><AlwaysSuccess/></Mystery><Drive/></Fallback>`:                "",
		`<Fallback><SetBlackboard output_key="a" value="{b}"/><Drive/></Fallback>`:        "",
		`<Sequence><Repeat num_cycles="{n}"><AlwaysFailure/></Repeat><Drive/></Sequence>`: "",
		`<Parallel>` + forever + `<Drive/></Parallel>`:                                    "",
		`<RoundRobin><AlwaysSuccess/><Drive/></RoundRobin>`:                               "",
		`<TryCatch><AlwaysFailure/><Drive/></TryCatch>`:                                   "",
		`<Switch2 variable="a" case_1="{x}" case_2="{y}"><Drive/><Scan/><Say/></Switch2>`: "",
		`<Drive _skipIf="false"/>`:                                                        "",
	})
}

func TestRestarted(t *testing.T) {
	expect(t, ruleRestarted, Options{}, map[string]string{
		`<ReactiveSequence><Call/><Drive/></ReactiveSequence>`:                                    "Call takes more than one tick, so ReactiveSequence restarts it on every tick after it ends, and that halts Drive",
		`<ReactiveSequence><IsBatteryOK/><Drive/><Say/><Scan/></ReactiveSequence>`:                "halts Scan (line 1); put the two in a plain Sequence",
		`<ReactiveFallback><Drive/><Scan/></ReactiveFallback>`:                                    "plain Fallback",
		`<ReactiveSequence><Sequence><IsCharging/><Drive/></Sequence><Scan/></ReactiveSequence>`:  "Sequence, with Drive (line 1) in it,",
		`<ReactiveSequence><SubTree ID="Sub"/><Scan/></ReactiveSequence> | <Sleep msec="5"/>`:     `the subtree "Sub"`,
		`<ReactiveSequence><Delay delay_msec="5"><IsCharging/></Delay><Scan/></ReactiveSequence>`: "Delay takes",
		`<ReactiveSequence><AsyncSequence><Say/><Say/></AsyncSequence><Scan/></ReactiveSequence>`: "AsyncSequence takes",
		`<ReactiveSequence><RateController><Call/></RateController><Scan/></ReactiveSequence>`:    "RateController",
		`<WhileDoElse><Call/><Drive/><Scan/></WhileDoElse>`:                                       "use IfThenElse",

		`<ReactiveSequence><IsBatteryOK/><Say/><Sequence><Drive/><Scan/></Sequence></ReactiveSequence>`: "",
		`<ReactiveSequence><Drive/><Say/></ReactiveSequence>`:                                           "",
		`<ReactiveSequence><Fallback><IsCharging/><Drive/></Fallback><Scan/></ReactiveSequence>`:        "",
		`<ReactiveFallback><Sequence><EmergencyDetected/><Drive/></Sequence><Scan/></ReactiveFallback>`: "",
		`<ReactiveSequence><RunOnce><Call/></RunOnce><Drive/></ReactiveSequence>`:                       "",
		`<ReactiveSequence><Throttle period="5"><Call/></Throttle><Drive/></ReactiveSequence>`:          "",
		`<ReactiveSequence><Call _skipIf="done"/><Drive/></ReactiveSequence>`:                           "",
		`<ReactiveSequence><Mystery/><Drive/></ReactiveSequence>`:                                       "",
		`<PipelineSequence><Call/><Drive/></PipelineSequence>`:                                          "",
		`<WhileDoElse><IsCharging/><Drive/><Scan/></WhileDoElse>`:                                       "",
		`<WhileDoElse><Call/><Say/><Say/></WhileDoElse>`:                                                "",
		`<IfThenElse><Call/><Drive/></IfThenElse>`:                                                      "",
		`<Switch2 variable="{a}" case_1="1" case_2="2"><Drive/><Scan/><Call/></Switch2>`:                "",
	})
}

func TestNotRechecked(t *testing.T) {
	const once = `<Sequence><IsBatteryOK/><Drive/></Sequence>`
	expect(t, ruleNotRechecked, Options{}, map[string]string{
		once: "IsBatteryOK is checked once: Sequence (line 1) never rechecks it while Drive (line 1) runs; put it in a ReactiveSequence",
		`<Sequence><Inverter><EmergencyDetected/></Inverter><Say/><Drive/></Sequence>`:                  "EmergencyDetected",
		`<Fallback><Sequence><EmergencyDetected/><Call/></Sequence><Drive/></Fallback>`:                 "ReactiveFallback",
		`<Sequence><ReactiveSequence><IsCharging/><IsLocalized/></ReactiveSequence><Drive/></Sequence>`: "IsLocalized",
		`<Sequence><SubTree ID="Sub"/><Drive/></Sequence> | <IsBatteryOK/>`:                             "IsBatteryOK",
		`<SequenceWithMemory><IsBatteryOK/><SubTree ID="Sub"/></SequenceWithMemory> | <Drive/>`:         "IsBatteryOK",
		`<IfThenElse><IsBatteryOK/><Drive/><Scan/></IfThenElse>`:                                        "use WhileDoElse",
		`<Sequence><ScriptCondition code="battery_level > 0.2"/><Drive/></Sequence>`:                    "ScriptCondition",
		`<Fallback><IsGPSLost/><Drive/></Fallback>`:                                                     "IsGPSLost",
		`<Sequence><Condition ID="IsEStopClear"/><Mystery/></Sequence>`:                                 "IsEStopClear",
		`<ReactiveSequence><IsLocalized/>` + once + `</ReactiveSequence>`:                               "IsBatteryOK",
		`<ReactiveSequence>` + once + `<Say/></ReactiveSequence>`:                                       "IsBatteryOK",
		`<Parallel>` + once + `<Scan/></Parallel>`:                                                      "IsBatteryOK",

		`<ReactiveSequence><IsBatteryOK/><Drive/></ReactiveSequence>`:                                        "",
		`<PipelineSequence><IsBatteryOK/><Drive/></PipelineSequence>`:                                        "",
		`<WhileDoElse><IsBatteryOK/><Drive/></WhileDoElse>`:                                                  "",
		`<ReactiveSequence><Sequence><IsBatteryOK/><IsLocalized/></Sequence><Drive/></ReactiveSequence>`:     "",
		`<ReactiveSequence><IsBatteryOK/><SubTree ID="Sub"/></ReactiveSequence> | ` + once:                   "",
		`<WhileDoElse><IsBatteryOK/>` + once + `</WhileDoElse>`:                                              "",
		`<ForceSuccess _while="battery_level > 0.1">` + once + `</ForceSuccess>`:                             "",
		`<Switch2 variable="{battery_level}" case_1="1" case_2="2">` + once + `<Say/><Say/></Switch2>`:       "",
		`<Parallel>` + once + `<KeepRunningUntilFailure><IsBatteryOK/></KeepRunningUntilFailure></Parallel>`: "",
		`<Sequence><IsBatteryOK/><ReactiveSequence><IsBatteryOK/><Drive/></ReactiveSequence></Sequence>`:     "",
		`<Sequence><IsBatteryOK _recheck="false"/><Drive/></Sequence>`:                                       "",
		`<Sequence><IsBatteryOK/><Call/><Say/><Sleep msec="5"/></Sequence>`:                                  "",
		`<Sequence><Drive/><IsBatteryOK/></Sequence>`:                                                        "",
		`<Sequence><IsCharging/><Drive/></Sequence>`:                                                         "",
		`<Sequence><EmergencyDetected/><Drive/></Sequence>`:                                                  "",
		`<Fallback><IsBatteryOK/><Drive/></Fallback>`:                                                        "",
		`<Sequence><ScriptCondition code="battery_level < 0.2"/><Drive/></Sequence>`:                         "",
		`<Sequence><ScriptCondition code="laps > 2"/><Drive/></Sequence>`:                                    "",
		`<Drive _failureIf="battery_level < 0.1"/>`:                                                          "",
	})
	expect(t, ruleNotRechecked, Options{Preconditions: bt.OnStart}, map[string]string{
		`<Drive _failureIf="battery_level < 0.1"/>`:                               `add _recheck="true"`,
		`<Precondition if="is_localized"><Drive/></Precondition>`:                 `if="is_localized"`,
		`<ForceSuccess _skipIf="battery_level < 0.1">` + once + `</ForceSuccess>`: "IsBatteryOK",

		`<Drive _failureIf="battery_level < 0.1" _recheck="true"/>`: "",
		`<Drive _while="is_localized"/>`:                            "",
		`<Call _failureIf="battery_level < 0.1"/>`:                  "",
	})
}

func TestNotRecheckedBesideOrAfterTheWork(t *testing.T) {
	const race = `<Parallel success_count="1" failure_count="2">`
	expect(t, ruleNotRechecked, Options{}, map[string]string{
		`<Parallel><IsBatteryOK/><Drive/></Parallel>`:                                             "IsBatteryOK is checked once: Parallel (line 1) never rechecks it while Drive (line 1) runs",
		`<Parallel><Drive/><Inverter><EmergencyDetected/></Inverter></Parallel>`:                  "EmergencyDetected",
		`<ParallelAll><IsBatteryOK/><Drive/></ParallelAll>`:                                       "above the ParallelAll",
		race + `<EmergencyDetected/><Drive/></Parallel>`:                                          "EmergencyDetected",
		`<Sequence><Parallel><IsBatteryOK/><IsCharging/></Parallel><Drive/></Sequence>`:           "Sequence (line 1) never rechecks",
		`<ReactiveSequence><Drive/><IsBatteryOK/></ReactiveSequence>`:                             "IsBatteryOK is checked too late: ReactiveSequence (line 1) never reaches it while Drive (line 1) runs; move it above",
		`<ReactiveFallback><Drive/><EmergencyDetected/></ReactiveFallback>`:                       "too late",
		`<PipelineSequence><Drive/><IsBatteryOK/></PipelineSequence>`:                             "too late",
		`<ReactiveSequence><Drive/><Fallback><IsBatteryOK/><Scan/></Fallback></ReactiveSequence>`: "too late",

		`<Parallel><KeepRunningUntilFailure><IsBatteryOK/></KeepRunningUntilFailure><Drive/></Parallel>`:       "",
		`<Parallel><ReactiveSequence><IsBatteryOK/><Drive/></ReactiveSequence><Scan/></Parallel>`:              "",
		`<ReactiveSequence><IsBatteryOK/><Parallel><IsBatteryOK/><Drive/></Parallel></ReactiveSequence>`:       "",
		`<Parallel><IsBatteryOK/><Say/></Parallel>`:                                                            "",
		race + `<IsBatteryOK/><Drive/></Parallel>`:                                                             "",
		`<Parallel><EmergencyDetected/><Drive/></Parallel>`:                                                    "",
		`<ReactiveSequence><IsBatteryOK/><Drive/><IsBatteryOK/></ReactiveSequence>`:                            "",
		`<ReactiveSequence><Fallback><IsCharging/><Scan/></Fallback><IsBatteryOK/><Drive/></ReactiveSequence>`: "",
		`<ReactiveSequence><Mystery/><IsBatteryOK/></ReactiveSequence>`:                                        "",
		`<ReactiveSequence><Drive left="{d}"/><IsDistanceOK d="{d}"/></ReactiveSequence>`:                      "",
	})
}

func TestADeclaredTestShowsASafetyCondition(t *testing.T) {
	expect(t, ruleNotRechecked, Options{}, map[string]string{
		`<Sequence><HasCharge/><Drive/></Sequence>`:  `HasCharge is checked once`,
		`<Fallback><MustCharge/><Drive/></Fallback>`: `MustCharge is checked once`,

		`<Fallback><HasCharge/><Drive/></Fallback>`:                                                    "",
		`<Sequence><MustCharge/><Drive/></Sequence>`:                                                   "",
		`<Sequence><IsFull/><Drive/></Sequence>`:                                                       "",
		`<Sequence><IsDoorOpen/><Drive/></Sequence>`:                                                   "",
		`<ReactiveSequence><IsBatteryOK/><Sequence><HasCharge/><Drive/></Sequence></ReactiveSequence>`: "",
	})
}

func TestSelfUndoing(t *testing.T) {
	const undock = `<Drive _skipIf="!is_charging"/>`
	expect(t, ruleSelfUndoing, Options{}, map[string]string{
		undock: `_skipIf="!is_charging" may undo its own action`,
		`<SubTree ID="Sub" _skipIf="done"/> | <Drive/>`:                                                     `add _recheck="false"`,
		`<Sequence _failureIf="busy"><Script code="busy := true"/><Drive/></Sequence>`:                      `Script (line 1) writes "busy", and the guard then halts Drive`,
		`<Sequence _successIf="done"><Drive _onSuccess="done := true"/><Scan/></Sequence>`:                  "halts Scan",
		`<Precondition if="d > 1"><Drive left="{d}"/></Precondition>`:                                       `writes "d"`,
		`<SubTree ID="Sub" b="{a}" _while="a"/> | <Sequence><Script code="b := false"/><Drive/></Sequence>`: "after the last action",

		`<Drive _skipIf="!is_charging" _recheck="false"/>`:                                      "",
		`<Drive _skipIf="!is_charging" _recheck="true"/>`:                                       "",
		`<Sequence _recheck="false">` + undock + `</Sequence>`:                                  "",
		`<Sequence><Say _skipIf="a"/><Call _skipIf="a"/><Mystery _skipIf="a"/></Sequence>`:      "",
		`<Drive _skipIf="LIMIT == 0"/>`:                                                         "",
		`<Drive _failureIf="battery_level < 0.1" _while="is_localized"/>`:                       "",
		`<Sequence _successIf="done"><Drive/><Script code="done := true"/></Sequence>`:          "",
		`<Drive _successIf="done" _onSuccess="done := true"/>`:                                  "",
		`<Sequence><Say _post="a := true"/><Drive _while="a"/></Sequence>`:                      "",
		`<SubTree ID="Sub" _while="a"/> | <Sequence><Script code="a := 0"/><Drive/></Sequence>`: "",
	})
	expect(t, ruleSelfUndoing, Options{Preconditions: bt.OnStart}, map[string]string{undock: ""})
}

// BenchmarkTree shows that ten times the nodes cost ten times as much. Each block gets every warning.
func BenchmarkTree(b *testing.B) {
	for _, nodes := range []int{1000, 10_000, 100_000} {
		var xml strings.Builder
		for i := range nodes / 10 {
			fmt.Fprintf(&xml, `<Sequence><Script code="key%d := 1"/><IsBatteryOK/><ReactiveSequence><Call/><Drive to="{kye%[1]d}"/></ReactiveSequence>
				<Scan _skipIf="key%[1]d"/><Fallback><AlwaysSuccess/><Say/></Fallback></Sequence>`, i)
		}
		tree, err := testRegistry(b, nil).Load("t.xml", document("<Sequence>"+xml.String()+"</Sequence>"), bt.Options{})
		if err != nil {
			b.Fatal(err)
		}
		tree.Nodes()
		b.Run(fmt.Sprint(nodes), func(b *testing.B) {
			for b.Loop() {
				Tree(tree, Options{})
			}
		})
	}
}
