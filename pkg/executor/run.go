package executor

import (
	"slices"
	"strings"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/rosleaves"
)

// run is one loaded tree, from its load until another replaces it.
type run struct {
	mission     *rosleaves.Mission
	tree        *bt.Tree
	description *journal.Tree
	// request is the ExecuteTree goal that asked for the tree; nil if a parameter did.
	request *request

	warnings []string

	// announced is set once the log has said which inputs the tree waits for.
	announced bool
	// ended is set once the tree has finished, broken or been halted for good.
	ended bool
	// answered says which nodes have given their first answer.
	answered []bool
	events   []journal.Event
	// lastFailure is the latest failure that came with a reason.
	lastFailure string

	// For on_finish "restart": when this pass began, the last rest after a
	// failure, and whether that rest is still going on.
	startedAt, rest time.Duration
	resting         bool
}

func newRun(mission *rosleaves.Mission, file, hash string) *run {
	tree := mission.Tree
	tree.TrackChanges(true)
	infos := tree.Nodes()
	nodes := make([]journal.Node, len(infos))
	for i, info := range infos {
		nodes[i] = journal.Node{
			Parent: info.Parent, Type: info.ID, Name: info.Name, Kind: nodeKinds[info.Kind],
			File: info.File, Line: info.Line, Attributes: info.Attributes,
		}
	}
	return &run{
		mission:     mission,
		tree:        tree,
		description: &journal.Tree{ID: tree.ID(), File: file, Hash: hash, Nodes: nodes},
		answered:    make([]bool, len(nodes)),
	}
}

var nodeKinds = map[bt.Kind]string{
	bt.Condition:  journal.NodeCondition,
	bt.SyncAction: journal.NodeAction,
	bt.Action:     journal.NodeAction,
	bt.Control:    journal.NodeControl,
	bt.Decorator:  journal.NodeDecorator,
	bt.SubTree:    journal.NodeSubTree,
}

// changes returns the tree's changes since the last call, which reuses the slice.
func (r *run) changes() []journal.Event {
	r.events = r.events[:0]
	for _, change := range r.tree.Changes() {
		r.events = append(r.events, r.event(change))
	}
	return r.events
}

// event turns a change into an event, and judges whether it belongs in the log:
// a condition that turned, and an action that failed or was halted, with their reasons.
func (r *run) event(change bt.Change) journal.Event {
	node := &r.description.Nodes[change.Node]
	event := journal.Event{
		Kind: journal.KindNode, Node: change.Node, Name: node.Name, Status: change.Status.String(), Reason: change.Reason,
	}
	first := !r.answered[change.Node]
	r.answered[change.Node] = true
	failed := change.Status == bt.Failure && !change.Halted
	if change.Halted {
		event.Status = journal.Halted
	}
	if change.Reason == "" {
		return event
	}
	switch {
	case node.Kind == journal.NodeCondition && (!first || failed != r.isInverted(node)):
		event.Level = journal.Info
	case node.Kind == journal.NodeAction && change.Halted:
		event.Level = journal.Info
	case node.Kind != journal.NodeCondition && failed:
		event.Level = journal.Info
	}
	if failed && node.IsLeaf() && !r.isInverted(node) {
		r.lastFailure = node.Name + " failed: " + change.Reason
	}
	return event
}

// isInverted reports whether the node's success, and not its failure, is the bad news.
func (r *run) isInverted(node *journal.Node) bool {
	return node.Parent >= 0 && r.description.Nodes[node.Parent].Type == "Inverter"
}

func (r *run) blackboard() []journal.Entry {
	var entries []journal.Entry
	for key, value := range r.tree.Entries() {
		entries = append(entries, journal.Entry{Key: key, Value: value.Any()})
	}
	slices.SortFunc(entries, func(a, b journal.Entry) int { return strings.Compare(a.Key, b.Key) })
	return entries
}
