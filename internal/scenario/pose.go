package scenario

import (
	"cmp"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/internal/sim"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// poseTolerance is in metres and in radians.
const poseTolerance = 0.01

// pose is what a scenario writes as x;y, as x;y;yaw or as the name of a place.
type pose struct {
	sim.Pose
	hasYaw bool
	frame  string // only a place has one
}

// poseTypes are the types that may be written as a pose.
var poseTypes = map[string]func(pose) ros.Message{
	"geometry_msgs/msg/Pose": pose.Message,
	"geometry_msgs/msg/PoseStamped": func(p pose) ros.Message {
		return ros.Message{"header": ros.Message{"frame_id": cmp.Or(p.frame, "map")}, "pose": p.Message()}
	},
	"geometry_msgs/msg/PoseWithCovariance": func(p pose) ros.Message { return ros.Message{"pose": p.Message()} },
}

func isPose(field ros.Field) bool {
	return field.Kind == ros.Nested && poseTypes[field.Message.Name] != nil
}

// poseIn reads a message that is a pose or wraps one.
func poseIn(m ros.Message) (pose, bool) {
	header, _ := m["header"].(ros.Message)
	frame, _ := header["frame_id"].(string)
	return pose{sim.PoseOf(m), true, frame}, m["pose"] != nil || m["position"] != nil
}

func (c *catalog) parsePose(text string) (pose, error) {
	if strings.Contains(text, ";") {
		p, err := sim.ParsePose(text)
		return pose{Pose: p, hasYaw: strings.Count(text, ";") == 2}, err
	}
	leaves, err := c.leaves()
	if err != nil {
		return pose{}, fmt.Errorf("cannot look for the place %q: %w", text, err)
	}
	if place, ok := poseIn(leaves.Place(text)); ok {
		return place, nil
	}
	return pose{}, fmt.Errorf("%q is not a pose: write x;y, x;y;yaw or the name of one of the leaves files' places", text)
}

func (c *compiler) pose(n *yaml.Node) pose {
	p, err := c.catalog.parsePose(n.Value)
	if err != nil {
		c.errorf(n, "%v", err)
	}
	return p
}

// route returns the poses of the route that n names, if field is a list of poses. Otherwise it is nil.
func (c *compiler) route(field ros.Field, n *yaml.Node) []pose {
	if field.Shape == ros.Single || !isPose(field) || n.Kind != yaml.ScalarNode {
		return nil
	}
	leaves, err := c.catalog.leaves()
	if err != nil {
		return nil
	}
	var poses []pose
	for _, stop := range leaves.Route(n.Value) {
		p, _ := poseIn(stop.(ros.Message))
		poses = append(poses, p)
	}
	return poses
}

// admits reports whether got is at p, as far as p says.
func (p pose) admits(got pose) bool {
	sameFrame := p.frame == got.frame || p.frame == "" || got.frame == ""
	return sameFrame && got.Distance(p.Pose) <= poseTolerance && (!p.hasYaw || got.Turn(p.Pose) <= poseTolerance)
}

func posePattern(want pose) pattern {
	return func(value any) bool {
		m, _ := value.(ros.Message)
		got, ok := poseIn(m)
		return ok && want.admits(got)
	}
}
