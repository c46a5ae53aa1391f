package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/bt-executor/bt_executor/internal/sim"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/rcl"
)

func newRobotCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "robot [--ros-args ...]",
		Short: "Be a simulated robot on ROS, for a demo without Nav2",
		Long: `Be a simulated robot on ROS, for a demo without Nav2.

The node is named robot. It has the actions and topics that the built-in leaves
use, and these parameters, which may be set while it runs:
` + parametersHelp(sim.Declarations()),
		Example: `  bt_executor robot --ros-args -p battery:=0.3
  ros2 param set /robot link false`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return runRobot(rosArgs(command), command.ErrOrStderr())
		},
	}
}

func runRobot(args []string, console io.Writer) error {
	loop := ros.NewLoop()
	node, err := rcl.Open(loop, "robot", args)
	if err != nil {
		return err
	}
	defer node.Close()
	robot, err := sim.Serve(node, func(event journal.Event) { fmt.Fprintln(console, event) })
	if err != nil {
		return err
	}
	defer onStopSignal(func() { loop.Post(func() { robot.Shutdown(loop.Stop) }) })()
	loop.Run()
	return nil
}
