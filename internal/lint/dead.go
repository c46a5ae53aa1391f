package lint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

// deadBranch is a node that can never be ticked.
type deadBranch struct {
	node       int
	andLater   bool // nor can the siblings after it
	cause, fix string
}

// findDeadBranches warns of each branch that can never run, and of nothing inside it.
func (in *inspection) findDeadBranches() {
	resumeAt := map[int]int{} // by the first node of each dead stretch
	for i := 0; i < len(in.nodes); i++ {
		if end, isDead := resumeAt[i]; isDead {
			i = end - 1
			continue
		}
		for _, dead := range in.deadBranches(&in.nodes[i]) {
			subject := in.name(dead.node)
			if resumeAt[dead.node] = in.end[dead.node]; dead.andLater && in.end[dead.node] < in.end[i] {
				resumeAt[dead.node], subject = in.end[i], subject+" and what follows it"
			}
			if w := in.warn(dead.node, ruleNeverRuns, subject); w != nil {
				w.Message, w.Fix = subject+" can never run, because "+dead.cause, dead.fix
			}
			if dead.node == i {
				i = in.end[i] - 1
			}
		}
	}
}

// deadBranches returns n itself, or those of its children that it never ticks.
func (in *inspection) deadBranches(n *bt.NodeInfo) []deadBranch {
	for _, guard := range n.Guards {
		if refusal, ok := refusals[guard.Attribute]; ok && guard.Constant && guard.Value == refusal.when {
			return []deadBranch{{node: n.Index, cause: "its " + constantCause(&guard), fix: "test a key, or remove the node"}}
		}
	}
	if len(n.Children) == 0 {
		return nil
	}
	if control, ok := controlsInTurn[base(n)]; ok {
		return in.deadAfterBlocker(n.Children, control.proceed)
	}
	switch base(n) {
	case "IfThenElse", "WhileDoElse":
		return slices.Concat(in.deadUnless(n, 1, bt.Success), in.deadUnless(n, 2, bt.Failure))
	case "RecoveryNode":
		if dead := deadByCount(n, 1, "number_of_retries"); dead != nil {
			return dead
		}
		return in.deadUnless(n, 1, bt.Failure)
	case "TryCatch":
		return in.deadAfterBlocker(n.Children[:len(n.Children)-1], bt.Success)
	case "Repeat":
		return deadByCount(n, 0, "num_cycles")
	case "RetryUntilSuccessful":
		return deadByCount(n, 0, "num_attempts")
	case "Precondition":
		if test := ownTest(n); test != nil && test.Constant && !test.Value {
			return []deadBranch{{node: n.Children[0], cause: "the Precondition's " + constantCause(test), fix: "test a key, or remove both"}}
		}
	}
	if isSwitch(n) {
		return deadCases(n)
	}
	return nil
}

func constantCause(g *bt.Guard) string {
	return fmt.Sprintf("%s=%q is always %t", g.Attribute, g.Script, g.Value)
}

var verbs = map[bt.Status]string{bt.Success: "succeeds", bt.Failure: "fails"}

// deadAfterBlocker looks for a child that never lets its parent move on.
func (in *inspection) deadAfterBlocker(children []int, proceed bt.Status) []deadBranch {
	for k := 1; k < len(children); k++ {
		blocker, dead := children[k-1], children[k]
		if a := in.eventual[blocker]; !a.may(only(proceed) | skipped) {
			fix := "put that one last, or remove one of the two"
			if a.may(running) && !a.may(success|failure) {
				fix = "that one never ends, so put it last, or run the two in a Parallel"
			}
			andLater := in.end[children[len(children)-1]] == in.end[in.nodes[dead].Parent]
			return []deadBranch{{dead, andLater, in.nameFrom(dead, blocker) + " before it never " + verbs[proceed], fix}}
		}
	}
	return nil
}

// deadUnless looks at the child of n that runs only when the first gives the needed answer.
func (in *inspection) deadUnless(n *bt.NodeInfo, child int, needed bt.Status) []deadBranch {
	first := n.Children[0]
	if child >= len(n.Children) || in.eventual[first].may(only(needed)) {
		return nil
	}
	dead := n.Children[child]
	return []deadBranch{{node: dead, cause: in.nameFrom(dead, first) + " never " + verbs[needed], fix: "change that node, or remove this branch"}}
}

func deadByCount(n *bt.NodeInfo, child int, port string) []deadBranch {
	if count, _ := literal(n, port); count != "0" || child >= len(n.Children) {
		return nil
	}
	return []deadBranch{{node: n.Children[child], cause: fmt.Sprintf("%s has %s=\"0\"", n.ID, port), fix: "give a count of 1 or more"}}
}

func deadCases(n *bt.NodeInfo) []deadBranch {
	readsKey := slices.ContainsFunc(n.Reads, func(use bt.KeyUse) bool { return !strings.HasPrefix(use.Attribute, "_") })
	if variable, fixed := literal(n, "variable"); fixed && !readsKey && len(n.Children) > 1 {
		dead := n.Children[0]
		if firstCase, _ := literal(n, "case_1"); firstCase == variable {
			dead = n.Children[1]
		}
		return []deadBranch{{
			node:  dead,
			cause: fmt.Sprintf("%s compares the fixed text %q, and so always takes the same child", n.ID, variable),
			fix:   fmt.Sprintf("to read a key, write variable=%q", "{"+variable+"}"),
		}}
	}
	var dead []deadBranch
	earlier := map[string]string{}
	for k, child := range n.Children[:len(n.Children)-1] {
		port := "case_" + strconv.Itoa(k+1)
		if value, given := n.Attributes[port]; given && value != "{=}" && earlier[value] != "" {
			dead = append(dead, deadBranch{node: child, cause: port + " is the same as " + earlier[value], fix: "give each case its own value"})
		} else if given {
			earlier[value] = port
		}
	}
	return dead
}
