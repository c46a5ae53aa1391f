package lint

import (
	"strings"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

// none stands for no node.
const none = -1

// shape is what several rules need to know about a tree, worked out in one pass from the leaves up.
// Nodes are in depth-first order, so node i and all below it are the indexes from i up to end[i].
type shape struct {
	nodes []bt.NodeInfo
	end   []int
	// eventual holds the answers that a node may ever give, and instant those that it may give on the
	// tick that starts it. Both err on the side of too many.
	eventual, instant []answers
}

func newShape(nodes []bt.NodeInfo) *shape {
	count := len(nodes)
	s := &shape{nodes, make([]int, count), make([]answers, count), make([]answers, count)}
	for i := count - 1; i >= 0; i-- {
		n := &nodes[i]
		if s.end[i] = i + 1; len(n.Children) > 0 {
			s.end[i] = s.end[n.Children[len(n.Children)-1]]
		}
		s.eventual[i] = forecast{of: s.eventual}.node(n)
		s.instant[i] = forecast{of: s.instant, firstTick: true}.node(n)
	}
	return s
}

// finder answers in constant time where the next node of some sort is.
type finder []int

func (s *shape) finderOf(wanted func(*bt.NodeInfo) bool) finder {
	next := make(finder, len(s.nodes)+1)
	next[len(s.nodes)] = len(s.nodes)
	for i := len(s.nodes) - 1; i >= 0; i-- {
		if next[i] = next[i+1]; wanted(&s.nodes[i]) {
			next[i] = i
		}
	}
	return next
}

// first returns the first such node among the indexes from from up to to, or none.
func (f finder) first(from, to int) int {
	if f[from] < to {
		return f[from]
	}
	return none
}

// base returns the type that decides what a node does, or "" if that is not known.
func base(n *bt.NodeInfo) string {
	if n.Unknown {
		return ""
	}
	return n.Base
}

// inTurn describes a control that ticks its children one after the other.
type inTurn struct {
	proceed  bt.Status // the answer that moves on to the next child
	reactive string    // the control that is like it but starts over on every tick; "" if it does so itself
	yields   bool      // it spends a tick between children
}

var controlsInTurn = map[string]inTurn{
	"Sequence":           {proceed: bt.Success, reactive: "ReactiveSequence"},
	"AsyncSequence":      {proceed: bt.Success, reactive: "ReactiveSequence", yields: true},
	"SequenceWithMemory": {proceed: bt.Success, reactive: "ReactiveSequence", yields: true},
	"ReactiveSequence":   {proceed: bt.Success},
	"PipelineSequence":   {proceed: bt.Success},
	"Fallback":           {proceed: bt.Failure, reactive: "ReactiveFallback"},
	"AsyncFallback":      {proceed: bt.Failure, reactive: "ReactiveFallback", yields: true},
	"ReactiveFallback":   {proceed: bt.Failure},
}

// takesTime reports whether n is a leaf that is known to answer RUNNING.
func takesTime(n *bt.NodeInfo) bool { return n.Kind == bt.Action && !n.Unknown }

// mayBeWork reports whether n is, or may be, a leaf whose work goes on until it is halted.
func mayBeWork(n *bt.NodeInfo) bool {
	return n.Kind == bt.Action && !n.Irrevocable && base(n) != "Sleep" && !isCondition(n)
}

// isCondition also takes an undeclared leaf for one if it is named like a question.
func isCondition(n *bt.NodeInfo) bool {
	return n.Kind == bt.Condition || n.Unknown && n.Kind == bt.Action && wordsOf(n.ID)["is"]
}

// literal returns the text of a port that the tree gives a fixed value.
func literal(n *bt.NodeInfo, port string) (string, bool) {
	text, given := n.Attributes[port]
	_, isKey := bt.KeyIn(port, text)
	return strings.TrimSpace(text), given && !isKey
}

// portOf returns the port that n's type declares under that name, or nil.
func portOf(n *bt.NodeInfo, name string) *bt.Port {
	for i := range n.Ports {
		if n.Ports[i].Name == name {
			return &n.Ports[i]
		}
	}
	return nil
}

// decidesRecheck reports whether the author has said on n whether it is to be checked again.
func decidesRecheck(n *bt.NodeInfo) bool {
	_, said := n.Attributes["_recheck"]
	return said
}
