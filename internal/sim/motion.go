package sim

import (
	"math"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
)

const (
	turnRate = 1.0 // radians per second
	// A cancelled goal ends only once the robot has braked, and a goal that
	// cannot be done only after some trying.
	brakingSteps = 3
	tryingSteps  = 10
	// feedbackSteps is how many steps lie between two feedback messages.
	feedbackSteps = 5
)

// Action is one of the robot's actions, ready for action.Serve.
type Action struct {
	Name, Type string
	Handler    action.Handler
}

// task is a goal being worked on: a route to drive, and then an angle to turn.
type task struct {
	goal     *action.ServerGoal
	route    []Pose
	angle    float64
	feedback func(*task) ros.Message

	passed  int     // poses of the route that have been reached
	turned  float64 // of the angle, without its sign
	stuck   int     // steps without progress
	braking int     // steps until a cancel is through, or 0
}

// Actions returns what the robot can be told to do.
func (r *Robot) Actions() []Action {
	serve := func(name, typeName string, plan func(ros.Message) task, feedback func(*task) ros.Message) Action {
		begin := func(goal *action.ServerGoal) {
			t := plan(goal.Goal)
			t.goal, t.feedback = goal, feedback
			r.begin(&t)
		}
		return Action{name, "nav2_msgs/action/" + typeName, action.Handler{Goal: begin, Cancel: r.cancel}}
	}
	return []Action{
		serve("navigate_to_pose", "NavigateToPose", planDrive, r.driveFeedback),
		serve("navigate_through_poses", "NavigateThroughPoses", planRoute, r.driveFeedback),
		serve("follow_waypoints", "FollowWaypoints", planRoute, func(t *task) ros.Message {
			return ros.Message{"current_waypoint": t.passed}
		}),
		serve("spin", "Spin", planSpin, func(t *task) ros.Message {
			return ros.Message{"angular_distance_traveled": float32(t.turned)}
		}),
	}
}

func planDrive(goal ros.Message) task { return task{route: []Pose{PoseOf(goal)}} }

func planRoute(goal ros.Message) task {
	var t task
	poses, _ := goal["poses"].([]any)
	for _, pose := range poses {
		t.route = append(t.route, PoseOf(pose.(ros.Message)))
	}
	return t
}

func planSpin(goal ros.Message) task {
	angle, _ := goal["target_yaw"].(float64)
	return task{angle: angle}
}

// begin takes a goal as Nav2 does: it preempts a running one, but is itself
// aborted if it comes while a cancel is under way.
func (r *Robot) begin(t *task) {
	t.goal.Accept()
	old := r.task
	busy := old != nil && old.goal.Active()
	if !t.finite() || busy && old.braking > 0 {
		t.goal.Abort(nil)
		return
	}
	if busy {
		old.goal.Abort(nil)
	}
	r.task = t
}

func (t *task) finite() bool {
	for _, pose := range t.route {
		if !pose.finite() {
			return false
		}
	}
	return Pose{Yaw: t.angle}.finite()
}

func (r *Robot) cancel(goal *action.ServerGoal) bool {
	if t := r.task; t != nil && t.goal == goal && t.braking == 0 {
		t.braking = brakingSteps
	}
	return true
}

func (r *Robot) work() {
	t := r.task
	switch {
	case t == nil:
		return
	case !t.goal.Active():
	case t.braking > 0:
		if t.braking--; t.braking == 0 {
			t.goal.Cancelled(nil)
		}
	case !r.canMove():
		if t.stuck++; t.stuck == tryingSteps {
			t.goal.Abort(nil)
		}
	case r.move(t):
		t.goal.Succeed(nil)
	case r.steps%feedbackSteps == 0:
		t.goal.Feedback(t.feedback(t))
	}
	if !t.goal.Active() {
		r.task = nil
	}
}

// move makes one step's progress, and reports whether the task is done.
func (r *Robot) move(t *task) bool {
	pose := &r.state.Pose
	if t.passed == len(t.route) {
		left := math.Abs(t.angle) - t.turned
		turn := min(left, turnRate*stepPeriod.Seconds())
		t.turned += turn
		pose.Yaw = math.Remainder(pose.Yaw+math.Copysign(turn, t.angle), 2*math.Pi)
		return turn == left
	}
	target, stride := t.route[t.passed], r.state.Speed*stepPeriod.Seconds()
	if pose.Distance(target) > stride {
		pose.Yaw = math.Atan2(target.Y-pose.Y, target.X-pose.X)
		sin, cos := math.Sincos(pose.Yaw)
		pose.X, pose.Y = pose.X+stride*cos, pose.Y+stride*sin
		return false
	}
	*pose = target
	t.passed++
	return t.passed == len(t.route)
}

func (r *Robot) driveFeedback(t *task) ros.Message {
	from, remaining := r.state.Pose, 0.0
	for _, to := range t.route[t.passed:] {
		from, remaining = to, remaining+from.Distance(to)
	}
	return ros.Message{
		"current_pose":       ros.Message{"header": r.header("map"), "pose": r.state.Pose.Message()},
		"distance_remaining": float32(min(remaining, math.MaxFloat32)),
	}
}
