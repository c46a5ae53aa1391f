//go:build ros

package ros

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// replay prints the only recording in ROS's log folder.
func (w *world) replay() string {
	w.Helper()
	files := must(filepath.Glob(filepath.Join(w.folder, "log", "bt_executor", "*.jsonl")))
	if len(files) != 1 {
		w.Fatalf("the recordings are %q, want one", files)
	}
	return w.shell("bt_executor", "replay", files[0])
}

func TestEveryReportSaysWhyTheRobotWentHome(t *testing.T) {
	w := newWorld(t)
	robot := w.robot(charged)
	executor := w.run(patrol(), fmt.Sprint("shutdown_timeout:=", patience.Seconds()))
	robot.starts(toA)

	// The supervisor comes late, so these two must be latched.
	supervisor := w.peer("supervisor.py", "watch")
	status, rosout := supervisor.channel("status"), supervisor.channel("rosout")
	status.next("running Patrol " + shipped("trees/patrol.xml") + " ['NavigateToWaypoint']")
	rosout.await(`^20 bt_executor loaded tree Patrol`)
	diagnostics := supervisor.channel("diagnostic")
	diagnostics.await(`^0 bt_executor: tree \| tree Patrol running`)
	diagnostics.await(`bt_executor: ticks \|.*'tick_rate': '10'`)
	diagnostics.await(`^0 bt_executor: inputs and goals \| all well`)

	const why = "battery_level 0.1 < min_level 0.2"
	robot.tell("battery reliable 0.1")
	robot.handsOver(toA, toBase)
	status.await(`^running Patrol .* \['ReturnToBase'\]`)
	rosout.await(`^20 bt_executor IsBatteryOK failed.*` + why)
	for _, change := range []string{
		"node IsBatteryOK FAILURE .*" + why, "node NavigateToWaypoint HALTED",
		"goal /navigate_to_pose cancelled", "goal /navigate_to_pose sent", "goal /navigate_to_pose accepted",
	} {
		supervisor.channel("change").await(change)
	}

	robot.tell("stop_in 1000", "battery reliable nan")
	diagnostics.await(`^1 bt_executor: inputs and goals \| .*battery_level.*NaN`)
	rosout.await(`^30 bt_executor input battery_level is unknown`)
	metrics := executor.metrics()
	for name, want := range map[string]float64{
		`phase{phase="running"}`: 1, `goals{state="accepted"}`: 1, `tick_rate_hertz`: 10,
		`input_known{input="battery_level"}`: 0, `input_known{input="link_quality"}`: 1, `problems{level="warning"}`: 1,
		`tick_lateness_seconds_count`: metrics[scheduledTicks],
		`tick_duration_seconds_count`: metrics[scheduledTicks] + metrics[`ticks_total{cause="event"}`],
	} {
		if got, ok := metrics[name]; !ok || got != want {
			t.Errorf("%s is %v (present: %v), want %v", name, got, ok, want)
		}
	}

	executor.signal(syscall.SIGINT)
	// The topic holds only the latest status, so the goal lives on until this one has been read.
	status.await("^stopping")
	robot.goals.next("cancelling " + toBase)
	robot.tell("end cancelled")
	executor.exitsWith(0)
	_, afterWhy, _ := strings.Cut(w.replay(), why)
	w.contains(afterWhy, "NavigateToWaypoint was halted", "ReturnToBase: goal on /navigate_to_pose cancelled", "stopped")
}

func TestAnEndThatCouldNotBeRecordedIsLogged(t *testing.T) {
	w := newWorld(t)
	executor := w.run("record_dir:=recordings")
	executor.logged("recording to")
	until(t, "the first record", func() bool {
		files := must(filepath.Glob(filepath.Join(w.folder, "recordings", "*")))
		return must(os.Stat(files[0])).Size() > 0
	})
	if err := os.RemoveAll(filepath.Join(w.folder, "recordings")); err != nil {
		t.Fatal(err)
	}
	w.write("recordings", "a file where the folder was")
	executor.signal(syscall.SIGINT)
	executor.exitsWith(0)
	w.contains(strings.Join(executor.console.all(), "\n"), "cannot record")
}

func TestDiagnosticsNameAStuckCancelAndAMissingServer(t *testing.T) {
	w := newWorld(t)
	supervisor := w.peer("supervisor.py", "watch")
	diagnostics := supervisor.channel("diagnostic")
	w.run("tree_file:="+w.tree("Home", "<ReturnToBase/>"), "handover_timeout:=1", "server_timeout:=100")
	diagnostics.await(`^[12] bt_executor: inputs and goals \| .*navigate_to_pose.*server`)

	robot := w.robot("stop_in 1000")
	robot.starts(toBase)
	diagnostics.await(`^0 bt_executor: inputs and goals`)
	supervisor.set("paused", "true")
	diagnostics.await(`^2 bt_executor: inputs and goals \| .*navigate_to_pose`)
	robot.tell("end cancelled")
	diagnostics.await(`^0 bt_executor: inputs and goals`)
}
