// Package sim is a robot for trees to drive where there is none. It has the
// actions and topics of a stock Nav2 robot, drives in straight lines, drains
// its battery, charges at its base, and has faults that can be switched on.
//
// It runs on any ros.Transport, and uses only the fields that all of Nav2's
// distributions share. Call its methods on the transport's Loop.
package sim

import (
	"fmt"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

const (
	stepPeriod = 100 * time.Millisecond
	// baseRadius is how near to 0;0 the robot must stand to charge, in metres.
	baseRadius = 0.25
	// standingDrain is the share of the drain that is used without moving.
	standingDrain = 0.1
)

// Config describes a robot. Only Transport is required.
type Config struct {
	Transport ros.Transport
	// Settings are as for Robot.Set.
	Settings map[string]any
	// Emit is told of what a bystander would notice.
	Emit func(journal.Event)
	// AfterStep is called each time the robot has moved on in time.
	AfterStep func()
}

// Robot publishes its sensors from the start. Its Actions are served by the caller.
type Robot struct {
	config   Config
	state    State
	task     *task // nil while it stands
	charging bool
	steps    int
	sensors  []*sensor
	// reported is the pose that amcl_pose last gave.
	reported Pose
	// odometry and correction are the two links on /tf.
	odometry, correction *transform
}

// New starts a robot.
func New(config Config) (*Robot, error) {
	state, err := initialState().with(config.Settings)
	if err != nil {
		return nil, err
	}
	r := &Robot{config: config, state: state}
	if err := r.openSensors(); err != nil {
		return nil, err
	}
	loop := config.Transport.Loop()
	loop.After(0, r.publishAll)
	loop.Every(stepPeriod, r.step)
	return r, nil
}

// State returns the robot as it is now.
func (r *Robot) State() State { return r.state }

// Moving reports whether the robot is driving or turning.
func (r *Robot) Moving() bool { return r.task != nil && r.canMove() }

// Charging reports whether the robot stands on its charger.
func (r *Robot) Charging() bool { return r.charging }

// Set changes settings, all or none, and the sensors report the change at once.
// See Declarations for the names.
func (r *Robot) Set(values map[string]any) error {
	state, err := r.state.with(values)
	if err != nil {
		return err
	}
	r.state = state
	r.publishAll()
	return nil
}

func (r *Robot) canMove() bool { return !r.state.Blocked && r.state.Battery > 0 }

func (r *Robot) step() {
	r.steps++
	r.useBattery()
	r.work()
	r.publishDue()
	if r.config.AfterStep != nil {
		r.config.AfterStep()
	}
}

func (r *Robot) useBattery() {
	s := &r.state
	docked := r.task == nil && s.Pose.Distance(Pose{}) <= baseRadius
	if docked && !r.charging && s.Battery < 1 {
		r.say("charging at the base, from %.0f %%", 100*s.Battery)
	}
	r.charging = docked

	rate := -s.Drain * standingDrain
	if docked {
		rate = s.Charge
	} else if r.Moving() {
		rate = -s.Drain
	}
	before := s.Battery
	s.Battery = min(max(s.Battery+rate*stepPeriod.Seconds(), 0), 1)
	if before > 0 && s.Battery == 0 {
		r.say("the battery is flat, at %v", s.Pose)
	}
}

func (r *Robot) say(format string, args ...any) {
	if r.config.Emit != nil {
		r.config.Emit(journal.Event{Kind: journal.KindNotice, Level: journal.Info, Name: "robot", Reason: fmt.Sprintf(format, args...)})
	}
}
