package cli

import (
	"cmp"
	"fmt"
	"io"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/bt-executor/bt_executor/internal/monitor"
	"github.com/bt-executor/bt_executor/internal/report"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/executor"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/rcl"
)

func newNodeCommand(nodes *bt.Registry) *cobra.Command {
	return &cobra.Command{
		Use:   "bt_executor [--ros-args ...]",
		Short: "Run behavior trees on a ROS 2 robot",
		Long: `Run behavior trees on a ROS 2 robot.

Except for robot, the commands need no ROS. With no command, this is the ROS
node. It takes the usual ROS arguments, blackboard.KEY for a value on the tree's
blackboard, and these parameters:
` + parametersHelp(executor.Declarations()),
		Example: `  bt_executor --ros-args -p tree_file:=patrol.xml -p leaves_files:=[robot.yaml]
  bt_executor sim`,
		Version: version(),
		RunE: func(command *cobra.Command, _ []string) error {
			return runNode(nodes, rosArgs(command), command.ErrOrStderr())
		},
	}
}

func version() string {
	info, _ := debug.ReadBuildInfo()
	return info.Main.Version
}

// node is the executor on real ROS, with all that reports on it.
type node struct {
	transport *rcl.Node
	executor  *executor.Executor
	observers []observer
	closers   []func()
	failed    bool
	tidyTimer *ros.Timer
}

// tidyDelay lets the reports finish with a new tree, and makes one collection serve a run of swaps.
const tidyDelay = time.Second

// tidyUp follows the start and each new tree. They leave new threads, and garbage that can
// be twice what the tree keeps, while a steady tree may not cause a collection for minutes.
func tidyUp() {
	debug.FreeOSMemory()
	askForShortSlices()
}

type observer interface {
	Observe(journal.Event)
	ObserveChanges(*journal.Changes)
	Close()
}

func runNode(nodes *bt.Registry, args []string, console io.Writer) error {
	askForShortSlices()
	loop := ros.NewLoop()
	n := &node{tidyTimer: loop.NewLazyTimer(func() { go tidyUp() })}
	n.tidyTimer.After(tidyDelay)
	defer onStopSignal(func() { loop.Post(n.stop) })()
	// A closed console must not kill the process while goals are running.
	signal.Ignore(syscall.SIGPIPE)

	var err error
	if n.transport, err = rcl.Open(loop, "bt_executor", args); err != nil {
		return err
	}
	defer n.transport.Close()
	release, err := claimName(n.transport.Domain(), n.transport.Name(), console)
	if err != nil {
		return err
	}
	defer release()
	defer n.closeReports()

	n.executor, err = executor.New(executor.Config{
		Transport:      n.transport,
		Registry:       nodes,
		Observe:        n.observe,
		ObserveChanges: n.observeChanges,
		Exit: func(succeeded bool) {
			n.failed = !succeeded
			loop.Post(n.stop)
		},
	})
	if err != nil {
		return err
	}
	if err := n.startReports(console); err != nil {
		return err
	}
	loop.Run()
	if n.failed {
		return errReported
	}
	return nil
}

func (n *node) stop() { n.executor.Shutdown(n.transport.Loop().Stop) }

func (n *node) observe(event journal.Event) {
	if event.Kind == journal.KindTree {
		n.tidyTimer.After(tidyDelay)
	}
	for _, o := range n.observers {
		o.Observe(event)
	}
}

func (n *node) observeChanges(changes *journal.Changes) {
	for _, o := range n.observers {
		o.ObserveChanges(changes)
	}
}

func (n *node) add(o observer) {
	n.observers, n.closers = append(n.observers, o), append(n.closers, o.Close)
}

func (n *node) closeReports() {
	for _, closeIt := range slices.Backward(n.closers) {
		closeIt()
	}
}

// startReports starts the log, without which nothing runs, and the rest where it can.
func (n *node) startReports(console io.Writer) error {
	log, err := report.NewLog(n.transport, console, n.transport.LogLevel())
	if err != nil {
		return err
	}
	n.add(log)
	loop := n.transport.Loop()
	say := func(level journal.Level, format string, args ...any) {
		event := journal.Event{Kind: journal.KindNotice, Level: level, Reason: fmt.Sprintf(format, args...)}
		loop.Post(func() { log.Observe(event) })
	}
	// The reports below close after the loop has stopped, and may still have something to say.
	n.closers = append(n.closers, func() { loop.RunFor(0) })

	if topics, err := report.NewTopics(n.transport, n.executor); err == nil {
		n.add(topics)
	} else {
		say(journal.Warning, "not publishing ~/status and ~/changes: %v", err)
	}
	if diagnostics, err := report.NewDiagnostics(n.transport, n.executor); err == nil {
		n.closers = append(n.closers, diagnostics.Close)
	} else {
		say(journal.Warning, "not publishing /diagnostics: %v", err)
	}

	config := monitor.Config{
		Address:     n.executor.Parameter("monitor_address").(string),
		RecordLimit: n.executor.Parameter("record_limit_mb").(int64) * 1e6,
		Snapshot:    func(reply func(journal.Snapshot)) { loop.Post(func() { reply(n.executor.Snapshot()) }) },
		Warn:        func(text string) { say(journal.Warning, "%s", text) },
	}
	if n.executor.Parameter("record").(bool) {
		config.RecordDir = cmp.Or(n.executor.Parameter("record_dir").(string), monitor.DefaultRecordDir())
	}
	watcher := monitor.Start(config)
	n.add(watcher)
	if url := watcher.URL(); url != "" {
		say(journal.Info, "web view at %s", url)
	}
	if path := watcher.RecordingPath(); path != "" {
		say(journal.Info, "recording to %s", path)
	}
	return nil
}
