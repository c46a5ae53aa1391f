package scenario

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/pkg/journal"
)

// idle is the status of a node that has not been ticked yet.
const idle = "IDLE"

// nodeRecord is a node of a tree that has run, and what it has done.
type nodeRecord struct {
	journal.Node
	parent *nodeRecord
	// status is its last answer, or journal.Halted.
	status string
	experience
}

func (w *world) recordTree(tree *journal.Tree) {
	first := len(w.allNodes)
	for _, n := range tree.Nodes {
		record := &nodeRecord{Node: n, status: idle}
		if n.Parent >= 0 {
			record.parent = w.allNodes[first+n.Parent]
		}
		w.allNodes = append(w.allNodes, record)
	}
	w.treeNodes = w.allNodes[first:]
}

// is reports whether the node goes by a name: its own, its type's, or one of
// those after an ancestor's and a slash.
func (n *nodeRecord) is(name string) bool {
	above, ok := n.cutOwnName(name)
	for ancestor := n.parent; ok && above != "" && ancestor != nil; ancestor = ancestor.parent {
		above, _ = ancestor.cutOwnName(above)
	}
	return ok && above == ""
}

// cutOwnName takes the node's name or type off the end of a path, if it is there.
func (n *nodeRecord) cutOwnName(path string) (above string, ok bool) {
	for _, own := range []string{n.Name, n.Type} {
		if path == own {
			return "", true
		}
		if above, ok := strings.CutSuffix(path, own); ok && len(above) > 1 && strings.HasSuffix(above, "/") {
			return above[:len(above)-1], true
		}
	}
	return path, false
}

func (c *compiler) nodeProbe(n *yaml.Node, f fields) probe {
	name, key := c.text(n), c.oneOf(f, "is", "becomes")
	if key == "" {
		c.errorf(n, "say what the node \"is\" or \"becomes\", such as \"is: RUNNING\"")
	}
	statuses := []string{"RUNNING", "SUCCESS", "FAILURE", "SKIPPED", journal.Halted}
	if key == "is" {
		statuses = append(statuses, idle)
	}
	status := c.choice(f[key], statuses...)
	c.claim(n, func(w *world) string {
		if slices.ContainsFunc(w.allNodes, func(node *nodeRecord) bool { return node.is(name) }) {
			return ""
		}
		return fmt.Sprintf("the tree has no node %q%s", name, hint(name, "it has", w.nodeNames(false)))
	})

	verb := map[string]string{"is": "be", "becomes": "become"}[key]
	p := probe{
		text: name + " to " + verb + " " + status, noText: name + " not to " + verb + " " + status, stream: nodeChanges,
		about:    func(s *sighting) bool { return s.node.is(name) },
		matches:  func(s *sighting) bool { return s.status == status },
		describe: func(s *sighting) string { return "a change of " + s.node.Name + " to " + s.status },
	}
	if key == "is" {
		p.holds = func(w *world) bool { return slices.Contains(w.statuses(name), status) }
		p.actual = func(w *world) string { return "it is " + listed(w.statuses(name)) }
	}
	return p
}

// statuses returns those of the current tree's nodes that go by a name. Several
// are idle only if all are.
func (w *world) statuses(name string) []string {
	var statuses []string
	for _, node := range w.treeNodes {
		if node.status != idle && !slices.Contains(statuses, node.status) && node.is(name) {
			statuses = append(statuses, node.status)
		}
	}
	if len(statuses) == 0 {
		return []string{idle}
	}
	return statuses
}

func (w *world) nodeNames(leavesOnly bool) []string {
	var names []string
	for _, node := range w.allNodes {
		if node.IsLeaf() || !leavesOnly {
			names = append(names, node.Name, node.Type)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// anyAttribute reports whether an attribute of a node has a value that fits.
func (w *world) anyAttribute(fits func(value string) bool) bool {
	for _, node := range w.allNodes {
		for name, value := range node.Attributes {
			if value == "{=}" || value == "=" {
				value = name
			}
			if name != "name" && fits(value) {
				return true
			}
		}
	}
	return false
}
