package sim

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros/param"
)

// State is all that can be set on a robot, and read from it.
type State struct {
	Pose                          Pose
	Battery, Drain, Charge, Speed float64
	LinkQuality, Obstacle         float64
	Link, Localized, Localizer    bool
	Emergency, Blocked            bool
}

// setting is a part of State by name. Its field is a *float64 from 0 to most, a *bool or a *Pose.
type setting struct {
	name, description string
	initial           any
	most              float64
	field             func(*State) any
}

var settings = []setting{
	{"at", "Where the robot is, as x;y;yaw. The base is at 0;0.", "0;0;0", 0, func(s *State) any { return &s.Pose }},
	{"battery", "The charge, from 0 to 1. Set it to make it jump.", 1.0, 1, func(s *State) any { return &s.Battery }},
	{"drain", "Charge used in a second of motion. Standing uses a tenth.", 0.001, 1, func(s *State) any { return &s.Drain }},
	{"charge", "Charge gained in a second at the base.", 0.02, 1, func(s *State) any { return &s.Charge }},
	{"speed", "Metres per second.", 0.5, 100, func(s *State) any { return &s.Speed }},
	{"link", "False silences link_quality.", true, 0, func(s *State) any { return &s.Link }},
	{"link_quality", "What link_quality reports, from 0 to 1.", 1.0, 1, func(s *State) any { return &s.LinkQuality }},
	{"localized", "False makes amcl_pose report a large covariance.", true, 0, func(s *State) any { return &s.Localized }},
	{"localizer", "False silences amcl_pose and the transform from map to odom.", true, 0, func(s *State) any { return &s.Localizer }},
	{"emergency", "What the emergency topic reports.", false, 0, func(s *State) any { return &s.Emergency }},
	{"obstacle", "Metres to the nearest thing ahead in the laser scan.", wallDistance, laserRange, func(s *State) any { return &s.Obstacle }},
	{"blocked", "True makes every drive and spin abort.", false, 0, func(s *State) any { return &s.Blocked }},
}

// Declarations lists the settings as ROS parameters.
func Declarations() []param.Declaration {
	declarations := make([]param.Declaration, len(settings))
	for i, s := range settings {
		declarations[i] = param.Declaration{Name: s.name, Description: s.description, Default: s.initial}
	}
	return declarations
}

// CheckSettings reports the first name or value that Robot.Set would refuse.
func CheckSettings(values map[string]any) error {
	_, err := State{}.with(values)
	return err
}

func initialState() State {
	var state State
	for _, s := range settings {
		s.write(&state, s.initial)
	}
	return state
}

func (s State) with(values map[string]any) (State, error) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		i := slices.IndexFunc(settings, func(known setting) bool { return known.name == name })
		if i < 0 {
			return s, fmt.Errorf("the robot has no setting %q; it has %s", name, settingNames())
		}
		if want := settings[i].write(&s, values[name]); want != "" {
			return s, fmt.Errorf("the robot's %s must be %s, not %s", name, want, journal.Brief(values[name]))
		}
	}
	return s, nil
}

// write stores the value, or says what it should have been.
func (s setting) write(state *State, value any) (want string) {
	var valid bool
	switch field := s.field(state).(type) {
	case *bool:
		*field, valid = value.(bool)
		want = "true or false"
	case *float64:
		if whole, ok := value.(int64); ok {
			value = float64(whole)
		}
		*field, valid = value.(float64)
		valid = valid && *field >= 0 && *field <= s.most
		want = fmt.Sprintf("a number from 0 to %v", s.most)
	case *Pose:
		text, _ := value.(string)
		pose, err := ParsePose(text)
		*field, valid, want = pose, err == nil, "x;y or x;y;yaw"
	}
	if valid {
		return ""
	}
	return want
}

func settingNames() string {
	names := make([]string, len(settings))
	for i, s := range settings {
		names[i] = s.name
	}
	return strings.Join(names, ", ")
}
