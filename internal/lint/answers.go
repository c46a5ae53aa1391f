package lint

import (
	"strings"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

// answers is a set of statuses.
type answers uint8

const (
	running  answers = 1 << bt.Running
	success  answers = 1 << bt.Success
	failure  answers = 1 << bt.Failure
	skipped  answers = 1 << bt.Skipped
	anything         = running | success | failure | skipped
)

func only(s bt.Status) answers { return 1 << s }

// may reports whether a holds any of these.
func (a answers) may(these answers) bool { return a&these != 0 }

// replace returns a with to in place of any of from.
func (a answers) replace(from, to answers) answers {
	if a.may(from) {
		return a&^from | to
	}
	return a
}

// refusals are what a guard answers in place of its node, and the value of its script that makes it do so.
var refusals = map[string]struct {
	when   bool
	answer answers
}{
	"_failureIf": {true, failure}, "_successIf": {true, success}, "_skipIf": {true, skipped}, "_while": {false, skipped},
}

// forecast works out which answers a node may give, from those of its children.
type forecast struct {
	of        []answers
	firstTick bool // only the tick that starts the node counts
}

func (f forecast) node(n *bt.NodeInfo) answers {
	var byGuards answers
	for _, guard := range n.Guards {
		refusal, isAttribute := refusals[guard.Attribute]
		switch {
		case !isAttribute:
		case !guard.Constant && guard.Attribute == "_while":
			byGuards |= skipped | failure // the second for an unknown input
		case !guard.Constant:
			byGuards |= refusal.answer
		case guard.Value == refusal.when:
			return byGuards | refusal.answer
		}
	}
	switch {
	case n.Kind.IsLeaf():
		return byGuards | f.leaf(n)
	case len(n.Children) == 0: // a call of a tree that is missing, or another error
		return anything
	case n.Kind == bt.Control:
		return byGuards | f.control(n)
	default:
		return byGuards | f.decorator(n, f.of[n.Children[0]])
	}
}

func (f forecast) leaf(n *bt.NodeInfo) answers {
	test := ownTest(n)
	switch id := base(n); {
	case id == "AlwaysSuccess", id == "Script", id == "UnsetBlackboard", test != nil && test.Constant && test.Value:
		return success
	case id == "AlwaysFailure", test != nil && test.Constant:
		return failure
	case id == "SetBlackboard" && len(n.Reads) == 0:
		return success
	case id == "Sleep" && n.Attributes["msec"] == "0":
		return success
	case takesTime(n) && f.firstTick:
		return running
	case id == "Sleep":
		return running | success
	case n.Kind == bt.Action:
		return running | success | failure
	case n.Attributes["when_unknown"] != "":
		return anything
	default:
		return success | failure
	}
}

// ownTest returns the script of a ScriptCondition or a Precondition.
func ownTest(n *bt.NodeInfo) *bt.Guard {
	if last := len(n.Guards) - 1; last >= 0 && !strings.HasPrefix(n.Guards[last].Attribute, "_") {
		return &n.Guards[last]
	}
	return nil
}

func (f forecast) decorator(n *bt.NodeInfo, child answers) answers {
	switch base(n) {
	case "SubTree":
		return child
	case "Inverter":
		return child&^(success|failure) | (child&success).replace(success, failure) | (child&failure).replace(failure, success)
	case "ForceSuccess":
		return child.replace(failure, success)
	case "ForceFailure":
		return child.replace(success, failure)
	case "KeepRunningUntilFailure":
		return child.replace(success|skipped, running)
	case "Repeat":
		return repeated(child, success, n, "num_cycles")
	case "RetryUntilSuccessful":
		return repeated(child, failure, n, "num_attempts")
	case "Timeout":
		if f.firstTick {
			return child
		}
		return child.replace(running, running|failure)
	case "Delay", "RateController":
		if f.firstTick && base(n) == "Delay" {
			return running
		}
		return child | running
	case "Precondition":
		if otherwise := n.Attributes["else"]; n.ID == n.Base && (otherwise == "" || otherwise == "FAILURE") {
			return child | failure
		}
	}
	return anything
}

func repeated(child, again answers, n *bt.NodeInfo, port string) answers {
	switch count, fixed := literal(n, port); {
	case count == "-1":
		return child.replace(again, running)
	case fixed && count != "" && '1' <= count[0] && count[0] <= '9':
		return child.replace(again, again|running)
	default: // the count may be 0
		return child | again | running
	}
}

func (f forecast) control(n *bt.NodeInfo) answers {
	first := f.of[n.Children[0]]
	if control, ok := controlsInTurn[base(n)]; ok {
		result := f.inTurn(n.Children, only(control.proceed))
		// Version 3's SequenceStar goes on in the same tick.
		if !control.yields || len(n.Children) == 1 || n.ID == "SequenceStar" {
			return result
		}
		if base(n) == "SequenceWithMemory" && f.firstTick {
			result |= failure // it starts at the child that failed last time
		}
		if f.firstTick && !first.may(skipped) {
			result &^= only(control.proceed)
		}
		return result | running
	}
	var rest answers
	for _, child := range n.Children[1:] {
		rest |= f.of[child]
	}
	switch id := base(n); {
	case len(n.Children) == 1:
		return anything
	case id == "IfThenElse", id == "WhileDoElse":
		if len(n.Children) == 2 {
			return first.replace(success, rest)
		}
		return first.replace(success|failure, rest)
	case isSwitch(n):
		return first | rest
	case id == "RecoveryNode":
		return first.replace(failure, failure|running)
	case isParallel(n) && f.firstTick && first|rest == running:
		return running
	default:
		return anything
	}
}

func (f forecast) inTurn(children []int, proceed answers) answers {
	var result, atEnd answers = 0, skipped
	for _, child := range children {
		a := f.of[child]
		if result |= a &^ (proceed | skipped); !a.may(proceed | skipped) {
			return result
		}
		atEnd = atEnd&(proceed|a) | a&proceed
	}
	return result | atEnd
}

func isSwitch(n *bt.NodeInfo) bool {
	return len(base(n)) == len("Switch2") && strings.HasPrefix(n.Base, "Switch") && '2' <= n.Base[6] && n.Base[6] <= '6'
}
