package rosleaves

import (
	"errors"
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/input"
)

// Mission is a tree together with its hold on the ROS graph.
type Mission struct {
	Tree   *bt.Tree
	leaves *Leaves

	// The leaves add to these as they are built. Connecting uses up the first.
	onConnect []func() error
	onClose   []func()

	connected, closed bool
	// inputs are those acquired by Connect, and exposed those that scripts and ports can read.
	inputs  []*input.Input
	exposed []exposedInput
}

type exposedInput struct {
	source *input.Input
	target *bt.Input
	seen   uint64
}

// Build makes a tree that can use the leaves. It touches no transport, and may
// run on another goroutine beside a ticking tree. Its error is a bt.Errors.
func (l *Leaves) Build(d *bt.Document, o bt.Options) (*Mission, error) {
	m := &Mission{leaves: l}
	registry, _ := l.catalog.register(l.base, m) // New has reported what can go wrong here
	o.Blackboard = l.catalog.blackboard(o.Blackboard)
	var err error
	if m.Tree, err = registry.Build(d, o); err != nil {
		return nil, err
	}
	var errs bt.Errors
	var exposures []func() error
	for _, name := range m.Tree.Inputs() {
		if fault := l.InputFault(name); fault != "" {
			reader := m.firstReader(name)
			errs = append(errs, &bt.Error{File: reader.File, Line: reader.Line, Path: reader.Path, Message: fault})
		} else if declared := l.catalog.inputs[name]; declared != nil {
			exposures = append(exposures, func() error { return m.expose(name, declared.definition) })
		}
	}
	if len(errs) > 0 {
		return nil, errs
	}
	m.onConnect = append(exposures, m.onConnect...)
	return m, nil
}

// InputFault says why no tree can read an input, such as that its type is not installed. It is "" if trees can.
func (l *Leaves) InputFault(name string) string {
	if declared := l.catalog.inputs[name]; declared != nil && declared.definition == nil {
		return "the input " + name + " cannot be used: " + inOneLine(declared.errs).Error()
	}
	return ""
}

func (m *Mission) firstReader(inputName string) bt.NodeInfo {
	nodes := m.Tree.Nodes()
	return nodes[max(0, slices.IndexFunc(nodes, func(node bt.NodeInfo) bool {
		return slices.ContainsFunc(node.Reads, func(use bt.KeyUse) bool { return use.Source == bt.FromInput && use.Key == inputName })
	}))]
}

// Connect subscribes to what the tree reads and makes its clients and
// publishers, sharing those of other missions. Call Close even if it fails.
func (m *Mission) Connect() error {
	for {
		if more, err := m.ConnectNext(); !more {
			return err
		}
	}
}

// ConnectNext does one step of Connect, and reports whether to go on. DDS takes
// its time over each, so a host that is ticking another tree spreads them out.
func (m *Mission) ConnectNext() (more bool, err error) {
	l := m.leaves
	if l.store == nil || m.closed {
		return false, errors.New("a mission connects after its leaves have started, and before it is closed")
	}
	if !m.connected {
		m.connected, l.missions = true, append(l.missions, m)
	}
	if len(m.onConnect) == 0 {
		m.onConnect = nil
		m.exposeInputs()
		return false, nil
	}
	step := m.onConnect[0]
	m.onConnect = m.onConnect[1:]
	err = step()
	return err == nil, err
}

// expose lets scripts and ports read an input.
func (m *Mission) expose(name string, d *input.Definition) error {
	source, err := m.acquire(d, "")
	if err != nil {
		reader := m.firstReader(name)
		return bt.Errors{{File: reader.File, Line: reader.Line, Path: reader.Path, Message: "input " + name + ": " + err.Error()}}
	}
	m.exposed = append(m.exposed, exposedInput{source: source, target: m.leaves.base.Input(name)})
	return nil
}

// acquire holds an input until the mission closes.
func (m *Mission) acquire(d *input.Definition, topic string) (*input.Input, error) {
	in, err := m.leaves.store.Acquire(d, topic)
	switch {
	case err != nil:
	case slices.Contains(m.inputs, in):
		in.Release()
	default:
		m.inputs = append(m.inputs, in)
	}
	return in, err
}

func (m *Mission) exposeInputs() {
	for i := range m.exposed {
		if e := &m.exposed[i]; e.seen != e.source.Version() {
			e.seen = e.source.Version()
			e.target.Set(treeValue(e.source.Current()))
		}
	}
}

func treeValue(value any) bt.Value {
	if _, unknown := value.(formula.Unknown); unknown {
		return bt.Unknown()
	}
	return bt.ValueOf(value)
}

// Waiting lists the inputs that have had no message, and have been subscribed
// for less than timeout on the steady clock. One with an initial value is waited
// for only as long as a message that is already there could take.
func (m *Mission) Waiting(timeout time.Duration) []string {
	var names []string
	for _, in := range m.inputs {
		names = in.Awaited(names, timeout)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Close releases what Connect took; halt the tree first. Values and hysteresis
// live on, and the work of on_halt still goes out. Closing twice is harmless.
func (m *Mission) Close() {
	if m.closed {
		return
	}
	l := m.leaves
	m.connected, m.closed = false, true
	for _, release := range m.onClose {
		release()
	}
	for _, in := range m.inputs {
		in.Release()
	}
	m.inputs = nil
	l.missions = remove(l.missions, m)
	l.asked = slices.DeleteFunc(l.asked, func(c *condition) bool { return c.mission == m })
}
