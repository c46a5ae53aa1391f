package rosleaves

import (
	"slices"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/input"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/outbox"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/spec"
)

// Host is what the leaves run on. Every field is required.
type Host struct {
	Transport ros.Transport
	// Clock gives the age of data, and the time of now().
	Clock *ros.Clock
	Goals *action.Tracker
	Emit  func(journal.Event)
	// Wake says that something arrived or expired, so that Changed is worth asking.
	// It is called on the loop, and must return without ticking.
	Wake func()
}

// Leaves are the declared inputs and leaves, with the state that outlives a tree.
//
// The host calls Refresh and BeginTick before each tick, and Flush after each
// tick, halt and pause. In a steady tick none of them allocates.
type Leaves struct {
	catalog *catalog
	// base has the inputs and constants; the leaves are registered for each mission.
	base     *bt.Registry
	registry *bt.Registry

	host   Host
	store  *input.Store
	outbox *outbox.Outbox
	groups map[string]string // by the actions' resolved names

	missions []*Mission // the connected ones
	memory   verdictMemory

	// tick counts ticks, and asked holds the conditions that the last one read.
	tick  uint64
	asked []*condition
	// ended is set when a goal or a call of a running leaf has ended since the last tick.
	ended bool
}

// New checks a config against the interface types, and declares it on a clone
// of base. Its error is a bt.Errors. A type that is not installed is an error
// only for a tree that uses it.
func New(c *Config, base *bt.Registry, types ros.Types) (*Leaves, error) {
	return newLeaves(c, base, types, nil)
}

func newLeaves(c *Config, base *bt.Registry, types ros.Types, errs []*spec.Error) (*Leaves, error) {
	l := &Leaves{catalog: newCatalog(c.file, types), base: base.Clone()}
	for name, value := range l.catalog.constants {
		l.base.Constant(name, bt.ValueOf(value))
	}
	for name := range l.catalog.inputs {
		l.base.Input(name)
	}
	l.catalog.describeValues(l.base)
	var clashes []*spec.Error
	l.registry, clashes = l.catalog.register(l.base, nil)
	if errs = slices.Concat(errs, l.catalog.errs, clashes); len(errs) > 0 {
		return nil, treeErrors(errs)
	}
	return l, nil
}

// Registry describes all node types, constants and inputs. Its trees can be
// checked but not ticked, and lack the files' blackboard entries: see Build.
func (l *Leaves) Registry() *bt.Registry { return l.registry }

// Warnings lists the types that the user's files name but that are not installed, and names that look misspelt.
func (l *Leaves) Warnings() bt.Errors { return treeErrors(l.catalog.warnings) }

// Blackboard returns the entries that the files give every tree.
func (l *Leaves) Blackboard() map[string]bt.Value { return l.catalog.blackboard(nil) }

// Place returns one of the files' places as a PoseStamped, or nil. It must not be changed.
func (l *Leaves) Place(name string) ros.Message { return l.catalog.atlas.Places[name] }

// Route returns the PoseStamped messages of one of the files' routes, or nil. They must not be changed.
func (l *Leaves) Route(name string) []any { return l.catalog.atlas.Routes[name] }

// Start attaches the leaves to a transport. It subscribes to nothing yet.
func (l *Leaves) Start(host Host) {
	l.host = host
	l.store = input.NewStore(input.Host{Transport: host.Transport, Clock: host.Clock, Emit: host.Emit, Wake: host.Wake})
	l.outbox = outbox.New(host.Transport, host.Emit)
}

// Close releases all that is left on the transport, and drops what has not been sent.
func (l *Leaves) Close() {
	if l.store == nil {
		return
	}
	for len(l.missions) > 0 {
		l.missions[0].Close()
	}
	l.store.Close()
	l.outbox.Close()
}

// Refresh takes in the latest values and expiries. Until the next call, every leaf and script sees the same world.
func (l *Leaves) Refresh() {
	if !l.store.Refresh() {
		return
	}
	for _, m := range l.missions {
		m.exposeInputs()
	}
	for _, v := range l.memory.watched {
		v.update()
	}
}

// Changed reports whether a condition that the last tick read would now answer
// differently, or a goal or call of a running leaf has ended. Call Refresh first.
func (l *Leaves) Changed() bool {
	return l.ended || slices.ContainsFunc(l.asked, (*condition).wouldChange)
}

// BeginTick forgets what the last tick read.
func (l *Leaves) BeginTick() {
	clear(l.asked)
	l.tick, l.asked, l.ended = l.tick+1, l.asked[:0], false
}

// Flush sends what the leaves asked for: cancels and goals, then the work of
// on_halt, then calls and messages.
func (l *Leaves) Flush() {
	l.host.Goals.Flush()
	l.outbox.Flush()
}

// Busy reports whether there is on_halt work, or a message, that shutdown should wait for.
func (l *Leaves) Busy() bool { return l.outbox.Busy() }

// Inputs lists the inputs that connected trees read, by name.
func (l *Leaves) Inputs() []journal.Input {
	l.Refresh()
	return l.store.Snapshot()
}

// Problems lists unknown inputs, publishers that cannot be heard, and missing services.
func (l *Leaves) Problems() []journal.Problem {
	l.Refresh()
	return append(l.store.Problems(), l.outbox.Problems()...)
}

// noteEnd asks for a tick, because a leaf has news.
func (l *Leaves) noteEnd() {
	l.ended = true
	l.host.Wake()
}
