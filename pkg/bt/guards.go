package bt

import (
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/bt/script"
)

// guardKinds are in the order in which they are checked, and addScripts needs _while last.
// Unknown never excuses work and never permits it.
var guardKinds = [...]struct {
	attribute string
	verdicts  verdicts
}{
	{"_failureIf", verdicts{script.True: Failure, script.Undecided: Failure}},
	{"_successIf", verdicts{script.True: Success}},
	{"_skipIf", verdicts{script.True: Skipped}},
	{whileAttribute, verdicts{script.False: Skipped, script.Undecided: Failure}},
}

const (
	whileAttribute   = "_while"
	recheckAttribute = "_recheck"
)

var (
	postAttributes     = [...]string{"_onSuccess", "_onFailure", "_onHalted", "_post"}
	scriptAttributes   = slices.Concat(guardAttributes(), postAttributes[:])
	reservedAttributes = slices.Concat(guardAttributes(), []string{recheckAttribute, "_autoremap"}, postAttributes[:])
)

func guardAttributes() (names []string) {
	for _, kind := range guardKinds {
		names = append(names, kind.attribute)
	}
	return names
}

// ReservedAttribute returns the guard, post script or flag that name spells but for its case and
// its underscores, such as "_failureIf" for "failure_if", or "" if there is none.
func ReservedAttribute(name string) string {
	name = strings.ReplaceAll(name, "_", "")
	for _, reserved := range reservedAttributes {
		if strings.EqualFold(name, reserved[1:]) {
			return reserved
		}
	}
	return ""
}

// guarded wraps the behavior of a node that has scripts in its attributes. No other node pays for them.
type guarded struct {
	inner                                  behavior
	onStart, whileRunning                  []code
	onSuccess, onFailure, onHalt, onFinish *code
	refusal                                *code // the guard that gave the latest answer
}

// isScript reports whether a is a guard or a post script.
// Editors write empty attributes for the scripts that a node does not have.
func isScript(a attribute) bool {
	return a.Name[0] == '_' && a.Value != "" && slices.Contains(scriptAttributes, a.Name)
}

func (b *builder) addScripts(n *node) {
	count := 0
	for _, a := range n.element.Attrs {
		if isScript(a) {
			count++
		}
	}
	if count == 0 {
		return
	}
	codes := make([]code, 0, count)
	compile := func(attribute string, v verdicts) *code {
		source, _ := n.element.Attr(attribute)
		if source == "" {
			return nil
		}
		codes = append(codes, code{attribute: attribute, verdicts: v})
		c := &codes[len(codes)-1]
		b.compile(n, c, source)
		return c
	}
	for i := range guardKinds {
		compile(guardKinds[i].attribute, guardKinds[i].verdicts)
	}
	g := &guarded{inner: n.behavior, onStart: codes, whileRunning: codes}
	// Either all guards are checked again, or none, or only _while, which is the last.
	for len(g.whileRunning) > 0 && !n.rechecks(g.whileRunning[0].attribute) {
		g.whileRunning = g.whileRunning[1:]
	}
	for i, post := range [...]**code{&g.onSuccess, &g.onFailure, &g.onHalt, &g.onFinish} {
		*post = compile(postAttributes[i], verdicts{})
	}
	n.behavior = g
}

// rechecks reports whether the guard in that attribute is checked while n runs.
func (n *node) rechecks(attribute string) bool {
	return !n.typ.Irrevocable && (n.recheck || attribute == whileAttribute)
}

func (n *node) unguarded() behavior {
	if g, ok := n.behavior.(*guarded); ok {
		return g.inner
	}
	return n.behavior
}

func (g *guarded) tick(n *node) Status {
	guards := g.onStart
	if n.running {
		guards = g.whileRunning
	}
	s := Idle
	for i := range guards {
		guard := &guards[i]
		if s = guard.run(n); s != Idle {
			if n.running {
				n.halt(n.blameGuard(guard))
			}
			g.refusal = guard
			n.answer(s)
			g.refusal = nil
			break
		}
	}
	if s == Idle {
		s = g.inner.tick(n)
	}
	switch {
	case s == Success && g.onSuccess != nil:
		g.onSuccess.run(n)
	case s == Failure && g.onFailure != nil:
		g.onFailure.run(n)
	}
	if g.onFinish != nil && s.finished() {
		g.onFinish.run(n)
	}
	return s
}

// blameGuard returns the reason for a halt that a guard of n caused.
func (n *node) blameGuard(guard *code) string {
	if !n.tree.tracking {
		return ""
	}
	return guard.explain(n.blame(""))
}

func (g *guarded) halted(n *node) {
	g.inner.halted(n)
	if g.onHalt != nil {
		g.onHalt.run(n)
	}
}

func (g *guarded) explain(n *node) string {
	if g.refusal != nil {
		return g.refusal.explain("")
	}
	return g.inner.explain(n)
}
