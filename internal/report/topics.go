package report

import (
	"maps"
	"reflect"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// batchTime is how long events gather before they are published, which keeps
// the work away from the tick that caused them.
const batchTime = 20 * time.Millisecond

// Source is the executor, as its reports see it.
type Source interface {
	Stamp() time.Time
	State() *journal.State
	Ticks() journal.Ticks
	Problems() []journal.Problem
}

// Topics publishes ~/status and ~/changes.
type Topics struct {
	source          Source
	status, changes ros.Publisher
	timer           *ros.Timer

	lastStatus ros.Message
	listened   bool // whether ~/changes had a subscriber when this batch began
	batch      []any
}

// NewTopics advertises the topics. It fails where this package's interfaces are not installed.
func NewTopics(transport ros.Transport, source Source) (*Topics, error) {
	status, err := advertise(transport, "~/status", "bt_executor/msg/TreeStatus", ros.QoS{Latched: true, Depth: 1})
	if err != nil {
		return nil, err
	}
	changes, err := advertise(transport, "~/changes", "bt_executor/msg/Changes", ros.QoS{Depth: 100})
	if err != nil {
		status.Close()
		return nil, err
	}
	t := &Topics{source: source, status: status, changes: changes}
	t.timer = transport.Loop().NewTimer(t.publish)
	return t, nil
}

// Observe takes in an event.
func (t *Topics) Observe(event journal.Event) {
	if t.beginBatch(); t.listened {
		t.batch = append(t.batch, ros.Message{
			"stamp": ros.TimeMessage(t.source.Stamp()), "kind": string(event.Kind), "name": event.Name,
			"status": event.Status, "reason": event.Reason, "node": int64(event.Node), "goal": event.Goal,
		})
	}
}

// ObserveChanges is Observe for the changes of a tick.
func (t *Topics) ObserveChanges(changes *journal.Changes) {
	if t.beginBatch(); t.listened {
		for _, change := range changes.List {
			t.Observe(changes.Event(change))
		}
	}
}

func (t *Topics) beginBatch() {
	if !t.timer.Pending() {
		t.timer.After(batchTime)
		t.listened = t.changes.Subscribers() > 0
	}
}

// publish ignores errors: the same events are in the log and the recording.
func (t *Topics) publish() {
	if len(t.batch) > 0 {
		_ = t.changes.Publish(ros.Message{"changes": t.batch})
		t.batch = nil
	}
	status := statusMessage(t.source.State())
	if !reflect.DeepEqual(status, t.lastStatus) {
		t.lastStatus = maps.Clone(status)
		status["stamp"] = ros.TimeMessage(t.source.Stamp())
		_ = t.status.Publish(status)
	}
}

func statusMessage(state *journal.State) ros.Message {
	status := ros.Message{"phase": state.Phase.Status, "reason": state.Phase.Reason}
	tree := state.Tree.Tree
	if tree == nil || state.Phase.Name == "" {
		return status
	}
	running := []string{}
	for i := range state.Nodes {
		if state.Nodes[i].Status == bt.Running.String() && tree.Nodes[i].IsLeaf() {
			running = append(running, tree.Nodes[i].Name)
		}
	}
	status["tree_id"], status["tree_file"], status["tree_hash"], status["running"] = tree.ID, tree.File, tree.Hash, running
	return status
}

// Close publishes what is left.
func (t *Topics) Close() {
	t.timer.Stop()
	t.publish()
	t.status.Close()
	t.changes.Close()
}
