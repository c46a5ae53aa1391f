//go:build ros

package ros

import (
	"strings"
	"syscall"
	"testing"
)

const (
	finishedCleanly = `\[bt_executor-1\]: process has finished cleanly`
	sawItsGoalEnd   = `goal on /navigate_to_pose cancelled`
)

func TestPatrolFromLaunch(t *testing.T) {
	w := newWorld(t)
	robot := w.robot(charged)
	executor := w.launch(patrol(), anyPort)

	// The first goal is not the base, however long discovery took.
	robot.starts(toA)
	robot.finishes(toA)
	robot.starts("spin")
	robot.finishes("spin")
	robot.starts(toB)

	robot.tell("battery reliable 0.15")
	robot.handsOver(toB, toBase)
	executor.logged(`IsBatteryOK failed.*battery_level 0.15 < min_level 0.2`)
	robot.finishes(toBase)
	robot.tell("battery reliable 0.5")
	executor.ticksOn(10)
	robot.goals.nothingNew()
	robot.tell(charged)
	robot.starts(toB)

	executor.signalGroup(syscall.SIGINT)
	executor.exitsWith(0)
	executor.logged(finishedCleanly)
	executor.logged(`: stopping$`)
	executor.console.await(sawItsGoalEnd)
	robot.stops(toB)
	robot.goals.nothingNew()
}

func TestSwapWithRos2Param(t *testing.T) {
	w := newWorld(t)
	robot := w.robot(charged)
	executor := w.run(patrol())
	robot.starts(toA)

	misspelt := w.tree("Misspelt", `<NavigateToWaypont waypoint="7;7;0"/>`)
	w.contains(w.param("set", "/bt_executor", "tree_file", misspelt), "Setting parameter failed", misspelt+":2:", "NavigateToWaypont")
	executor.ticksOn(3)
	robot.goals.nothingNew()
	w.contains(w.param("get", "/bt_executor", "tree_file"), "patrol.xml")

	good := w.tree("Good", `<NavigateToWaypoint waypoint="7;7;0"/>`)
	w.contains(w.param("set", "/bt_executor", "tree_file", good), "Set parameter successful")
	robot.handsOver(toA, "drive 7;7")
}

func TestSignalsLeaveNoGoalRunning(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			w := newWorld(t)
			robot := w.robot(charged)
			executor := w.run(patrol())
			robot.starts(toA)
			executor.signal(signal)
			executor.exitsWith(0)
			executor.logged(sawItsGoalEnd)
			robot.stops(toA)
			robot.goals.nothingNew()
		})
	}
}

// Service managers stop ros2 launch with SIGTERM, which it does not pass on to its nodes.
func TestTerminatedLaunchLeavesNoGoalRunning(t *testing.T) {
	t.Parallel()
	for name, send := range map[string]func(*process, syscall.Signal){"alone": (*process).signal, "group": (*process).signalGroup} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			robot := w.robot(charged)
			executor := w.launch(patrol(), anyPort)
			robot.starts(toA)
			send(executor.process, syscall.SIGTERM)
			executor.wait()
			robot.stops(toA)
			w.contains(w.replay(), "stopped")
		})
	}
}

func TestLaunchArgumentsOverrideParamsFile(t *testing.T) {
	w := newWorld(t)
	robot := w.robot("--ros-args", "-r", "__ns:=/fleet/r1")
	w.write("go.yaml", `
actions:
  Go:
    action: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    ports: {to: {type: pose}}
    goal: {pose: to}`)
	w.write("places.yaml", `places: {kitchen: "5;6;0"}`)
	w.tree("Errand", `<Sequence><Go to="{first}"/><Go to="{second}"/><ScriptCondition code="laps + 1 == 4"/><Go to="kitchen"/></Sequence>`)
	w.write("params.yaml", `
/fleet/r1/brain:
  ros__parameters:
    tree_file: Errand.xml
    tick_rate: 5.0
    on_finish: exit
    blackboard: {first: "1;1;0", second: "9;9;0"}`)
	executor := w.launch("params_file:=params.yaml", "namespace:=fleet/r1", "node_name:=brain", anyPort,
		"tick_rate:=20", "leaves_files:=go.yaml,places.yaml", "blackboard.second:=2;2;0", "blackboard.laps:=3")

	if rate := executor.metrics()["tick_rate_hertz"]; rate != 20 {
		t.Errorf("the tick rate is %v, want 20", rate)
	}
	for _, goal := range []string{"drive 1;1", "drive 2;2", "drive 5;6"} {
		robot.starts(goal)
		robot.finishes(goal)
	}
	executor.exitsWith(0)
	executor.logged(`\[fleet.r1.brain\]: tree Errand succeeded`)
	executor.logged(finishedCleanly)
}

func TestRemaps(t *testing.T) {
	w := newWorld(t)
	robot := w.robot(charged, "--ros-args", "-r", "__ns:=/r1", "-r", "/tf:=tf")
	// emergency is left as it is, so this is also a robot that has no such topic.
	w.runCommand(w.binary([]string{patrol()}, "-r", "/tf:=/r1/tf", "-r", "battery_state:=/r1/battery_state",
		"-r", "amcl_pose:=/r1/amcl_pose", "-r", "link_quality:=/r1/link_quality", "-r", "navigate_to_pose:=/r1/navigate_to_pose"))
	robot.starts(toA)
}

func TestIncludedInAnotherLaunchFile(t *testing.T) {
	w := newWorld(t)
	robot := w.robot("--ros-args", "-r", "__ns:=/r1")
	w.tree("Home", "<ReturnToBase/>")
	parent := start(t, "ros2 launch", w.command("ros2", "launch", w.write("robot.launch.xml", `
<launch>
  <set_remap from="navigate_to_pose" to="/r1/navigate_to_pose"/>
  <include file="$(find-pkg-share bt_executor)/launch/bt_executor.launch.py">
    <arg name="tree_file" value="Home.xml"/>
    <arg name="monitor_address" value="127.0.0.1:0"/>
  </include>
  <arg name="params_file" default="nav2.yaml"/>
  <executable cmd="echo params_file is $(var params_file)" output="screen"/>
</launch>`)), nil)
	robot.starts(toBase)
	parent.console.await("params_file is nav2.yaml")
}

func TestLaunchArgumentsKeepTheirMeaning(t *testing.T) {
	w := newWorld(t)
	w.contains(w.shell("ros2", "launch", "bt_executor", "bt_executor.launch.py", "--show-args"), "'tree_file'", "'demo'")
	w.launch(anyPort, "paused:=True", "tree_id:=123", "blackboard.at:=12:30", "blackboard.room:=room #4",
		"blackboard.code:='007'", "blackboard.speed:=.5", "blackboard.open:={goal").logged("no tree_file is set")
	w.contains(w.param("dump", "/bt_executor"),
		"paused: true", "tree_id: '123'", "at: '12:30'", "room: 'room #4'", "code: '007'", "speed: 0.5", "open: '{goal'")
}

func TestShippedParamsFileHoldsTheDefaults(t *testing.T) {
	w := newWorld(t)
	w.launch("params_file:="+shipped("params.yaml"), "namespace:=filed", anyPort).logged("no tree_file is set")
	w.launch("namespace:=plain", anyPort).logged("no tree_file is set")
	_, filed, _ := strings.Cut(w.param("dump", "/filed/bt_executor"), "ros__parameters:")
	_, plain, _ := strings.Cut(w.param("dump", "/plain/bt_executor"), "ros__parameters:")
	w.contains(plain, "tick_rate: 10.0")
	if filed != plain {
		t.Errorf("with params.yaml:\n%s\nwithout:\n%s", filed, plain)
	}
}

func TestLaunchPointsOutAMisspeltArgument(t *testing.T) {
	idle := newWorld(t).launch(anyPort, "tree:=mission.xml")
	idle.logged(`ignores the argument tree; did you mean .*tree_file`)
	idle.logged("no tree_file is set, so nothing runs")
}

func TestLaunchFailsOnBadInput(t *testing.T) {
	w := newWorld(t)
	missing := w.launch("params_file:=absent.yaml")
	missing.exitsWith(1)
	missing.logged("params_file absent.yaml does not exist")

	broken := w.launch("tree_file:=" + w.tree("Broken", "<Nothing/>"))
	broken.wait()
	broken.logged(`Broken.xml:2: .*Nothing`)
	broken.logged(`exit code 1`)
}

func TestDemo(t *testing.T) {
	w := newWorld(t)
	demo := w.launch("demo:=true")
	demo.console.await(`web view at http://127.0.0.1:8090`)
	demo.console.await(`NavigateToWaypoint: goal on /navigate_to_pose`)
	w.contains(w.param("set", "/robot", "battery", "0.1"), "Set parameter successful")
	demo.console.await(`ReturnToBase: goal on /navigate_to_pose`)

	demo.signalGroup(syscall.SIGINT)
	demo.exitsWith(0)
	demo.logged(finishedCleanly)
	demo.logged(`\[robot-2\]: process has finished cleanly`)
	if log := strings.Join(demo.console.all(), "\n"); strings.Contains(log, "[ERROR]") {
		t.Error("the demo logged an error")
	}
}
