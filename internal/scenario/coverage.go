package scenario

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/journal"
)

// cannotFail lists the built-in nodes that no scenario could make fail.
var cannotFail = []string{"AlwaysSuccess", "ForceSuccess", "Sleep", "Script", "SetBlackboard", "UnsetBlackboard"}

// experience is what a node has been through.
type experience struct {
	ran, lasted, failed, halted bool
}

func (e *experience) count(status string) {
	e.add(experience{ran: status != "SKIPPED", lasted: status == "RUNNING", failed: status == "FAILURE", halted: status == journal.Halted})
}

func (e *experience) add(other experience) {
	*e = experience{e.ran || other.ran, e.lasted || other.lasted, e.failed || other.failed, e.halted || other.halted}
}

// place is a node as it is written, however often its subtree is used.
type place struct {
	file           string
	line           int
	nodeType, name string
}

// Coverage adds up what runs have done to the nodes of their trees. The zero value is empty.
type Coverage struct {
	nodes map[place]experience
}

// Add takes in a run.
func (c *Coverage) Add(r Result) {
	if c.nodes == nil {
		c.nodes = map[place]experience{}
	}
	for _, node := range r.nodes {
		at := place{node.File, node.Line, node.Type, node.Name}
		sum := c.nodes[at]
		sum.add(node.experience)
		c.nodes[at] = sum
	}
}

// Write lists the nodes that never ran, never failed or were never halted, and sums them up.
func (c *Coverage) Write(out io.Writer) {
	places := slices.SortedFunc(maps.Keys(c.nodes), func(a, b place) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line), cmp.Compare(a.name, b.name), cmp.Compare(a.nodeType, b.nodeType))
	})
	var ran, failed, halted share
	for _, at := range places {
		node := c.nodes[at]
		gaps := slices.Concat(
			ran.count(true, node.ran, "never ran"),
			failed.count(!slices.Contains(cannotFail, at.nodeType), node.failed, "never failed"),
			// Only a node that takes time can be halted.
			halted.count(node.lasted, node.halted, "was never halted"),
		)
		if !node.ran {
			gaps = gaps[:1]
		}
		if len(gaps) > 0 {
			fmt.Fprintln(out, lineError(at.file, at.line, "%s %s", at.name, strings.Join(gaps, " and ")))
		}
	}
	fmt.Fprintf(out, "Coverage: %d of %d nodes ran, %d of %d failed, %d of %d were halted.\n",
		ran.did, ran.could, failed.did, failed.could, halted.did, halted.could)
}

type share struct{ did, could int }

// count returns the gap, if there is one.
func (s *share) count(could, did bool, gap string) []string {
	if !could {
		return nil
	}
	if s.could++; !did {
		return []string{gap}
	}
	s.did++
	return nil
}
