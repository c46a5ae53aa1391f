package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strings"
	"time"

	"github.com/bt-executor/bt_executor/config"
	"github.com/bt-executor/bt_executor/internal/sim"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
)

const (
	patrolFile = "trees/patrol.xml"
	// demoBattery runs low on the way to the second waypoint, and demoDuration
	// ends soon after the patrol has resumed.
	demoBattery  = 0.217
	demoDuration = 65 * time.Second

	// driveDuration bounds a virtual run of a tree that does not end.
	driveDuration = 10 * time.Minute
	// otherGoalsTake is how long a goal takes on an action that the robot does not have.
	otherGoalsTake = 2 * time.Second
)

// Drive is a run of a tree on the built-in robot, with nothing expected.
type Drive struct {
	// Tree is the tree's file. Empty means the built-in patrol, on a battery that is nearly low.
	Tree string
	// Duration, if not zero, ends the run even if the tree has not ended.
	// Otherwise a virtual run has a default, and one in real time goes on.
	Duration time.Duration
	Faults   []Fault
}

// Fault changes one of the robot's settings during a Drive.
type Fault struct {
	At    time.Duration
	Name  string
	Value any
}

// ParseFault reads TIME:NAME=VALUE, or NAME=VALUE for the start.
func ParseFault(text string) (Fault, error) {
	var fault Fault
	name, value, err := ParseAssignment(text)
	if err != nil {
		return fault, fmt.Errorf("expected TIME:NAME=VALUE, such as 20s:link=false, but found %q", text)
	}
	if at, rest, timed := strings.Cut(name, ":"); timed {
		if fault.At, err = parseDuration(at); err != nil || fault.At < 0 || fault.At > Longest {
			return fault, fmt.Errorf("expected a time up to %s, such as 20s, but found %q", short(Longest), at)
		}
		name = rest
	}
	fault.Name, fault.Value = name, value
	return fault, sim.CheckSettings(map[string]any{name: value})
}

// Scenario returns the drive as a scenario, which fails if the tree fails or breaks.
func (d Drive) Scenario(options Options) (*Scenario, error) {
	s := newScenario(d.Tree, options)
	s.aimless, s.expectedErrors, s.robot = true, math.MaxInt, map[string]any{}
	s.unscripted = script{end: (*action.ServerGoal).Succeed, endAfter: otherGoalsTake}
	virtualDuration := driveDuration
	var err error
	if d.Tree == "" {
		s.File, s.robot["battery"], virtualDuration = "patrol.xml", demoBattery, demoDuration
		if s.inlineTree, err = config.Files.ReadFile(patrolFile); err != nil {
			return nil, err
		}
	}
	if s.catalog, err = newCatalog(options.Nodes, options.Leaves, options.Interfaces); err != nil {
		return nil, err
	}
	s.parameters["tree_file"], s.parameters["leaves_files"] = s.File, options.Leaves
	maps.Copy(s.parameters, options.Parameters)

	s.steps = []step{{run: func(w *world) {
		duration := cmp.Or(d.Duration, virtualDuration)
		if w.playback.RealTime {
			duration = cmp.Or(d.Duration, math.MaxInt64/2)
		}
		d.run(w, duration)
	}}}
	return s, nil
}

func (d Drive) run(w *world, duration time.Duration) {
	for _, fault := range d.Faults {
		apply := func() {
			w.announce("robot", "%s is now %v", fault.Name, fault.Value)
			w.check(w.robot.Set(map[string]any{fault.Name: fault.Value}))
		}
		if fault.At == 0 {
			apply()
		} else {
			w.loop.After(fault.At, apply)
		}
	}
	ended := func() bool {
		return w.treeEnded() && (w.phase.Status == journal.PhaseError || w.executor.Parameter("on_finish") != "restart")
	}
	w.pass(duration, ended)
	switch {
	case ended() && w.phase.Status != journal.PhaseSucceeded:
		w.fail("%s", w.phase)
	case !ended() && !w.over():
		state := w.robot.State()
		w.announce("sim", "time is up after %s, with the robot at %v and its battery at %.0f %%", short(duration), state.Pose, 100*state.Battery)
	}
}
