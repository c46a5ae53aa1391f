package bt

import (
	"cmp"
	"fmt"
	"slices"
)

// Kind is the family of a node type.
type Kind uint8

// The kinds of node.
const (
	Condition  Kind = iota
	SyncAction      // finishes in the tick that starts it
	Action          // may answer Running
	Control
	Decorator
	SubTree
)

// String returns the kind's element name in XML, which is "Action" for both kinds of action.
func (k Kind) String() string {
	return [...]string{"Condition", "Action", "Action", "Control", "Decorator", "SubTree"}[k]
}

// IsLeaf reports whether nodes of the kind have no children.
func (k Kind) IsLeaf() bool { return k <= Action }

// kindOfTag recognises the element names that come with an ID, as in <Action ID="Drive"/>.
func kindOfTag(tag string) (Kind, bool) {
	switch tag {
	case "Condition":
		return Condition, true
	case "Action":
		return Action, true
	case "Control":
		return Control, true
	case "Decorator":
		return Decorator, true
	case "SubTree":
		return SubTree, true
	}
	return Action, false
}

// Node is one instance of a node type. An error from it halts the tree; an ordinary "no" is Failure.
type Node interface {
	Tick() (Status, error)
}

// ActionNode is a Node that runs over several ticks. Actions, controls and decorators may be one.
//
// Start is called in place of Tick when the node is not running. Every Start is followed either by
// an answer other than Running or by exactly one Halt, even when Start or Tick gave an error.
// Halt must not block. The children of a node are halted before it, and when it finishes.
type ActionNode interface {
	Node
	Start() (Status, error)
	Halt()
}

// Pauser is a Node that keeps its progress through Tree.Pause. Its next Tick means "go on".
type Pauser interface {
	Pause()
}

// Explainer is a Node that can say why it gave its last answer. It is asked only when that answer
// is a Change.
type Explainer interface {
	Explain() string
}

// NodeType describes a kind of XML element and makes its instances.
type NodeType struct {
	ID, Description string
	Kind            Kind
	Ports           []Port
	// AnyPorts makes every attribute a port.
	AnyPorts bool
	// Irrevocable marks work that cannot be taken back. The node's own guards are checked only when it starts.
	Irrevocable bool
	// Inputs names the inputs that the node reads by itself, for Tree.Inputs.
	Inputs []string
	// Test is the expression that a condition stands for, if it has one. Only tools read it.
	Test string
	// MinChildren and MaxChildren bound a Control's children. Zero means one and no limit.
	MinChildren, MaxChildren int
	// New makes an instance. It is called at load, perhaps on another goroutine than the one
	// that will tick. Its error is reported at the node's line.
	New func(*Setup) (Node, error)

	builtIn func(*Setup) behavior // stands in for New
	origin  origin
	aliasOf string
}

type origin uint8

const (
	fromUser origin = iota
	fromStandard
	fromNav2
	fromHere
	undeclared
)

// Standard reports whether BehaviorTree.CPP has the type built in, so that editors know it already.
func (t *NodeType) Standard() bool { return t.origin == fromStandard }

// base returns the ID of the type that t is an alias of, or else t's own.
func (t *NodeType) base() string { return cmp.Or(t.aliasOf, t.ID) }

func (t *NodeType) port(name string) *Port {
	for i := range t.Ports {
		if t.Ports[i].Name == name {
			return &t.Ports[i]
		}
	}
	return nil
}

func (t *NodeType) portNames() []string {
	names := make([]string, len(t.Ports))
	for i, p := range t.Ports {
		names[i] = p.Name
	}
	return names
}

func (t *NodeType) validate() error {
	_, isKindName := kindOfTag(t.ID)
	switch {
	case t.ID == "" || isKindName:
		return fmt.Errorf("%q cannot be the ID of a node type", t.ID)
	case t.Kind >= SubTree:
		return fmt.Errorf("%s: a node type is a condition, an action, a control or a decorator", t.ID)
	case t.New == nil && t.builtIn == nil:
		return fmt.Errorf("%s has no New function", t.ID)
	}
	for i, p := range t.Ports {
		if !isPortName(p.Name) {
			return fmt.Errorf("%s: %q cannot name a port, which starts with a letter and is not name or ID", t.ID, p.Name)
		}
		if t.port(p.Name) != &t.Ports[i] {
			return fmt.Errorf("%s has two ports named %q", t.ID, p.Name)
		}
	}
	return nil
}

// checkChildren reports a number of children that the kind does not allow.
func (t *NodeType) checkChildren(count int) error {
	switch {
	case t.Kind == Control:
		return checkCount(t.ID, count, max(t.MinChildren, 1), t.MaxChildren)
	case t.Kind == Decorator:
		return checkCount(t.ID, count, 1, 1)
	case count > 0:
		return fmt.Errorf("%s cannot have children", t.ID)
	}
	return nil
}

func checkCount(id string, count, least, most int) error {
	if count >= least && (most == 0 || count <= most) {
		return nil
	}
	wanted, noun := fmt.Sprintf("%d to %d", least, most), "children"
	switch most {
	case 0:
		wanted = fmt.Sprint("at least ", least)
	case least:
		wanted = fmt.Sprint("exactly ", least)
	case least + 1:
		wanted = fmt.Sprint(least, " or ", most)
	}
	if max(least, most) == 1 {
		noun = "child"
	}
	return fmt.Errorf("%s needs %s %s, but has %d", id, wanted, noun, count)
}

// Direction says whether a node reads a port, writes it, or both.
type Direction uint8

// The directions of a port.
const (
	In Direction = iota
	Out
	InOut
)

// Port is an attribute that a node type understands.
type Port struct {
	Name, Description string
	Direction         Direction
	Type              Type
	Default           *string // as it would be written in XML, so it may be "{key}"
	Required          bool    // unless it has a default
	// Check, if not nil, says why the node would refuse a value that Type lets pass. Only tools call it.
	Check func(Value) error

	original string // the name that the node's code uses, if an alias gave it another
}

func (p *Port) nameInCode() string { return cmp.Or(p.original, p.Name) }

// PortValue are the Go types that ports are read and written as.
type PortValue interface {
	bool | int | int32 | int64 | float64 | string | Value
}

// InPort declares an optional input of the Type that suits T.
func InPort[T PortValue](name, description string) Port {
	return Port{Name: name, Description: description, Type: typeFor[T]()}
}

// OutPort declares an optional output of the Type that suits T.
func OutPort[T PortValue](name, description string) Port {
	return Port{Name: name, Description: description, Type: typeFor[T](), Direction: Out}
}

// WithDefault returns p with a default, given as it would be written in XML.
func (p Port) WithDefault(text string) Port {
	p.Default = &text
	return p
}

// Require returns p as a port that a tree must give.
func (p Port) Require() Port {
	p.Required = true
	return p
}

// NodeFunc makes a function a Node.
type NodeFunc func() (Status, error)

// Tick calls f.
func (f NodeFunc) Tick() (Status, error) { return f() }

// ConditionFunc returns the type of a condition without ports that succeeds when holds returns true.
func ConditionFunc(id string, holds func() bool) NodeType {
	return funcType(id, Condition, func() (Status, error) {
		if holds() {
			return Success, nil
		}
		return Failure, nil
	})
}

// ActionFunc returns the type of an action without ports that finishes in one call of run.
func ActionFunc(id string, run func() (Status, error)) NodeType { return funcType(id, SyncAction, run) }

func funcType(id string, kind Kind, tick NodeFunc) NodeType {
	return NodeType{ID: id, Kind: kind, New: func(*Setup) (Node, error) { return tick, nil }}
}

func (t *NodeType) clone() NodeType {
	c := *t
	c.Ports, c.Inputs = slices.Clone(t.Ports), slices.Clone(t.Inputs)
	return c
}
