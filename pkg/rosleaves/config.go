// Package rosleaves turns YAML into the leaves of a behavior tree: inputs and
// conditions on topics and TF, action clients, service calls and publishers, for
// interface types that are found at run time. docs/leaves.md describes the YAML.
//
// LoadConfig reads the files, New checks them against the interfaces, and Build
// makes a tree that can use them. None of these needs ROS. Start and
// Mission.Connect attach them to a transport, on whose Loop all else happens.
package rosleaves

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"github.com/bt-executor/bt_executor/config"
	"github.com/bt-executor/bt_executor/internal/userfile"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/input"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/spec"
)

// Config is what a list of leaves files declares. It does not change once loaded.
type Config struct{ file *spec.File }

// shipped holds the built-in leaves files, each parsed when it is first needed.
var shipped = map[string]func() *spec.Document{
	"leaves.yaml": shippedFile("leaves.yaml"),
	"nav2.yaml":   shippedFile("nav2.yaml"),
}

func shippedFile(name string) func() *spec.Document {
	return sync.OnceValue(func() *spec.Document {
		content, err := config.Files.ReadFile(name)
		if err != nil {
			panic(err)
		}
		return spec.Parse("built-in "+name, content, true)
	})
}

// LoadConfig reads the built-in leaves.yaml, and then the files. An entry with a
// name that is already there changes only the keys that it gives. The name
// "nav2.yaml", if there is no such file, means the built-in one.
//
// Its error is a bt.Errors. To report all faults in one run, use Load.
func LoadConfig(files ...string) (*Config, error) {
	c, errs, _ := loadConfig(files)
	if len(errs) > 0 {
		return nil, treeErrors(errs)
	}
	return c, nil
}

// Load is LoadConfig and New in one, and reports the faults of both.
func Load(base *bt.Registry, types ros.Types, files ...string) (*Leaves, error) {
	c, errs, whole := loadConfig(files)
	if !whole {
		// What the other files lack may be in the one that could not be read.
		return nil, treeErrors(errs)
	}
	return newLeaves(c, base, types, errs)
}

// loadConfig reports in whole whether every file could be parsed.
func loadConfig(files []string) (_ *Config, errs []*spec.Error, whole bool) {
	documents := []*spec.Document{shipped["leaves.yaml"]()}
	whole = true
	for _, name := range files {
		content, err := userfile.Read(name, maxFileBytes, errTooLarge)
		switch {
		case err == nil:
			document := spec.Parse(name, content, false)
			documents, whole = append(documents, document), whole && !document.Unreadable
		case errors.Is(err, fs.ErrNotExist) && shipped[name] != nil:
			documents = append(documents, shipped[name]())
		default:
			errs, whole = append(errs, spec.Pos{File: name}.Errorf("cannot read the leaves file: %w", err)), false
		}
	}
	file, faults := spec.Merge(documents...)
	return &Config{file}, append(errs, faults...), whole
}

const maxFileBytes = 1 << 20

var errTooLarge = errors.New("it exceeds the limit of 1 MiB")

// treeErrors sorts the faults, and drops those that an anchor has repeated.
func treeErrors(errs []*spec.Error) bt.Errors {
	result := make(bt.Errors, len(errs))
	for i, err := range errs {
		result[i] = &bt.Error{File: err.File, Line: err.Line, Message: err.Err.Error()}
	}
	slices.SortStableFunc(result, func(a, b *bt.Error) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return slices.CompactFunc(result, func(a, b *bt.Error) bool { return a.Error() == b.Error() })
}

// Schema returns a JSON Schema of a leaves file, for editors.
func Schema() []byte { return spec.Schema() }

// EndpointKind says how the leaves use a name of the ROS graph.
type EndpointKind uint8

// The kinds of endpoint.
const (
	SubscribedTopic EndpointKind = iota
	PublishedTopic
	Service
	Action
)

// Endpoint is a topic, service or action that the files declare.
type Endpoint struct {
	Kind EndpointKind
	// Name is as written, with the ports' defaults in place. It is empty if a port without one is part of it.
	Name string
	// Type is the interface's full name.
	Type string
	// User is the input or the leaf that declares it.
	User string
	// Template is Name as written, such as "{service_name}".
	Template string
}

// Endpoints lists what the files declare, whether or not a tree uses it.
func (c *Config) Endpoints() []Endpoint {
	var endpoints []Endpoint
	add := func(kind EndpointKind, user, name, typeName string, ports spec.Map[spec.Port]) {
		parsed, err := ros.ParseTypeName(typeName, [...]string{"msg", "msg", "srv", "action"}[kind])
		if name == "" || err != nil {
			return
		}
		endpoints = append(endpoints, Endpoint{Kind: kind, Name: defaultName(name, ports), Type: parsed.String(), User: user, Template: name})
	}
	for _, e := range c.file.Inputs {
		if e.Value.TF.Child.Given() {
			add(SubscribedTopic, e.Name, input.TransformsTopic, transformsType, nil)
			add(SubscribedTopic, e.Name, input.StaticTransformsTopic, transformsType, nil)
		}
		add(SubscribedTopic, e.Name, e.Value.Topic.Topic.Value, topicOf(c.file.Inputs, &e.Value).Type.Value, nil)
	}
	for _, e := range c.file.Conditions {
		add(SubscribedTopic, e.Name, e.Value.Topic.Topic.Value, e.Value.Type.Value, e.Value.Ports)
	}
	for _, e := range c.file.Publishers {
		add(PublishedTopic, e.Name, e.Value.Topic.Value, e.Value.Type.Value, e.Value.Ports)
	}
	for _, e := range c.file.Services {
		add(Service, e.Name, e.Value.Service.Value, e.Value.Type.Value, e.Value.Ports)
	}
	for _, e := range c.file.Actions {
		add(Action, e.Name, e.Value.Action.Value, e.Value.Type.Value, e.Value.Ports)
	}
	for _, e := range c.file.Cancels {
		add(Action, e.Name, e.Value.Action.Value, e.Value.Type.Value, e.Value.Ports)
	}
	return endpoints
}
