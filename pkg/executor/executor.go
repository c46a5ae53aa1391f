// Package executor runs behavior trees on a ros.Transport. It ticks one tree at
// a fixed rate and on events, swaps and pauses it by parameter, and leaves no
// goal running when it stops.
//
// The same executor runs on real DDS and in simulations. It has no goroutine of
// its own: call its methods on the transport's Loop.
package executor

import (
	"cmp"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
	"github.com/bt-executor/bt_executor/pkg/ros/param"
	"github.com/bt-executor/bt_executor/pkg/rosleaves"
)

// pollPeriod is how often the executor looks at something it is waiting for.
const pollPeriod = 10 * time.Millisecond

const noTreeReason = "no tree_file is set, so nothing runs until that parameter or an ExecuteTree goal names a tree"

// Config describes an executor. Only Transport is required.
type Config struct {
	Transport ros.Transport
	// Registry holds the node types written in Go. Nil means the built-in ones.
	Registry *bt.Registry
	// Parameters are set on top of the transport's overrides.
	Parameters map[string]any
	// ReadTree reads tree_file. Nil means bt.ReadFile.
	ReadTree func(path string, o bt.Options) (*bt.Document, error)
	// Substitute replaces leaves with stubs, as in bt.Options.
	Substitute func(bt.NodeInfo) *bt.NodeType
	// Observe is told of every event, from when the loop runs. It must not block.
	Observe func(journal.Event)
	// ObserveChanges, if set, takes the KindNode events in Observe's place, a tick's at a time, which is far cheaper.
	ObserveChanges func(*journal.Changes)
	// AfterTick is called after each tick and its events.
	AfterTick func()
	// Exit is called when a tree has ended and on_finish is "exit".
	Exit func(succeeded bool)
	// Seed makes goal ids repeat from run to run. Zero makes them random.
	Seed uint64
}

// Executor hosts one tree at a time.
type Executor struct {
	config     Config
	loop       *ros.Loop
	clock      *ros.Clock
	goals      *action.Tracker
	leaves     *rosleaves.Leaves
	parameters *param.Server
	settings   settings
	requests   *requestServer
	schedule   *schedule
	journal    eventLog

	// current is the tree that took over last, even if it has ended.
	current *run
	// candidate is loaded, and takes over once its inputs have arrived.
	candidate      *run
	candidateTimer *ros.Timer
	// swaps holds the change of tree that is under way, then those that wait for it.
	swaps []func(done func())

	// A tree's time is the clock's, less the time spent paused.
	pausedAt, pausedFor time.Duration

	stopping bool
	// afterStop is what Shutdown's callers asked for; nil once it has been done.
	afterStop []func()
}

// New starts an executor. A bad parameter, leaves file or first tree is an error.
func New(config Config) (_ *Executor, err error) {
	config.Registry = cmp.Or(config.Registry, bt.NewRegistry())
	if config.ReadTree == nil {
		config.ReadTree = bt.ReadFile
	}
	loop := config.Transport.Loop()
	e := &Executor{config: config, loop: loop, clock: ros.NewClock(loop)}
	e.journal.open(loop, e.clock, config)
	e.schedule = newSchedule(loop, e.clock, e.tick, e.answersChanged)
	e.candidateTimer = loop.NewTimer(e.considerCandidate)
	defer func() {
		if err != nil {
			e.release()
		}
	}()

	if err := e.serveParameters(); err != nil {
		return nil, err
	}
	if err := e.startLeaves(); err != nil {
		return nil, err
	}
	if err := e.checkBlackboard(e.settings); err != nil {
		return nil, err
	}
	if e.requests, err = serveRequests(e); err != nil {
		return nil, err
	}
	if e.settings.treeFile == "" {
		e.enter(journal.PhaseIdle, noTreeReason)
		return e, nil
	}
	first, err := e.load(e.settings.source())
	if err != nil {
		return nil, err
	}
	if err := first.mission.Connect(); err != nil {
		return nil, err
	}
	e.propose(first)
	return e, nil
}

func (e *Executor) startLeaves() (err error) {
	transport := e.config.Transport
	if e.leaves, err = rosleaves.Load(e.config.Registry, transport.Types(), e.settings.leavesFiles...); err != nil {
		return err
	}
	e.goals, err = action.NewTracker(transport, action.Config{
		HandoverTimeout: e.settings.handoverTimeout,
		ServerTimeout:   e.settings.serverTimeout,
		Seed:            e.config.Seed,
		Emit:            e.journal.emit,
	})
	if err != nil {
		return err
	}
	e.leaves.Start(rosleaves.Host{
		Transport: transport, Clock: e.clock, Goals: e.goals, Emit: e.journal.emit, Wake: e.schedule.wake,
	})
	return nil
}

// Stamp is ROS time: the wall clock's, or the simulator's.
func (e *Executor) Stamp() time.Time { return e.clock.Stamp() }

// Snapshot returns the executor's state. Any goroutine may read the result.
func (e *Executor) Snapshot() journal.Snapshot {
	return journal.Snapshot{
		Time:       e.clock.Now(),
		State:      e.State().Clone(),
		Inputs:     e.leaves.Inputs(),
		Blackboard: e.blackboard(),
		Ticks:      e.Ticks(),
		Problems:   e.Problems(),
	}
}

// blackboard lists the current tree's entries, sorted by key.
func (e *Executor) blackboard() []journal.Entry {
	if e.current == nil {
		return nil
	}
	return e.current.blackboard()
}

// Tree returns the current tree, or nil. It is only to be looked at, and only from the loop.
func (e *Executor) Tree() *bt.Tree {
	if e.current == nil {
		return nil
	}
	return e.current.tree
}

// State is what the events so far add up to. It is valid until the next.
func (e *Executor) State() *journal.State { return e.journal.currentState() }

// Ticks counts the ticks so far.
func (e *Executor) Ticks() journal.Ticks { return e.schedule.ticks }

// Problems lists what is wrong now: unknown inputs, missing servers, stuck cancels.
func (e *Executor) Problems() []journal.Problem {
	return append(e.leaves.Problems(), e.goals.Problems()...)
}

// Shutdown halts the tree, waits up to shutdown_timeout for its goals to end,
// releases what the executor holds on the transport, and calls done.
func (e *Executor) Shutdown(done func()) {
	if e.stopping && e.afterStop == nil {
		e.loop.Post(done)
		return
	}
	e.afterStop = append(e.afterStop, done)
	if e.stopping {
		return
	}
	e.stopping = true
	e.enter(journal.PhaseStopping, "")
	e.dropCandidate("the executor is shutting down")
	e.halt("the executor is shutting down")
	e.awaitGoals(func(ended bool) {
		if !ended {
			e.journal.notice(journal.Error, "stopping after %v with %d goals that have not ended; the next run will cancel them",
				e.settings.shutdownTimeout, e.goals.Live())
		}
		e.enter(journal.PhaseStopped, "")
		e.release()
		for _, done := range e.afterStop {
			e.loop.Post(done)
		}
		e.afterStop = nil
	})
}

// awaitGoals calls done once no goal is live and on_halt work is through, or
// after shutdown_timeout. It uses steady time, which a simulator cannot pause.
func (e *Executor) awaitGoals(done func(ended bool)) {
	deadline := e.loop.Now() + e.settings.shutdownTimeout
	var poll *ros.Timer
	poll = e.loop.After(0, func() {
		ended := e.goals.Live() == 0 && !e.leaves.Busy()
		if ended || e.loop.Now() >= deadline {
			done(ended)
		} else {
			poll.After(pollPeriod)
		}
	})
}

// release closes whatever New has opened so far.
func (e *Executor) release() {
	e.schedule.stop()
	e.candidateTimer.Stop()
	if e.current != nil {
		e.current.mission.Close()
	}
	if e.requests != nil {
		e.requests.close()
	}
	if e.goals != nil {
		e.leaves.Close()
		e.goals.Close()
	}
	if e.parameters != nil {
		e.parameters.Close()
	}
	e.clock.FollowLoop()
}
