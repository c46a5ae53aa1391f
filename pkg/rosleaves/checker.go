package rosleaves

import (
	"fmt"
	"maps"
	"slices"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/input"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/spec"
)

// checker checks and compiles one entry of the files, and gathers its faults.
type checker struct {
	*catalog
	name string
	at   spec.Pos
	errs []*spec.Error

	// visibleInputs is nil for an input with a topic or a tf, which reads no other.
	visibleInputs, portVariables map[string]formula.Variable
	// mentioned holds the names that the entry's expressions and graph names use.
	mentioned map[string]bool
	basics
}

// basics is what every kind of leaf needs at run time.
type basics struct {
	ports []*port
	// reads lists the inputs that its expressions read.
	reads []*input.Definition
}

func (b *basics) common() *basics { return b }

func (b *basics) findPort(name string) *port {
	if i := slices.IndexFunc(b.ports, func(p *port) bool { return p.Name == name }); i >= 0 {
		return b.ports[i]
	}
	return nil
}

func (c *catalog) checker(name string, at spec.Pos) *checker {
	return &checker{catalog: c, name: name, at: at, portVariables: map[string]formula.Variable{}, mentioned: map[string]bool{}}
}

// fail records a fault in the value of a key, or in the whole entry if key is empty.
func (k *checker) fail(at spec.Pos, key, format string, args ...any) {
	subject := k.name
	if key != "" {
		subject += "." + key
	}
	err := fmt.Errorf(format, args...)
	switch {
	case !at.Given():
		at = k.at
	case at.Shipped && !k.at.Shipped:
		// The user can mend only their own file.
		at, err = k.at, fmt.Errorf("%w (from %s:%d; give %s here, or remove it with null)", err, at.File, at.Line, key)
	}
	k.errs = append(k.errs, at.Errorf("%s: %w", subject, err))
}

// require reports whether a key is there, and fails if it is not.
func (k *checker) require(at spec.Pos, key string) bool {
	if !at.Given() {
		k.fail(k.at, "", "the key %s is missing", key)
	}
	return at.Given()
}

// refuse fails for a key that has no meaning here.
func (k *checker) refuse(at spec.Pos, key, why string) {
	if at.Given() {
		k.fail(at, key, "%s", why)
	}
}

func (k *checker) takePorts(ports []*port) {
	k.ports, k.visibleInputs = ports, k.variables
	for _, p := range ports {
		t, err := p.kind.formulaType()
		if err != nil {
			k.fail(p.at, "ports."+p.Name, "%w", err)
		}
		k.portVariables[p.Name] = formula.Variable{Type: t}
	}
}

// messages adds whole messages to an expression's scope, by their variables' names.
type messages map[string]*ros.MessageType

func (k *checker) scope(extra messages) *formula.Scope {
	scope := &formula.Scope{Variables: maps.Clone(k.portVariables), Shared: k.visibleInputs, Constants: k.constants}
	for name, t := range extra {
		if p := k.findPort(name); p != nil {
			k.fail(p.at, "ports", "a port cannot be called %s here, since that is the %s", name, t.Name)
		}
		scope.Variables[name] = formula.Variable{Type: formula.MessageOf(t)}
		scope.Interfaces = append(scope.Interfaces, t)
	}
	return scope
}

// expression compiles a key's value. It returns nil if there is none, or a fault.
func (k *checker) expression(key string, e spec.Expression, scope *formula.Scope) *formula.Formula {
	return k.compile(key, e, scope, formula.Compile)
}

// test is expression for what must be true or false.
func (k *checker) test(key string, e spec.Expression, scope *formula.Scope) *formula.Formula {
	return k.compile(key, e, scope, formula.CompileBool)
}

func (k *checker) compile(
	key string, e spec.Expression, scope *formula.Scope, compile func(string, *formula.Scope) (*formula.Formula, error),
) *formula.Formula {
	if !e.Given() {
		return nil
	}
	f, err := compile(e.Value, scope)
	if err != nil {
		k.fail(e.Pos, key, "%w", err)
		return nil
	}
	for _, name := range f.Reads {
		k.mentioned[name] = true
		if v, _ := scope.Lookup(name); !v.IsInput {
			continue
		}
		declared := k.inputs[name]
		source := declared.definition
		if !k.complete {
			source, declared.readers = declared.view, append(declared.readers, f)
		}
		if !slices.Contains(k.reads, source) {
			k.reads = append(k.reads, source)
		}
	}
	return f
}

// find looks up the interface that a type key names. It returns nil after a fault.
func (k *checker) find[T any](name spec.Text, folder string, lookup func(string) (*T, error)) *T {
	if !k.require(name.Pos, "type") {
		return nil
	}
	parsed, err := ros.ParseTypeName(name.Value, folder)
	if err == nil && parsed.Folder != folder {
		err = fmt.Errorf("%s is the wrong kind of interface; here it must be package/%s/Name", name.Value, folder)
	}
	var found *T
	if err == nil {
		found, err = lookup(parsed.String())
	}
	if err != nil {
		k.fail(name.Pos, "type", "%w", err)
		return nil
	}
	return found
}

func (k *checker) messageType(name spec.Text) *ros.MessageType {
	return k.find(name, "msg", k.types.Message)
}

func (k *checker) actionType(name spec.Text) *ros.ActionType {
	return k.find(name, "action", func(name string) (*ros.ActionType, error) { return ros.FindAction(k.types, name) })
}

func qosOverride(q spec.QoS) input.QoS {
	override := input.QoS{Depth: q.Depth}
	if q.Reliability.Given() {
		override.BestEffort = new(q.Reliability.Value == "best_effort")
	}
	if q.Durability.Given() {
		override.Latched = new(q.Durability.Value == "transient_local")
	}
	return override
}
