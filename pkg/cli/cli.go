// Package cli is the bt_executor program. A project with nodes written in Go
// calls Main from its own main, and gets the ROS node and every command with
// those nodes added.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

// Exit statuses.
const (
	exitBadInput = 1
	exitBadUsage = 2
)

// usageError is a mistake on the command line.
type usageError struct{ error }

// errReported is a failure that the command has already explained.
var errReported = errors.New("failed")

// Main runs the program on os.Args and exits. If register is not nil, it adds
// the caller's node types to the built-in ones.
func Main(register func(*bt.Registry) error) {
	nodes := bt.NewRegistry()
	if register != nil {
		if err := register(nodes); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(exitBadInput)
		}
	}
	os.Exit(run(nodes, os.Args[1:], os.Stdout, os.Stderr))
}

func run(nodes *bt.Registry, args []string, stdout, stderr io.Writer) int {
	root := newNodeCommand(nodes)
	root.AddCommand(
		newCheckCommand(nodes),
		newModelCommand(nodes),
		newReplayCommand(),
		newSimCommand(nodes),
		newTestCommand(nodes),
		newRobotCommand(),
	)
	root.CompletionOptions.HiddenDefaultCmd = true
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetOut(stdout)
	root.SetErr(stderr)
	ctx, args := splitROSArgs(args)
	root.SetArgs(args)

	// Cobra does not mark its own errors, but they all come before a command starts.
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }

	command, err := root.ExecuteContextC(ctx)
	var usage usageError
	switch {
	case err == nil:
		return 0
	case !started || errors.As(err, &usage):
		fmt.Fprintf(stderr, "%s\nRun '%s --help' for usage.\n", strings.TrimSpace(err.Error()), command.CommandPath())
		return exitBadUsage
	case !errors.Is(err, errReported):
		fmt.Fprintln(stderr, err)
	}
	return exitBadInput
}
