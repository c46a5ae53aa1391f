package cli

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
)

type rosArgsKey struct{}

// splitROSArgs takes ROS's part off a command line, where cobra would read it as flags.
func splitROSArgs(args []string) (context.Context, []string) {
	start := slices.Index(args, "--ros-args")
	if start < 0 {
		start = len(args)
	}
	return context.WithValue(context.Background(), rosArgsKey{}, args[start:]), append([]string{}, args[:start]...)
}

// rosArgs returns the command line from --ros-args on.
func rosArgs(command *cobra.Command) []string {
	return command.Context().Value(rosArgsKey{}).([]string)
}

// onStopSignal calls stop, on another goroutine, at the first request to end the
// process. Later ones are swallowed until release: Ctrl-C under ros2 launch
// arrives twice, and the second must not cut the cancels short.
func onStopSignal(stop func()) (release func()) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // nohup ignores it on purpose
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stopListening := signal.NotifyContext(context.Background(), signals...)
	forget := context.AfterFunc(ctx, stop)
	return func() {
		forget()
		stopListening()
	}
}
