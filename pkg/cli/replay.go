package cli

import (
	"bufio"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/bt-executor/bt_executor/internal/monitor/recording"
	"github.com/bt-executor/bt_executor/internal/monitor/timeline"
	"github.com/bt-executor/bt_executor/internal/monitor/web"
)

func newReplayCommand() *cobra.Command {
	var all, onWeb bool
	var from, to, address string
	command := &cobra.Command{
		Use:   "replay FILE...",
		Short: "Show what a robot did, and why, from its recording",
		Long: `Show what a robot did, and why, from its recording.

The timeline holds phases, goals, conditions that changed with their reasons,
halts and warnings, dated by the robot's clock. The node records to
~/.ros/log/bt_executor by default. A folder stands for the recordings in it;
name one that you have renamed by itself.`,
		Example: `  bt_executor replay ~/.ros/log/bt_executor --from 02:55 --to 03:05
  bt_executor replay --web incident.jsonl`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			window, err := timeline.ParseWindow(from, to)
			if err != nil {
				return usageError{err}
			}
			if onWeb || command.Flags().Changed("address") {
				return serveRecordings(command, paths, window, address)
			}
			out := bufio.NewWriter(command.OutOrStdout())
			printer := timeline.NewPrinter(out, timeline.Options{All: all, Dates: true, Window: window})
			warnings, err := readRecordings(paths, printer.Add)
			err = errors.Join(err, out.Flush())
			if err == nil && printer.Lines() == 0 {
				warnings = append(warnings, errNoEvents.Error())
			}
			printWarnings(command, warnings)
			return err
		},
	}
	flags := command.Flags()
	flags.BoolVarP(&all, "all", "a", false, "print every event, with each change of every node")
	flags.StringVar(&from, "from", "", "start at this `time`: 03:00 (on any day), 2026-05-17 or \"2026-05-17 03:00:15\"")
	flags.StringVar(&to, "to", "", "end at this `time`")
	flags.BoolVarP(&onWeb, "web", "w", false, "serve the web view, with a scrubber, until Ctrl-C")
	flags.StringVar(&address, "address", "127.0.0.1:0", "serve the web view at this `host:port`; port 0 is any free one")
	return command
}

var errNoEvents = errors.New("the recording has no events to show for this time")

func readRecordings(paths []string, visit func(*recording.Record)) (warnings []string, err error) {
	reader := recording.Reader{Visit: visit, Warn: func(text string) { warnings = append(warnings, text) }}
	for _, path := range paths {
		err = errors.Join(err, reader.Read(path))
	}
	return warnings, err
}

func printWarnings(command *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(command.ErrOrStderr(), warning)
	}
}

// serveRecordings shows what can be read of a damaged recording too.
func serveRecordings(command *cobra.Command, paths []string, window timeline.Window, address string) error {
	replay := web.NewReplay(window)
	warnings, damage := readRecordings(paths, replay.Add)
	printWarnings(command, warnings)
	switch {
	case replay.Empty() && damage == nil:
		return errNoEvents
	case replay.Empty():
		return damage
	case damage != nil:
		fmt.Fprintln(command.ErrOrStderr(), damage)
	}
	stopped := make(chan struct{})
	defer onStopSignal(func() { close(stopped) })()
	server, err := web.Serve(address, replay.Routes())
	if err != nil {
		return err
	}
	defer server.Close()
	fmt.Fprintf(command.OutOrStdout(), "Open %s in a browser. Ctrl-C stops.\n", server.URL())
	<-stopped
	return nil
}
