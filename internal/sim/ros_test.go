//go:build ros

package sim

import (
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/rcl"
)

// The installed nav2_msgs differ between distributions, and from the embedded ones.
func TestTheRobotFitsTheInstalledTypes(t *testing.T) {
	loop := ros.NewLoop()
	open := func(name string, args ...string) ros.Transport {
		node := must(rcl.Open(loop, name, append([]string{"--ros-args", "-r", "__ns:=/sim_test", "-r", "/tf:=tf", "-r", "/tf_static:=tf_static"}, args...)))
		t.Cleanup(node.Close)
		return node
	}
	b := benchOn(t, open("robot", "-p", "speed:=1"), open("client"))
	await := func(what string, done func() bool) {
		t.Helper()
		for deadline := loop.Now() + 30*time.Second; !done(); loop.RunFor(10 * time.Millisecond) {
			if loop.Now() > deadline {
				t.Fatalf("no %s", what)
			}
		}
	}
	for _, topic := range b.robot.Topics() {
		heard := b.listen(topic.Name)
		await("message on "+topic.Name, func() bool { return len(*heard) > 0 })
	}
	for i, a := range b.robot.Actions() {
		target := Pose{X: float64(i + 1)}
		goal := map[string]ros.Message{"navigate_to_pose": driveTo(target), "spin": {"target_yaw": 1.0}}[a.Name]
		if goal == nil {
			goal = ros.Message{"poses": []any{stamped(target)}}
		}
		_, status := b.send(a.Name, goal)
		await("end of "+a.Name, func() bool { return *status != "" })
		if *status != journal.GoalSucceeded || b.feedback[a.Name] == 0 {
			t.Errorf("%s: %s after %d feedback messages", a.Name, *status, b.feedback[a.Name])
		}
	}
	if at := b.robot.State().Pose; at.Distance(Pose{X: 3}) > 1e-6 {
		t.Errorf("the robot is at %v", at)
	}
}
