//go:build ros

package ros

import (
	"os"
	"path/filepath"
	"testing"
)

// runNav2Tree returns once the tree has planned, followed and replanned.
func runNav2Tree(t *testing.T) (nav2 *peer, executor *node) {
	tree := filepath.Join(repository, "../shared/trees/nav2_jazzy/navigate_to_pose_w_replanning_and_recovery.xml")
	if _, err := os.Stat(tree); err != nil {
		t.Skip(err)
	}
	w := newWorld(t)
	nav2 = w.peer("nav2.py")
	executor = w.run("tree_file:="+tree, "leaves_files:=["+shipped("nav2.yaml")+"]", "blackboard.goal:=3;4;0", "on_finish:=exit")
	nav2.goals.next("accepted plan 3;4 in map with GridBased")
	nav2.goals.await(`^accepted follow path\d+ of 20 poses with FollowPath`)
	nav2.goals.await(`^succeeded plan`)
	nav2.goals.await(`^accepted follow path[2-9]`)
	return nav2, executor
}

func TestNav2TreeReplansAndArrives(t *testing.T) {
	nav2, executor := runNav2Tree(t)
	nav2.tell("arrive")
	executor.exitsWith(0)
	executor.logged("tree MainTree succeeded")
	nav2.channel("recovery").nothingNew()
}

func TestNav2TreeRecovers(t *testing.T) {
	if os.Getenv("ROS_DISTRO") == "humble" {
		t.Skip("the tree chooses recoveries by error code, and Humble's FollowPath has none")
	}
	nav2, executor := runNav2Tree(t)
	nav2.tell("get_stuck")
	// Before each of the four recoveries, the controller gets a clear costmap and a second try.
	nav2.channel("recovery").next(
		"clear local", "clear local", "clear global",
		"clear local", "spin 1.57",
		"clear local", "wait 5",
		"clear local", "backup 0.30")
	nav2.tell("arrive")
	executor.exitsWith(0)
	nav2.channel("recovery").nothingNew()
}
