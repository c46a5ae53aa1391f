package ros

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// maxIndex keeps a slip of the finger in a path from allocating gigabytes.
const maxIndex = 1<<20 - 1

// step is one part of a path: a name, or name[index].
type step struct {
	name  string
	index int // -1 if there is none
	rest  string
	last  bool
}

// firstStep leaves a malformed index in the name, where it matches no field.
func firstStep(path string) step {
	name, rest, more := strings.Cut(path, ".")
	s := step{name: name, index: -1, rest: rest, last: !more}
	if array, digits, ok := strings.Cut(name, "["); ok && strings.HasSuffix(digits, "]") {
		if i, err := strconv.Atoi(digits[:len(digits)-1]); err == nil && i >= 0 && i <= maxIndex {
			s.name, s.index = array, i
		}
	}
	return s
}

// Lookup finds the field at a path such as pose.position.x or poses[0].header.
// A path that ends in an index gives one element, as a Single field.
func (t *MessageType) Lookup(path string) (Field, error) {
	s := firstStep(path)
	f, err := t.follow(s)
	if err != nil {
		return Field{}, err
	}
	if s.index >= 0 {
		f.Shape, f.Length, f.Default = Single, 0, nil
	}
	if s.last {
		return f, nil
	}
	if f.Shape != Single {
		return Field{}, within(s.name, fmt.Errorf("is a list; name one element, as in %s[0].%s", s.name, s.rest))
	}
	inner, err := f.Message.Lookup(s.rest)
	if err != nil {
		return Field{}, within(strings.TrimSuffix(path, "."+s.rest), err)
	}
	return inner, nil
}

// follow returns the field that s names, if the index and the rest of the path can apply to it.
func (t *MessageType) follow(s step) (Field, error) {
	f, err := t.field(s.name)
	switch {
	case err != nil:
		return f, err
	case s.index >= 0 && (f.Shape == Single || f.Length > 0 && s.index >= f.Length):
		return f, within(s.name, fmt.Errorf("%s has no element %d", f.TypeName(), s.index))
	case !s.last && f.Kind != Nested:
		return f, within(s.name, fmt.Errorf("%s has no field %q", f.TypeName(), s.rest))
	}
	return f, nil
}

// Project returns the type cut down to the given paths, as Subscription.Fields
// means them. A path through an array applies to all of its elements.
func (t *MessageType) Project(paths []string) (*MessageType, error) {
	if paths == nil {
		return t, nil
	}
	inner := map[string][]string{} // by field; nil for the whole of it
	for _, path := range paths {
		s := firstStep(path)
		if _, err := t.follow(s); err != nil {
			return nil, err
		}
		if earlier, seen := inner[s.name]; s.last || seen && earlier == nil {
			inner[s.name] = nil
		} else {
			inner[s.name] = append(earlier, s.rest)
		}
	}
	projected := &MessageType{Name: t.Name, Constants: t.Constants}
	for _, f := range t.Fields {
		paths, wanted := inner[f.Name]
		if !wanted {
			continue
		}
		if paths != nil {
			var err error
			if f.Message, err = f.Message.Project(paths); err != nil {
				return nil, within(f.Name, err)
			}
		}
		projected.Fields = append(projected.Fields, f)
	}
	return projected, nil
}

// GetPath returns the value at a path such as poses[0].header, and whether there is one.
func GetPath(m Message, path string) (any, bool) {
	s := firstStep(path)
	v, ok := m[s.name]
	if ok && s.index >= 0 {
		list := reflect.ValueOf(v)
		if list.Kind() != reflect.Slice || s.index >= list.Len() {
			return nil, false
		}
		v = list.Index(s.index).Interface()
	}
	if !ok || s.last {
		return v, ok
	}
	nested, _ := v.(Message)
	return GetPath(nested, s.rest)
}

// partialArray is an array that SetPath began. Complete fills it to a fixed array's length.
type partialArray []any

// SetPath stores v at a path, making the messages and elements that lead there.
// It changes only m itself and copies what it passes through, which may be shared.
func SetPath(m Message, path string, v any) {
	s := firstStep(path)
	if s.index < 0 {
		m[s.name] = s.storedIn(m[s.name], v)
		return
	}
	var items []any
	old := reflect.ValueOf(m[s.name])
	if old.Kind() == reflect.Slice {
		for _, item := range old.Seq2() {
			items = append(items, item.Interface())
		}
	}
	items = append(items, make([]any, max(s.index+1-len(items), 0))...)
	items[s.index] = s.storedIn(items[s.index], v)
	if _, partial := m[s.name].(partialArray); partial || !old.IsValid() {
		m[s.name] = partialArray(items)
	} else {
		m[s.name] = items
	}
}

// storedIn returns what takes the place of old, the value at s, once v is stored.
func (s step) storedIn(old, v any) any {
	if s.last {
		return v
	}
	nested := Message{}
	if old, ok := old.(Message); ok {
		maps.Copy(nested, old)
	}
	SetPath(nested, s.rest, v)
	return nested
}

// Clone returns a deep copy of a message or of any value in one.
func Clone(v any) any {
	switch v := v.(type) {
	case Message:
		clone := make(Message, len(v))
		for name, field := range v {
			clone[name] = Clone(field)
		}
		return clone
	case []any:
		clone := slices.Clone(v)
		for i, item := range clone {
			clone[i] = Clone(item)
		}
		return clone
	case partialArray:
		return partialArray(Clone([]any(v)).([]any))
	}
	if list := reflect.ValueOf(v); list.Kind() == reflect.Slice {
		return reflect.AppendSlice(reflect.MakeSlice(list.Type(), 0, list.Len()), list).Interface()
	}
	return v
}
