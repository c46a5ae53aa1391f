package journal

import (
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

// Changes are the KindNode events of one moment, as the tree gave them. A
// restless tree has dozens in a tick, and making an Event of each would cost
// many times the tick, so that is left to whoever needs one, when it does.
type Changes struct {
	Time time.Duration
	Date time.Time
	Tree *Tree
	// List is reused by the next tick.
	List []bt.Change
}

// Event returns the event for one of the list.
func (c *Changes) Event(change bt.Change) Event {
	status := change.Status.String()
	if change.Halted {
		status = Halted
	}
	return Event{
		Time: c.Time, Date: c.Date, Kind: KindNode, Level: c.Level(change),
		Node: change.Node, Name: c.Tree.Nodes[change.Node].Name, Status: status, Reason: change.Reason,
	}
}

// Level judges whether a change belongs in the log: a condition that turned,
// and an action that failed or was halted, with their reasons.
func (c *Changes) Level(change bt.Change) Level {
	if change.Reason == "" {
		return Detail
	}
	node, failed := &c.Tree.Nodes[change.Node], change.Status == bt.Failure
	notable := failed || node.Kind == NodeAction && change.Halted
	if node.Kind == NodeCondition {
		notable = !change.First || failed != c.Tree.IsInverted(node)
	}
	if notable {
		return Info
	}
	return Detail
}

// IsInverted reports whether the node's success, and not its failure, is the bad news.
func (t *Tree) IsInverted(node *Node) bool {
	return node.Parent >= 0 && t.Nodes[node.Parent].Type == "Inverter"
}
