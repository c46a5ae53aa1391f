package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bt-executor/bt_executor/internal/monitor"
	"github.com/bt-executor/bt_executor/internal/scenario"
	"github.com/bt-executor/bt_executor/internal/sim"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

// simulation is one use of the sim command.
type simulation struct {
	drive                    scenario.Drive
	faults, parameters       []string
	realTime, onWeb, all     bool
	address, recording, only string

	out, warnings io.Writer
}

func newSimCommand(nodes *bt.Registry) *cobra.Command {
	s := &simulation{}
	command := &cobra.Command{
		Use:   "sim [TREE.xml | SCENARIO.yaml]",
		Short: "Run a tree on a simulated robot, without ROS",
		Long: `Run a tree on a simulated robot, without ROS, and print what happens.

With no file, this plays the built-in patrol through a low battery. Time is
virtual unless --real-time is given. The run ends when the tree does, and the
exit status is 1 if it failed. A goal on an action that the robot lacks succeeds
after 2 seconds.

The robot's settings, for --fault:
` + parametersHelp(sim.Declarations()),
		Example: `  bt_executor sim
  bt_executor sim --real-time
  bt_executor sim mission.xml --fault battery=0.3 --fault 20s:link=false --fault 1m:link=true
  bt_executor sim mission.test.yaml --run "low battery" --web`,
		Args: cobra.MaximumNArgs(1),
	}
	leaves := addLeafFlags(command)
	flags := command.Flags()
	flags.BoolVar(&s.realTime, "real-time", false, "run at the speed of a robot, and serve the web view")
	flags.DurationVar(&s.drive.Duration, "duration", 0, "stop after this `time` (default 10m for a tree of yours, and no limit in real time)")
	flags.StringArrayVar(&s.faults, "fault", nil, "change the robot, as `[TIME:]SETTING=VALUE` (repeatable)")
	flags.StringArrayVarP(&s.parameters, "param", "p", nil, "set a parameter of the executor, as `NAME:=VALUE` (repeatable)")
	flags.StringVar(&s.only, "run", "", "play the first scenario whose name contains this `text`")
	flags.BoolVarP(&s.all, "all", "a", false, "print every event, with each change of every node")
	flags.StringVar(&s.recording, "record", "", "write a recording for replay to this `file`")
	flags.BoolVarP(&s.onWeb, "web", "w", false, "after the run, keep it in the web view until Ctrl-C")
	flags.StringVar(&s.address, "address", "127.0.0.1:8090", "serve the web view at this `host:port`; empty for none")
	command.RunE = func(_ *cobra.Command, args []string) error {
		s.out, s.warnings = command.OutOrStdout(), command.ErrOrStderr()
		if len(args) > 0 {
			s.drive.Tree = args[0]
		}
		chosen, err := s.load(scenario.Options{Nodes: nodes, Leaves: leaves.files, Interfaces: leaves.interfaces})
		if err != nil {
			return err
		}
		return s.play(command.Context(), chosen)
	}
	return command
}

func (s *simulation) load(options scenario.Options) (*scenario.Scenario, error) {
	if err := s.readFlags(&options); err != nil {
		return nil, usageError{err}
	}
	if !scenario.IsYAML(s.drive.Tree) {
		return s.drive.Scenario(options)
	}
	scenarios, err := scenario.Load(s.drive.Tree, options)
	if err != nil {
		return nil, err
	}
	for _, candidate := range scenarios {
		if strings.Contains(candidate.Name, s.only) {
			fmt.Fprintln(s.out, "Scenario:", journal.Printable(candidate.Name))
			if len(scenarios) > 1 && s.only == "" {
				fmt.Fprintf(s.out, "It is the first of %d in the file; --run picks another.\n", len(scenarios))
			}
			return candidate, nil
		}
	}
	return nil, fmt.Errorf("%s: no scenario's name contains %q", s.drive.Tree, s.only)
}

func (s *simulation) readFlags(options *scenario.Options) error {
	switch isScenario := scenario.IsYAML(s.drive.Tree); {
	case isScenario && (len(s.faults) > 0 || s.drive.Duration != 0):
		return errors.New("--fault and --duration are for a tree; a scenario has its own steps")
	case !isScenario && s.only != "":
		return errors.New("--run is for a scenario file")
	case s.drive.Duration < 0 || s.drive.Duration > scenario.Longest && !s.realTime:
		return fmt.Errorf("--duration must be from 0 to %v in virtual time", scenario.Longest)
	}
	for _, text := range s.faults {
		fault, err := scenario.ParseFault(text)
		if err != nil {
			return fmt.Errorf("--fault: %w", err)
		}
		s.drive.Faults = append(s.drive.Faults, fault)
	}
	options.Parameters = map[string]any{}
	for _, text := range s.parameters {
		name, value, err := scenario.ParseAssignment(text)
		if err != nil {
			return fmt.Errorf("--param: %w", err)
		}
		if name == "leaves_files" {
			return errors.New("--param: give leaves files with --leaves")
		}
		if address, ok := value.(string); ok && name == "monitor_address" {
			s.address = address
		}
		options.Parameters[name] = value
	}
	if s.onWeb && s.address == "" {
		return errors.New("--web needs an --address")
	}
	return nil
}

func (s *simulation) play(ctx context.Context, chosen *scenario.Scenario) error {
	var history scenario.History
	result := s.watch(ctx, chosen, &history)
	if result.Err == nil && scenario.IsYAML(s.drive.Tree) && !result.Interrupted {
		fmt.Fprintln(s.out, "The scenario passed.")
	}
	err := result.Err
	if len(history.Events) == 0 {
		return err
	}
	if s.recording != "" {
		err = errors.Join(err, monitor.WriteRecording(s.recording, history.Events))
	}
	if s.onWeb && !result.Interrupted {
		if err != nil {
			fmt.Fprintln(s.warnings, err)
			err = errReported
		}
		if failure := s.serveAfterwards(history.Events); failure != nil {
			return failure
		}
	}
	return err
}

// watch plays the scenario to the timeline and, in real time, to the web view.
func (s *simulation) watch(ctx context.Context, chosen *scenario.Scenario, history *scenario.History) scenario.Result {
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	defer onStopSignal(interrupt)()

	observers := []func(journal.Event){monitor.NewTimeline(s.out, monitor.TimelineOptions{All: s.all}).Observe}
	if s.onWeb || s.recording != "" {
		observers = append(observers, history.Observe)
	}
	playback := scenario.Playback{RealTime: s.realTime, Observe: func(event journal.Event) {
		for _, observe := range observers {
			observe(event)
		}
	}}
	closeView := func() {}
	playback.Started = func(snapshot func(func(journal.Snapshot))) {
		if s.drive.Tree == "" {
			fmt.Fprintln(s.out, "The built-in patrol, on a simulated robot whose battery is nearly low. 'sim --help' has more.")
		}
		if s.realTime {
			view := monitor.Start(monitor.Config{Address: s.address, Snapshot: snapshot, Warn: func(text string) { fmt.Fprintln(s.warnings, text) }})
			observers, closeView = append(observers, view.Observe), view.Close
			if view.URL() != "" {
				fmt.Fprintf(s.out, "Watch at %s. Ctrl-C stops.\n", view.URL())
			}
		}
	}
	result := chosen.Play(ctx, playback)
	closeView()
	return result
}

func (s *simulation) serveAfterwards(events []journal.Event) error {
	stopped := make(chan struct{})
	defer onStopSignal(func() { close(stopped) })()
	server, err := monitor.ServeReplay(s.address, events)
	if err != nil {
		return err
	}
	defer server.Close()
	fmt.Fprintf(s.out, "Open %s in a browser. Ctrl-C stops.\n", server.URL())
	<-stopped
	return nil
}
