package geometry

import (
	"maps"
	"math"
	"strings"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// maxDepth ends the walk to the root when the transforms form a loop.
const maxDepth = 100

// Timeless is the receive time of a static transform.
const Timeless = time.Duration(math.MaxInt64)

// Link is one transform: the pose of Child in its parent, Pose.Frame.
type Link struct {
	Child    string
	Pose     Pose
	Received time.Duration
}

// LinkFields are the fields of a tf2_msgs/msg/TFMessage that ReadLinks reads.
var LinkFields = []string{"transforms.child_frame_id", "transforms.header.frame_id", "transforms.transform"}

// ReadLinks appends the transforms of a TFMessage, leaving out malformed ones as TF does.
func ReadLinks(links []Link, message ros.Message) []Link {
	transforms, _ := message["transforms"].([]any)
	for _, item := range transforms {
		stamped, _ := item.(ros.Message)
		header, _ := stamped["header"].(ros.Message)
		transform, _ := stamped["transform"].(ros.Message)
		translation, _ := transform["translation"].(ros.Message)
		rotation, _ := transform["rotation"].(ros.Message)
		parent, _ := header["frame_id"].(string)
		child, _ := stamped["child_frame_id"].(string)

		var r reader
		pose := Pose{Frame: frameName(parent), Position: r.vector(translation), Orientation: r.quaternion(rotation).unit()}
		if r.err == nil && parent != "" && pose.Frame != frameName(child) {
			links = append(links, Link{Child: frameName(child), Pose: pose})
		}
	}
	return links
}

func frameName(name string) string { return strings.TrimPrefix(name, "/") }

// Frames holds the latest transform of each child frame.
type Frames map[string]Link

// Lookup returns the pose of child in parent, and when the oldest transform on
// the way between them was received.
func (f Frames) Lookup(parent, child string) (_ Pose, _ time.Duration, found bool) {
	parent, child = frameName(parent), frameName(child)
	// The common ancestor is the first frame above child that is above parent too.
	down, oldest := Pose{Orientation: noRotation}, Timeless
	for frame, depth := child, 0; depth < maxDepth; depth++ {
		if up, received, ok := f.inAncestor(parent, frame); ok {
			pose := up.inverse().then(down)
			pose.Frame = parent
			return pose, min(oldest, received), true
		}
		link, ok := f[frame]
		if !ok {
			break
		}
		frame, down, oldest = link.Pose.Frame, link.Pose.then(down), min(oldest, link.Received)
	}
	return Pose{}, 0, false
}

// Forget drops the transforms received before a time, except those from the needed frames up to their roots.
func (f Frames) Forget(before time.Duration, needed []string) {
	kept := map[string]bool{}
	for _, frame := range needed {
		for frame = frameName(frame); !kept[frame]; frame = f[frame].Pose.Frame {
			kept[frame] = true
		}
	}
	maps.DeleteFunc(f, func(frame string, link Link) bool { return link.Received < before && !kept[frame] })
}

// inAncestor returns the pose of frame in ancestor, if it is one.
func (f Frames) inAncestor(frame, ancestor string) (_ Pose, oldest time.Duration, ok bool) {
	pose, oldest := Pose{Orientation: noRotation}, Timeless
	for depth := 0; frame != ancestor; depth++ {
		link, ok := f[frame]
		if !ok || depth == maxDepth {
			return Pose{}, 0, false
		}
		frame, pose, oldest = link.Pose.Frame, link.Pose.then(pose), min(oldest, link.Received)
	}
	return pose, oldest, true
}

// then returns the pose that inner, given relative to p, has in p's own frame.
func (p Pose) then(inner Pose) Pose {
	v := p.Orientation.rotate(inner.Position)
	return Pose{
		Position:    Vector{p.Position.X + v.X, p.Position.Y + v.Y, p.Position.Z + v.Z},
		Orientation: p.Orientation.times(inner.Orientation),
	}
}

func (p Pose) inverse() Pose {
	back := p.Orientation.conjugate()
	return Pose{Position: back.rotate(Vector{-p.Position.X, -p.Position.Y, -p.Position.Z}), Orientation: back}
}

func (q Quaternion) times(r Quaternion) Quaternion {
	return Quaternion{
		X: q.W*r.X + q.X*r.W + q.Y*r.Z - q.Z*r.Y,
		Y: q.W*r.Y - q.X*r.Z + q.Y*r.W + q.Z*r.X,
		Z: q.W*r.Z + q.X*r.Y - q.Y*r.X + q.Z*r.W,
		W: q.W*r.W - q.X*r.X - q.Y*r.Y - q.Z*r.Z,
	}
}

func (q Quaternion) conjugate() Quaternion { return Quaternion{-q.X, -q.Y, -q.Z, q.W} }

func (q Quaternion) rotate(v Vector) Vector {
	r := q.times(Quaternion{v.X, v.Y, v.Z, 0}).times(q.conjugate())
	return Vector{r.X, r.Y, r.Z}
}

func (q Quaternion) unit() Quaternion {
	length := math.Sqrt(q.X*q.X + q.Y*q.Y + q.Z*q.Z + q.W*q.W)
	return Quaternion{q.X / length, q.Y / length, q.Z / length, q.W / length}
}
