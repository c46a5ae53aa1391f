package rosleaves

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/geometry"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/spec"
)

// catalog is a Config, checked against the interface types. Once it is made, any goroutine may read it.
type catalog struct {
	file  *spec.File
	types ros.Types
	atlas geometry.Atlas
	// constants includes the places and routes.
	constants    map[string]any
	inputs       map[string]*declaredInput
	inputEntries map[string]*spec.Entry[spec.Input]
	// variables holds the inputs, as expressions see them.
	variables      map[string]formula.Variable
	portTypes      map[string]*portType
	leaves         []*declaredLeaf
	errs, warnings []*spec.Error
	// complete is set once the catalog changes no more.
	complete bool
}

// declaredLeaf is a leaf of any kind.
type declaredLeaf struct {
	at spec.Pos
	// model lacks New, which depends on the mission.
	model bt.NodeType
	ports []*port
	// plan checks the leaf when it is first called. Most shipped leaves are never
	// used, and their interfaces need not even be loaded.
	plan func() (plan, []*spec.Error)
}

// plan is what all instances of a leaf share.
type plan interface {
	// instantiate makes a node from a base that has the ports and inputs ready.
	instantiate(*leaf, *bt.Setup) (bt.Node, error)
	common() *basics
}

func newCatalog(file *spec.File, types ros.Types) *catalog {
	c := &catalog{
		file: file, types: types, constants: map[string]any{}, inputEntries: map[string]*spec.Entry[spec.Input]{},
		inputs: map[string]*declaredInput{}, variables: map[string]formula.Variable{}, portTypes: map[string]*portType{},
	}
	c.declareConstants()
	for _, entry := range file.Inputs {
		c.inputEntries[entry.Name] = entry
	}
	for _, entry := range file.Inputs {
		c.declareInput(entry)
	}
	for _, entry := range file.Blackboard {
		if c.inputs[entry.Name] != nil {
			c.errs = append(c.errs, entry.Errorf("%s is an input, and a blackboard entry of that name would hide it from guards", entry.Name))
		}
	}
	for _, e := range file.Conditions {
		declareLeaf(c, e, &e.Value.Leaf, bt.NodeType{Kind: bt.Condition, Test: e.Value.When.Value}, e.Value.Outputs, (*checker).condition)
	}
	for _, e := range file.Publishers {
		declareLeaf(c, e, &e.Value.Leaf, bt.NodeType{Kind: bt.SyncAction}, nil, (*checker).publisher)
	}
	for _, e := range file.Services {
		declareLeaf(c, e, &e.Value.Leaf, bt.NodeType{Kind: bt.Action, Irrevocable: true}, e.Value.Outputs, (*checker).service)
	}
	for _, e := range file.Cancels {
		declareLeaf(c, e, &e.Value.Leaf, bt.NodeType{Kind: bt.Action, Irrevocable: true}, nil, (*checker).cancel)
	}
	// Actions come last, since on_halt names publishers and services.
	for _, e := range file.Actions {
		declareLeaf(c, e, &e.Value.Leaf, bt.NodeType{Kind: bt.Action}, e.Value.Outputs, (*checker).action)
	}
	c.narrowViews()
	c.warnOfMisspeltNames()
	return c
}

var identifier = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// claim checks the name of an input or a constant, which share one namespace.
func (c *catalog) claim(name string, at spec.Pos) {
	if !identifier.MatchString(name) {
		c.errs = append(c.errs, at.Errorf("%q cannot be a name: use letters, digits and _, and begin with a letter", name))
	} else if _, taken := c.constants[name]; taken {
		c.errs = append(c.errs, at.Errorf("%s is also the name of a constant, a place or a route", name))
	}
}

func (c *catalog) declareConstants() {
	c.atlas = geometry.Atlas{Frame: c.file.DefaultFrame.Value, Places: map[string]ros.Message{}, Routes: map[string][]any{}}
	declare := func(entry *spec.Entry[spec.Data], value any, err error) {
		c.claim(entry.Name, entry.Pos)
		if err != nil && !entry.Flawed {
			c.errs = append(c.errs, entry.Errorf("%s: %w", entry.Name, err))
		}
		c.constants[entry.Name] = value
	}
	for _, entry := range c.file.Constants {
		declare(entry, entry.Value.Value, nil)
	}
	for _, entry := range c.file.Places {
		place, err := c.atlas.Pose(entry.Value.Value)
		c.atlas.Places[entry.Name] = place
		declare(entry, place, err)
	}
	for _, entry := range c.file.Routes {
		route, err := c.atlas.Poses(entry.Value.Value)
		c.atlas.Routes[entry.Name] = route
		declare(entry, route, err)
	}
}

// failureReason is the output port on which every leaf but a condition says why it failed.
const failureReason = "failure_reason"

func declareLeaf[T any](
	c *catalog, entry *spec.Entry[T], common *spec.Leaf, model bt.NodeType,
	outputs spec.Map[spec.Expression], check func(*checker, *T) plan,
) {
	model.ID, model.Description = entry.Name, common.Description.Value
	leaf := &declaredLeaf{at: entry.Pos, model: model}
	declaring := c.checker(entry.Name, entry.Pos)
	for _, declared := range common.Ports {
		p := declaring.port(declared)
		leaf.ports, leaf.model.Ports = append(leaf.ports, p), append(leaf.model.Ports, p.Port)
	}
	for _, output := range outputs {
		if common.Ports.Get(output.Name) != nil {
			declaring.fail(output.Pos, "outputs", "%s is an input port already", output.Name)
			continue
		}
		leaf.model.Ports = append(leaf.model.Ports, bt.OutPort[bt.Value](output.Name, output.Value.Value))
	}
	if model.Kind != bt.Condition {
		leaf.model.Ports = append(leaf.model.Ports, bt.OutPort[string](failureReason, "Why the leaf failed; empty if it did not."))
	}
	leaf.plan = sync.OnceValues(func() (plan, []*spec.Error) {
		k := c.checker(entry.Name, entry.Pos)
		k.errs = slices.Clone(declaring.errs)
		k.takePorts(leaf.ports)
		if entry.Flawed {
			// A misspelt key would come back as a missing one.
			return nil, append(k.errs, entry.Errorf("%w", errReported))
		}
		p := check(k, &entry.Value)
		if len(k.errs) == 0 {
			k.refuseMisspeltPorts()
		}
		if len(k.errs) > 0 {
			return nil, k.errs
		}
		*p.common() = k.basics
		return p, nil
	})
	if !entry.Shipped || model.Kind == bt.Condition {
		p, errs := leaf.plan()
		c.report(entry.Pos, errs)
		if p != nil {
			for _, d := range p.common().reads {
				// To name an input here is to ask for all of it, which a view must not.
				if d == c.inputs[d.Name].definition {
					leaf.model.Inputs = append(leaf.model.Inputs, d.Name)
				}
			}
		}
	}
	c.leaves = append(c.leaves, leaf)
}

// errReported stands for a fault that has been reported where it is.
var errReported = errors.New("it depends on an entry that has an error")

// report keeps the faults that matter at once. Those of a shipped entry, and a
// type that is not installed, matter only to a tree that uses the entry.
func (c *catalog) report(entry spec.Pos, errs []*spec.Error) {
	for _, err := range errs {
		_, inherited := errors.AsType[*spec.Error](err.Err)
		switch {
		case entry.Shipped || errors.Is(err, errReported):
		case !errors.Is(err, ros.ErrNotInstalled):
			c.errs = append(c.errs, err)
		case !inherited:
			c.warnings = append(c.warnings, err)
		}
	}
}

// inOneLine is errors.Join for a message that has to stay on its line.
func inOneLine[E error](errs []E) error {
	if len(errs) == 0 {
		return nil
	}
	format := strings.TrimSuffix(strings.Repeat("%w; ", len(errs)), "; ")
	args := make([]any, len(errs))
	for i, err := range errs {
		args[i] = err
	}
	return fmt.Errorf(format, args...)
}

// passOn gives an entry's faults to one that depends on it, unless they have been reported.
func passOn(entry spec.Pos, errs []*spec.Error) error {
	if err := inOneLine(errs); entry.Shipped || errors.Is(err, ros.ErrNotInstalled) {
		return err
	}
	return errReported
}

// register declares the leaves and aliases on a clone of base, for one mission.
func (c *catalog) register(base *bt.Registry, m *Mission) (*bt.Registry, []*spec.Error) {
	registry := base.Clone()
	var errs []*spec.Error
	for _, declared := range c.leaves {
		nodeType := declared.model
		nodeType.New = func(s *bt.Setup) (bt.Node, error) { return m.newLeaf(declared, s) }
		// A node written in Go takes the place of a shipped leaf of its name.
		if err := registry.Register(nodeType); err != nil && !declared.at.Shipped {
			errs = append(errs, declared.at.Errorf("%w", err))
		}
	}
	for _, alias := range c.file.Aliases {
		names, defaults := map[string]string{}, map[string]string{}
		for _, p := range alias.Value.Ports {
			names[p.Name] = p.Value.Value
		}
		for _, p := range alias.Value.Defaults {
			defaults[p.Name] = asAttribute(p.Value)
		}
		if err := registry.Alias(alias.Name, alias.Value.Node.Value, names, defaults); err != nil && !alias.Flawed {
			for line := range strings.Lines(err.Error()) {
				errs = append(errs, alias.Errorf("%s", strings.TrimSpace(line)))
			}
		}
	}
	return registry, errs
}

// blackboard returns the files' initial entries, with the given ones on top.
func (c *catalog) blackboard(given map[string]bt.Value) map[string]bt.Value {
	entries := map[string]bt.Value{}
	for _, entry := range c.file.Blackboard {
		entries[entry.Name] = bt.ValueOf(entry.Value.Value)
	}
	maps.Copy(entries, given)
	return entries
}
