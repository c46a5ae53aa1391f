package sim

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/bt-executor/bt_executor/internal/plain"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// Pose is a place on the floor, in metres, and a heading in radians.
type Pose struct{ X, Y, Yaw float64 }

// ParsePose reads "x;y" or "x;y;yaw".
func ParsePose(text string) (Pose, error) {
	var numbers [3]float64
	parts := strings.Split(text, ";")
	valid := len(parts) == 2 || len(parts) == 3
	for i := 0; valid && i < len(parts); i++ {
		var err error
		numbers[i], err = strconv.ParseFloat(strings.TrimSpace(parts[i]), 64)
		valid = err == nil
	}
	pose := Pose{numbers[0], numbers[1], numbers[2]}
	if !valid || !pose.finite() {
		return Pose{}, fmt.Errorf("%q is not a pose: write x;y or x;y;yaw", text)
	}
	return pose, nil
}

// PoseOf reads a geometry_msgs Pose, or a message that wraps one in its field "pose".
func PoseOf(m ros.Message) Pose {
	if inner, ok := m["pose"].(ros.Message); ok {
		return PoseOf(inner)
	}
	x, y, yaw := plain.FloorPose(m)
	return Pose{x, y, yaw}
}

// Message returns the pose as a geometry_msgs Pose.
func (p Pose) Message() ros.Message {
	return ros.Message{"position": ros.Message{"x": p.X, "y": p.Y}, "orientation": p.rotation()}
}

// transform returns the pose as a geometry_msgs Transform.
func (p Pose) transform() ros.Message {
	return ros.Message{"translation": ros.Message{"x": p.X, "y": p.Y}, "rotation": p.rotation()}
}

func (p Pose) rotation() ros.Message {
	sin, cos := math.Sincos(p.Yaw / 2)
	return ros.Message{"z": sin, "w": cos}
}

// Distance is how far away q is, in metres.
func (p Pose) Distance(q Pose) float64 { return math.Hypot(q.X-p.X, q.Y-p.Y) }

// Turn is the angle between the two headings, from 0 to π.
func (p Pose) Turn(q Pose) float64 { return math.Abs(math.Remainder(q.Yaw-p.Yaw, 2*math.Pi)) }

func (p Pose) String() string { return fmt.Sprintf("%.2f;%.2f;%.2f", p.X, p.Y, p.Yaw) }

func (p Pose) finite() bool {
	sum := p.X + p.Y + p.Yaw
	return !math.IsNaN(sum) && !math.IsInf(sum, 0)
}
