//go:build !ros

package rcl

import (
	"errors"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// Node stands in for the ROS node, which this build cannot make.
type Node struct{ ros.Transport }

// Open fails, and says how to get a build in which it works.
func Open(*ros.Loop, string, []string) (*Node, error) {
	return nil, errors.New("this binary was built without ROS, so it cannot be a node. " +
		"Source ROS 2 and build it with `colcon build`, or with `eval \"$(scripts/cgo-flags.sh)\"; go build -tags ros`")
}

// Close does nothing.
func (*Node) Close() {}

// Domain is always 0.
func (*Node) Domain() int { return 0 }

// LogLevel is always "info".
func (*Node) LogLevel() string { return "info" }
