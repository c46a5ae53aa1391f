package bt

import "strings"

// Change is an answer that differs from that node's previous answer, or a halt.
// A tree whose nodes keep giving the same answers has none.
type Change struct {
	Node   int    // an index into Nodes
	Status Status // Idle for a halt
	Halted bool
	First  bool   // no answer came before it, or none since a halt
	Reason string // may be empty
}

// TrackChanges turns the recording of changes on or off. Once on, every node's first answer is a change.
func (t *Tree) TrackChanges(on bool) {
	if on && !t.tracking {
		for i := range t.nodes {
			t.nodes[i].last = Idle
		}
	}
	t.tracking = on
}

// Changes returns the changes since the last call, oldest first; a child's comes before its parent's.
// The next Tick or Halt reuses the slice.
func (t *Tree) Changes() []Change {
	changes := t.changes
	t.changes = t.changes[:0]
	return changes
}

//go:noinline
func (n *node) changed(s Status) {
	first := n.last == Idle
	n.last = s
	if n.tree.tracking {
		change := n.addChange(n.behavior.explain(n))
		change.Status, change.First = s, first
	}
}

// addChange returns a change to fill in where it lies. Copying one whose bytes were just written stalls the CPU.
func (n *node) addChange(reason string) *Change {
	t := n.tree
	t.changes = append(t.changes, Change{})
	change := &t.changes[len(t.changes)-1]
	change.Node, change.Reason = int(n.index), reason
	return change
}

type blameKey struct {
	node *node
	deed string
}

// blame returns the reason for a halt that n caused by deed, which is one of a few fixed texts or empty.
// Reasons are kept, so that a tree which switches branches on every tick does not allocate.
func (n *node) blame(deed string) string {
	t := n.tree
	if !t.tracking {
		return ""
	}
	reason, ok := t.blames[blameKey{n, deed}]
	if !ok {
		if t.blames == nil {
			t.blames = map[blameKey]string{}
		}
		reason = strings.TrimSuffix(n.path()+" "+deed, " ")
		t.blames[blameKey{n, deed}] = reason
	}
	return reason
}

var answered = [...]string{"", "answered RUNNING", "answered SUCCESS", "answered FAILURE", "answered SKIPPED"}

// blameAnswer returns the reason for a halt that n's latest answer caused.
func (n *node) blameAnswer() string { return n.blame(answered[n.last]) }
