package param

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// eventDepth is that of ROS's standard profile for /parameter_events.
const eventDepth = 1000

type handler = func(request ros.Message, reply func(ros.Message))

func (s *Server) advertise() error {
	types := s.transport.Types()
	eventType, err := types.Message("rcl_interfaces/msg/ParameterEvent")
	if err != nil {
		return err
	}
	if s.events, err = s.transport.Publisher("/parameter_events", eventType, ros.QoS{Depth: eventDepth}); err != nil {
		return err
	}
	for _, service := range []struct {
		name, typeName string
		handle         handler
	}{
		{"list_parameters", "ListParameters", s.list},
		{"get_parameters", "GetParameters", forEachName("values", func(name string) any { return toMessage(s.values[name]) })},
		{"get_parameter_types", "GetParameterTypes", forEachName("types", func(name string) any { return typeOf(s.values[name]) })},
		{"describe_parameters", "DescribeParameters", forEachName("descriptors", s.describe)},
		{"set_parameters", "SetParameters", s.setEach},
		{"set_parameters_atomically", "SetParametersAtomically", s.setAtomically},
	} {
		t, err := types.Service("rcl_interfaces/srv/" + service.typeName)
		if err != nil {
			return err
		}
		server, err := s.transport.Serve("~/"+service.name, t, service.handle)
		if err != nil {
			return err
		}
		s.services = append(s.services, server)
	}
	return nil
}

// forEachName handles a request for names with a list that has one answer for each.
func forEachName(field string, answer func(name string) any) handler {
	return func(request ros.Message, reply func(ros.Message)) {
		var answers []any
		for _, name := range request["names"].([]string) {
			answers = append(answers, answer(name))
		}
		reply(ros.Message{field: answers})
	}
}

func (s *Server) describe(name string) any {
	d := s.declared[name]
	return ros.Message{
		"name":                   name,
		"type":                   typeOf(s.values[name]),
		"description":            d.Description,
		"additional_constraints": d.Constraints,
		"read_only":              d.ReadOnly,
		"dynamic_typing":         s.isOpen(name),
	}
}

func (s *Server) list(request ros.Message, reply func(ros.Message)) {
	wanted, depth := request["prefixes"].([]string), request["depth"].(uint64)
	shallow := func(name string) bool { return depth == 0 || uint64(strings.Count(name, ".")) < depth }
	var names, prefixes []string
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		under := func(prefix string) bool {
			rest, ok := strings.CutPrefix(name, prefix+".")
			return name == prefix || ok && shallow(rest)
		}
		if listed := len(wanted) == 0 && shallow(name) || slices.ContainsFunc(wanted, under); !listed {
			continue
		}
		names = append(names, name)
		if prefix, _, found := strings.CutLast(name, "."); found {
			prefixes = append(prefixes, prefix)
		}
	}
	slices.Sort(prefixes)
	reply(ros.Message{"result": ros.Message{"names": names, "prefixes": slices.Compact(prefixes)}})
}

func (s *Server) setEach(request ros.Message, reply func(ros.Message)) {
	parameters := request["parameters"].([]any)
	if len(parameters) == 0 {
		reply(nil)
	}
	var results []any
	set := s.admit()
	for i := range parameters {
		set(changesIn(parameters[i:i+1]), func(err error) {
			if results = append(results, result(err)); len(results) == len(parameters) {
				reply(ros.Message{"results": results})
			}
		})
	}
}

func (s *Server) setAtomically(request ros.Message, reply func(ros.Message)) {
	s.admit()(changesIn(request["parameters"].([]any)), func(err error) {
		reply(ros.Message{"result": result(err)})
	})
}

// admit returns Set, or a refusal while clients ask faster than changes are applied.
// It holds for a whole call, so that none is cut short.
func (s *Server) admit() func(changes map[string]any, done func(error)) {
	if len(s.queue) < mostQueued {
		return s.Set
	}
	return func(_ map[string]any, done func(error)) {
		done(fmt.Errorf("%d changes are waiting their turn; try again later", len(s.queue)))
	}
}

func changesIn(parameters []any) map[string]any {
	changes := map[string]any{}
	for _, item := range parameters {
		parameter := item.(ros.Message)
		changes[parameter["name"].(string)] = fromMessage(parameter["value"].(ros.Message))
	}
	return changes
}

func result(err error) ros.Message {
	if err != nil {
		return ros.Message{"reason": err.Error()}
	}
	return ros.Message{"successful": true}
}
