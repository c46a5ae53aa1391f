package lint

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

// gate is a control that lets work run without asking a condition again, or at all, until it is over.
type gate struct{ control, work int }

var noGate = gate{none, none}

// span is the nodes from one index up to another.
type span struct{ from, to int }

// signal is something that a condition looks at: an input or, since not all say what they read, its own type.
type signal struct {
	name    string
	isInput bool
}

// findUncheckedConditions warns where "all is well" from a safety condition lets work start, and
// nothing looks at the same signal while that work runs. The opposite answer, which starts a
// response such as going home, is rightly checked once.
func (in *inspection) findUncheckedConditions() {
	work := in.finderOf(mayBeWork)
	gates := in.gates(work)
	type suspect struct {
		condition int
		gate
	}
	suspects := map[int][]suspect{} // by the work
	whenWell := map[[2]string]bt.Status{}
	for i := range in.nodes {
		n := &in.nodes[i]
		if gates[i] == [2]gate{noGate, noGate} || !isCondition(n) || decidesRecheck(n) {
			continue
		}
		sort := [2]string{n.ID}
		if test := ownTest(n); test != nil {
			sort[1] = test.Script
		}
		well, known := whenWell[sort]
		if !known {
			well = answerWhenWell(n)
			whenWell[sort] = well
		}
		if well == bt.Idle {
			continue
		}
		if g := gates[i][side(well)]; g != noGate && (g.work > i || !judgesAResult(n)) {
			suspects[g.work] = append(suspects[g.work], suspect{i, g})
		}
	}
	if len(suspects) == 0 {
		return
	}
	watchedUntil, watches := map[signal]int{}, in.watches(work)
	for i := range in.nodes {
		for _, w := range watches[i] {
			watchedUntil[w.signal] = max(watchedUntil[w.signal], w.until)
		}
		for _, s := range suspects[i] {
			if !slices.ContainsFunc(signalsOf(&in.nodes[s.condition]), func(s signal) bool { return watchedUntil[s] > i }) {
				in.warnOfGate(s.condition, s.gate)
			}
		}
	}
}

// judgesAResult reports whether a condition looks only at keys, which the work before it may have to write first.
func judgesAResult(condition *bt.NodeInfo) bool {
	return len(condition.Reads) > 0 && !slices.ContainsFunc(condition.Reads, isInput)
}

// side is the index of Success or Failure in a pair.
func side(s bt.Status) int { return int(s - bt.Success) }

// gates returns, for each node's success and failure, the gate that this answer opens.
func (in *inspection) gates(work finder) [][2]gate {
	gates := make([][2]gate, len(in.nodes))
	gates[0] = [2]gate{noGate, noGate}
	// An undeclared leaf before a condition may only fetch what that tests.
	knownWork := in.finderOf(func(n *bt.NodeInfo) bool { return takesTime(n) && mayBeWork(n) })
	for i := range in.nodes {
		n, above := &in.nodes[i], gates[i]
		control, isInTurn := controlsInTurn[base(n)]
		for k, child := range n.Children {
			opened := [2]gate{noGate, noGate}
			switch id := base(n); {
			case isInTurn:
				opened = above
				if later := work.first(in.end[child], in.end[i]); later != none && control.reactive != "" {
					opened[side(control.proceed)] = gate{i, later}
				} else if later != none {
					opened[side(control.proceed)] = noGate
				} else if earlier := knownWork.first(i, child); earlier != none && control.reactive == "" {
					opened[side(control.proceed)] = gate{i, earlier}
				}
			case isParallel(n):
				opened = above
				beside := work.first(in.end[child], in.end[i])
				if beside == none {
					beside = knownWork.first(i, child)
				}
				for answer, goesOn := range goesOnAfter(n) {
					if goesOn && beside != none {
						opened[answer] = gate{i, beside}
					}
				}
			case id == "IfThenElse" && k == 0:
				for branch := 1; branch < min(len(n.Children), 3); branch++ {
					if later := work.first(n.Children[branch], in.end[n.Children[branch]]); later != none {
						opened[branch-1] = gate{i, later}
					}
				}
			case id == "Inverter":
				opened = [2]gate{above[1], above[0]}
			case id == "SubTree":
				opened = above
			}
			gates[child] = opened
		}
	}
	return gates
}

func isParallel(n *bt.NodeInfo) bool { return base(n) == "Parallel" || base(n) == "ParallelAll" }

// goesOnAfter reports whether a parallel node is sure to keep its other children running after one
// success, and after one failure.
func goesOnAfter(n *bt.NodeInfo) [2]bool {
	if n.Base == "ParallelAll" {
		return [2]bool{true, true}
	}
	count := func(port string, absent int) int {
		k := absent
		if text, given := n.Attributes[port]; given {
			k, _ = strconv.Atoi(text) // 0 for a key
		}
		if k < 0 {
			k += len(n.Children) + 1
		}
		return k
	}
	toSucceed, toFail := count("success_count", -1), count("failure_count", 1)
	return [2]bool{toSucceed > 1, toFail > 1 && 0 < toSucceed && toSucceed < len(n.Children)}
}

// watch says that a signal is looked at on every tick while any node before until runs.
type watch struct {
	signal
	until int
}

// watches returns the watches by the node where they begin.
func (in *inspection) watches(work finder) map[int][]watch {
	watches := map[int][]watch{}
	add := func(signals []signal, over span) {
		for _, s := range signals {
			watches[over.from] = append(watches[over.from], watch{s, over.to})
		}
	}
	ticksDuring := make([]span, len(in.nodes)) // the nodes that may be running when a node is ticked afresh
	for i := range in.nodes {
		n, whole := &in.nodes[i], span{i, in.end[i]}
		if ticksDuring[i] != (span{}) && (isCondition(n) || len(n.Guards) > 0) {
			add(signalsOf(n), ticksDuring[i])
		}
		for _, guard := range n.Guards {
			if guard.Rechecked {
				add(inputsAmong(guard.Reads), whole)
			}
		}
		if isSwitch(n) {
			add(inputsAmong(n.Reads), whole)
		}
		control, isInTurn := controlsInTurn[base(n)]
		for k, child := range n.Children {
			during := ticksDuring[i]
			switch id := base(n); {
			case isInTurn && control.reactive == "", id == "WhileDoElse" && k == 0, n.Unknown:
				during = during.including(span{in.end[child], in.end[i]})
			case isParallel(n) && in.mayRun(child) && work.first(child, in.end[child]) == none:
				during = during.including(whole) // a loop that does nothing but watch
			}
			ticksDuring[child] = during
		}
	}
	return watches
}

func (s span) including(other span) span {
	switch {
	case other.from == other.to:
		return s
	case s == span{}:
		return other
	default:
		return span{min(s.from, other.from), max(s.to, other.to)}
	}
}

func signalsOf(n *bt.NodeInfo) []signal {
	if ownTest(n) != nil || !isCondition(n) {
		return inputsAmong(n.Reads)
	}
	return append(inputsAmong(n.Reads), signal{name: n.Base})
}

func inputsAmong(reads []bt.KeyUse) []signal {
	var signals []signal
	for _, use := range reads {
		if isInput(use) {
			signals = append(signals, signal{use.Key, true})
		}
	}
	return signals
}

func (in *inspection) warnOfGate(condition int, g gate) {
	w := in.warn(condition, ruleNotRechecked, in.name(condition))
	if w == nil {
		return
	}
	w.Message = fmt.Sprintf("%s is checked once: %s never rechecks it while %s runs",
		in.name(condition), in.nameFrom(condition, g.control), in.nameFrom(condition, g.work))
	n := &in.nodes[g.control]
	switch control, isInTurn := controlsInTurn[n.Base]; {
	case isParallel(n):
		w.Fix = fmt.Sprintf("test it in a ReactiveSequence, above the %s or the action", n.ID)
	case !isInTurn:
		w.Fix = "use WhileDoElse"
	case control.reactive == "":
		w.Message = fmt.Sprintf("%s is checked too late: %s never reaches it while %s runs",
			in.name(condition), in.nameFrom(condition, g.control), in.nameFrom(condition, g.work))
		w.Fix = "move it above the action"
	default:
		w.Fix = fmt.Sprintf("put it in a %s, above a plain %s of the actions", control.reactive, n.ID)
	}
	w.Fix += `, or give it _recheck="false" if once is enough`
}

// findUncheckedGuards warns of a guard that looks as if it would stop work on bad news from an
// input, and that on_start keeps from doing so.
func (in *inspection) findUncheckedGuards() {
	if in.Preconditions != bt.OnStart {
		return
	}
	work := in.finderOf(mayBeWork)
	for i := range in.nodes {
		n, action := &in.nodes[i], work.first(i, in.end[i])
		for _, guard := range n.Guards {
			stops := guard.Attribute == "_failureIf" || base(n) == "Precondition" && refusals[guard.Attribute].answer == 0
			if !stops || guard.Rechecked || action == none || decidesRecheck(n) || !slices.ContainsFunc(guard.Reads, isInput) {
				continue
			}
			if w := in.warn(i, ruleNotRechecked, guard.Script); w != nil {
				w.Message = fmt.Sprintf("%s=%q is checked once under on_start, and does not stop %s when it is running",
					guard.Attribute, guard.Script, in.nameFrom(i, action))
				w.Fix = `add _recheck="true", or _recheck="false" if once is enough`
			}
		}
	}
}
