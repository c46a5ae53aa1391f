package sim

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
	"github.com/bt-executor/bt_executor/pkg/ros/param"
)

// At shutdown, the robot gives its client this long to cancel, since Ctrl-C
// under ros2 launch reaches both at once, and then lets the result leave.
const (
	cancelGrace = time.Second
	resultGrace = 200 * time.Millisecond
)

// Serve starts a robot as a whole node: its actions are served, and its settings are parameters.
func Serve(t ros.Transport, emit func(journal.Event)) (*Robot, error) {
	var robot *Robot
	parameters, err := param.Serve(t, param.Config{
		Declared: Declarations(),
		Apply: func(changes map[string]any, done func(error)) {
			err := robot.Set(changes)
			for _, name := range slices.Sorted(maps.Keys(changes)) {
				if err == nil {
					robot.say("%s is now %v", name, changes[name])
				}
			}
			done(err)
		},
	})
	if err != nil {
		return nil, err
	}
	if robot, err = New(Config{Transport: t, Settings: parameters.Values(), Emit: emit}); err != nil {
		return nil, err
	}
	for _, a := range robot.Actions() {
		if _, err := action.Serve(t, a.Name, a.Type, a.Handler); err != nil {
			return nil, fmt.Errorf("the robot cannot serve %s: %w", a.Name, err)
		}
	}
	for _, name := range parameters.Ignored() {
		robot.say("ignoring %s, which is none of its parameters", name)
	}
	robot.say("ready at %v, with the battery at %.0f %%", robot.state.Pose, 100*robot.state.Battery)
	return robot, nil
}

// Shutdown ends the goal that is running, if any, and then calls done.
func (r *Robot) Shutdown(done func()) {
	loop := r.config.Transport.Loop()
	if r.task == nil {
		loop.Post(done)
		return
	}
	loop.After(cancelGrace, func() {
		if r.task != nil {
			r.task.goal.Abort(nil)
		}
		loop.After(resultGrace, done)
	})
}
