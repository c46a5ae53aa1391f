//go:build ros

package ros

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestExecuteTree(t *testing.T) {
	executeTrees(newWorld(t), "use bt_executor bt_executor/execute_tree")
}

func TestGetTrees(t *testing.T) {
	listTrees(newWorld(t), "list bt_executor bt_executor/get_trees")
}

func TestExecuteTreeAsInBehaviorTreeROS2(t *testing.T) {
	executeTrees(worldWithBTCPP(t, "action/ExecuteTree.action"), "use btcpp_ros2_interfaces bt_execution")
}

func TestGetTreesAsInBehaviorTreeROS2(t *testing.T) {
	listTrees(worldWithBTCPP(t, "srv/GetTrees.srv"), "list btcpp_ros2_interfaces get_loaded_trees")
}

// worldWithBTCPP skips the test unless btcpp_ros2_interfaces has this definition.
func worldWithBTCPP(t *testing.T, definition string) *world {
	variable := "BT_BTCPP_INTERFACES_" + strings.ToUpper(os.Getenv("ROS_DISTRO"))
	prefix := os.Getenv(variable)
	if _, err := os.Stat(filepath.Join(prefix, "share/btcpp_ros2_interfaces", definition)); err != nil {
		t.Skipf("%s names no prefix with btcpp_ros2_interfaces/%s", variable, definition)
	}
	w := newWorld(t)
	w.overlays = []string{prefix}
	return w
}

func (w *world) runLibrary() *node {
	w.tree("Deliver", `<NavigateToWaypoint waypoint="{to}"/>`)
	w.tree("Home", `<ReturnToBase/>`)
	return w.run("behavior_trees:=[" + w.folder + "]")
}

func listTrees(w *world, list string) {
	w.runLibrary()
	client := w.peer("supervisor.py", list)
	client.channel("trees").next("Deliver Home")
}

func executeTrees(w *world, use string) {
	robot := w.robot()
	client := w.peer("supervisor.py", use)
	executor := w.runLibrary()
	results, accepted := client.channel("result"), client.channel("accepted")

	client.tell(`execute Deliver '{"to": "4;3;0"}'`)
	robot.starts(toB)
	robot.finishes(toB)
	results.await("^Deliver succeeded 2 ")

	client.tell("execute Home")
	robot.starts(toBase)
	client.channel("feedback").await("^Home ReturnToBase is running")
	robot.tell("end aborted")
	robot.goals.next("aborted " + toBase)
	results.await("^Home aborted 3 ReturnToBase failed.*aborted")

	// A request that cannot run leaves the current one alone; one that can preempts it.
	client.tell(`execute Deliver '{"to": "4;0;0"}'`)
	robot.starts(toA)
	client.tell("execute Hom")
	results.await(`^Hom aborted 0 .*did you mean "Home"`)
	client.tell(`execute Home '{"broken'`)
	results.await("^Home aborted 0 the payload is not valid JSON")
	robot.goals.nothingNew()
	client.tell("execute Home")
	robot.handsOver(toA, toBase)
	results.await("^Deliver aborted 0 preempted by the tree Home")

	accepted.next("Deliver", "Home", "Deliver", "Hom", "Home", "Home")
	client.tell("cancel")
	robot.stops(toBase)
	results.await("^Home cancelled 0 ")

	client.tell("execute Home")
	robot.starts(toBase)
	executor.signal(syscall.SIGTERM)
	executor.exitsWith(0)
	robot.stops(toBase)
	results.await("^Home aborted 0 the executor is shutting down")
}
