package sim

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
)

// bench is a robot and a client of it.
type bench struct {
	*testing.T
	loop     *ros.Loop
	robot    *Robot
	client   ros.Transport
	feedback map[string]int // counts, by action
	tracker  *action.Tracker
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newBench(t *testing.T, parameters map[string]any) *bench {
	network := loopback.New(ros.NewVirtualLoop(), msgdef.Embedded())
	return benchOn(t, network.Node("robot", parameters), network.Node("client", nil))
}

func benchOn(t *testing.T, robot, client ros.Transport) *bench {
	b := &bench{T: t, loop: robot.Loop(), robot: must(Serve(robot, nil)), client: client, feedback: map[string]int{}}
	b.tracker = must(action.NewTracker(b.client, action.Config{
		HandoverTimeout: time.Minute, ServerTimeout: time.Minute, Seed: 1, Emit: func(journal.Event) {},
	}))
	return b
}

// send returns the goal, and where its final status will be.
func (b *bench) send(name string, goal ros.Message) (*action.Goal, *string) {
	actions := b.robot.Actions()
	a := actions[slices.IndexFunc(actions, func(a Action) bool { return a.Name == name })]
	status := new(string)
	sent := must(b.tracker.Client(a.Name, a.Type, "")).Send(action.Request{
		Goal: goal, OnFeedback: func(ros.Message) { b.feedback[name]++ }, OnEnd: func(o action.Outcome) { *status = o.Status },
	})
	b.tracker.Flush()
	return sent, status
}

func (b *bench) listen(name string) *[]ros.Message {
	topics := b.robot.Topics()
	topic := topics[slices.IndexFunc(topics, func(t Topic) bool { return t.Name == name })]
	var heard []ros.Message
	must(b.client.Subscribe(ros.Subscription{
		Topic: name, Type: must(b.client.Types().Message(topic.Type)), QoS: topic.QoS,
		Receive: func(m ros.Message) { heard = append(heard, m) },
	}))
	return &heard
}

func (b *bench) set(name string, value any) {
	if err := b.robot.Set(map[string]any{name: value}); err != nil {
		b.Fatal(err)
	}
}

func stamped(p Pose) ros.Message { return ros.Message{"pose": p.Message()} }

func driveTo(p Pose) ros.Message { return ros.Message{"pose": stamped(p)} }

func TestEachActionTakesItsTimeAndArrives(t *testing.T) {
	route := ros.Message{"poses": []any{stamped(Pose{X: 1}), stamped(Pose{1, 2, 1})}}
	for _, c := range []struct {
		action string
		goal   ros.Message
		takes  time.Duration
		end    Pose
	}{
		{"navigate_to_pose", driveTo(Pose{3, 4, -1}), 10 * time.Second, Pose{3, 4, -1}},
		{"navigate_through_poses", route, 6 * time.Second, Pose{1, 2, 1}},
		{"follow_waypoints", route, 6 * time.Second, Pose{1, 2, 1}},
		{"spin", ros.Message{"target_yaw": -2.0}, 2 * time.Second, Pose{Yaw: -2}},
	} {
		t.Run(c.action, func(t *testing.T) {
			b := newBench(t, nil)
			_, status := b.send(c.action, c.goal)
			if b.loop.RunFor(c.takes - 200*time.Millisecond); *status != "" {
				t.Fatalf("%s too early", *status)
			}
			b.loop.RunFor(time.Second)
			if at := b.robot.State().Pose; *status != journal.GoalSucceeded || at.Distance(c.end) > 1e-6 || at.Turn(c.end) > 1e-6 {
				t.Errorf("%q at %v, want success at %v", *status, at, c.end)
			}
		})
	}
}

func TestACancelStopsTheRobot(t *testing.T) {
	b := newBench(t, nil)
	goal, _ := b.send("navigate_to_pose", driveTo(Pose{X: 10}))
	b.loop.RunFor(2 * time.Second)
	goal.Cancel("a test")
	if b.loop.RunFor(100 * time.Millisecond); b.tracker.Live() != 1 {
		t.Error("the goal ended before the robot had braked")
	}
	b.loop.RunFor(time.Minute)
	if x := b.robot.State().Pose.X; b.tracker.Live() != 0 || math.Abs(x-1) > 0.11 {
		t.Errorf("%d goals live at x = %v, want none at 1", b.tracker.Live(), x)
	}
}

func TestGoalsThatCannotBeDoneAbort(t *testing.T) {
	for name, c := range map[string]struct {
		parameters map[string]any
		target     Pose
	}{
		"blocked":      {map[string]any{"blocked": true}, Pose{X: 1}},
		"flat battery": {map[string]any{"battery": 0.002}, Pose{X: 10}},
		"NaN":          {nil, Pose{X: math.NaN()}},
	} {
		b := newBench(t, c.parameters)
		_, status := b.send("navigate_to_pose", driveTo(c.target))
		if b.loop.RunFor(time.Minute); *status != journal.GoalAborted {
			t.Errorf("%s: the goal is %q", name, *status)
		}
	}
}

func TestTheBatteryDrainsAwayAndChargesAtTheBase(t *testing.T) {
	b := newBench(t, map[string]any{"battery": 0.5})
	heard := b.listen("battery_state")
	check := func(level float64, status int64) {
		t.Helper()
		last := (*heard)[len(*heard)-1]
		if math.Abs(last["percentage"].(float64)-level) > 0.003 || last["power_supply_status"] != status {
			t.Errorf("%v with status %v, want %v and %v", last["percentage"], last["power_supply_status"], level, status)
		}
	}
	const charging, discharging, full = 1, 2, 4
	b.send("navigate_to_pose", driveTo(Pose{X: 100}))
	b.loop.RunFor(100 * time.Second)
	check(0.4, discharging)
	b.send("navigate_to_pose", driveTo(Pose{}))
	b.loop.RunFor(110 * time.Second)
	check(0.5, charging)
	b.loop.RunFor(time.Minute)
	check(1, full)
}

func TestAParkedRobotRepeatsItsTransformButNotItsPose(t *testing.T) {
	b := newBench(t, nil)
	b.loop.RunFor(time.Second)
	poses, transforms := b.listen("amcl_pose"), b.listen("/tf")
	if b.loop.RunFor(10 * time.Second); len(*poses) != 1 || len(*transforms) != 50 {
		t.Errorf("%d poses and %d transforms, want the latched one and 50", len(*poses), len(*transforms))
	}
	b.send("navigate_to_pose", driveTo(Pose{X: 2}))
	if b.loop.RunFor(10 * time.Second); len(*poses) < 7 {
		t.Errorf("only %d poses over 2 m", len(*poses))
	}
	b.set("localizer", false)
	b.loop.RunFor(time.Second)
	if last := (*transforms)[len(*transforms)-1]["transforms"].([]any); len(last) != 1 {
		t.Errorf("a dead localizer still sends its transform: %v", last)
	}
}

func TestBadSettingsChangeNothing(t *testing.T) {
	b := newBench(t, nil)
	for want, values := range map[string]map[string]any{
		"from 0 to 1, not 15":   {"at": "1;1", "battery": int64(15)},
		"from 0 to 1, not NaN":  {"battery": math.NaN()},
		"true or false":         {"link": "no"},
		`no setting "batterie"`: {"batterie": 0.5},
		"x;y or x;y;yaw":        {"at": "1,2"},
	} {
		if err := b.robot.Set(values); err == nil || !strings.Contains(err.Error(), want) || b.robot.State() != initialState() {
			t.Errorf("%v: got %v and %+v, want %q", values, err, b.robot.State(), want)
		}
	}
}

func TestShutdownEndsTheGoal(t *testing.T) {
	b := newBench(t, nil)
	_, status := b.send("navigate_to_pose", driveTo(Pose{X: 100}))
	b.loop.RunFor(time.Second)
	b.robot.Shutdown(b.loop.Stop)
	if b.loop.RunFor(time.Minute); *status != journal.GoalAborted || b.loop.Now() > 3*time.Second {
		t.Errorf("the goal is %q after %v", *status, b.loop.Now())
	}
}
