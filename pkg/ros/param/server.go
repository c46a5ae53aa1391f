// Package param keeps a node's parameters and offers them as ROS does: through
// six services and /parameter_events.
package param

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// Declaration describes one parameter.
type Declaration struct {
	Name, Description, Constraints string
	// Default gives the type too. A float64 also takes an integer, and a []string
	// also takes one string.
	Default  any
	ReadOnly bool
}

// Config describes a node's parameters.
type Config struct {
	Declared []Declaration
	// OpenPrefix, if set, admits any name that begins with it, with any type.
	OpenPrefix string
	// Initial wins over the transport's overrides.
	Initial map[string]any
	// Apply is asked about each change after the start, even to the same value, and
	// calls done once, now or later. An error refuses the change. Other changes wait
	// their turn meanwhile. A nil value removes a parameter under OpenPrefix.
	Apply func(changes map[string]any, done func(error))
}

// mostQueued is how many changes may wait before clients are turned away.
const mostQueued = 1000

var errClosed = errors.New("the node is shutting down")

// Server holds the parameters. Use it only on the transport's loop.
type Server struct {
	transport ros.Transport
	config    Config
	declared  map[string]Declaration
	values    map[string]any
	ignored   []string
	queue     []request // the first is being applied
	events    ros.Publisher
	services  []ros.Closer
	closed    bool
}

type request struct {
	changes map[string]any
	done    func(error)
}

// Serve takes the first values and starts the services. It reports every bad value.
func Serve(t ros.Transport, c Config) (*Server, error) {
	s := &Server{transport: t, config: c, declared: map[string]Declaration{}, values: map[string]any{}}
	first := map[string]any{}
	for _, d := range c.Declared {
		v, err := canonical(d.Default)
		if err != nil {
			return nil, fmt.Errorf("default of parameter %s: %w", d.Name, err)
		}
		d.Default = v
		s.declared[d.Name], first[d.Name] = d, v
	}
	for name, v := range t.Overrides() {
		// A parameters file may be shared with other nodes, so a strange name is no error.
		if _, ok := s.declared[name]; ok || s.isOpen(name) {
			first[name] = v
		} else {
			s.ignored = append(s.ignored, name)
		}
	}
	slices.Sort(s.ignored)
	maps.Copy(first, c.Initial)
	first, err := s.convertAll(first)
	if err != nil {
		return nil, err
	}
	if err := s.advertise(); err != nil {
		s.Close()
		return nil, err
	}
	s.commit(first)
	return s, nil
}

// Get returns a parameter's value, or nil if there is none.
func (s *Server) Get(name string) any { return s.values[name] }

// Values returns a copy of all the parameters.
func (s *Server) Values() map[string]any { return maps.Clone(s.values) }

// Ignored lists the transport's overrides that name no parameter, sorted.
func (s *Server) Ignored() []string { return s.ignored }

// Set changes parameters as a client would, all or none. Apply and done (which
// may be nil) run later, never inside Set.
func (s *Server) Set(changes map[string]any, done func(error)) {
	if done == nil {
		done = func(error) {}
	}
	if s.queue = append(s.queue, request{maps.Clone(changes), done}); len(s.queue) == 1 {
		s.transport.Loop().Post(s.applyFirst)
	}
}

// Store records a value that the node chose itself, without asking Apply.
// It panics if the parameter cannot hold the value.
func (s *Server) Store(name string, v any) {
	changes, err := s.convertAll(map[string]any{name: v})
	if err != nil {
		panic(err)
	}
	s.commit(changes)
}

// Close ends the services. Changes that are still waiting their turn are refused.
func (s *Server) Close() {
	s.closed = true
	for _, service := range s.services {
		service.Close()
	}
	if s.events != nil {
		s.events.Close()
	}
}

func (s *Server) applyFirst() {
	first := s.queue[0]
	changes, err := s.permit(first.changes)
	finished := false
	finish := func(err error) {
		if finished {
			return
		}
		finished = true
		if err == nil {
			s.commit(changes)
		}
		if s.queue = slices.Delete(s.queue, 0, 1); len(s.queue) > 0 {
			s.transport.Loop().Post(s.applyFirst)
		}
		first.done(err)
	}
	if err != nil || s.config.Apply == nil {
		finish(err)
	} else {
		s.config.Apply(changes, finish)
	}
}

// permit converts the changes that a client asks for, or says why it may not make them.
func (s *Server) permit(changes map[string]any) (map[string]any, error) {
	if s.closed {
		return nil, errClosed
	}
	for _, d := range s.config.Declared {
		if _, ok := changes[d.Name]; ok && d.ReadOnly {
			return nil, fmt.Errorf("parameter %s is read-only: give it when the node starts", d.Name)
		}
	}
	return s.convertAll(changes)
}

func (s *Server) convertAll(given map[string]any) (map[string]any, error) {
	converted := make(map[string]any, len(given))
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(given)) {
		v, err := s.convert(name, given[name])
		if err != nil {
			errs = append(errs, fmt.Errorf("parameter %s: %w", name, err))
		}
		converted[name] = v
	}
	return converted, errors.Join(errs...)
}

func (s *Server) convert(name string, v any) (any, error) {
	d, declared := s.declared[name]
	if !declared && !s.isOpen(name) {
		names := slices.Sorted(maps.Keys(s.declared))
		if s.config.OpenPrefix != "" {
			names = append(names, s.config.OpenPrefix+"<key>")
		}
		return nil, fmt.Errorf("no such parameter; there are %s", strings.Join(names, ", "))
	}
	v, err := canonical(v)
	if err != nil || !declared {
		return v, err
	}
	return coerce(v, d.Default)
}

func (s *Server) isOpen(name string) bool {
	prefix := s.config.OpenPrefix
	return prefix != "" && name != prefix && strings.HasPrefix(name, prefix)
}

// commit stores the changes and announces them.
func (s *Server) commit(changes map[string]any) {
	lists := map[string][]any{}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		v, list := changes[name], "changed_parameters"
		switch {
		case v == nil:
			list = "deleted_parameters"
			delete(s.values, name)
		case s.values[name] == nil:
			list = "new_parameters"
			fallthrough
		default:
			s.values[name] = v
		}
		lists[list] = append(lists[list], ros.Message{"name": name, "value": toMessage(v)})
	}
	event := ros.Message{"stamp": s.transport.Loop().Date(), "node": s.transport.Name()}
	for list, parameters := range lists {
		event[list] = parameters
	}
	// The change stands even if the news of it cannot be sent.
	_ = s.events.Publish(event)
}
