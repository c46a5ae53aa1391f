package bt

import (
	"slices"

	"github.com/bt-executor/bt_executor/pkg/bt/script"
)

// NodeInfo describes one node of a tree.
type NodeInfo struct {
	Index  int    // depth first, from 0
	Parent int    // -1 for the root
	ID     string // of its type or, for a SubTree, of the tree that it calls
	Name   string // the name attribute, or else ID
	Path   string // the subtrees that lead to it, and its name or else ID::number
	File   string
	Line   int
	Kind   Kind
	// Attributes are its ports and scripts as written, without name and ID.
	Attributes map[string]string

	TreeID      string // of the BehaviorTree that it is written in
	Base        string // the type that ID is an alias of, or else ID
	Unknown     bool   // its type is not declared, so Kind is a guess
	Irrevocable bool
	Test        string // of its type
	Ports       []Port // of its type; of an undeclared one, those that it is given and that a model describes
	Rule        Rule   // for its guards

	// The rest is filled in only by Tree.Nodes.
	Children      []int
	Reads, Writes []KeyUse // by its ports, by its scripts, and of its type's Inputs
	Guards        []Guard  // in the order of checking
}

// Source says where the value of a name comes from.
type Source uint8

// The sources of a value.
const (
	FromBlackboard Source = iota
	FromInput
	FromConstant
)

// KeyUse is a node's use of a name.
type KeyUse struct {
	Name      string // as written
	Key       string // after remapping, spelt as in Tree.Entries; an input's or a constant's own name
	Attribute string // the port or script that uses it; empty for one of NodeType.Inputs
	Source    Source
	// Value is a constant's value, an input's Example, or what a key that is preset by a SubTree
	// held when the nodes were first described. It is unset for other keys.
	Value Value
	// Preset says that it has a value from the start: from Options.Blackboard, or a literal on a SubTree.
	Preset bool
	// Uncertain says that the port's direction is not known. Such a use is in both Reads and Writes.
	Uncertain bool
	// Optional says that the node has a meaning for a key without a value, or that the tree
	// did not write the port, which is not required and has the key as its default.
	Optional bool
}

// Guard is a script that a node tests: a precondition, a Precondition's "if" or a ScriptCondition's "code".
type Guard struct {
	Attribute, Script string
	Reads             []KeyUse
	Rechecked         bool // it is tested again while the node runs
	Constant          bool // it uses no variable, and so always gives Value
	Value             bool
}

func (n *node) info() NodeInfo {
	info := NodeInfo{
		Index: int(n.index), Parent: int(n.parent), ID: typeID(n.element), Name: instanceName(n.element), Path: n.path(),
		File: n.scope.def.file.name, Line: n.element.Line, Kind: n.typ.Kind, Attributes: map[string]string{},
		TreeID: n.scope.def.id, Base: n.typ.base(), Unknown: n.typ.origin == undeclared, Irrevocable: n.typ.Irrevocable,
		Test: n.typ.Test, Ports: n.typ.Ports,
	}
	if !n.recheck {
		info.Rule = OnStart
	}
	for _, a := range n.element.Attrs {
		if a.Name != "name" && a.Name != "ID" {
			info.Attributes[a.Name] = a.Value
		}
	}
	return info
}

// Nodes describes every node, depth first, with subtrees expanded. The first call works it out;
// callers share the result and must not change it.
func (t *Tree) Nodes() []NodeInfo {
	if t.infos == nil {
		t.infos = make([]NodeInfo, len(t.nodes))
		scripts := map[string]*scriptFacts{}
		for i := range t.nodes {
			d := describer{&t.nodes[i], &t.infos[i], scripts}
			d.describe()
		}
	}
	return t.infos
}

type describer struct {
	node *node
	*NodeInfo
	scripts map[string]*scriptFacts
}

func (d describer) describe() {
	n := d.node
	*d.NodeInfo = n.info()
	for _, child := range n.children {
		d.Children = append(d.Children, int(child.index))
	}
	for _, kind := range guardKinds {
		d.describeScript(kind.attribute, d.Attributes[kind.attribute], true, n.rechecks(kind.attribute))
	}
	for port, text := range n.ports {
		if text != nil {
			d.describePort(port, *text)
		}
	}
	for _, attribute := range postAttributes {
		d.describeScript(attribute, d.Attributes[attribute], false, false)
	}
	for _, input := range n.typ.Inputs {
		d.Reads = append(d.Reads, KeyUse{Name: input, Key: input, Source: FromInput})
	}
}

func (d describer) use(name, attribute string) KeyUse {
	e := d.node.tree.entry(d.node.scope, name)
	use := KeyUse{Name: name, Key: e.key, Attribute: attribute, Preset: e.preset}
	switch {
	case e.isInput:
		use.Source, use.Value = FromInput, d.node.tree.registry.inputs[e.key].Example
	case e.Fallback != nil:
		use.Source, use.Value = FromConstant, e.Fallback.Own()
	case e.preset && e.owner.caller != nil:
		use.Key, use.Value = e.fullKey(), e.Own()
	default:
		use.Key = e.fullKey()
	}
	return use
}

func (d describer) describePort(port *Port, text string) {
	n := d.node
	key, isKey := n.keyOf(port, text)
	direction := port.Direction
	switch {
	case isKey && port.Type == typeKey:
		direction = In
	case isKey || port.Type == typeWatchedKey || port.Type == typeKey && direction == Out:
	case port.Type == typeScript:
		d.describeScript(port.Name, text, n.typ.base() != "Script", n.typ.Kind == Decorator && n.recheck)
		return
	default:
		return
	}
	use := d.use(key, port.Name)
	_, written := d.Attributes[port.Name]
	use.Uncertain = n.typ.port(port.Name) == nil
	use.Optional = !written && !port.Required || port.Type == typeWatchedKey
	if direction != Out {
		d.Reads = append(d.Reads, use)
	}
	if direction != In || use.Uncertain {
		d.Writes = append(d.Writes, use)
	}
}

func (d describer) describeScript(attribute, source string, isTest, rechecked bool) {
	if source == "" {
		return
	}
	facts := d.scripts[source]
	if facts == nil {
		facts = studyScript(source, d.node.tree.registry.constants)
		d.scripts[source] = facts
	}
	first := len(d.Reads)
	for _, name := range facts.reads {
		d.Reads = append(d.Reads, d.use(name, attribute))
	}
	for _, name := range facts.writes {
		d.Writes = append(d.Writes, d.use(name, attribute))
	}
	if isTest && facts.sound {
		d.Guards = append(d.Guards, Guard{
			Attribute: attribute, Script: source, Reads: slices.Clip(d.Reads[first:]), Rechecked: rechecked,
			Constant: facts.constant != script.Undecided, Value: facts.constant == script.True,
		})
	}
}

// scriptFacts is what holds of a script wherever it stands.
type scriptFacts struct {
	sound         bool
	reads, writes []string
	constant      script.Truth // Undecided unless it uses no variable
}

// studyScript binds a script to cells of its own, to see which names it asks for.
func studyScript(source string, constants script.Constants) *scriptFacts {
	facts := &scriptFacts{constant: script.Undecided}
	parsed, err := script.Parse(source)
	if facts.sound = err == nil; !facts.sound {
		return facts
	}
	var cell script.Cell
	seen := map[string]bool{}
	program := parsed.BindTest(script.Env{Constants: constants, Cell: func(name string, written bool) *script.Cell {
		list, mark := &facts.reads, name
		if written {
			list, mark = &facts.writes, "="+name
		}
		if !seen[mark] {
			seen[mark], *list = true, append(*list, name)
		}
		return &cell
	}})
	if len(seen) == 0 {
		facts.constant, _ = program.Run() // which is Undecided after an error
	}
	return facts
}
