package scenario

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// errand is the start of a scenario whose steps begin at line 6.
const errand = `tree: errand.xml
leaves: leaves.yaml
blackboard: {target: 1;2;0}
given: {publish: temperature, with: {data: 20}, every: 1s}
steps:
`

func parse(t testing.TB, text string) *Scenario {
	t.Helper()
	scenarios, err := Parse("testdata/s.yaml", []byte(text), Options{})
	if err != nil {
		t.Fatal(err)
	}
	return scenarios[0]
}

func load(t testing.TB, path string) []*Scenario {
	t.Helper()
	scenarios, err := Load(path, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return scenarios
}

func find(t testing.TB, dir string) []string {
	t.Helper()
	files, err := Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func mustPass(t testing.TB, s *Scenario) Result {
	t.Helper()
	result := s.Run()
	if result.Err != nil {
		t.Error(result.Explain(""))
	}
	return result
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got  %v\nwant %s", err, want)
	}
}

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEveryKindOfStep(t *testing.T) {
	for _, file := range find(t, "testdata") {
		for _, s := range load(t, file) {
			t.Run(s.Name, func(t *testing.T) { mustPass(t, s) })
		}
	}
}

func TestEveryKindOfExpectationCanFail(t *testing.T) {
	const goal, hot = "- expect goal: navigate_to_pose\n", "- {publish: temperature, with: {data: 99}}\n"
	for _, c := range []struct{ steps, want string }{
		{"- expect goal: spin", ":6: expected a goal on spin within 1m, but that did not happen"},
		{"- {expect goal: navigate_to_pose, with: {pose: 1;3}}", "at 0s there was a goal on navigate_to_pose with {pose: 1;2;0}"},
		{"- {expect goal: navigate_to_pose, with: {pose: 1;2;1}}", "did not happen"},
		{"- {expect goal: navigate_to_pose, with: {pose.pose.position.x: {above: 1}}}", "with {pose.pose.position.x: 1}"},
		{"- {expect goal: navigate_to_pose, with: {pose: shelf}}", "did not happen"},
		{"- {expect goal: navigate_to_pose, times: 2}", "happened 1 times, not 2"},
		{"- {expect goal: navigate_to_pose, after: 1s}", "after 1s, but that was so after 0s"},
		{goal + goal, ":7: expected a goal"},
		{"- wait: 1s\n" + goal, "it did happen at 0s, before this step"},
		{"- expect node: Drive\n  is: RUNNING\n" + hot + goal, "it did happen at 0s, before this step"},
		{goal + "- expect cancel: navigate_to_pose", "expected a cancel on navigate_to_pose"},
		{goal + "- silence: temperature\n- {expect cancel: navigate_to_pose, within: 1.9s}", "within 1.9s"},
		{"- {expect call: lights, with: {data: false}}", "there was a call to lights with {data: true}"},
		{"- {expect next message: announcements, with: {data: arrived}}", `next, but got a message on announcements with {data: "leaving"}`},
		{"- {serve: navigate_to_pose, succeed after: 0s}\n- {expect message: announcements, with: {data: arrived}}\n" +
			"- {expect message: announcements, with: {data: leaving}}", ":8: expected a message"},
		{"- {expect node: Drive, is: SUCCESS}", "but it is RUNNING"},
		{goal + hot + "- {expect node: Drive, is: RUNNING}", "but it is HALTED"},
		{goal + "- wait: 1s\n- {expect node: Drive, becomes: RUNNING}", "expected Drive to become RUNNING"},
		{"- {serve: navigate_to_pose, abort after: 59m}\n- {expect node: Drive, is: RUNNING, for: 1h}", "after 59m it is FAILURE"},
		{"- expect tree: failed", "its state is running"},
		{"- expect blackboard: {left: 1}", "it has {left: nothing}"},
		{"- set blackboard: {target: 3;3;3}\n- {expect blackboard: {target: 3;3;3, left: 1}}", `it has {target: "3;3;3", left: nothing}`},
		{"- expect log: nonsense", `a line in the log that says "nonsense"`},
		{"- expect error: nonsense", `an error that says "nonsense"`},

		{"- {expect no goal: navigate_to_pose, for: 1s}", ":6: expected no goal on navigate_to_pose for 1s, but after 0s"},
		{goal + "- silence: temperature\n- {expect no cancel: navigate_to_pose, for: 2.1s}", "but after 2"},
		{"- expect no cancel: navigate_to_pose\n- wait: 1h\n" + hot, ":6: expected no cancel on navigate_to_pose to the end, but after 1h"},
		{goal + "- {expect no node: Drive, is: RUNNING, for: 1s}", "expected Drive not to be RUNNING"},
		{"- wait: 1s\n- {expect no tree: running, for: 1s}", "its state is running"},
		{"- {serve: navigate_to_pose, feedback: {distance_remaining: 3}}\n- {expect no blackboard: {left: {below: 4}}, for: 5s}", "it has {left: 3}"},
		{goal + "- expect no cancel: navigate_to_pose", "no time passes after this step"},
		{goal + hot + "- expect tree: failed\n- expect no goal: spin", "no time passes after this step"},
		{"- {expect no node: IsCool/Drive, is: FAILURE, for: 1s}", `no node "IsCool/Drive"`},
		{"- set: {on_finish: restart}\n- {serve: navigate_to_pose, succeed after: 2s, times: 1}\n- {serve: navigate_to_pose, succeed after: 1s}\n" +
			goal + "- {expect goal: navigate_to_pose, times: 2, after: 2s}", "after 2s, but that was so after 1"},

		{goal + "- set: {tick_rate: -1}", ":7: the change was refused"},
		{goal + "- set: {tick_rat: 1}", "tick_rat"},
		{"- {set: {tick_rate: 5}, refused: rate}", "but it was accepted"},
		{"- {set: {tick_rate: -5}, refused: colour}", `a refusal that says "colour"`},
		{"- abort: navigate_to_pose\n" + goal, "no goal is running"},
		{"- {expect no node: Driev, is: FAILURE, for: 1s}", `:6: the tree has no node "Driev"; did you mean "Drive"?`},
		{"- {expect no blackboard: {lefft: 1}, for: 1s}", `does not use the blackboard key "lefft"; did you mean "left"?`},
		{"- set blackboard: {traget: 1;1}\n" + goal, `does not use the blackboard key "traget"`},
		{"- {expect no call: lihgts, type: std_srvs/srv/SetBool, for: 1s}", "nothing in the tree uses lihgts"},
		{"- silence: temperature\n- set: {tree_file: \"\"}\n- {expect no goal: spin, for: 1s}", "ended before the tree started"},
		{"- set: {tick_rate: 0.001}\n- {publish: temperature, every: 1h}\n- wait: 20h\n- {expect goal: spin, within: 20h}", "the 24h that it may last"},
	} {
		t.Run(c.steps, func(t *testing.T) { wantError(t, parse(t, errand+c.steps).Run().Err, c.want) })
	}
}

func TestAFailureShowsAGoalsFrame(t *testing.T) {
	s := parse(t, inline(`<NavigateToWaypoint waypoint="0;odom;1;2;0;0;0;0;1"/>`, "<AlwaysSuccess/>")+"steps: {expect goal: spin, within: 1s}")
	if got, want := s.Run().Explain(""), `sent {pose: 1;2;0 in "odom"}`; !strings.Contains(got, want) {
		t.Errorf("got\n%s\nwant %s", got, want)
	}
}

func TestFaultsOfTheSetupFailTheRun(t *testing.T) {
	tree := func(xml string) string {
		return "tree: |\n  <root BTCPP_format=\"4\"><BehaviorTree ID=\"T\">\n  " + xml + "\n  </BehaviorTree></root>\nsteps: {expect no goal: spin, for: 1s}\n"
	}
	for _, c := range []struct{ text, want string }{
		{tree(`<Script code="x := y + 1"/>`), ":5: the tree broke: testdata/s.yaml:3: "},
		{tree(`<Grasp/>`), "the executor cannot start:\n  testdata/s.yaml:3: "},
		{tree(`<Sleep msec="1"/>`) + "stubs: {Slep: SUCCESS}", `:6: the tree has no leaf "Slep" to stub; did you mean "Sleep"?`},
		{tree(`<Look found="{x}"/>`) + "stubs: {Look: {returns: SUCCESS, outputs: {fuond: 1}}}", `no port "fuond"; did you mean "found"?`},
		{strings.Replace(tree(`<SubTree ID="S"/></BehaviorTree><BehaviorTree ID="S"><Script code="x := 1"/>`), "goal: spin", "blackboard: {x: 1}", 1) +
			"parameters: {tree_id: T}", "expected the blackboard not to have {x: 1} for 1s, but after 0s it has {x: 1}"},
		{tree(`<Sleep msec="1"/>`) + "parameters: {tick_rat: 5}", "tick_rat"},
	} {
		wantError(t, parse(t, c.text).Run().Err, c.want)
	}
}

func TestMistakesInTheFile(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	for _, c := range []struct{ text, want string }{
		{"", ":1: the file has no scenario"},
		{"<root/>", "this is XML"},
		{"a: b\nc: [", "not valid YAML"},
		{"a:\n\tc: d", ":2: not valid YAML: indent with spaces"},
		{"```yaml\na: b\n```", ":1: not valid YAML: remove Markdown's"},
		{"a:\u00a0b\nc: d", "no-break space"},
		{"- wait: 1s", ":1: expected keys and values"},
		{bomb, "more than 1000000 values"},
		{"a: &a [*a]", "100 levels"},
		{"steps: {expect tree: failed}", `names no "tree"`},
		{"tree: absent.xml", ":1: cannot find testdata/absent.xml"},
		{"tree: scan.xml\nscenarios: []", `"scenarios" is empty`},
		{"tree: scan.xml\nstep: []", `:2: a scenario file has no key "step"; did you mean "steps"?`},
		{errand + "- wait: 1s", "the scenario expects nothing"},
		{errand + "- expect gaol: spin", `:6: there is no step "expect gaol"; did you mean "expect goal"?`},
		{errand + "- publihs: scan", `did you mean "publish"?`},
		{errand + "- {expect goal: spin, wihtin: 1s}", `no key "wihtin"; did you mean "within"?`},
		{errand + "- {expect goal: spin, within:1s}", `"within:1s" needs a space after its colon`},
		{errand + "- expect goal: spin\n  expect goal: spin", ":7: the key \"expect goal\" is given twice"},
		{errand + "- expect goal: spin\n  wait: 1s", `:7: the step "expect goal" has no key "wait"`},
		{errand + "- expect goal:", `"expect goal" has no value`},
		{errand + "- expect no goal: spinn", `no action named "spinn"; did you mean "spin"?`},
		{errand + "- expect no message: temperature", "no published topic named"},
		{errand + "- publish: batery_state", `did you mean "battery_state"?`},
		{errand + "- {publish: temperature, type: std_msgs/msg/Bool}", "has the type std_msgs/msg/Float32"},
		{errand + "- {publish: other, type: my_msgs/msg/Other}", `under "interfaces"`},
		{errand + "- {expect no goal: spin, with: {target_yawn: 1}}", "target_yawn"},
		{errand + "- {expect no goal: spin, with: {target_yaw: left}}", `"left"`},
		{errand + "- {expect no goal: spin, with: {target_yaw: {above: 2, below: 1}}}", "no number is"},
		{errand + "- {expect no goal: navigate_to_pose, with: {pose: '1,2'}}", "is not a pose"},
		{errand + "- {publish: battery_state, with: {header: {frame: x}}}", "frame_id"},
		{errand + "- {publish: temperature, every: 10us}", "the shortest period is 1ms"},
		{errand + "- {publish: temperature, with: {}, ramp to: {data: 1}}", `"ramp to" needs "over"`},
		{errand + "- wait: 5", "a time with its unit"},
		{errand + "- wait: 25h", "more than the 24h"},
		{errand + "- wait: 20h\n- wait: 20h", ":7: this takes the scenario past the 24h"},
		{errand + "- {publish: scan, every: 1ms}\n- wait: 2h", ":7: this takes the run past the 5000000 ticks and messages"},
		{errand + "- {expect no goal: spin, for: 0s}", "the shortest period"},
		{errand + "- {expect no goal: spin, within: 1s}", `no key "within"`},
		{errand + "- {expect goal: spin, for: 1s}", "an event does not last"},
		{errand + "- {expect goal: spin, after: 2s, within: 1s}", "nothing can come after 2s and within 1s"},
		{errand + "- expect no log: oops", "a misspelt text would always pass"},
		{errand + "- expect no blackboard: {left: {abov: 1, below: 3}}", `no key "abov"; did you mean "above"?`},
		{errand + "- expect blackboard: {}", "cannot fail"},
		{errand + "- expect node: Drive", `say what the node "is" or "becomes"`},
		{errand + "- {expect node: Drive, is: BUSY}", "expected one of RUNNING"},
		{errand + "- {serve: spin, succeed after: 1s, abort after: 1s}", "exclude each other"},
		{errand + "- {serve: lights, abort after: 1s}", "does not apply to the service lights"},
		{errand + "- robot: {battery: 0.1}", "the scenario has no robot"},
		{errand + "- expect no robot: {batery: 1}\nrobot: true", `did you mean "battery"?`},
		{errand + "- expect no robot: {battery: low}\nrobot: true", "expected a number"},
		{errand + "- stub: {Drive: SUCCESS}", `"Drive" is not under "stubs"`},
		{errand + "- expect goal: $a\nfor each: [{a: spin, b: 1}]", "never uses $b"},
		{errand + "- expect goal: $c\nfor each: [{a: spin}]", "has no value for $c"},
		{errand + "- expect goal: spin\nfor each: []", "has no rows"},
	} {
		_, err := Parse("testdata/s.yaml", []byte(c.text), Options{})
		wantError(t, err, c.want)
	}
}

func TestAllMistakesAreReportedOnceAndInOrder(t *testing.T) {
	_, err := Parse("testdata/s.yaml", []byte(errand+"- wait: $t\n- expect goal: spinn\n- wait: x\nfor each: [{t: 1s}, {t: 2s}]"), Options{})
	if got := regexp.MustCompile(`(?m)^testdata/s.yaml:\d+`).FindAllString(fmt.Sprint(err), -1); fmt.Sprint(got) != "[testdata/s.yaml:7 testdata/s.yaml:8]" {
		t.Error(err)
	}
}

func TestAFileSavedOnWindows(t *testing.T) {
	mustPass(t, parse(t, "\uFEFF"+strings.ReplaceAll(errand+"- expect goal: navigate_to_pose\n  within: 100 ms\n", "\n", "\r\n")))
}

func TestFind(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/leaves.yaml", "inputs: {}")
	_, err := Find(dir)
	wantError(t, err, "no scenario files")

	for _, name := range []string{"a.test.yaml", "deep/b.test.yml", ".hidden/c.test.yaml", "forgotten.yaml"} {
		write(t, filepath.Join(dir, name), errand+"  - expect goal: spin")
	}
	files, err := Find(dir, dir+"/a.test.yaml")
	wantError(t, err, "forgotten.yaml:1: this looks like a scenario")
	if got := strings.ReplaceAll(strings.Join(files, " "), dir, ""); got != "/a.test.yaml /deep/b.test.yml" {
		t.Errorf("found %s", got)
	}
}

func TestAPipeIsNotWaitedFor(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "a"+Suffix)
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Skip(err)
	}
	_, err := Load(pipe, Options{})
	wantError(t, err, "not a regular file")
}

func TestCoverage(t *testing.T) {
	var coverage Coverage
	coverage.Add(mustPass(t, parse(t, errand+"- expect goal: navigate_to_pose\n- silence: temperature\n- expect tree: failed")))
	var out bytes.Buffer
	coverage.Write(&out)
	want := `testdata/errand.xml:5: Sequence never failed
testdata/errand.xml:6: SetLights never failed and was never halted
testdata/errand.xml:7: Announce never failed
testdata/errand.xml:8: Drive never failed
testdata/errand.xml:9: Announce never ran
`
	if got := out.String(); !strings.Contains(got, want) || !strings.Contains(got, "6 of 7 nodes ran, 2 of 7 failed, 2 of 4 were halted") {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTheManualsExamplesPass(t *testing.T) {
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(read(t, "../../docs/testing.md"), -1)
	if len(examples) == 0 {
		t.Fatal("the manual has no examples")
	}
	for _, example := range examples {
		scenarios, err := Parse(shippedTrees+"/example.yaml", []byte(example[1]), Options{})
		if err != nil {
			t.Error(err)
		}
		for _, s := range scenarios {
			mustPass(t, s)
		}
	}
}
