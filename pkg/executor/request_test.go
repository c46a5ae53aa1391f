package executor_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
)

// caller is another node, which asks for trees.
type caller struct {
	*rig
	tracker *action.Tracker
	client  *action.Client
}

// execution is what a caller heard of one request.
type execution struct {
	goal     *action.Goal
	feedback []string
	outcome  string
}

func newCaller(r *rig, name, typeName string) *caller {
	tracker, err := action.NewTracker(r.network.Node("/caller", nil), action.Config{Seed: 2})
	r.must(err)
	client, err := tracker.Client(name, typeName, "")
	r.must(err)
	return &caller{r, tracker, client}
}

func startLibrary(t *testing.T) *caller {
	r := newRig(t)
	r.tree("trees/Go.xml", `<NavigateToWaypoint waypoint="{to}"/>`)
	r.tree("trees/Errand.xml", `<SubTree ID="Go" to="7;0;0"/>`)
	r.tree("trees/Fail.xml", "<AlwaysFailure/>")
	r.tree("trees/Twin.xml", "<AlwaysSuccess/>")
	r.tree("more/Twin.xml", "<AlwaysFailure/>")
	r.tree("trees/CallsTwin.xml", `<SubTree ID="Twin"/>`)
	r.write("trees/broken.xml", "<root")
	r.start("", params{"behavior_trees": []string{r.dir + "/trees", r.dir + "/more/Twin.xml", r.dir + "/trees/Go.xml"}})
	return newCaller(r, "/bt_executor/execute_tree", "bt_executor/action/ExecuteTree")
}

func (c *caller) execute(id, payload string) *execution {
	e := &execution{}
	e.goal = c.client.Send(action.Request{
		Goal:       ros.Message{"target_tree": id, "payload": payload},
		OnFeedback: func(m ros.Message) { e.feedback = append(e.feedback, m["message"].(string)) },
		OnEnd: func(o action.Outcome) {
			status, _ := ros.GetPath(o.Result, "node_status.status")
			e.outcome = fmt.Sprint(o.Status, " ", status, " ", o.Result["return_message"])
		},
	})
	c.tracker.Flush()
	c.loop.RunFor(time.Second)
	return e
}

func TestExecuteTreeRunsATreeWithItsPayload(t *testing.T) {
	c := startLibrary(t)
	e := c.execute("Go", `{"to": "3;0;0"}`)
	c.driving.Succeed(nil)
	c.loop.RunFor(time.Second)
	c.wantWire("goal 3")
	c.wantText(e.outcome, "succeeded 2")
	if !slices.Equal(e.feedback, []string{"NavigateToWaypoint is running"}) {
		t.Errorf("feedback was %q", e.feedback)
	}
	c.wantText(c.execute("Fail", "any text").outcome, "aborted 3")
	c.wantText(c.entry("payload"), "any text")
}

func TestANewRequestPreemptsAndABadOneDoesNot(t *testing.T) {
	c := startLibrary(t)
	first := c.execute("Go", `{"to": "3;0;0"}`)
	c.wantText(c.execute("Erand", "").outcome, "aborted 0", `did you mean "Errand"`, "broken.xml:1")
	c.wantText(c.execute("Go", `{"to": }`).outcome, "aborted 0", "not valid JSON")
	c.wantText(c.execute("Go", `{"battery_level": 1}`).outcome, "aborted 0", "would hide the input")
	c.wantText(c.execute("Twin", "").outcome, "aborted 0", "trees/Twin.xml", "more/Twin.xml")
	c.wantText(c.execute("CallsTwin", "").outcome, "aborted 0", "CallsTwin.xml:2")
	c.wantWire("goal 3")

	c.execute("Errand", "")
	c.wantWire("goal 3", "cancel 3", "ended 3", "goal 7")
	c.wantText(first.outcome, "aborted 0 preempted by the tree Errand")
}

func TestACancelledRequestEndsOnlyOnceItsGoalsHave(t *testing.T) {
	c := startLibrary(t)
	c.execute("Errand", "").goal.Cancel("enough")
	c.loop.RunFor(stopTime - ms)
	c.wantWire("goal 7", "cancel 7")
	if c.tracker.Live() != 1 {
		t.Error("the request ended while the robot was still stopping")
	}
	c.loop.RunFor(50 * ms)
	if c.tracker.Live() != 0 {
		t.Error("the request did not end")
	}
	c.wantPhase(journal.PhaseIdle)
}

func TestShutdownAnswersTheRequest(t *testing.T) {
	c := startLibrary(t)
	e := c.execute("Errand", "")
	c.executor.Shutdown(func() {})
	c.loop.RunFor(time.Second)
	c.wantText(e.outcome, "aborted 0 the executor is shutting down")
}

func TestTheTreesAreListed(t *testing.T) {
	c := startLibrary(t)
	serviceType, err := c.robot.Types().Service("bt_executor/srv/GetTrees")
	c.must(err)
	client, err := c.robot.Client("/bt_executor/get_trees", serviceType)
	c.must(err)
	var ids []string
	_, err = client.Call(nil, func(m ros.Message) { ids = m["tree_ids"].([]string) })
	c.must(err)
	c.loop.RunFor(0)
	if want := []string{"CallsTwin", "Errand", "Fail", "Go", "Twin"}; !slices.Equal(ids, want) {
		t.Errorf("listed %v, want %v", ids, want)
	}
}

func TestBehaviorTreeROS2sActionIsServedWhereItsTypeIsInstalled(t *testing.T) {
	files := newRig(t)
	files.write("btcpp_ros2_interfaces/msg/NodeStatus.msg", "uint8 status")
	files.write("btcpp_ros2_interfaces/action/ExecuteTree.action",
		"string target_tree\nstring payload\n---\nNodeStatus node_status\nstring return_message\n---\nstring message")
	r := newRig(t, files.dir)
	r.start("", params{"behavior_trees": []string{r.tree("Done.xml", "<AlwaysSuccess/>")}})
	r.wantText(newCaller(r, "/bt_execution", "btcpp_ros2_interfaces/action/ExecuteTree").execute("Done", "").outcome, "succeeded 2")
}

func TestAnEarlyVersionOfThatActionIsNotServed(t *testing.T) {
	files := newRig(t)
	files.write("btcpp_ros2_interfaces/action/ExecuteTree.action", "string target_tree\n---\nstring error_message\n---\nstring msg")
	r := newRig(t, files.dir)
	r.start("", nil)
	r.wantText(r.timeline(), "not serving bt_execution", "too old")
}

// Every load here takes one turn of the loop, so the pause would otherwise come last.
func TestAFloodOfRequestsIsBoundedAndDoesNotHoldUpAPause(t *testing.T) {
	c := startLibrary(t)
	serviceType, err := c.robot.Types().Service("bt_executor/srv/GetTrees")
	c.must(err)
	replies, repliesBeforePause := 0, -1
	for range 100 {
		client, err := c.robot.Client("/bt_executor/get_trees", serviceType)
		c.must(err)
		_, err = client.Call(nil, func(ros.Message) {
			if replies++; replies == 1 {
				c.executor.Set(params{"paused": true}, func(error) { repliesBeforePause = replies })
			}
		})
		c.must(err)
	}
	c.loop.RunFor(time.Second)
	if replies >= 100 || repliesBeforePause < 0 || repliesBeforePause > 5 {
		t.Errorf("%d replies, %d of them before the pause", replies, repliesBeforePause)
	}
}
