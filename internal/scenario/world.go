package scenario

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/internal/sim"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/executor"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
)

const tooMuchWork = "this takes the run past the %d ticks and messages that it may have; lower a rate, or shorten it"

// world is one run of a scenario: the executor and all that surrounds it.
type world struct {
	*Scenario
	record
	playback Playback
	loop     *ros.Loop
	network  *loopback.Network
	executor *executor.Executor
	robot    *sim.Robot // nil without one
	topics   map[string]*topic
	servers  map[endpoint]*server
	stubbed  map[string]*stub
	opened   map[string]bool

	keyWatches map[*keyPattern]*keyWatch
	shapes     shapes

	// allNodes are those of every tree that has run, and treeNodes the current tree's.
	allNodes, treeNodes []*nodeRecord
	phase               journal.Event
	errorsSeen          int
	workDone            int

	// line is that of the step being run.
	line int
	// done, while not nil, is what pass is waiting for.
	done               func() bool
	whenSettled, atEnd []func()
	failure            *failure
	// interrupted is set when the run is ended from outside, and judged once its verdict is in.
	interrupted, judged bool
}

// failure is the first thing that went wrong.
type failure struct {
	line  int
	text  string
	notes []string
}

func (s *Scenario) newWorld(playback Playback) (*world, error) {
	w := &world{
		Scenario: s, playback: playback, loop: ros.NewVirtualLoop(), line: s.Line,
		topics: map[string]*topic{}, servers: map[endpoint]*server{}, stubbed: map[string]*stub{}, opened: map[string]bool{},
		keyWatches: map[*keyPattern]*keyWatch{}, shapes: shapes{catalog: s.catalog, misfits: map[*yaml.Node]string{}},
	}
	if playback.RealTime {
		w.loop = ros.NewLoop()
	}
	w.network = loopback.New(w.loop, s.catalog.types)
	var err error
	if s.robot != nil {
		w.robot, err = sim.New(sim.Config{Transport: w.network.Node("/robot", nil), Settings: s.robot, Emit: w.emit, AfterStep: w.afterStep})
		if err != nil {
			return nil, err
		}
	}
	if err := errors.Join(w.openTopics(), w.openServers()); err != nil {
		return nil, err
	}
	for name, plan := range s.stubs {
		w.stubbed[name] = &stub{name: name}
		w.stubbed[name].learn(plan.answers)
	}
	w.executor, err = executor.New(executor.Config{
		Transport:  spy{w.network.Node(executorName, nil), w},
		Registry:   s.nodes,
		Parameters: maps.Clone(s.parameters),
		ReadTree:   s.readTree,
		Substitute: w.substitute,
		Observe:    w.observe,
		AfterTick:  w.afterStep,
		Seed:       1,
	})
	return w, err
}

func (s *Scenario) readTree(path string, options bt.Options) (*bt.Document, error) {
	if path == s.File && s.inlineTree != nil {
		return bt.Parse(path, s.inlineTree, options)
	}
	return bt.ReadFile(path, options)
}

// play runs the steps and returns the verdict.
func (w *world) play(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() {
		w.loop.Post(func() {
			w.interrupted = true
			w.review()
		})
	})()
	for _, step := range w.steps {
		if !w.over() {
			w.line = step.line
			step.run(w)
		}
	}
	w.settle()
	for _, check := range w.atEnd {
		check()
	}
	w.judged = true
	return errors.Join(w.shapes.err(w.File), w.verdict())
}

// verdict puts a misspelt name before the failure that it is likely to have caused.
func (w *world) verdict() error {
	var errs []error
	allTreesKnown := len(w.allNodes) > 0 && (!w.swapsTrees || !w.over())
	for _, c := range w.claims {
		if text := c.check(w); text != "" && allTreesKnown {
			errs = append(errs, lineError(w.File, c.line, "%s", text))
		}
	}
	switch {
	case len(errs) > 0:
		return errors.Join(errs...)
	case w.failure != nil && w.aimless:
		return fmt.Errorf("%s: %s", w.File, w.failure.text)
	case w.failure != nil:
		lines := append([]string{lineError(w.File, w.failure.line, "%s", w.failure.text).Error()}, w.failure.notes...)
		return errors.New(strings.Join(lines, "\n  "))
	case len(w.allNodes) == 0 && !w.interrupted && !w.aimless:
		return lineError(w.File, w.Line, "the scenario ended before the tree started, so it proves nothing: %s", w.phase.Reason)
	}
	return nil
}

// shutDown halts the tree, and waits for its goals to end.
func (w *world) shutDown() {
	stopped := false
	w.executor.Shutdown(func() {
		stopped = true
		w.loop.Stop()
	})
	for !stopped {
		w.loop.Run()
	}
}

func (w *world) over() bool { return w.failure != nil || w.interrupted }

func (w *world) treeEnded() bool {
	return w.phase.Status == journal.PhaseSucceeded || w.phase.Status == journal.PhaseFailed || w.phase.Status == journal.PhaseError
}

// pass lets d go by, or less if done comes true or the run is over. It ends with an instant that is complete.
func (w *world) pass(d time.Duration, done func() bool) {
	if done == nil {
		done = func() bool { return false }
	}
	end := w.loop.Now() + d
	if !w.playback.RealTime {
		end = min(end, Longest+1)
	}
	for w.settle(); !w.over() && !done() && w.loop.Now() < end; w.settle() {
		w.done = done
		w.loop.RunFor(end - w.loop.Now())
		w.done = nil
	}
	if w.loop.Now() > Longest && !w.playback.RealTime {
		w.fail("the scenario has run for the %s that it may last", short(Longest))
	}
}

// settle does all that is due now.
func (w *world) settle() {
	w.loop.RunFor(0)
	for _, check := range w.whenSettled {
		check()
	}
	w.whenSettled = nil
}

// review ends a pass that has no more reason to go on.
func (w *world) review() {
	if w.done != nil && (w.over() || w.done()) {
		w.done = nil
		w.loop.Stop()
	}
}

func (w *world) fail(format string, args ...any) bool { return w.failAt(w.line, format, args...) }

// failAt reports whether this is the failure that counts.
func (w *world) failAt(line int, format string, args ...any) bool {
	if w.over() || w.judged {
		return false
	}
	w.failure = &failure{line: line, text: fmt.Sprintf(format, args...)}
	w.review()
	return true
}

func (w *world) check(err error) {
	if err != nil {
		w.fail("%v", err)
	}
}

// work counts a tick or a message.
func (w *world) work() {
	if w.workDone++; w.workDone == mostWork && !w.playback.RealTime {
		w.fail(tooMuchWork, mostWork)
	}
}

func (w *world) afterStep() {
	w.work()
	w.tell(steps, nil)
	w.review()
}

func (w *world) see(s sighting) {
	w.add(s, w.loop.Now())
	w.review()
}

// announce puts a line into the timeline.
func (w *world) announce(name, format string, args ...any) {
	w.emit(journal.Event{Kind: journal.KindNotice, Level: journal.Info, Name: name, Reason: fmt.Sprintf(format, args...)})
}

// emit passes on an event that is not the executor's.
func (w *world) emit(event journal.Event) {
	event.Time, event.Date = w.loop.Now(), w.loop.Date()
	w.playback.Observe(event)
}

// observe takes in the executor's events.
func (w *world) observe(event journal.Event) {
	w.playback.Observe(event)
	if w.judged {
		return
	}
	switch event.Kind {
	case journal.KindTree:
		w.recordTree(event.Tree)
	case journal.KindNode:
		node := w.treeNodes[event.Node]
		node.status = event.Status
		node.count(event.Status)
		w.see(sighting{stream: nodeChanges, node: node, status: event.Status})
	case journal.KindPhase:
		w.phase = event
		w.see(sighting{stream: phases, status: event.Status, value: event})
		if event.Status == journal.PhaseError {
			if w.errorsSeen++; w.errorsSeen > w.expectedErrors {
				w.fail("the tree broke: %s", event.Reason)
			}
		}
	}
	if event.Level != journal.Detail {
		w.see(sighting{stream: logLines, value: event})
	}
}
