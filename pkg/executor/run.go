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
	// failed is the latest failure of a leaf that came with a reason.
	failed bt.Change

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

// noteFailures keeps the reason of the last leaf among changes to have failed with one.
func (r *run) noteFailures(changes []bt.Change) {
	for i := range changes {
		if change := &changes[i]; change.Status == bt.Failure && change.Reason != "" {
			if node := &r.description.Nodes[change.Node]; node.IsLeaf() && !r.description.IsInverted(node) {
				r.failed = *change
			}
		}
	}
}

// lastFailure describes the latest failure that came with a reason, if there was one.
func (r *run) lastFailure() string {
	if r.failed.Reason == "" {
		return ""
	}
	return r.description.Nodes[r.failed.Node].Name + " failed: " + r.failed.Reason
}

func (r *run) blackboard() []journal.Entry {
	var entries []journal.Entry
	for key, value := range r.tree.Entries() {
		entries = append(entries, journal.Entry{Key: key, Value: value.Any()})
	}
	slices.SortFunc(entries, func(a, b journal.Entry) int { return strings.Compare(a.Key, b.Key) })
	return entries
}
