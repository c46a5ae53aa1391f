package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

// findGuardsTakenForPorts warns of a guard or a post script without its underscore, on a node that
// takes any port. On other nodes that is an error.
func (in *inspection) findGuardsTakenForPorts() {
	users := map[string]finder{} // of a key that is spelt like the attribute
	for i := range in.nodes {
		n := &in.nodes[i]
		if n.Kind != bt.SubTree && !n.Unknown {
			continue
		}
		var suspects []string
		for name, text := range n.Attributes {
			if name[0] != '_' && text != "" && bt.ReservedAttribute(name) != "" && portOf(n, name) == nil {
				suspects = append(suspects, name)
			}
		}
		slices.Sort(suspects)
		for _, name := range suspects {
			meant := bt.ReservedAttribute(name)
			if users[meant] == nil {
				users[meant] = in.finderOf(func(n *bt.NodeInfo) bool { return usesKeyLike(n, meant) })
			}
			isPlainWord := meant == strings.ToLower(meant) // such as post, which an undeclared node may well have
			if n.Unknown && isPlainWord || users[meant].first(i+1, in.end[i]) != none {
				continue
			}
			if w := in.warn(i, ruleNotAGuard, name); w != nil {
				w.Message = fmt.Sprintf("%s is taken for a port of %s, and has no effect", name, in.name(i))
				w.Fix = "write " + meant
			}
		}
	}
}

// usesKeyLike reports whether n reads, writes or passes on a key that is spelt like a reserved attribute.
func usesKeyLike(n *bt.NodeInfo, reserved string) bool {
	for port, text := range n.Attributes {
		if key, isKey := bt.KeyIn(port, text); isKey && bt.ReservedAttribute(key) == reserved {
			return true
		}
	}
	isLike := func(use bt.KeyUse) bool { return bt.ReservedAttribute(use.Name) == reserved }
	return slices.ContainsFunc(n.Reads, isLike) || slices.ContainsFunc(n.Writes, isLike)
}

// findLostOutputs warns of an output port whose text names no key.
func (in *inspection) findLostOutputs() {
	for i := range in.nodes {
		n := &in.nodes[i]
		for _, port := range n.Ports {
			if port.Direction != bt.Out {
				continue
			}
			// SetBlackboard and version 3 take a bare word for a key.
			text, fixed := literal(n, port.Name)
			if !fixed || text == "" || slices.ContainsFunc(n.Writes, func(use bt.KeyUse) bool { return use.Attribute == port.Name }) {
				continue
			}
			if w := in.warn(i, ruleLostOutput, port.Name); w != nil {
				w.Message = fmt.Sprintf("%s cannot write its output %s=%q, which is not a key", in.name(i), port.Name, text)
				w.Fix = fmt.Sprintf(`write %s="{%s}"`, port.Name, strings.Trim(text, "${}"))
			}
		}
	}
}
