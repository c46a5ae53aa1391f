package rosleaves

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
)

// nav2 plays the servers of Nav2's default tree.
type nav2 struct {
	*world
	planner, controller *server
	// recoveries names each recovery as it is asked for.
	recoveries []string
	behavior   map[string]*server
}

const defaultNav2Tree = "navigate_to_pose_w_replanning_and_recovery.xml"

func newNav2(t *testing.T, file string) *nav2 {
	tree := sharedTree(t, "nav2_jazzy/"+file)
	n := &nav2{world: newWorld(t, "nav2.yaml"), behavior: map[string]*server{}}
	n.planner = n.server("compute_path_to_pose", "nav2_msgs/action/ComputePathToPose")
	n.planner.onGoal = func(g *action.ServerGoal) {
		header := ros.Message{"stamp": n.loop.Date()}
		g.Succeed(ros.Message{"path": ros.Message{"header": header, "poses": []any{g.Goal["goal"]}}})
	}
	n.controller = n.server("follow_path", "nav2_msgs/action/FollowPath")
	n.controller.onGoal = func(*action.ServerGoal) {
		if goals := n.controller.goals; len(goals) > 1 && goals[len(goals)-2].Active() {
			goals[len(goals)-2].Abort(nil) // as Nav2 ends a preempted goal
		}
	}
	for name, typeName := range map[string]string{"spin": "Spin", "wait": "Wait", "backup": "BackUp"} {
		n.behavior[name] = n.server(name, "nav2_msgs/action/"+typeName)
		n.behavior[name].onGoal = func(g *action.ServerGoal) {
			n.recoveries = append(n.recoveries, name)
			n.loop.After(time.Second, func() {
				if g.Active() {
					g.Succeed(nil)
				}
			})
		}
	}
	clear, err := testTypes.Service("nav2_msgs/srv/ClearEntireCostmap")
	must(t, err)
	for _, scope := range []string{"local", "global"} {
		_, err := n.robot.Serve(fmt.Sprintf("%s_costmap/clear_entirely_%[1]s_costmap", scope), clear, func(_ ros.Message, reply func(ros.Message)) {
			n.recoveries = append(n.recoveries, scope)
			reply(nil)
		})
		must(t, err)
	}
	n.runOnce(tree, "goal", "5;1;0")
	return n
}

func (s *server) last() *action.ServerGoal { return s.goals[len(s.goals)-1] }

func (n *nav2) failToMakeProgress() {
	n.controller.onGoal = func(g *action.ServerGoal) { g.Abort(ros.Message{"error_code": "FAILED_TO_MAKE_PROGRESS"}) }
}

func TestNav2sTreePlansFollowsAndReplans(t *testing.T) {
	n := newNav2(t, defaultNav2Tree)
	n.wait(3500 * time.Millisecond)
	n.want(bt.Running)
	if plans, paths := len(n.planner.goals), len(n.controller.goals); plans != 4 || paths != 4 || n.controller.cancels > 0 {
		t.Fatalf("%d plans, %d paths, %d cancels\n%s", plans, paths, n.controller.cancels, n.log())
	}
	wantField(t, n.planner.last().Goal, "planner_id", "GridBased")
	wantField(t, n.planner.last().Goal, "use_start", false)
	wantField(t, n.controller.last().Goal, "controller_id", "FollowPath")
	wantField(t, n.controller.last().Goal, "path.poses[0].pose.position.x", 5.0)

	n.publisher("controller_selector", stringType, ros.QoS{Latched: true})
	n.send("controller_selector", stringType, ros.Message{"data": "Careful"})
	must(t, n.mission.Tree.Set("goal", bt.Object(ros.Message{"pose": ros.Message{"position": ros.Message{"x": 7.0}}})))
	n.wait(1200 * time.Millisecond)
	wantField(t, n.controller.last().Goal, "controller_id", "Careful")
	wantField(t, n.controller.last().Goal, "path.poses[0].pose.position.x", 7.0)

	n.controller.last().Succeed(nil)
	n.wait(tickPeriod)
	n.want(bt.Success)
	if len(n.recoveries) > 0 || n.key("follow_path_error_code") != int64(0) {
		t.Errorf("recoveries %v, error code %v", n.recoveries, n.key("follow_path_error_code"))
	}
}

func TestNav2sTreeGoesThroughItsRecoveries(t *testing.T) {
	n := newNav2(t, defaultNav2Tree)
	n.failToMakeProgress()
	n.wait(time.Minute)
	n.want(bt.Failure)
	// Each attempt clears the local costmap once by itself, before the next general recovery.
	const want = "local local global local spin local wait local backup local local global local spin local"
	if got := strings.Join(n.recoveries, " "); got != want {
		t.Errorf("recoveries:\n%s, want\n%s", got, want)
	}
	wantField(t, n.behavior["wait"].last().Goal, "time.sec", int64(5))
	wantField(t, n.behavior["backup"].last().Goal, "target.x", 0.3)
	wantField(t, n.behavior["spin"].last().Goal, "time_allowance.sec", int64(10))
}

func TestNav2sTreeGivesUpOnAnErrorThatNoRecoveryHelps(t *testing.T) {
	n := newNav2(t, defaultNav2Tree)
	n.planner.onGoal = func(g *action.ServerGoal) { g.Abort(ros.Message{"error_code": "GOAL_OUTSIDE_MAP"}) }
	n.wait(5 * time.Second)
	n.want(bt.Failure)
	if len(n.recoveries) > 0 {
		t.Errorf("recoveries: %v", n.recoveries)
	}
}

func TestANewGoalEndsNav2sRecovery(t *testing.T) {
	n := newNav2(t, defaultNav2Tree)
	n.failToMakeProgress()
	for !slices.Contains(n.recoveries, "spin") {
		n.wait(tickPeriod)
		n.want(bt.Running)
	}
	must(t, n.mission.Tree.Set("goal", bt.Text("2;2;0")))
	n.wait(3 * tickPeriod)
	if n.behavior["spin"].cancels != 1 {
		t.Error("the spin runs on")
	}
	wantField(t, n.planner.last().Goal, "goal.pose.position.x", 2.0)
}

func TestNav2ReplansOnlyWhenThePathIsInvalid(t *testing.T) {
	n := newNav2(t, "navigate_w_replanning_only_if_path_becomes_invalid.xml")
	verdict := ros.Message{"is_valid": true}
	checks := n.serve("is_path_valid", "nav2_msgs/srv/IsPathValid", verdict)
	n.wait(5 * time.Second)
	if len(n.planner.goals) != 1 || len(*checks) < 4 {
		t.Fatalf("%d plans and %d checks", len(n.planner.goals), len(*checks))
	}
	verdict["is_valid"] = false
	n.wait(1100 * time.Millisecond)
	if n.want(bt.Running); len(n.planner.goals) != 2 || len(n.controller.goals) != 2 {
		t.Errorf("%d plans and %d paths", len(n.planner.goals), len(n.controller.goals))
	}
}

func TestNav2sPathHelpers(t *testing.T) {
	w := newWorld(t, "nav2.yaml")
	w.repeat("/tf", transformsType, func() ros.Message { return transform("map", "base_link", 1, 0, 0) })
	path := `json:{"header": {"frame_id": "odom"}, "poses": [{"pose": {"position": {"x": 1}}}, {"pose": {"position": {"x": 2}}}]}`
	w.runOnce(`<Sequence>
		<RemovePassedGoals input_goals="1;0;0 | 1.2;0;0 | 5;0;0 | 1;0;0" output_goals="{ahead}"/>
		<RemovePassedGoals input_goals="1;0;0 | 1.2;0;0" output_goals="{last}"/>
		<Inverter><RemovePassedGoals input_goals="0;odom;1;0;0;0;0;0;1" output_goals="{last}"/></Inverter>
		<RemovePassedGoals input_goals="" output_goals="{none}"/>
		<ConcatenatePaths input_path1="{path}" input_path2="{path}" output_path="{long}"/>
		<GetPoseFromPath path="{long}" index="-1" pose="{end}"/>
		<Inverter><GetPoseFromPath path="{long}" index="4" pose="{end}"/></Inverter>
		<GetCurrentPose current_pose="{here}"/>
		<ArePosesNear ref_pose="{here}" target_pose="1.4;0;0"/>
		<GoalReached goal="{here}"/>
		<AreErrorCodesPresent error_code="7" error_codes_to_check="3;7"/>
	</Sequence>`, "path", path)
	w.want(bt.Success)
	keys := ros.Message{"ahead": w.key("ahead"), "last": w.key("last"), "end": w.key("end")}
	wantField(t, keys, "ahead[0].pose.position.x", 5.0)
	wantField(t, keys, "ahead[1].pose.position.x", 1.0)
	wantField(t, keys, "last[0].pose.position.x", 1.2)
	wantField(t, keys, "end.pose.position.x", 2.0)
	if none, isList := w.key("none").([]any); !isList || len(none) > 0 {
		t.Errorf("no goals became %#v", w.key("none"))
	}
	wantField(t, keys, "end.header.frame_id", "odom")
}

// Every node of Nav2's is either declared with its ports, or listed in the manual as missing.
func TestTheManualListsWhatIsNotCovered(t *testing.T) {
	document, err := bt.Parse("nodes.xml", []byte(sharedTree(t, "nav2_jazzy/nav2_tree_nodes.xml")), bt.Options{})
	if document == nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../../docs/nav2.md")
	must(t, err)
	_, gaps, _ := strings.Cut(string(manual), "## Not covered")
	ours := newWorld(t, "nav2.yaml").leaves.Registry().Types()
	for _, model := range document.Models() {
		i := slices.IndexFunc(ours, func(t bt.NodeType) bool { return t.ID == model.ID })
		if i < 0 {
			wantText(t, gaps, "`"+model.ID+"`")
			continue
		}
		for _, port := range model.Ports {
			if !slices.ContainsFunc(ours[i].Ports, func(p bt.Port) bool { return p.Name == port.Name && p.Direction == port.Direction }) {
				wantText(t, gaps, "`"+model.ID+"`", "`"+port.Name+"`")
			}
		}
	}
}

// The shipped entries are checked only when a tree uses them, so this checks them all,
// on the embedded interfaces and on those of each distribution that is installed.
func TestEveryShippedEntryFitsEveryDistribution(t *testing.T) {
	prefixes, err := filepath.Glob("/opt/ros/*/share/nav2_msgs")
	must(t, err)
	for _, prefix := range append(prefixes, "") {
		types := msgdef.Embedded()
		if prefix != "" {
			types = msgdef.Embedded(prefix)
		}
		leaves, err := Load(bt.NewRegistry(), types, "nav2.yaml")
		must(t, err)
		for name, declared := range leaves.catalog.inputs {
			if declared.definition == nil {
				t.Errorf("%s %s: %v", prefix, name, declared.errs)
			}
		}
		for _, declared := range leaves.catalog.leaves {
			if _, errs := declared.plan(); len(errs) > 0 {
				t.Errorf("%s %v", prefix, errs)
			}
		}
	}
}

func TestIsBatteryLowDoesNotTrustAnotherScale(t *testing.T) {
	for _, c := range []struct {
		level, limit float64
		want         bt.Status
	}{{0.1, 0.2, bt.Success}, {1.02, 0.2, bt.Failure}, {5, 0.2, bt.Success}, {5, 20, bt.Success}, {80, 20, bt.Failure}, {math.Inf(1), 20, bt.Success}} {
		w := newWorld(t, "nav2.yaml")
		w.repeat("battery_status", "sensor_msgs/msg/BatteryState", func() ros.Message { return ros.Message{"percentage": c.level} })
		w.run(fmt.Sprintf(`<IsBatteryLow min_battery="%v"/>`, c.limit))
		w.wait(time.Second)
		w.want(c.want)
	}
}
