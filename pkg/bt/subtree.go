package bt

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// size is how large a tree or a part of one is with its subtrees expanded.
type size struct {
	nodes, depth, attributeLen, pathLen int
	measuring                           bool
}

// measureTree finds cycles and applies the limits before anything is built, since a few lines of
// subtrees that call each other twice expand to billions of nodes. It reports whether def is within them.
func (b *builder) measureTree(def *treeDef, depth int) (size, bool) {
	if known := b.sizes[def]; known != nil {
		return *known, true
	}
	b.sizes[def] = &size{measuring: true}
	total, ok := b.measure(def.file, def.element.Children, depth)
	*b.sizes[def] = total
	return total, ok
}

func (b *builder) measure(f *file, elements []*element, depth int) (total size, ok bool) {
	for _, e := range elements {
		var below size
		if depth < maxDepth {
			if below, ok = b.measureBelow(f, e, depth+1); !ok {
				return total, false
			}
		}
		total.nodes += 1 + below.nodes
		total.depth = max(total.depth, 1+below.depth)
		total.pathLen += len(e.Tag) + below.pathLen
		total.attributeLen += below.attributeLen
		for _, a := range e.Attrs {
			total.attributeLen += len(a.Name) + len(a.Value) + len(` =""`)
		}
		if limit := total.exceeded(depth); limit != "" {
			b.faults.addf(f.name, e.Line, "with its subtrees expanded, the tree exceeds the limit of %s", limit)
			return total, false
		}
	}
	return total, true
}

func (s size) exceeded(above int) string {
	switch {
	case s.nodes > maxNodes:
		return fmt.Sprint(maxNodes, " nodes")
	case above+s.depth > maxDepth:
		return fmt.Sprint(maxDepth, " levels")
	case s.attributeLen > maxAttributeLen:
		return fmt.Sprint(maxAttributeLen>>20, " MiB of attributes")
	case s.pathLen > maxPathLen:
		return fmt.Sprint(maxPathLen>>20, " MiB of node paths")
	}
	return ""
}

func (b *builder) measureBelow(f *file, e *element, depth int) (size, bool) {
	if !b.isCall(f, e) {
		return b.measure(f, e.Children, depth)
	}
	callee := b.doc.byID[typeID(e)]
	if callee == nil {
		return size{}, true
	}
	if known := b.sizes[callee]; known != nil && known.measuring {
		if b.cycles == nil {
			b.cycles = map[*element]bool{}
		}
		b.cycles[e] = true
		return size{}, true
	}
	below, ok := b.measureTree(callee, depth)
	below.pathLen += below.nodes * (len(instanceName(e)) + len("::12345/"))
	if model := b.doc.model(callee.id); model != nil {
		for _, p := range model.Ports {
			below.attributeLen += len(p.Name) + len(` =""`)
			if p.Default != nil {
				below.attributeLen += len(*p.Default)
			}
		}
	}
	return below, ok
}

func (b *builder) completeCall(n *node) {
	n.typ, n.behavior = b.registry.types["SubTree"], &mapping{success: Success, failure: Failure}
	id := typeID(n.element)
	callee := b.doc.byID[id]
	if err := n.typ.checkChildren(len(n.element.Children)); err != nil {
		b.fail(n, err)
	}
	switch {
	case id == "":
		b.fail(n, errors.New("<SubTree> needs an ID"))
	case callee == nil:
		b.fail(n, fmt.Errorf("subtree %q not found%s", id, b.suggest(SubTree, id)))
	case b.cycles[n.element]:
		b.fail(n, fmt.Errorf("the tree %q calls itself", id))
	default:
		n.children = b.addTree(b.newScope(n, callee), n, n.recheck)
	}
}

func (b *builder) newScope(call *node, callee *treeDef) *scope {
	s := &scope{def: callee, caller: call}
	var err error
	if s.autoremap, err = flag(call.element, "_autoremap", false); err != nil {
		b.fail(call, err)
	}
	version := call.scope.def.file.format
	if version != format4 {
		if s.shared, err = flag(call.element, "__shared_blackboard", false); err != nil {
			b.fail(call, err)
		}
	}
	for _, a := range call.element.Attrs {
		if !isPortName(a.Name) || s.shared {
			continue
		}
		// A call by the tree's ID alone exists only in version 3, where a remapping needs no braces.
		if _, isKey := KeyIn(a.Name, a.Value); !isKey && call.element.Tag != "SubTree" {
			a.Value = "{" + a.Value + "}"
		}
		b.pass(s, a.Name, a.Value)
	}
	if model := b.doc.model(callee.id); model != nil && model.Kind == SubTree && !s.autoremap && !s.shared {
		for _, p := range model.Ports {
			switch {
			case s.entries[p.Name] != nil:
			case p.Default != nil && *p.Default != "":
				b.pass(s, p.Name, *p.Default)
			case version == format4:
				b.fail(call, fmt.Errorf("the subtree %q needs the port %q, which has no default in the TreeNodesModel", callee.id, p.Name))
			}
		}
	}
	return s
}

// pass gives a subtree one of its ports: a key of the caller, or a literal of its own.
func (b *builder) pass(s *scope, port, text string) {
	if key, isKey := KeyIn(port, text); isKey {
		s.remap(port, b.entry(s.caller.scope, key))
		return
	}
	v := Text(text)
	if startsLikeNumber(text) && text[0] != '+' && !strings.ContainsAny(text, "_xX") {
		if i, err := strconv.ParseInt(text, 10, 64); err == nil {
			v = Int(i)
		} else if f, err := strconv.ParseFloat(text, 64); err == nil {
			v = Real(f)
		}
	}
	preset(b.addEntry(s, port), v)
}

func startsLikeNumber(text string) bool {
	return text != "" && strings.IndexByte("0123456789+-.", text[0]) >= 0
}
