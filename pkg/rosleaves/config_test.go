package rosleaves

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/spec"
)

var update = flag.Bool("update", false, "write config/leaves.schema.json again")

func TestTheCommittedSchemaIsCurrent(t *testing.T) {
	const file = "../../config/leaves.schema.json"
	if *update {
		must(t, os.WriteFile(file, Schema(), 0o644))
	}
	committed, err := os.ReadFile(file)
	must(t, err)
	if !bytes.Equal(committed, Schema()) {
		t.Error("the schema is out of date; run go test ./pkg/rosleaves -run Schema -update")
	}
}

func readManual(t *testing.T) string {
	manual, err := os.ReadFile("../../docs/leaves.md")
	must(t, err)
	return string(manual)
}

func TestTheManualsExamplesLoad(t *testing.T) {
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readManual(t), -1)
	if len(examples) < 5 {
		t.Fatalf("found %d examples", len(examples))
	}
	for _, example := range examples {
		for _, declared := range newWorld(t, example[1]).leaves.catalog.leaves {
			if _, errs := declared.plan(); len(errs) > 0 {
				t.Error(errs)
			}
		}
	}
}

func TestTheManualNamesEveryKeyAndShippedEntry(t *testing.T) {
	manual, catalog := readManual(t), newWorld(t).leaves.catalog
	names := slices.Concat(catalog.file.Inputs.Names(), catalog.file.Conditions.Names(), catalog.file.Actions.Names(), portTypeNames)
	for _, key := range regexp.MustCompile(`"(\w+)": \{\n`).FindAllSubmatch(Schema(), -1) {
		if name := string(key[1]); name != "properties" && name != "additionalProperties" {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if !strings.Contains(manual, "`"+name+"`") {
			t.Errorf("%s is not in the manual", name)
		}
	}
}

// Each line that ends in "# → text" must get an error with that text, and no other line any.
const faulty = `
inputs:
  a: {topic: a, type: std_msgs/msg/Bool, value: msg.dta}  # → std_msgs/msg/Bool has no field "dta" (it has data); did you mean "data"?
  b: {topik: b}  # → did you mean "topic"?
  c: {value: d + 1}
  d: {value: c + 1}  # → the input c depends on itself
  e: {topic: e, type: std_msgs/msg/Bool, value: msg.data, initial: 3}  # → 3 is not true or false
  f: {topic: f, type: std_msgs/msg/Bool, max_age: soon}  # → "soon" is not a duration
  g: {topic: my topic, type: std_msgs/msg/Bool}  # → not a ROS name
  h: {type: std_msgs/msg/Bool, value: msg.data}  # → needs a topic
  i: {tf: {parent: map}}  # → tf.child is missing
  j: {same_topic_as: batery_level}  # → did you mean "battery_level"?
  k: {value: battery_level, max_age: 1s}  # → only an input with a topic
  battery_level: {qos: {reliability: sure}}  # → reliable or best_effort
  link_quality: {type: std_msgs/msg/Empty}  # → has no field "data", nor any other (from built-in leaves.yaml
  l: {value: battery_level, wrong_scale: value > 2}  # → it needs the key valid
  not-a-name: {value: 1}  # → cannot be a name
conditions:
  A: {when: obstacle_ahead > 1}  # → obstacle_ahead can be unknown
  B: {when: obstacle_ahead, when_unknown: failure}  # → where true or false is needed
  C: {when: obstacle_ahed > 1, when_unknown: failure}  # → did you mean "obstacle_ahead"?
  D: {when: a, when_unknown: failure}
  E: {when: "true", when_unknown: maybe}  # → success or failure
  F: {ports: {x: flaot}, when: x > 1}  # → did you mean "float"?
  G: {ports: {x: {type: int, default: 1.5}}, when: x > 1}  # → not a whole number
  IsBatteryOK: {ports: {min_level: 0.3}}  # → write {default: 0.3}
  O: {ports: {x: uint8, y: "float32[]"}, when: "x > y[0]"}
  H: {description: nothing}  # → the key when is missing
  I:
    when: !emergency  # → in quotes
  IsPathClear: {ports: {safe_distanse: {default: 2}, note: string}}  # → nothing reads the port safe_distanse; did you mean "safe_distance"?
  P: {when: "all([1], "}  # → put the expression in quotes
  Sequence: {when: "true"}  # → built-in node
  A: {when: "true"}  # → given twice, first on line 19
actions:
  J:
    action: "{sever}"  # → {sever} is not a port of this entry; did you mean "server"?
    type: demo_msgs/action/Mow
    ports: {server: string, size: float, where: pose}
    goal:
      pace: 300  # → 300 is out of range for uint8
      heigt: 1  # → which has pace, height, lawn
      corner: {w: 1}  # → which has x, y, z
      lawn: '"far too long a name"'  # → cannot hold a string of length 19
      blades: [1, 2]  # → int16[3] cannot hold a list of 2
      blades[0]: size  # → size is a number, but the field's type is int16; int(…)
      limit: where  # → the field's type is builtin_interfaces/msg/Duration
      patches[0].name: front  # → text needs quotes
    success: result.area  # → where true or false is needed
    outputs: {size: result.area, p: feedback.progres}  # → did you mean "progress"?
    on_halt: Sya  # → did you mean "Say"?
  K: {action: k, type: std_srvs/srv/Trigger}  # → wrong kind of interface
  L: {action: l, type: demo_msgs/action/Mow, on_halt: Say}  # → the port text needs a value
  M: {action: m, type: absent_msgs/action/Fly, goal: {anything: 1}}
  N: {action: n, type: demo_msgs/action/Mow, unrepeatable: sometimes}  # → expected true or false
publishers:
  Say: {topic: s, type: std_msgs/msg/String, ports: {text: string}, message: {data: text}}
  Q: {topic: q, type: std_msgs/msg/String, ports: {p: pose}, message: p}  # → the field's type is std_msgs/msg/String
places:
  home: 1;2  # → "1;2" is not a pose
  dock: 1;2;0  # → also the name of a constant
  p1: {position: {x: 1, y: 2}, frame: odom}  # → frame has no meaning here
  p2: {position: {x: 1, y: 2}, orientaton: {z: 1}}  # → did you mean "orientation"?
  p3: {header: {frame: odom}, pose: {x: 1, y: 2}}  # → header takes only frame_id, stamp, not frame
  p4: {heder: {frame_id: odom}, pose: {x: 1, y: 2}}  # → did you mean "header"?
  p5: {position: {x: 1, y: 2}, orientation: 1.5}  # → where a map of x, y, z, w is needed
  p6: {position: {x: 1, y: 2, yaw: 1}}  # → not yaw
  p7: {header: {frame_id: odom}, pose: {pose: {position: {x: 1}}, covariance: []}, twist: {}}
routes: {round: [dock, dokc]}  # → p7); did you mean "dock"?
constants: {dock: 1}
blackboard: {emergency: false}  # → would hide it from guards
aliases: {Slow: Throtle}  # → did you mean "Throttle"?
service: {}  # → did you mean "services"?
`

func TestAllFaultsAreReportedInOneRun(t *testing.T) {
	files := writeFiles(t, []string{faulty})
	_, err := Load(bt.NewRegistry(), testTypes, files...)
	found := map[int]string{}
	for _, e := range err.(bt.Errors) { //nolint:errorlint // the error is promised to be this type
		if e.File != files[0] || strings.Contains(e.Message, "\n") {
			t.Errorf("misplaced: %v", e)
		}
		found[e.Line] += e.Message + "\n"
	}
	for i, line := range strings.Split(faulty, "\n") {
		_, want, _ := strings.Cut(line, "# → ")
		if got := found[i+1]; !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s\ngot: %s", line, got)
		}
	}
}

func TestFilesThatCannotBeRead(t *testing.T) {
	for text, want := range map[string]string{
		"missing.yaml":                             "missing.yaml: cannot read the leaves file: no such file",
		"places:\n  a:\u00a00;0;0\n  b: 1;0;0":     "no-break space",
		"inputs:\n\ta: 1":                          "my.yaml:2: not valid YAML",
		"inputs:\n  a:\n    value: x ? 1 : 2":      "my.yaml:3: not valid YAML",
		"- inputs":                                 "my.yaml:1: a leaves file is a map",
		"inputs: {}\n---\nactions: {}":             "my.yaml:3: a second YAML document",
		"constants: &a {x: *a}":                    "my.yaml:1: the anchor a contains itself",
		"actions:\n  - Mow: {}":                    "my.yaml:2: actions: expected a map of names",
		"actions:\n  Mow:\n  action: mow":          "my.yaml:2: actions: Mow has no value; is what follows it indented?",
		"bt_executor:\n  ros__parameters: {a: 10}": `my.yaml:1: unknown key "bt_executor"; the keys are inputs,`,
	} {
		_, err := LoadConfig(writeFiles(t, []string{text})...)
		wantText(t, fmt.Sprint(err), want)
	}
}

func TestFilesPastTheLimitsAreRefused(t *testing.T) {
	bomb := "constants:\n  c0: &c0 [1]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("  c%d: &c%[1]d [*c%d, *c%[2]d]\n", i+1, i)
	}
	files := append(writeFiles(t, []string{bomb, strings.Repeat("#", maxFileBytes+1)}), t.TempDir())
	for i, want := range []string{"limit of 200000 values", "limit of 1 MiB", "not a regular file"} {
		_, err := Load(bt.NewRegistry(), testTypes, files[i])
		if text := fmt.Sprint(err); !strings.HasSuffix(text, want) || strings.Contains(text, "\n") {
			t.Errorf("got %s, want %s", text, want)
		}
	}
}

func TestAFileIsReadHoweverItWasSaved(t *testing.T) {
	const clean = "constants:\n  LIMIT: 3\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	for _, text := range []string{
		"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), "---\n" + clean + "...\n", clean + "---\n", utf16, clean + "inputs:\n# none\n",
	} {
		w := newWorld(t, "", "# only a comment", text)
		w.runWithBattery(1, `<IsBatteryOK _failureIf="LIMIT != 3"/>`)
		w.want(bt.Success)
	}
}

func TestFaultsOfATreeAreFoundAtLoad(t *testing.T) {
	w := newWorld(t, mowing, `
inputs: {altitude: {topic: altitude, type: absent_msgs/msg/Altitude, value: msg.metres}}
conditions: {IsHigh: {when: altitude > 3, when_unknown: failure}}
actions:
  Fly: {action: fly, type: absent_msgs/action/Fly}
  Mow: {ports: {pace: {default: 1}}, goal: {pace: pace}}`)
	if warnings := w.leaves.Warnings(); len(warnings) != 2 || warnings[0].Line != 2 || warnings[1].Line != 5 {
		t.Errorf("warnings: %v", warnings)
	}
	for body, want := range map[string]string{
		`<Fly/>`:    "absent_msgs/action/Fly",
		`<IsHigh/>`: "absent_msgs/msg/Altitude",
		`<AlwaysSuccess _skipIf="altitude > 1"/>`:  "the input altitude cannot be used",
		`<Mow pace="300"/>`:                        "300 is out of range for uint8",
		`<Mow tool="a b"/>`:                        `on_halt Power: "a b/power" is not a ROS name`,
		`<NavigateToWaypoint waypoint="1,5;2;0"/>`: "is not a pose",
		`<NavigateToWaypoint waypoint="nan;2;0"/>`: "is not a pose",
		`<NavigateToWaypoint waypoint=""/>`:        "is not a pose",
		`<NavigateToWaypoint/>`:                    "needs the port waypoint",
	} {
		_, err := w.build(body, bt.Options{})
		if wantText(t, fmt.Sprint(err), "tree.xml:1:", want); strings.Contains(fmt.Sprint(err), "\n") {
			t.Errorf("one fault was reported more than once:\n%v", err)
		}
	}
}

func TestAnEntryChangesOnlyTheKeysThatItGives(t *testing.T) {
	w := newWorld(t, `
conditions:
  IsBatteryOK: {ports: {min_level: {default: 0.6}}, recover: null}
actions:
  ReturnToBase: {action: home, goal: {behavior_tree: '"slow.xml"'}}
  ScanArea: {type: demo_msgs/action/Mow, goal: {height: angle}, group: null}
services:
  IsCharging: {service: charging, type: std_srvs/srv/Trigger}`)
	w.runWithBattery(0.5, `<IsBatteryOK resume_level="0.9"/>`)
	w.want(bt.Failure)
	w.battery(0.6)
	w.want(bt.Success)

	home, spin, asked := w.server("home", navigateType), w.server("spin", mowType), w.serve("charging", "std_srvs/srv/Trigger", nil)
	w.run(`<Parallel><ReturnToBase/><ScanArea angle="2"/><IsCharging/></Parallel>`)
	wantField(t, home.goal(1).Goal, "behavior_tree", "slow.xml")
	wantField(t, home.goal(1).Goal, "pose.header.frame_id", "map")
	wantField(t, spin.goal(1).Goal, "height", 2.0)
	if len(*asked) != 1 {
		t.Errorf("%d calls", len(*asked))
	}
}

func TestAGoNodeTakesThePlaceOfAShippedLeaf(t *testing.T) {
	base := bt.NewRegistry()
	must(t, base.Register(bt.ConditionFunc("IsBatteryOK", func() bool { return true })))
	leaves, err := Load(base, testTypes)
	must(t, err)
	tree, err := leaves.Registry().Load("tree.xml", []byte(treeXML(`<Sequence><IsBatteryOK/><IsCharging/></Sequence>`)), bt.Options{})
	must(t, err)
	_, err = tree.Tick(0)
	wantText(t, fmt.Sprint(err), "IsCharging", "connected Mission")
}

const fourKinds = `
inputs:
  battery_level:
    topic: battery_state
    type: sensor_msgs/msg/BatteryState
    value: msg.percentage
    valid: value >= 0 && value <= 1
    max_age: 10s
conditions:
  IsBatteryOK:
    ports: {min_level: {type: float, default: 0.2}, resume_level: {type: float, default: 0}}
    when: battery_level >= min_level
    recover: battery_level >= max(resume_level, min_level + 0.05)
    when_unknown: failure
actions:
  NavigateToWaypoint:
    action: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    group: base
    ports: {waypoint: {type: pose}}
    goal: {pose: waypoint}
    outputs: {distance_left: feedback.distance_remaining}
services:
  SetLights:
    service: lights
    type: std_srvs/srv/SetBool
    ports: {lit: {type: bool}}
    request: {data: lit}
    success: response.success
publishers:
  Announce:
    topic: announcements
    type: std_msgs/msg/String
    ports: {text: {type: string}}
    message: {data: text}
`

func TestTheFourKindsWorkTogether(t *testing.T) {
	w := newWorld(t, fourKinds)
	s, lights := w.server("navigate_to_pose", navigateType), w.serve("lights", setBoolType, ros.Message{"success": true})
	heard := w.listen("announcements", stringType)
	w.once = true
	w.runWithBattery(0.5, `<Sequence>
		<IsBatteryOK/><SetLights lit="true"/><NavigateToWaypoint waypoint="1;2;0" distance_left="{left}"/><Announce text="{left}"/>
	</Sequence>`)
	s.goal(1).Feedback(ros.Message{"distance_remaining": 0.25})
	s.goal(1).Succeed(nil)
	w.wait(time.Second)
	w.want(bt.Success)
	if got := fmt.Sprint(*lights, *heard); got != "[map[data:true]] [map[data:0.250000]]" {
		t.Error(got)
	}
	w.leaves.Close()
	if len(w.robot.Publishers("announcements"))+len(w.node.on("battery_state")) > 0 {
		t.Error("Close left something open")
	}
}

func TestEndpointsHaveTheirDefaultNames(t *testing.T) {
	c, err := LoadConfig("nav2.yaml")
	must(t, err)
	for _, want := range []Endpoint{
		{Action, "backup", "nav2_msgs/action/BackUp", "BackUp", "{server_name}"},
		{Service, "", "nav2_msgs/srv/ClearEntireCostmap", "ClearEntireCostmap", "{service_name}"},
		{SubscribedTopic, "/tf_static", transformsType, "map_to_odom", "/tf_static"},
	} {
		if !slices.Contains(c.Endpoints(), want) {
			t.Errorf("%v is missing", want)
		}
	}
}

func TestASkeletonLoadsAndRefusesToRunUntilItIsFilledIn(t *testing.T) {
	document, err := bt.Parse("model.xml", []byte(`<root BTCPP_format="4"><BehaviorTree ID="Main"><AlwaysSuccess/></BehaviorTree><TreeNodesModel>
		<Action ID="Grip">
			<input_port name="force" type="double" default="2.5">In "newtons":
				keep it low</input_port>
			<input_port name="limit" type="double" default="numeric_limits&lt;double&gt;::max()"/>
			<input_port name="at" type="geometry_msgs::msg::PoseStamped" default="0;0;0"/>
			<input_port name="ids" type="std::vector&lt;uint16_t&gt;"/>
			<output_port name="width"/>
		</Action>
		<Condition ID="IsHolding"/>
		<Decorator ID="Twice"><input_port name="gap"/></Decorator>
	</TreeNodesModel></root>`), bt.Options{})
	must(t, err)
	skeleton := string(Skeleton(document.Models()))
	wantText(t, skeleton, `force: {type: float, default: "2.5", description: "In \"newtons\": keep it low"}`,
		"at: {type: pose", "ids: {type: ints", "width: TODO", "#   Twice: {node: TODO, ports: {gap: TODO}}")
	_, err = newWorld(t, skeleton).build(`<Sequence><IsHolding/><Grip width="{w}"/></Sequence>`, bt.Options{})
	wantText(t, fmt.Sprint(err), "todo/msg/TODO", "todo/action/TODO")
}

func FuzzNoFilePanics(f *testing.F) {
	for _, seed := range []string{fourKinds, mowing, faulty, routes} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		file, errs := spec.Merge(shipped["leaves.yaml"](), spec.Parse("my.yaml", content, false))
		if _, err := newLeaves(&Config{file}, bt.NewRegistry(), testTypes, errs); err != nil && strings.Contains(err.Error(), "%!") && !bytes.Contains(content, []byte("%")) {
			t.Error(err)
		}
	})
}

func TestNamesThatResembleShippedOnesGetAWarning(t *testing.T) {
	w := newWorld(t, `
constants: {MAX_POSITION_VARIANE: 1, MAX_YAW_VARIANCE: 1, MAX_SPEED: 1}
actions:
  A: {action: a, type: demo_msgs/action/Mow, group: Base}
  B: {action: b, type: demo_msgs/action/Mow, group: base2}
  C: {action: c, type: demo_msgs/action/Mow, group: base}`)
	warnings := w.leaves.Warnings()
	if len(warnings) != 2 {
		t.Fatalf("warnings: %v", warnings)
	}
	wantText(t, warnings[0].Error(), ":2:", `did you mean "MAX_POSITION_VARIANCE"?`)
	wantText(t, warnings[1].Error(), ":4:", `did you mean "base"?`)
}
