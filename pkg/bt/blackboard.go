package bt

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/bt/script"
)

// scope is one call of a tree, with its blackboard.
type scope struct {
	def       *treeDef
	caller    *node // nil for the root
	entries   map[string]*entry
	autoremap bool // keys lead to the caller's scope, unless they start with _
	shared    bool // all keys do: version 3's __shared_blackboard
	path      string
}

// entry is a key of the scope that owns it. Scopes that remap the key hold the same entry.
type entry struct {
	script.Cell
	key     string
	owner   *scope
	read    bool // by a port or a script
	preset  bool // by the host, or by a literal on a SubTree
	isInput bool // its fallback is an input, not a constant
	loose   bool // a port named it in the run, and nothing points to it
}

// prefix is what the paths of the scope's nodes and keys start with.
func (s *scope) prefix() string {
	if s.path == "" && s.caller != nil {
		s.path = s.caller.path() + "/"
	}
	return s.path
}

// entry follows remappings to the entry that key means in s, and adds it if it is new.
func (t *Tree) entry(s *scope, key string) *entry {
	if rootKey, isRootKey := strings.CutPrefix(key, "@"); isRootKey {
		s, key = t.root, rootKey
	}
	if e := s.entries[key]; e != nil {
		return e
	}
	if s.shared || s.autoremap && !strings.HasPrefix(key, "_") {
		return t.entry(s.caller.scope, key)
	}
	return t.addEntry(s, key)
}

// looseEntry is entry for a name that a node learns in its tick, and must not keep.
// Such names need never repeat, so those that have lost their value are dropped now and then.
func (t *Tree) looseEntry(s *scope, key string) *entry {
	if len(t.entries) >= t.dropLooseAt {
		t.entries = slices.DeleteFunc(t.entries, func(e *entry) bool {
			unused := e.loose && !e.Own().IsSet()
			if unused {
				delete(e.owner.entries, e.key)
			}
			return unused
		})
		t.dropLooseAt = 2*len(t.entries) + 1000
	}
	count := len(t.entries)
	e := t.entry(s, key)
	e.loose = e.loose || len(t.entries) > count
	return e
}

func (s *scope) remap(key string, e *entry) *entry {
	if s.entries == nil {
		s.entries = map[string]*entry{}
	}
	s.entries[key] = e
	return e
}

func (t *Tree) addEntry(s *scope, key string) *entry {
	e := &entry{key: key, owner: s}
	if input := t.registry.inputs[key]; input != nil {
		e.Fallback, e.isInput = &input.cell, true
	} else if constant, ok := t.registry.constants[key]; ok {
		e.Fallback = script.NewCell(constant)
	}
	t.entries = append(t.entries, e)
	return s.remap(key, e)
}

// claim marks the entry as the tree's own, which hides an input or a constant of the same name.
func (e *entry) claim() {
	e.Fallback, e.isInput = nil, false
}

func (e *entry) followsInput() bool { return e.isInput && !e.Own().IsSet() }

func (e *entry) fullKey() string { return e.owner.prefix() + e.key }

// Set assigns to a key of the root blackboard as := does: it creates the key, or converts v to the
// kind that the key has, or refuses.
func (t *Tree) Set(key string, v Value) error {
	if err := t.entry(t.root, key).Set(v); err != nil {
		return fmt.Errorf("cannot set %q: %w", key, err)
	}
	return nil
}

// Get returns the value of a key of the root blackboard.
func (t *Tree) Get(key string) (Value, bool) {
	e := t.root.entries[strings.TrimPrefix(key, "@")]
	if e == nil {
		return Value{}, false
	}
	return e.Own(), e.Own().IsSet()
}

// Entries yields every entry that has a value, in a stable order. A subtree's keys start with its path.
func (t *Tree) Entries() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for _, e := range t.entries {
			if v := e.Own(); v.IsSet() && !yield(e.fullKey(), v) {
				return
			}
		}
	}
}
