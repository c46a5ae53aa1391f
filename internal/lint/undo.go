package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

// findSelfUndoingGuards warns of a guard that is checked while its node runs, and that the node's own
// work may turn: through a key that it writes, or, for a _skipIf, through the world.
func (in *inspection) findSelfUndoingGuards() {
	timed := in.finderOf(takesTime)
	work := in.finderOf(func(n *bt.NodeInfo) bool { return takesTime(n) || mayBeWork(n) })
	// The walk goes backwards, so for each key this is the first write at or after the present node.
	// A write by a post script happens when its node ends, and so counts as one by the node after it.
	nextWrite := map[string]write{}
	for i := len(in.nodes) - 1; i >= 0; i-- {
		n := &in.nodes[i]
		for _, use := range n.Writes {
			if !use.Uncertain && !strings.HasPrefix(use.Attribute, "_") {
				nextWrite[use.Key] = write{by: i, before: i}
			}
		}
		for _, guard := range n.Guards {
			if guard.Rechecked && (!decidesRecheck(n) || guard.Attribute == "_while") && !in.warnOfOwnWrite(i, guard, nextWrite, work) {
				in.warnOfSkip(i, guard, timed)
			}
		}
		for _, use := range n.Writes {
			if next, ok := nextWrite[use.Key]; strings.HasPrefix(use.Attribute, "_") && (!ok || next.before > in.end[i]) {
				nextWrite[use.Key] = write{by: i, before: in.end[i]}
			}
		}
	}
}

// write is a node's write of a key, which the nodes from an index on may see.
type write struct{ by, before int }

func (in *inspection) warnOfOwnWrite(node int, guard bt.Guard, nextWrite map[string]write, work finder) bool {
	for _, use := range guard.Reads {
		next, written := nextWrite[use.Key]
		if !written {
			continue
		}
		// A write after the last action does no harm, since there is nothing left to halt.
		halted := work.first(next.before, in.end[node])
		if halted == none {
			continue
		}
		if w := in.warn(node, ruleSelfUndoing, guard.Attribute+guard.Script); w != nil {
			w.Message = fmt.Sprintf("%s=%q may undo its own action: %s writes %q, and the guard then halts %s",
				guard.Attribute, guard.Script, in.nameFrom(node, next.by), use.Name, in.nameFrom(node, halted))
			if w.Fix = recheckFix; guard.Attribute == "_while" {
				w.Fix = "write the key after the last action, or guard with another key"
			}
		}
		return true
	}
	return false
}

const recheckFix = `add _recheck="false" to check it only at the start, or _recheck="true" if the halt is meant`

func (in *inspection) warnOfSkip(node int, guard bt.Guard, timed finder) {
	action := timed.first(node, in.end[node])
	mayChange := slices.ContainsFunc(guard.Reads, func(use bt.KeyUse) bool { return use.Source != bt.FromConstant })
	if guard.Attribute != "_skipIf" || action == none || !mayChange {
		return
	}
	if w := in.warn(node, ruleSelfUndoing, guard.Attribute+guard.Script); w != nil {
		w.Message = fmt.Sprintf("_skipIf=%q may undo its own action: it is checked on every tick, and halts %s half way if that makes it true",
			guard.Script, in.nameFrom(node, action))
		w.Fix = recheckFix
	}
}
