package lint

import (
	"fmt"
	"slices"
)

// findRestartedActions warns where a reactive parent can reach a later child only through one that
// takes time. Each time the later child is running, the earlier one starts again and halts it.
//
// A child that can also pass at once, such as Fallback(IsDocked, Dock), is the usual way to write
// "make sure that", and is fine. So is any child of a PipelineSequence, which halts nothing.
func (in *inspection) findRestartedActions() {
	actions := in.finderOf(takesTime)
	for i := range in.nodes {
		switch n := &in.nodes[i]; base(n) {
		case "ReactiveSequence", "ReactiveFallback":
			proceed, victim := only(controlsInTurn[n.Base].proceed), none
			for _, child := range slices.Backward(n.Children) {
				if victim != none && in.isSlowTo(child, proceed) && !in.instant[child].may(skipped) {
					in.warnOfRestart(child, victim, actions)
				}
				if in.mayRun(child) {
					victim = child
				}
			}
		case "WhileDoElse":
			for k, chosenBy := range []answers{success, failure} {
				if k+1 < len(n.Children) && in.isSlowTo(n.Children[0], chosenBy) && in.mayRun(n.Children[k+1]) {
					in.warnOfRestart(n.Children[0], n.Children[k+1], actions)
				}
			}
		}
	}
}

// isSlowTo reports whether a node can give that answer, but never on the tick that starts it.
func (in *inspection) isSlowTo(node int, answer answers) bool {
	return in.eventual[node].may(answer) && !in.instant[node].may(answer) && in.instant[node].may(running)
}

func (in *inspection) mayRun(node int) bool {
	return in.eventual[node].may(running) && !isCondition(&in.nodes[node])
}

func (in *inspection) warnOfRestart(child, victim int, actions finder) {
	w := in.warn(child, ruleRestarted, in.name(child))
	if w == nil {
		return
	}
	parent, culprit := &in.nodes[in.nodes[child].Parent], in.name(child)
	if action := actions.first(child, in.end[child]); action != none && action != child {
		culprit += ", with " + in.nameFrom(child, action) + " in it,"
	}
	w.Message = fmt.Sprintf("%s takes more than one tick, so %s restarts it on every tick after it ends, and that halts %s",
		culprit, parent.ID, in.nameFrom(child, victim))
	w.Fix = map[string]string{
		"ReactiveSequence": "put the two in a plain Sequence, or test a condition here",
		"ReactiveFallback": "put the two in a plain Fallback, or test a condition here",
		"WhileDoElse":      "use IfThenElse, or test a condition here",
	}[parent.Base]
}
