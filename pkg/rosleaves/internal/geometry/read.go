package geometry

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/internal/plain"
	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

var errNoPose = errors.New("it has neither a pose, a position, nor x and y")

// poseKeys are the keys that say where a pose is, in one form or another.
var poseKeys = []string{"header", "frame", "frame_id", "position", "orientation", "yaw", "theta"}

// FromMessage reads a Pose, Point or Pose2D, a map with x, y, yaw and frame, or
// any message that holds one under "pose" or "point", such as PoseStamped and Odometry.
// It refuses a frame or a heading that it would have to drop.
func FromMessage(m ros.Message) (Pose, error) {
	pose := Pose{Orientation: noRotation}
	var r reader
	for {
		if header := r.part(m, "header", "frame_id", "stamp"); header != nil {
			pose.Frame, _ = header["frame_id"].(string)
		}
		inner, ok := m["pose"].(ros.Message)
		if !ok {
			inner, ok = m["point"].(ros.Message)
		}
		if !ok {
			break
		}
		r.noOtherPoseKey(m, "header", "pose", "point")
		m = inner
	}
	switch {
	case m["position"] != nil:
		r.noOtherPoseKey(m, "header", "position", "orientation")
		pose.Position = r.vector(r.part(m, "position", "x", "y", "z"))
		pose.Orientation = r.quaternion(r.part(m, "orientation", "x", "y", "z", "w"))
	case m["x"] != nil && m["y"] != nil:
		r.only(m, "a pose with x and y", "x", "y", "z", "yaw", "theta", "frame")
		if frame, ok := m["frame"].(string); ok {
			pose.Frame = frame
		}
		pose.Position = r.vector(m)
		pose.Orientation = Planar(0, 0, r.field(m, "yaw")+r.field(m, "theta")).Orientation
	default:
		return pose, errNoPose
	}
	return pose, r.err
}

// reader reads the parts of a pose, and remembers a fault.
type reader struct{ err error }

// part returns the message under name, which may be absent, and has no keys but these.
func (r *reader) part(m ros.Message, name string, keys ...string) ros.Message {
	part, ok := m[name].(ros.Message)
	if !ok && m[name] != nil {
		r.err = fmt.Errorf("%s is %v, where a map of %s is needed", name, m[name], strings.Join(keys, ", "))
	}
	r.only(part, name, keys...)
	return part
}

func (r *reader) only(m ros.Message, what string, keys ...string) {
	if key := firstOther(m, keys, func(string) bool { return true }); key != "" {
		r.err = fmt.Errorf("%s takes only %s, not %s", what, strings.Join(keys, ", "), key)
	}
}

// noOtherPoseKey lets a message have fields of its own, unless one seems meant for the pose.
func (r *reader) noOtherPoseKey(m ros.Message, keys ...string) {
	seemsMeant := func(key string) bool { return slices.Contains(poseKeys, key) || suggest.DidYouMean(key, keys) != "" }
	if key := firstOther(m, keys, seemsMeant); key != "" {
		r.err = fmt.Errorf("%s has no meaning here; write {x, y, yaw, frame}, or the fields of a PoseStamped%s", key, suggest.DidYouMean(key, keys))
	}
}

// firstOther returns the least of m's keys that is not among keys and matches, or "".
func firstOther(m ros.Message, keys []string, matches func(string) bool) (first string) {
	for key := range m {
		if !slices.Contains(keys, key) && matches(key) {
			first = min(cmp.Or(first, key), key)
		}
	}
	return first
}

func (r *reader) field(m ros.Message, name string) float64 {
	if m[name] == nil {
		return 0
	}
	value, ok := plain.Number(m[name])
	if !ok || math.IsNaN(value) || math.IsInf(value, 0) {
		r.err = fmt.Errorf("%s is %v, not a finite number", name, m[name])
	}
	return value
}

func (r *reader) vector(m ros.Message) Vector {
	return Vector{r.field(m, "x"), r.field(m, "y"), r.field(m, "z")}
}

func (r *reader) quaternion(m ros.Message) Quaternion {
	q := Quaternion{r.field(m, "x"), r.field(m, "y"), r.field(m, "z"), r.field(m, "w")}
	if q == (Quaternion{}) {
		return noRotation
	}
	return q
}
