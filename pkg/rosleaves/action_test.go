package rosleaves

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
)

const (
	navigateType = "nav2_msgs/action/NavigateToPose"
	mowType      = "demo_msgs/action/Mow"
	setBoolType  = "std_srvs/srv/SetBool"
)

const mowing = `
actions:
  Mow:
    action: mow
    type: demo_msgs/action/Mow
    ports: {height: {type: float, optional: true}, tool: {default: blade}}
    goal: {height: height}
    success: result.tidy
    outputs: {progress: feedback.progress, area: result.area}
    on_halt:
      - Say: {text: '"stopped"'}
      - Power: {tool: tool, lit: false}
services:
  Power:
    service: "{tool}/power"
    type: std_srvs/srv/SetBool
    ports: {tool: string, lit: bool}
    request: {data: lit}
    success: response.success
    outputs: {words: response.message}
publishers:
  Say: {topic: speech, type: std_msgs/msg/String, ports: {text: string}, message: {data: text}}
cancels:
  StopMowing: {action: mow, type: demo_msgs/action/Mow}
`

func TestAnActionWritesFeedbackAndResult(t *testing.T) {
	w := newWorld(t, mowing)
	s := w.server("mow", mowType)
	w.runOnce(`<Mow progress="{progress}" area="{area}" failure_reason="{why}"/>`)
	goal := s.goal(1)
	wantField(t, goal.Goal, "height", float64(float32(0.05)))
	goal.Feedback(ros.Message{"progress": 0.3})
	w.wait(tickPeriod)
	w.want(bt.Running)
	goal.Succeed(ros.Message{"tidy": true, "area": 12})
	w.wait(0)
	w.want(bt.Success)
	if got := fmt.Sprintf("%v %v %q", w.key("progress"), w.key("area"), w.key("why")); got != `0.3 12 ""` {
		t.Errorf("outputs: %s", got)
	}
}

func TestEveryFailureHasAReason(t *testing.T) {
	for want, end := range map[string]func(*action.ServerGoal){
		"aborted":              func(g *action.ServerGoal) { g.Abort(ros.Message{"area": 3, "message": "a stone"}) },
		"result.tidy is false": func(g *action.ServerGoal) { g.Succeed(ros.Message{"area": 3}) },
	} {
		w := newWorld(t, mowing)
		s := w.server("mow", mowType)
		w.runOnce(`<Mow area="{area}" failure_reason="{why}"/>`)
		end(s.goal(1))
		w.wait(0)
		w.want(bt.Failure)
		w.wantReason(want)
		wantText(t, fmt.Sprint(w.key("why")), "mow: ", want)
		if w.key("area") != 3.0 {
			t.Errorf("area is %v", w.key("area"))
		}
	}
	for body, want := range map[string]string{
		`<Mow failure_reason="{why}"/>`:                          "server",
		`<StopMowing failure_reason="{why}"/>`:                   "server",
		`<Power tool="a" lit="true" failure_reason="{why}"/>`:    "/a/power: no server within 10s",
		`<Power tool="mute" lit="true" failure_reason="{why}"/>`: "no response within 10s",
		`<Power tool="weak" lit="true" failure_reason="{why}"/>`: "fuse blown",
		`<Mow height="{battery_level}" failure_reason="{why}"/>`: "{battery_level} is unknown",
	} {
		w := newWorld(t, mowing)
		w.serve("mute/power", setBoolType, nil)
		w.serve("weak/power", setBoolType, ros.Message{"message": "fuse blown"})
		w.runOnce(body)
		w.wait(11 * time.Second)
		w.want(bt.Failure)
		w.wantReason(want)
		wantText(t, fmt.Sprint(w.key("why")), want)
	}
}

func TestOnHaltRunsOnceOnEveryKindOfHalt(t *testing.T) {
	const tree = `<ReactiveSequence><ScriptCondition code="go"/><Script code="x := broken ? typo : 1"/><Mow/></ReactiveSequence>`
	for name, halt := range map[string]func(*world){
		"guard":    func(w *world) { must(w, w.mission.Tree.Set("go", bt.Bool(false))) },
		"error":    func(w *world) { must(w, w.mission.Tree.Set("broken", bt.Bool(true))) },
		"pause":    func(w *world) { w.pause(); w.halt() },
		"swap":     func(w *world) { w.run(`<AlwaysSuccess/>`) },
		"shutdown": func(w *world) { w.unload(); wantBusy(w, true) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, mowing)
			s, calls, said := w.server("mow", mowType), w.serve("blade/power", setBoolType, ros.Message{"success": true}), w.listen("speech", stringType)
			w.run(tree, "go", true, "broken", false)
			s.goal(1)
			halt(w)
			w.wait(time.Second)
			if s.cancels != 1 || fmt.Sprint(*calls, *said) != "[map[data:false]] [map[data:stopped]]" {
				t.Errorf("%d cancels, calls %v, messages %v", s.cancels, *calls, *said)
			}
			if log := w.log(); strings.Index(log, "cancelling") > strings.Index(log, "on_halt") {
				t.Errorf("on_halt came before the cancel:\n%s", log)
			}
			wantBusy(w, false)
		})
	}
}

func wantBusy(w *world, want bool) {
	if w.leaves.Busy() != want {
		w.Errorf("Busy is %v", !want)
	}
}

func TestOnHaltDoesNotRunWhenTheGoalEnds(t *testing.T) {
	w := newWorld(t, mowing)
	s, said := w.server("mow", mowType), w.listen("speech", stringType)
	w.runOnce(`<Mow/>`)
	s.goal(1).Abort(nil)
	w.wait(time.Second)
	w.unload()
	if w.wait(time.Second); len(*said) > 0 {
		t.Errorf("said %v", *said)
	}
}

func TestOnHaltRunsWhenTheGoalIsLostAndItsFailureIsLogged(t *testing.T) {
	w := newWorld(t, mowing, `actions: {Mow: {feedback_timeout: 2s}}`)
	w.server("mow", mowType)
	w.serve("blade/power", setBoolType, ros.Message{"message": "stuck"})
	w.runOnce(`<Mow/>`)
	w.wait(5 * time.Second)
	w.want(bt.Failure)
	wantText(t, w.log(), "on_halt Power: response.success is false", "stuck")
}

func TestOnHaltGoesBeforeTheCallsOfTheBranchThatTookOver(t *testing.T) {
	w := newWorld(t, mowing)
	s, calls := w.server("mow", mowType), w.serve("blade/power", setBoolType, ros.Message{"success": true})
	w.runOnce(`<ReactiveFallback><Power tool="blade" lit="true" _failureIf="!go"/><Mow/></ReactiveFallback>`, "go", false)
	s.goal(1)
	must(t, w.mission.Tree.Set("go", bt.Bool(true)))
	if w.wait(time.Second); fmt.Sprint(*calls) != "[map[data:false] map[data:true]]" {
		t.Errorf("calls: %v", *calls)
	}
}

func TestResumingSendsTheInterruptedGoalAgain(t *testing.T) {
	w := newWorld(t)
	s := w.server("navigate_to_pose", navigateType)
	w.runOnce(`<NavigateToWaypoint waypoint="{to}"/>`, "to", "1;2;0")
	s.goal(1)
	w.pause()
	must(t, w.mission.Tree.Set("to", bt.Text("9;9;0")))
	if s.goal(1).Active() {
		t.Fatal("the goal runs through the pause")
	}
	w.resume()
	wantField(t, s.goal(2).Goal, "pose.pose.position.x", 1.0)

	// A goal that ended just before the pause is not sent again.
	w.ticker.Stop()
	s.goal(2).Succeed(nil)
	w.wait(0)
	w.pause()
	w.resume()
	w.want(bt.Success)
	s.goal(2)
}

func TestAnUnrepeatableLeafFailsAfterAPause(t *testing.T) {
	w := newWorld(t, "nav2.yaml")
	s := w.server("backup", "nav2_msgs/action/BackUp")
	w.runOnce(`<BackUp/>`)
	s.goal(1)
	w.pause()
	w.resume()
	w.want(bt.Failure)
	w.wantReason("unrepeatable")
	s.goal(1)
}

func TestAPauseNeitherRepeatsACallNorLetsOneLeave(t *testing.T) {
	w := newWorld(t, mowing)
	w.runOnce(`<Power tool="a" lit="true" words="{words}"/>`)
	w.pause()
	calls := w.serve("a/power", setBoolType, ros.Message{"success": true, "message": "on"})
	if w.wait(time.Minute); len(*calls) > 0 {
		t.Fatal("a call left during the pause")
	}
	w.tick()
	w.pause()
	w.wait(time.Second)
	w.resume()
	w.want(bt.Success)
	if len(*calls) != 1 || w.key("words") != "on" {
		t.Errorf("calls %v, words %v", *calls, w.key("words"))
	}
}

func TestANameCanComeFromTheBlackboard(t *testing.T) {
	w := newWorld(t, mowing)
	a, b := w.serve("a/power", setBoolType, ros.Message{"success": true}), w.serve("b/power", setBoolType, ros.Message{"success": true})
	w.runOnce(`<ForEach items="a;b;a" item="{tool}"><Power tool="{tool}" lit="true"/></ForEach>`)
	w.wait(time.Second)
	w.want(bt.Success)
	if len(*a) != 2 || len(*b) != 1 {
		t.Errorf("calls: %v and %v", *a, *b)
	}
	w.runOnce(`<Power tool="{tool}" lit="true"/>`, "tool", "no such")
	w.want(bt.Failure)
	w.wantReason("not a ROS name")
}

func TestACancelLeafCancelsEveryonesGoals(t *testing.T) {
	w := newWorld(t, mowing)
	s := w.server("mow", mowType)
	other, err := action.NewTracker(w.network.Node("/other", nil), action.Config{Seed: 2})
	must(t, err)
	client, err := other.Client("mow", mowType, "")
	must(t, err)
	client.Send(action.Request{})
	other.Flush()
	s.goal(1)
	w.runOnce(`<StopMowing/>`)
	if s.goal(1).Active() {
		t.Error("the goal runs on")
	}
	w.want(bt.Success)
}

func TestAFirstMessageWaitsForItsSubscriberToBeDiscovered(t *testing.T) {
	w := newSlowWorld(t, time.Second, mowing)
	w.runOnce(`<Sequence><Say text="one"/><Say text="two"/></Sequence>`)
	w.want(bt.Success)
	w.unload()
	w.wait(500 * time.Millisecond)
	wantBusy(w, true)
	said := w.listen("speech", stringType)
	if w.wait(2 * time.Second); fmt.Sprint(*said) != "[map[data:one] map[data:two]]" || len(w.robot.Publishers("speech")) > 0 {
		t.Errorf("said %v; publishers %v", *said, w.robot.Publishers("speech"))
	}
}

func TestEveryFormOfFieldIsFilled(t *testing.T) {
	w := newWorld(t, `
places: {shed: [3, 4, 0]}
actions:
  Mow:
    action: mow
    type: demo_msgs/action/Mow
    ports: {pace: string, corner: pose, outline: poses, limit: duration, stripes: floats, patch: demo_msgs/Patch}
    goal:
      pace: pace
      lawn: '"front"'
      blades[1]: FAST * 10
      stripes: stripes
      corner: corner
      corner.z: 0.5
      height: nan
      outline: outline
      patches: [patch, {name: '"b"', passes: 3}]
      limit: limit
      asked_at: now()
      from_another_distribution?: 1`)
	s := w.server("mow", mowType)
	w.run(`<Mow pace="FAST" corner="shed" outline="shed | 1;2;0" limit="1500ms" stripes="1;2.5" patch='json:{"name": "a"}'/>`)
	goal := s.goal(1).Goal
	if !math.IsNaN(goal["height"].(float64)) {
		t.Errorf("height is %v", goal["height"])
	}
	for path, want := range map[string]any{
		"pace": int64(2), "lawn": "front", "blades[1]": int16(20), "blades[2]": int16(0), "stripes[1]": 2.5,
		"corner.x": 3.0, "corner.z": 0.5, "outline[0].position.y": 4.0, "outline[1].position.y": 2.0, "outline[1].orientation.w": 1.0,
		"patches[0].name": "a", "patches[0].passes": int64(1), "patches[1].passes": int64(3),
		"limit.nanosec": int64(5e8), "asked_at.sec": w.loop.Date().Unix() - 1,
	} {
		wantField(t, goal, path, want)
	}
}

func TestEveryFormOfPose(t *testing.T) {
	for frame, forms := range map[string][]any{
		"map": {
			"1;2;0", " 1 ; 2 ; 0 ", "dock", []float64{1, 2, 0}, `json:{"x": 1, "y": 2}`,
			ros.Message{"position": ros.Message{"x": 1, "y": 2}},
		},
		"odom": {
			"0;odom;1;2;0;0;0;0;1", "gate", `json:{"header": {"frame_id": "odom"}, "pose": {"position": {"x": 1, "y": 2}}}`,
			ros.Message{"header": ros.Message{"frame_id": "odom"}, "pose": ros.Message{"pose": ros.Message{"position": ros.Message{"x": 1.0, "y": 2.0}}}},
		},
	} {
		for _, form := range forms {
			w := newWorld(t, `places: {dock: 1;2;0, gate: {x: 1, y: 2, frame: odom}}`)
			s := w.server("navigate_to_pose", navigateType)
			w.run(`<NavigateToWaypoint waypoint="{to}"/>`, "to", form)
			goal := s.goal(1).Goal
			wantField(t, goal, "pose.header.frame_id", frame)
			wantField(t, goal, "pose.pose.position.y", 2.0)
			wantField(t, goal, "pose.pose.orientation.w", 1.0)
		}
	}
}

const routes = `
places: {a: 1;0;0, b: 2;0;0}
routes: {patrol: [a, b, 3;0;0]}`

func TestALoopOverARoute(t *testing.T) {
	w := newWorld(t, routes)
	s := w.server("navigate_to_pose", navigateType)
	w.runOnce(`<ForEach items="{patrol}" item="{waypoint}"><NavigateToWaypoint waypoint="{waypoint}"/></ForEach>`)
	for n := 1; n <= 3; n++ {
		wantField(t, s.goal(n).Goal, "pose.pose.position.x", float64(n))
		s.goal(n).Succeed(nil)
	}
	w.wait(time.Second)
	w.want(bt.Success)
}

func TestMissedWaypointsAreAFailure(t *testing.T) {
	for _, waypoints := range []string{"patrol", "{patrol}", "a;b;b", "a|b|3;0;0", "1;0;0;2;0;0;3;0;0"} {
		w := newWorld(t, routes)
		s := w.server("follow_waypoints", "nav2_msgs/action/FollowWaypoints")
		w.runOnce(`<FollowWaypoints waypoints="` + waypoints + `"/>`)
		wantField(t, s.goal(1).Goal, "poses[1].pose.position.x", 2.0)
		s.goal(1).Succeed(ros.Message{"missed_waypoints": []any{ros.Message{"index": 1}}})
		w.wait(0)
		w.want(bt.Failure)
		w.wantReason("len(result.missed_waypoints) 1 != 0")
	}
}

func TestDockingKeepsTheInterfacesDefaults(t *testing.T) {
	for body, byID := range map[string]bool{`<DockRobot dock_id="home" dock_pose=""/>`: true, `<DockRobot dock_pose="1;2;0"/>`: false} {
		w := newWorld(t)
		s := w.server("dock_robot", "nav2_msgs/action/DockRobot")
		w.run(body)
		wantField(t, s.goal(1).Goal, "use_dock_id", byID)
		wantField(t, s.goal(1).Goal, "navigate_to_staging_pose", true)
	}
}

func TestAGoalIsNeverMadeFromHalfItsValues(t *testing.T) {
	for _, pose := range []string{"pose(1, 2, heading)", "find(patrol, #.pose.position.x > 9)"} {
		w := newWorld(t, routes, `actions: {ReturnToBase: {ports: {heading: {type: float, optional: true}}, goal: {pose: "known(waypoint) ? `+pose+` : nil"}}}`)
		s := w.server("navigate_to_pose", navigateType)
		w.runOnce(`<ReturnToBase waypoint="{to}"/>`, "to", "a")
		w.want(bt.Failure)
		w.wantReason("has no value")
		if w.wait(time.Second); len(s.goals) > 0 {
			t.Errorf("sent %v", s.goals[0].Goal)
		}
	}
}

func TestAHaltedCallOrCancelThatHadNoServerNeverLeaves(t *testing.T) {
	w := newWorld(t, mowing)
	w.runOnce(`<Parallel><Power tool="a" lit="true"/><StopMowing/></Parallel>`)
	w.wait(time.Second)
	w.runOnce(`<Mow/>`)
	s, calls := w.server("mow", mowType), w.serve("a/power", setBoolType, ros.Message{})
	if w.wait(5 * time.Second); len(*calls) > 0 || !s.goal(1).Active() {
		t.Errorf("calls %v, %d cancels", *calls, s.cancels)
	}
}

func TestOnHaltRunsWhenAFailedUpdateCancelsTheGoal(t *testing.T) {
	w := newWorld(t, mowing, `actions: {Mow: {update_goal: true}}`)
	s, said := w.server("mow", mowType), w.listen("speech", stringType)
	w.runOnce(`<Mow height="{height}"/>`, "height", 0.1)
	s.goal(1)
	must(t, w.mission.Tree.Set("height", bt.ValueOf(1e300)))
	w.wait(time.Second)
	w.want(bt.Failure)
	if s.cancels != 1 || len(*said) != 1 {
		t.Errorf("%d cancels, and on_halt said %v", s.cancels, *said)
	}
}

func TestAResponseThatSaysItFailedIsAFailure(t *testing.T) {
	for keys, want := range map[string]bt.Status{
		``:                                   bt.Failure,
		`outputs: {words: response.message}`: bt.Failure,
		`outputs: {ok: response.success}`:    bt.Success,
		`success: true`:                      bt.Success,
	} {
		w := newWorld(t, `services: {Arm: {service: arm, type: std_srvs/srv/Trigger, `+keys+`}}`)
		w.serve("arm", "std_srvs/srv/Trigger", ros.Message{"success": false})
		w.runOnce(`<Arm/>`)
		w.wait(time.Second)
		w.want(want)
	}
}

func TestDurationsAndPosesAreWrittenInFieldsAsElsewhere(t *testing.T) {
	for _, corner := range []string{"-1; 2.5; 0", "[-1, 2.5, 0]", "[-1, y, 0]"} {
		w := newWorld(t, `
actions:
  Mow:
    action: mow
    type: demo_msgs/action/Mow
    ports: {y: {default: 2.5}}
    goal: {limit: 1m500ms, height: -.inf, outline: 1;2;0 | 3;4;0, corner: `+corner+`}`)
		s := w.server("mow", mowType)
		w.run(`<Mow/>`)
		for path, want := range map[string]any{
			"limit.sec": int64(60), "limit.nanosec": int64(5e8), "height": math.Inf(-1),
			"outline[1].position.y": 4.0, "corner.x": -1.0, "corner.y": 2.5,
		} {
			wantField(t, s.goal(1).Goal, path, want)
		}
	}
}

func TestALeafWithNoGroupIsInThatOfItsAction(t *testing.T) {
	w := newWorld(t, `actions: {GoTo: {action: /navigate_to_pose, type: nav2_msgs/action/NavigateToPose}}`)
	drive, spin := w.server("navigate_to_pose", navigateType), w.server("spin", "nav2_msgs/action/Spin")
	w.run(`<Parallel><GoTo/><ScanArea/></Parallel>`)
	w.wait(time.Second)
	if len(spin.goals) != 0 {
		t.Error("the base has two goals")
	}
	drive.goal(1).Succeed(nil)
	w.wait(time.Second)
	spin.goal(1)
}

func TestAResultThatDeniesSuccessIsAFailureUnlessTheTreeReadsIt(t *testing.T) {
	for leaf, want := range map[string]bt.Status{`<Dock/>`: bt.Failure, `<Dock docked="{docked}"/>`: bt.Failure, `<Try docked="{docked}"/>`: bt.Success} {
		w := newWorld(t, `
actions:
  Dock: {action: dock, type: nav2_msgs/action/DockRobot, outputs: {docked: result.num_retries}}
  Try: {action: dock, type: nav2_msgs/action/DockRobot, outputs: {docked: result.success}}`)
		dock := w.server("dock", "nav2_msgs/action/DockRobot")
		w.runOnce(leaf)
		dock.goal(1).Succeed(ros.Message{"success": false})
		w.wait(time.Second)
		w.want(want)
	}
}

func TestAPortCanBeTheWholeMessage(t *testing.T) {
	w := newWorld(t, `publishers: {Show: {topic: shown, type: geometry_msgs/msg/PoseStamped, ports: {p: pose}, message: p}}`)
	shown := w.listen("shown", poseType)
	w.runOnce(`<Show p="1;2;0"/>`)
	w.wait(time.Second)
	wantField(t, (*shown)[0], "pose.position.y", 2.0)
	wantField(t, (*shown)[0], "header.frame_id", "map")
}
