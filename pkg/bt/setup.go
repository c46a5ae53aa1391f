package bt

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/bt/internal/xmltree"
)

type attribute = xmltree.Attr

// Setup is what a NodeType's New function knows about its instance. It is valid only during that
// call; the readers, writers, children and clock that come from it last as long as the tree.
type Setup struct {
	node     *node
	builder  *builder
	bindings []binding
	valid    bool
}

// binding is a port of one instance. It has an entry, or a literal, or is unbound.
type binding struct {
	port    *Port
	entry   *entry
	literal Value
}

// KeyIn returns the blackboard key that a port's text refers to, if it does.
func KeyIn(port, text string) (string, bool) {
	text = strings.Trim(text, " ")
	if text == "{=}" || text == "=" {
		return port, true
	}
	if len(text) < len("{k}") || text[0] != '{' || text[len(text)-1] != '}' {
		return "", false
	}
	// A mapping is as in {x: 1} or {"x":1}.
	isMapping := strings.Contains(text, ": ") || strings.Contains(text, `":`)
	return text[1 : len(text)-1], !isMapping
}

// ports yields each port of n with its text, from the XML or else from its default.
func (n *node) ports(yield func(*Port, *string) bool) {
	for i := range n.typ.Ports {
		port := &n.typ.Ports[i]
		text := port.Default
		if at := slices.IndexFunc(n.element.Attrs, func(a attribute) bool { return a.Name == port.Name }); at >= 0 {
			text = &n.element.Attrs[at].Value
		}
		if !yield(port, text) {
			return
		}
	}
	if !n.typ.AnyPorts {
		return
	}
	for i, a := range n.element.Attrs {
		if isPortName(a.Name) && n.typ.port(a.Name) == nil && !yield(&Port{Name: a.Name}, &n.element.Attrs[i].Value) {
			return
		}
	}
}

// keyOf returns the key that a port of n is bound to, if it is.
func (n *node) keyOf(port *Port, text string) (string, bool) {
	if key, isKey := KeyIn(port.Name, text); isKey {
		return key, true
	}
	// Version 3 needs no braces on an output.
	version := n.scope.def.file.format
	return text, port.Direction == Out && port.Type != typeKey && text != "" && (version == format3 || version == formatUnstated)
}

func noSuchPort(t *NodeType, name string) error {
	hint := hintAmong(name, "ports", t.portNames())
	if instead := version3Thresholds[name]; t.ID == "Parallel" && instead != "" {
		hint = "; it is from version 3, and version 4 has " + instead
	} else if meant := ReservedAttribute(name); meant != "" {
		hint = fmt.Sprintf("; did you mean %q?", meant)
	}
	return fmt.Errorf("%s has no port %q%s", t.ID, name, hint)
}

func (b *builder) newSetup(n *node, valid bool) *Setup {
	last := len(b.spare) - 1
	if last < 0 || n.typ.builtIn == nil {
		return &Setup{node: n, builder: b, valid: valid}
	}
	s := b.spare[last]
	b.spare, s.node, s.valid = b.spare[:last], n, valid
	return s
}

func (s *Setup) fail(err error) {
	s.valid = false
	s.builder.fail(s.node, err)
}

func (s *Setup) failPort(port *Port, err error) {
	s.fail(fmt.Errorf("%s: port %s: %w", s.node.typ.ID, port.Name, err))
}

func (s *Setup) bindPorts() {
	n, t := s.node, s.node.typ
	misspelt := false
	for _, a := range n.element.Attrs {
		if !t.AnyPorts && isPortName(a.Name) && t.port(a.Name) == nil {
			s.fail(noSuchPort(t, a.Name))
			misspelt = misspelt || suggest.DidYouMean(a.Name, t.portNames()) != ""
			if s.builder.faults.full() {
				break
			}
		}
	}
	s.bindings = slices.Grow(s.bindings[:0], len(t.Ports))
	for port, text := range n.ports {
		b := binding{port: port}
		if text != nil {
			s.bind(&b, *text)
		} else if port.Required && !misspelt {
			s.fail(fmt.Errorf("%s needs the port %s", t.ID, port.Name))
		}
		s.bindings = append(s.bindings, b)
	}
}

func (s *Setup) bind(b *binding, text string) {
	n, port := s.node, b.port
	if key, isKey := n.keyOf(port, text); isKey {
		b.entry = n.tree.entry(n.scope, key)
		b.entry.Declare(port.Type)
		if port.Direction != Out || port.Type == typeKey {
			b.entry.read = true
		}
		if port.Direction != In && port.Type != typeKey {
			b.entry.claim()
		}
		return
	}
	if port.Direction == Out && port.Type != typeKey {
		return // BehaviorTree.CPP loads an output without braces, and writes nothing to it
	}
	var err error
	if b.literal, err = n.tree.registry.parseLiteral(port, text); err != nil {
		s.failPort(port, err)
	}
}

// parseLiteral also lets a constant's name stand for a number, as a C++ enum's does.
func (r *Registry) parseLiteral(port *Port, text string) (Value, error) {
	if port.Type == TypeInt || port.Type == TypeReal {
		if constant, ok := r.constants[text]; ok {
			return port.Type.Convert(constant)
		}
	}
	return port.Type.Convert(Text(text))
}

func (s *Setup) instantiate() {
	n := s.node
	if n.typ.builtIn != nil {
		n.behavior = n.typ.builtIn(s)
		return
	}
	defer func() {
		if problem := recover(); problem != nil {
			s.fail(fmt.Errorf("%s: panic: %v", n.typ.ID, problem))
		}
	}()
	instance, err := n.typ.New(s)
	switch {
	case err != nil:
		s.failEach(err)
	case instance == nil:
		s.fail(fmt.Errorf("%s: its New function returned no node", n.typ.ID))
	default:
		n.behavior = adapt(n.typ.Kind, instance)
	}
}

// failEach gives each line of a joined error its own place.
func (s *Setup) failEach(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok && strings.Contains(err.Error(), "\n") {
		for _, each := range joined.Unwrap() {
			s.failEach(each)
		}
	} else if id := s.node.typ.ID; strings.HasPrefix(err.Error(), id) {
		s.fail(err)
	} else {
		s.fail(fmt.Errorf("%s: %w", id, err))
	}
}

func (s *Setup) find(port string) *binding {
	for i := range s.bindings {
		if s.bindings[i].port.nameInCode() == port {
			return &s.bindings[i]
		}
	}
	return nil
}

// binding is find for a port that the node's code says it has.
func (s *Setup) binding(port string) binding {
	if b := s.find(port); b != nil {
		return *b
	}
	if !s.node.typ.AnyPorts {
		s.fail(errors.New(s.node.typ.ID + " uses the port " + port + ", which its type does not declare"))
	}
	return binding{port: &Port{Name: port}}
}

// Info describes the instance. The fields that need the whole tree are left empty.
func (s *Setup) Info() NodeInfo { return s.node.info() }

// Bound reports whether the port is given in the XML or has a default. For an output, only a key counts.
func (s *Setup) Bound(port string) bool {
	b := s.find(port)
	return b != nil && (b.entry != nil || b.literal.IsSet())
}

// Literal returns the port's value, in the port's type, if it is fixed and not read from the blackboard.
func (s *Setup) Literal(port string) (Value, bool) {
	if b := s.find(port); b != nil {
		return b.literal, b.literal.IsSet()
	}
	return Value{}, false
}

// Children returns the children of a control or a decorator.
func (s *Setup) Children() []Child {
	children := make([]Child, len(s.node.children))
	for i, child := range s.node.children {
		children[i] = Child{child}
	}
	return children
}

// Clock returns the instance's view of the tree's time.
func (s *Setup) Clock() Clock { return Clock{&timer{node: s.node}} }
