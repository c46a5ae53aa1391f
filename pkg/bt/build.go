package bt

import (
	"fmt"
	"maps"
	"slices"

	"github.com/bt-executor/bt_executor/pkg/bt/script"
)

// builder holds what is needed only while a tree is being built.
type builder struct {
	*Tree
	doc      *Document
	options  Options
	faults   faults
	sizes    map[*treeDef]*size // of the trees that are used
	cycles   map[*element]bool  // the calls that close a cycle, and are not expanded
	children []*node            // room for all lists of children
	scripts  map[string]compiled
	parser   script.Parser
	binder   binder
	hints    map[misspelling]string
	spare    []*Setup // used by built-in nodes, which are known not to keep them
	// describesOnly is set for trees that are never ticked. Their behaviors are most of their memory.
	describesOnly bool
	// tooManyKeys ends the compiling of scripts, which name the most.
	tooManyKeys bool
}

// Build makes a tree that is ready to tick. Its error is an Errors, with every fault that it found.
func (r *Registry) Build(d *Document, o Options) (*Tree, error) {
	b := r.newBuilder(d, o)
	if def, err := d.tree(o.TreeID); err != nil {
		b.faults.add(err)
	} else if total, ok := b.measureTree(def, 0); ok {
		b.plant(def, total)
	} else {
		return nil, b.faults.err()
	}
	b.checkUnusedTrees()
	if err := b.faults.err(); err != nil {
		return nil, err
	}
	return b.Tree, nil
}

func (r *Registry) newBuilder(d *Document, o Options) *builder {
	b := &builder{Tree: &Tree{registry: r}, doc: d, options: o, sizes: map[*treeDef]*size{}, hints: map[misspelling]string{}}
	for _, err := range d.errors.list {
		b.faults.add(err)
	}
	return b
}

// plant builds def, which has been measured, as the root of b.Tree.
func (b *builder) plant(def *treeDef, total size) {
	b.nodes, b.children = make([]node, 0, total.nodes), make([]*node, total.nodes)
	b.root = &scope{def: def}
	for _, key := range slices.Sorted(maps.Keys(b.options.Blackboard)) {
		preset(b.entry(b.root, key), b.options.Blackboard[key])
	}
	b.addTree(b.root, nil, b.options.Preconditions == Recheck)
}

func preset(e *entry, v Value) {
	e.claim()
	e.preset = true
	_ = e.Overwrite(v) // which cannot fail, as no port has given the entry a type yet
}

func (b *builder) fail(n *node, err error) {
	if !b.faults.full() {
		b.faults.add(n.errorAt(err))
	}
}

// typeID returns the ID of an element's type or, for a SubTree, of the tree that it calls.
func typeID(e *element) string {
	if _, hasID := kindOfTag(e.Tag); hasID {
		id, _ := e.Attr("ID")
		return id
	}
	return e.Tag
}

func (b *builder) declaredType(f *file, id string) *NodeType {
	t := b.registry.types[id]
	if t == nil && f.format != format4 {
		return version3Types()[id]
	}
	return t
}

// isCall reports whether e calls a tree. In version 3 the tree's ID can stand in for a node type's.
func (b *builder) isCall(f *file, e *element) bool {
	return e.Tag == "SubTree" || f.format != format4 && b.doc.byID[typeID(e)] != nil && b.declaredType(f, typeID(e)) == nil
}

func (b *builder) addTree(s *scope, caller *node, recheck bool) []*node {
	recheck, err := flag(s.def.element, recheckAttribute, recheck)
	if err != nil {
		b.faults.addf(s.def.file.name, s.def.element.Line, "%v", err)
	}
	return b.addNodes(s.def.element.Children, s, caller, recheck)
}

func (b *builder) addNodes(elements []*element, s *scope, parent *node, recheck bool) []*node {
	nodes := b.children[:len(elements):len(elements)]
	b.children = b.children[len(elements):]
	for i, e := range elements {
		b.nodes = append(b.nodes, node{tree: b.Tree, element: e, scope: s, index: int32(len(b.nodes)), parent: -1})
		n := &b.nodes[len(b.nodes)-1]
		if parent != nil {
			n.parent = parent.index
		}
		var err error
		if n.recheck, err = flag(e, recheckAttribute, recheck); err != nil {
			b.fail(n, err)
		}
		if b.complete(n); len(b.entries) > maxKeys && !b.tooManyKeys {
			b.tooManyKeys = true
			b.fail(n, fmt.Errorf("with its subtrees expanded, the tree exceeds the limit of %d blackboard keys", maxKeys))
		}
		if b.describesOnly {
			n.behavior = nil
		}
		nodes[i], n.cost = n, costOf(n)
	}
	return nodes
}

// costOf counts a node, its descendants, and a long script as the several nodes that it is worth.
func costOf(n *node) int32 {
	const bytesPerNode = 16
	cost := int32(1)
	for _, a := range n.element.Attrs {
		cost += int32(len(a.Value) / bytesPerNode)
	}
	for _, child := range n.children {
		cost += child.cost
	}
	return cost
}

// flag reads an attribute that is true or false.
func flag(e *element, name string, absent bool) (bool, error) {
	text, ok := e.Attr(name)
	if !ok {
		return absent, nil
	}
	v, err := TypeBool.Convert(Text(text))
	if err != nil {
		return absent, fmt.Errorf("%s: %w", name, err)
	}
	on, _ := v.AsBool()
	return on, nil
}

// complete gives n its type, its children and its behavior.
func (b *builder) complete(n *node) {
	if b.isCall(n.scope.def.file, n.element) {
		b.completeCall(n)
	} else {
		var err error
		if n.typ, err = b.resolve(n); err == nil {
			err = n.typ.checkChildren(len(n.element.Children))
		}
		if err != nil {
			b.fail(n, err)
		}
		// Ports come before children, since the first port to name a key gives it its type.
		s := b.newSetup(n, err == nil)
		s.bindPorts()
		n.children = b.addNodes(n.element.Children, n.scope, n, n.recheck)
		if s.valid {
			s.instantiate()
		}
		if n.typ.builtIn != nil {
			b.spare = append(b.spare, s)
		}
	}
	b.addScripts(n)
}

// isPortName tells ports from the other attributes: name, ID, guards, and editors' notes.
func isPortName(name string) bool {
	if name == "" || name == "name" || name == "ID" {
		return false
	}
	for i := range len(name) { // strings.ContainsAny would add 2 % to a load
		if name[i] == ':' || name[i] == '.' {
			return false
		}
	}
	first := name[0] | ('a' - 'A')
	return 'a' <= first && first <= 'z' || name[0] >= 0x80
}
