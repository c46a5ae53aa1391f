// Package lint finds the mistakes in behavior trees without running them: the
// errors that keep a file from loading, and shapes that load but are unlikely
// to do what their author meant.
//
// A warning needs a harm that follows from the tree. Where that depends on
// something unknown, such as what an undeclared node does, there is none.
package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

// Severity says whether a finding keeps a tree from loading.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// The rules, as docs/check.md names them.
const (
	ruleLoad         = "load"
	ruleNeverWritten = "never-written"
	ruleHidesInput   = "hides-input"
	ruleNotAGuard    = "not-a-guard"
	ruleLostOutput   = "lost-output"
	ruleBadValue     = "bad-value"
	ruleNoSuchField  = "no-such-field"
	ruleNeverRuns    = "never-runs"
	ruleRestarted    = "restarted"
	ruleNotRechecked = "not-rechecked"
	ruleSelfUndoing  = "self-undoing"
)

// maxWarnings bounds the warnings of one rule about one tree.
const maxWarnings = 1000

// Finding is an error or a warning at a place in a file.
type Finding struct {
	File     string   `json:"file"`
	Line     int      `json:"line"` // 0 if the file could not be read
	Severity Severity `json:"severity"`
	Rule     string   `json:"rule"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix,omitempty"`

	subject string // tells apart the findings of one rule on one line
	// needsWholeTree marks a warning that a missing caller or a broken node could explain.
	needsWholeTree bool
}

// String returns the finding as one printable line that starts with FILE:LINE.
func (f Finding) String() string {
	text := f.Message
	if f.Severity == Warning {
		text = "warning: " + text
	}
	if f.Fix != "" {
		text += "; " + f.Fix
	}
	return journal.Printable((&bt.Error{File: f.File, Line: f.Line, Message: text}).Error())
}

// identity is the same for a finding however many calls of a subtree lead to it.
type identity struct {
	file          string
	line          int
	rule, subject string
}

func (f Finding) identity() identity { return identity{f.File, f.Line, f.Rule, f.subject} }

// Options tell the rules what a tree alone does not show.
type Options struct {
	// HostKeys are keys of the root blackboard that something other than the tree writes.
	HostKeys []string
	// Inputs and Constants are the registry's names for them.
	Inputs, Constants []string
	// Preconditions is the rule that the tree was built with.
	Preconditions bt.Rule
}

// Tree returns the warnings about a tree, each once, in the order of its files and lines.
// Its cost is linear in the number of nodes.
func Tree(tree *bt.Tree, o Options) []Finding {
	warnings := inspect(tree.Nodes(), o)
	slices.SortStableFunc(warnings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return warnings
}

// inspection is one run of the rules over one tree.
type inspection struct {
	*shape
	Options
	warnings []Finding
	seen     map[identity]bool
	counts   map[string]int // by rule
}

func inspect(nodes []bt.NodeInfo, o Options) []Finding {
	in := &inspection{shape: newShape(nodes), Options: o, seen: map[identity]bool{}, counts: map[string]int{}}
	if in.end[0] < len(nodes) {
		return nil // a BehaviorTree with several children, which is an error and has no meaning
	}
	in.findUnwrittenKeys()
	in.findHiddenInputs()
	in.findGuardsTakenForPorts()
	in.findLostOutputs()
	in.findBadValues()
	in.findMissingFields()
	in.findDeadBranches()
	in.findRestartedActions()
	in.findUncheckedConditions()
	in.findUncheckedGuards()
	in.findSelfUndoingGuards()
	return in.warnings
}

// warn adds a warning at a node for the caller to word. It returns nil for one that is already there.
func (in *inspection) warn(node int, rule, subject string) *Finding {
	n := &in.nodes[node]
	f := Finding{File: n.File, Line: n.Line, Severity: Warning, Rule: rule, subject: subject}
	if in.seen[f.identity()] || in.counts[rule] == maxWarnings {
		return nil
	}
	in.seen[f.identity()] = true
	in.counts[rule]++
	in.warnings = append(in.warnings, f)
	return &in.warnings[len(in.warnings)-1]
}

// name is how a message speaks of a node.
func (in *inspection) name(node int) string {
	switch n := &in.nodes[node]; {
	case n.Kind == bt.SubTree:
		return fmt.Sprintf("the subtree %q", n.ID)
	case n.Name != n.ID && n.Name != "":
		return fmt.Sprintf("%s %q", n.ID, n.Name)
	default:
		return n.ID
	}
}

// nameFrom also says where a node is, for a message that stands at another.
func (in *inspection) nameFrom(here, node int) string {
	n := &in.nodes[node]
	if n.File != in.nodes[here].File {
		return fmt.Sprintf("%s (%s:%d)", in.name(node), n.File, n.Line)
	}
	return fmt.Sprintf("%s (line %d)", in.name(node), n.Line)
}
