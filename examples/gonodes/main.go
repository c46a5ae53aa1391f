// Command gonodes is bt_executor with one more node, written in Go. It is the
// ROS node and has every command:
//
//	go run ./examples/gonodes sim examples/gonodes/circle.xml
package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/cli"
)

var pointOnCircle = bt.NodeType{
	ID: "PointOnCircle", Kind: bt.SyncAction,
	Ports: []bt.Port{
		bt.InPort[float64]("radius", "In metres.").WithDefault("2"),
		bt.InPort[float64]("degrees", "From the x axis.").Require(),
		bt.OutPort[string]("pose", "As x;y;yaw.").Require(),
	},
	New: func(s *bt.Setup) (bt.Node, error) {
		radius, degrees, pose := bt.Reader[float64](s, "radius"), bt.Reader[float64](s, "degrees"), bt.Writer[string](s, "pose")
		return bt.NodeFunc(func() (bt.Status, error) {
			r, radiusErr := radius.Get()
			d, degreesErr := degrees.Get()
			if err := errors.Join(radiusErr, degreesErr); err != nil {
				return bt.Failure, err
			}
			y, x := math.Sincos(d * math.Pi / 180)
			return bt.Success, pose.Set(fmt.Sprintf("%.3f;%.3f;0", r*x, r*y))
		}), nil
	},
}

func main() {
	cli.Main(func(nodes *bt.Registry) error { return nodes.Register(pointOnCircle) })
}
