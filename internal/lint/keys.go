package lint

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/bt"
)

// maxComparisons bounds the search for misspelt keys in one tree, which would otherwise be quadratic.
const maxComparisons = 50_000

// keys is who gives which blackboard entries a value. Entries are spelt as in bt.KeyUse.Key.
type keys struct {
	written map[string]bool
	names   map[string][]string // the written keys, by the prefix of their blackboard
	budget  int                 // comparisons left
}

func (k *keys) add(key string) {
	if !k.written[key] {
		k.written[key] = true
		split := strings.LastIndexByte(key, '/') + 1
		k.names[key[:split]] = append(k.names[key[:split]], key[split:])
	}
}

// findUnwrittenKeys warns once of each entry that is needed and that nothing gives a value.
func (in *inspection) findUnwrittenKeys() {
	k := &keys{written: map[string]bool{}, names: map[string][]string{}, budget: maxComparisons}
	for _, key := range in.HostKeys {
		k.add(strings.TrimPrefix(key, "@"))
	}
	inPort := map[string]bool{}
	for i := range in.nodes {
		n := &in.nodes[i]
		if writesAnyKey(n) {
			return
		}
		for _, use := range n.Reads {
			if use.Preset {
				k.add(use.Key)
			}
			inPort[use.Key] = inPort[use.Key] || !isScript(n, use)
		}
		for _, key := range createdBy(n) {
			k.add(key)
		}
	}
	// A port makes its entry exist, and then = can assign to it.
	for i := range in.nodes {
		for _, use := range in.nodes[i].Writes {
			if inPort[use.Key] {
				k.add(use.Key)
			}
		}
	}
	callers, reported := in.callers(), map[string]bool{}
	for i := range in.nodes {
		n := &in.nodes[i]
		for isWrite, uses := range [...][]bt.KeyUse{n.Reads, n.Writes} {
			for _, use := range uses {
				_, inXML := n.Attributes[use.Attribute]
				isNeeded := use.Source == bt.FromBlackboard && (inXML || !use.Optional)
				if !isNeeded || use.Preset || k.written[use.Key] || reported[use.Key] {
					continue
				}
				reported[use.Key] = true
				w := in.warnOfKey(k, in.trace(i, use, callers), isWrite == 1)
				switch {
				case w == nil:
				case !inXML:
					w.Message += fmt.Sprintf(" (it is the default of %s's port %s)", n.ID, use.Attribute)
				case isWrite == 1 && slices.ContainsFunc(n.Guards, func(g bt.Guard) bool { return g.Attribute == use.Attribute }):
					w.Fix = "to compare it, write =="
				}
			}
		}
	}
}

func isScript(n *bt.NodeInfo, use bt.KeyUse) bool {
	if strings.HasPrefix(use.Attribute, "_") {
		return true
	}
	_, fixed := literal(n, use.Attribute)
	test := ownTest(n)
	return fixed && base(n) == "Script" || test != nil && test.Attribute == use.Attribute
}

// writesAnyKey reports whether n takes a script, or the name of the key to write, from the blackboard.
func writesAnyKey(n *bt.NodeInfo) bool {
	port := ""
	switch base(n) {
	case "Script":
		port = "code"
	case "SetBlackboard":
		port = "output_key"
	}
	_, fixed := literal(n, port)
	return port != "" && !fixed && slices.ContainsFunc(n.Reads, func(use bt.KeyUse) bool { return use.Attribute == port })
}

var creation = regexp.MustCompile(`([@\pL\pN_]+)\s*:=`)

// createdBy returns the entries that n writes whether or not they exist. In a script only := does that.
func createdBy(n *bt.NodeInfo) []string {
	var created []string
	scanned, declared := "", map[string]bool{}
	for _, use := range n.Writes {
		if isScript(n, use) && scanned != use.Attribute {
			scanned = use.Attribute
			for _, match := range creation.FindAllStringSubmatch(n.Attributes[scanned], -1) {
				declared[match[1]] = true
			}
		}
		if use.Preset || declared[use.Name] || !isScript(n, use) {
			created = append(created, use.Key)
		}
	}
	return created
}

// callers returns, for each node, the SubTree whose blackboard it uses.
func (in *inspection) callers() []int {
	callers := make([]int, len(in.nodes))
	callers[0] = none
	for i := 1; i < len(in.nodes); i++ {
		parent := in.nodes[i].Parent
		if callers[i] = callers[parent]; in.nodes[parent].Kind == bt.SubTree {
			callers[i] = parent
		}
	}
	return callers
}

// origin is where the author last spelt the name of an entry.
type origin struct {
	node   int    // the node that uses the entry, or the outermost SubTree that remaps it
	name   string // there
	caller int    // the SubTree whose blackboard owns the entry, or none
	prefix string // of that blackboard
}

// trace follows a use out through the calls that pass its entry in.
func (in *inspection) trace(node int, use bt.KeyUse, callers []int) origin {
	o := origin{node: node, name: use.Name, caller: callers[node]}
	for ; o.caller != none; o.caller = callers[o.caller] {
		call := &in.nodes[o.caller]
		if rest, ok := strings.CutPrefix(use.Key, call.Path); ok && strings.HasPrefix(rest, "/") {
			o.prefix = use.Key[:len(call.Path)+1]
			break
		}
		if text, remapped := call.Attributes[o.name]; remapped {
			o.node = o.caller
			key, _ := bt.KeyIn(o.name, text)
			o.name = cmp.Or(key, strings.TrimSpace(text)) // version 3 needs no braces
		}
	}
	o.name = use.Key[len(o.prefix):]
	return o
}

// warnOfKey returns the warning, or nil if it was there already.
func (in *inspection) warnOfKey(k *keys, o origin, isAssigned bool) *Finding {
	w := in.warn(o.node, ruleNeverWritten, o.name)
	if w == nil {
		return nil
	}
	w.Message = fmt.Sprintf("the key %q is read but never written", o.name)
	if isAssigned {
		w.Message = fmt.Sprintf("the key %q is assigned to but never created", o.name)
	}
	if k.budget > 0 {
		candidates := slices.Concat(k.names[o.prefix], in.Inputs, in.Constants)
		if o.caller != none {
			candidates = slices.AppendSeq(candidates, maps.Keys(in.nodes[o.caller].Attributes))
		}
		k.budget -= len(candidates)
		w.Fix = strings.TrimPrefix(suggest.DidYouMean(o.name, candidates), "; ")
	}
	if w.needsWholeTree = w.Fix == ""; !w.needsWholeTree {
		return w
	}
	if w.Fix = "write it first"; isAssigned {
		w.Fix = "create it with :="
	}
	switch {
	case constantName.MatchString(o.name) && !isAssigned:
		w.Fix = "if it is a constant, declare it under constants in a leaves file"
	case o.caller == none:
		w.Fix += ", or declare it under blackboard in a leaves file or with --blackboard"
	default:
		w.Fix += fmt.Sprintf(", or pass it to %s with %s=\"{%[2]s}\"", in.nameFrom(o.node, o.caller), o.name)
	}
	return w
}

var constantName = regexp.MustCompile(`^[A-Z][A-Z0-9_]+$`)
