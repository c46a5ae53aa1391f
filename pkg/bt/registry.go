package bt

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/bt/script"
)

// Registry holds the node types, constants and inputs that trees can use.
// Once it is filled, any number of goroutines may load trees from it.
type Registry struct {
	types     map[string]*NodeType
	constants script.Constants
	inputs    map[string]*Input
}

// NewRegistry returns a registry with the built-in node types.
func NewRegistry() *Registry {
	return &Registry{maps.Clone(builtInTypes()), script.Constants{}, map[string]*Input{}}
}

// Clone returns a copy that can be added to without changing r. The two share r's inputs.
func (r *Registry) Clone() *Registry {
	return &Registry{maps.Clone(r.types), maps.Clone(r.constants), maps.Clone(r.inputs)}
}

// Register adds a node type. It may replace a built-in one that BehaviorTree.CPP does not have.
func (r *Registry) Register(t NodeType) error {
	if old := r.types[t.ID]; old != nil && old.origin == fromStandard {
		return fmt.Errorf("%s is a built-in node and cannot be replaced", t.ID)
	} else if old != nil && old.origin == fromUser {
		return fmt.Errorf("%s is already registered", t.ID)
	}
	if err := t.validate(); err != nil {
		return err
	}
	t = t.clone()
	t.origin = fromUser
	r.types[t.ID] = &t
	return nil
}

// Alias registers id as another name for the type of. portNames maps new names of ports to the
// type's own. defaults gives ports, by either name, a default as it would be written in XML.
func (r *Registry) Alias(id, of string, portNames, defaults map[string]string) error {
	base := r.types[of]
	if base == nil {
		return fmt.Errorf("%s: there is no node type %q%s", id, of, suggest.DidYouMean(of, r.typeIDs()))
	}
	t := base.clone()
	t.ID, t.aliasOf = id, base.base()
	var problems []error
	find := func(name string, among *NodeType) *Port {
		i := slices.Index(among.portNames(), name)
		if i < 0 {
			problems = append(problems, fmt.Errorf("%s: %w", id, noSuchPort(base, name)))
			return &Port{}
		}
		return &t.Ports[i]
	}
	for _, name := range slices.Sorted(maps.Keys(portNames)) {
		p := find(portNames[name], base)
		p.Name, p.original = name, p.nameInCode()
	}
	for _, name := range slices.Sorted(maps.Keys(defaults)) {
		p := t.port(name)
		if p == nil {
			p = find(name, base)
		}
		*p = p.WithDefault(defaults[name])
		if _, isKey := KeyIn(name, *p.Default); !isKey {
			if _, err := r.parseLiteral(p, *p.Default); err != nil {
				problems = append(problems, fmt.Errorf("%s: the default of %s: %w", id, name, err))
			}
		}
	}
	if len(problems) > 0 {
		return errors.Join(problems...)
	}
	return r.Register(t)
}

// Constant gives a name a fixed value, in scripts and as {name} in ports.
func (r *Registry) Constant(name string, v Value) { r.constants[name] = v }

// Constants returns the names of the constants, sorted.
func (r *Registry) Constants() []string { return slices.Sorted(maps.Keys(r.constants)) }

// Types returns all node types, sorted by ID.
func (r *Registry) Types() []NodeType {
	types := make([]NodeType, 0, len(r.types))
	for _, id := range r.typeIDs() {
		types = append(types, r.types[id].clone())
	}
	return types
}

func (r *Registry) typeIDs() []string { return slices.Sorted(maps.Keys(r.types)) }

// Input is a value that the host owns and trees can read: by name in scripts and as {name} in ports,
// in every subtree. A key that a tree writes itself hides the input of that name.
// It belongs to the goroutine that ticks; loading a tree does not touch its value.
type Input struct {
	// Example, if it is set, has the kind and the fields of all the input's values. Only tools read it.
	Example Value
	cell    script.Cell
}

// Input returns the input of that name, which it adds, as unknown, if there is none.
func (r *Registry) Input(name string) *Input {
	if r.inputs[name] == nil {
		r.inputs[name] = &Input{cell: *script.NewCell(Unknown())}
	}
	return r.inputs[name]
}

// Inputs returns the names of the inputs, sorted.
func (r *Registry) Inputs() []string { return slices.Sorted(maps.Keys(r.inputs)) }

// Set changes the input. NaN and the unset Value make it unknown.
// To WasEntryUpdated and its like, only a different value is an update.
func (in *Input) Set(v Value) {
	if f, isReal := v.AsReal(); !v.IsSet() || isReal && math.IsNaN(f) {
		v = Unknown()
	}
	if v != in.cell.Own() {
		in.cell.Store(v)
	}
}

// Get returns the input's value.
func (in *Input) Get() Value { return in.cell.Own() }

// LoadFile reads a file and builds a tree from it. Its error is an Errors.
func (r *Registry) LoadFile(path string, o Options) (*Tree, error) {
	d, err := ReadFile(path, o)
	if d == nil {
		return nil, err
	}
	return r.Build(d, o)
}

// Load is LoadFile for XML in memory. Errors give name as the file, and includes are relative to it.
func (r *Registry) Load(name string, xml []byte, o Options) (*Tree, error) {
	d, err := Parse(name, xml, o)
	if d == nil {
		return nil, err
	}
	return r.Build(d, o)
}
