package bt

import (
	"fmt"
	"slices"

	"github.com/bt-executor/bt_executor/internal/suggest"
)

// resolve returns n's type. With an error comes a stand-in, so that the rest of the node can be checked.
func (b *builder) resolve(n *node) (*NodeType, error) {
	e, id := n.element, typeID(n.element)
	_, explicit := kindOfTag(e.Tag)
	if _, hasID := e.Attr("ID"); hasID && !explicit {
		return b.undeclaredType(e), fmt.Errorf("<%s> cannot have an ID; name an instance with name=", e.Tag)
	}
	if id == "" {
		return b.undeclaredType(e), fmt.Errorf("<%s> needs an ID", e.Tag)
	}
	t := b.declaredType(n.scope.def.file, id)
	if t == nil || t.Kind == SubTree || b.options.AllowUnknown && b.isNamesake(t, e) {
		t = b.undeclaredType(e)
	}
	if b.options.Substitute != nil && t.Kind.IsLeaf() {
		n.typ = t
		if substitute := b.options.Substitute(n.info()); substitute != nil {
			return substituted(substitute, t), nil
		}
	}
	if t.origin == undeclared && !b.options.AllowUnknown {
		return t, b.unknownType(id)
	}
	return t, nil
}

// substituted lets a stub that takes any port keep the directions of those that it replaces.
func substituted(substitute, replaced *NodeType) *NodeType {
	t := substitute.clone()
	t.ID = replaced.ID
	for _, p := range replaced.Ports {
		if t.AnyPorts && t.port(p.Name) == nil {
			t.Ports = append(t.Ports, Port{Name: p.Name, Direction: p.Direction})
		}
	}
	return &t
}

// isNamesake recognises a project's own node that merely shares its name with an extra built-in one.
func (b *builder) isNamesake(t *NodeType, e *element) bool {
	if t.origin != fromHere && (t.origin == fromStandard || b.doc.model(t.ID) == nil) {
		return false
	}
	model := b.doc.model(t.ID)
	return slices.ContainsFunc(e.Attrs, func(a attribute) bool {
		return isPortName(a.Name) && t.port(a.Name) == nil && (t.origin == fromHere || model.port(a.Name) != nil)
	})
}

// undeclaredType guesses a type from the element and the document's model.
func (b *builder) undeclaredType(e *element) *NodeType {
	t := &NodeType{ID: typeID(e), AnyPorts: true, origin: undeclared}
	t.builtIn = func(*Setup) behavior { return undeclaredNode{} }
	kind, stated := kindOfTag(e.Tag)
	if model := b.doc.model(t.ID); model != nil && model.Kind != SubTree {
		kind, stated = model.Kind, true
		for _, a := range e.Attrs {
			if p := model.port(a.Name); p != nil {
				t.Ports = append(t.Ports, Port{Name: p.Name, Direction: p.Direction})
			}
		}
	}
	switch count := len(e.Children); {
	case count == 0 && stated && kind.IsLeaf():
		t.Kind = kind
	case count == 0:
		t.Kind = Action
	case count == 1 && kind != Control:
		t.Kind = Decorator
	default:
		t.Kind = Control
	}
	return t
}

type undeclaredNode struct{ plain }

func (undeclaredNode) tick(n *node) Status {
	panic(n.fault(fmt.Errorf("the node type %s is not declared, so it can be checked but not run", n.typ.ID)))
}

func (b *builder) unknownType(id string) error {
	var hint string
	switch {
	case version3Nodes[id] != "":
		hint = "; it is from version 3, and version 4 has " + version3Nodes[id]
	case b.doc.byID[id] != nil:
		hint = fmt.Sprintf("; call that tree with <SubTree ID=%q/>", id)
	default:
		hint = b.suggest(Action, id)
	}
	return fmt.Errorf("unknown node %q%s", id, hint)
}

type misspelling struct {
	of Kind
	id string
}

// suggest looks for the tree or the node type that id may mean. Looking is slow, so it is
// done once for each ID, and only for as many as a person would fix in one go.
func (b *builder) suggest(of Kind, id string) string {
	const most = 50
	hint, known := b.hints[misspelling{of, id}]
	if known || len(b.hints) == most {
		return hint
	}
	candidates := b.registry.typeIDs
	if of == SubTree {
		candidates = b.doc.TreeIDs
	}
	hint = suggest.DidYouMean(id, candidates())
	b.hints[misspelling{of, id}] = hint
	return hint
}

// checkUnusedTrees refuses what BehaviorTree.CPP refuses even in a tree that is never called:
// an unknown node, and children that its kind cannot have.
func (b *builder) checkUnusedTrees() {
	for _, def := range b.doc.trees {
		if b.sizes[def] != nil {
			continue
		}
		s := &scope{def: def}
		walk(def.element, func(e *element) {
			if e == def.element || b.isCall(def.file, e) || b.faults.full() {
				return
			}
			n := node{element: e, scope: s, index: -1, parent: -1}
			t, err := b.resolve(&n)
			if err == nil && (t.Kind != Control || len(e.Children) == 0) {
				err = t.checkChildren(len(e.Children))
			}
			if err != nil {
				b.faults.addf(def.file.name, e.Line, "%v", err)
			}
		})
	}
}
