// Package geometry reads poses from text and messages, composes transforms and
// measures laser scans.
package geometry

import (
	"fmt"
	"math"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// Vector is a position in metres.
type Vector struct{ X, Y, Z float64 }

// Quaternion is a rotation.
type Quaternion struct{ X, Y, Z, W float64 }

// Pose is a position and an orientation. It also serves as the transform from a
// child frame to the frame that it is given in.
type Pose struct {
	// Frame is empty when the pose does not say.
	Frame       string
	Position    Vector
	Orientation Quaternion
}

var noRotation = Quaternion{W: 1}

// Planar returns the pose at x, y that is turned by yaw radians.
func Planar(x, y, yaw float64) Pose {
	sin, cos := math.Sincos(yaw / 2)
	return Pose{Position: Vector{X: x, Y: y}, Orientation: Quaternion{Z: sin, W: cos}}
}

// Yaw is the pose's heading in radians.
func (p Pose) Yaw() float64 {
	q := p.Orientation
	return math.Atan2(2*(q.W*q.Z+q.X*q.Y), q.W*q.W+q.X*q.X-q.Y*q.Y-q.Z*q.Z)
}

// Distance is measured on the ground plane, between two poses of one frame.
func Distance(a, b Pose) (float64, error) {
	if a.Frame != b.Frame && a.Frame != "" && b.Frame != "" {
		return 0, fmt.Errorf("the poses are in different frames, %s and %s", a.Frame, b.Frame)
	}
	return math.Hypot(a.Position.X-b.Position.X, a.Position.Y-b.Position.Y), nil
}

// Message returns a geometry_msgs/msg/PoseStamped. Its stamp is zero, which TF takes as "the latest".
func (p Pose) Message() ros.Message {
	v, q := p.Position, p.Orientation
	return ros.Message{
		"header": ros.Message{"frame_id": p.Frame, "stamp": ros.Message{"sec": int64(0), "nanosec": int64(0)}},
		"pose": ros.Message{
			"position":    ros.Message{"x": v.X, "y": v.Y, "z": v.Z},
			"orientation": ros.Message{"x": q.X, "y": q.Y, "z": q.Z, "w": q.W},
		},
	}
}
