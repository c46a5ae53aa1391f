package ros

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Complete returns a copy of m in the forms that Message lists, with defaults
// for the fields that are absent or nil.
//
// It accepts any Go number that fits its field, the name of one of the message's
// constants for a number, any slice for an array, and seconds, a time.Duration
// or a time.Time for a Duration or a Time. An error begins with the field's path.
func (t *MessageType) Complete(m Message) (Message, error) {
	complete := make(Message, len(t.Fields))
	known := 0
	for _, f := range t.Fields {
		given, ok := m[f.Name]
		if ok {
			known++
		}
		f.constants = t.Constants
		v, err := f.Convert(given)
		if err != nil {
			return nil, within(f.Name, err)
		}
		complete[f.Name] = v
	}
	if known < len(m) {
		for _, name := range slices.Sorted(maps.Keys(m)) {
			if _, err := t.field(name); err != nil {
				return nil, err
			}
		}
	}
	return complete, nil
}

// Convert is one field's share of Complete; nil gives the field's default. It
// knows constants by name if the field came from Lookup.
func (f Field) Convert(v any) (any, error) {
	if v == nil {
		v = f.Default
	}
	if f.Shape != Single {
		return f.array(v)
	}
	return f.single(v)
}

func (f *Field) single(v any) (any, error) {
	switch f.Kind {
	case Bool:
		return f.boolean(v)
	case Uint64:
		return toInteger[uint64](f, v)
	case Float32:
		x, err := toFloat[float32](f, v)
		return float64(x), err
	case Float64:
		return toFloat[float64](f, v)
	case String, WString:
		return f.text(v)
	case Nested:
		return f.nested(v)
	default:
		return toInteger[int64](f, v)
	}
}

func (f *Field) nested(v any) (any, error) {
	m, ok := v.(Message)
	if !ok && v != nil {
		var err error
		if m, err = f.timeFields(v); err != nil {
			return nil, err
		}
	}
	return f.Message.Complete(m)
}

func (f *Field) array(v any) (any, error) {
	switch f.Kind {
	case Bool:
		return toSlice(f, v, (*Field).boolean)
	case Int8:
		return toSlice(f, v, toInteger[int8])
	case Uint8:
		return toSlice(f, v, toInteger[uint8])
	case Int16:
		return toSlice(f, v, toInteger[int16])
	case Uint16:
		return toSlice(f, v, toInteger[uint16])
	case Int32:
		return toSlice(f, v, toInteger[int32])
	case Uint32:
		return toSlice(f, v, toInteger[uint32])
	case Int64:
		return toSlice(f, v, toInteger[int64])
	case Uint64:
		return toSlice(f, v, toInteger[uint64])
	case Float32:
		return toSlice(f, v, toFloat[float32])
	case Float64:
		return toSlice(f, v, toFloat[float64])
	case String, WString:
		return toSlice(f, v, (*Field).text)
	default:
		return toSlice(f, v, (*Field).nested)
	}
}

func toSlice[T any](field *Field, v any, element func(*Field, any) (T, error)) ([]T, error) {
	f := *field // a copy, so that only arrays pay for its escape to the heap
	if v == nil {
		v = partialArray(nil)
	}
	given := reflect.ValueOf(v)
	if given.Kind() != reflect.Slice && given.Kind() != reflect.Array {
		return nil, fmt.Errorf("expected a list for %s, got %s", f.TypeName(), describe(v))
	}
	length := given.Len()
	if _, ok := v.(partialArray); ok && f.Shape == FixedArray {
		length = max(length, f.Length)
	}
	if f.Shape == FixedArray && length != f.Length || f.Length > 0 && length > f.Length {
		return nil, fmt.Errorf("%s cannot hold a list of %d", f.TypeName(), length)
	}
	slice := make([]T, length)
	if exact, ok := v.([]T); ok && f.Kind < String {
		copy(slice, exact)
		return slice, nil
	}
	defaults := reflect.ValueOf(f.Default)
	for i := range slice {
		var item any
		if i < given.Len() {
			item = given.Index(i).Interface()
		}
		if item == nil && f.Default != nil && i < defaults.Len() {
			item = defaults.Index(i).Interface()
		}
		var err error
		if slice[i], err = element(&f, item); err != nil {
			return nil, within(fmt.Sprintf("[%d]", i), err)
		}
	}
	return slice, nil
}

func (t *MessageType) field(name string) (Field, error) {
	for _, f := range t.Fields {
		if f.Name == name {
			f.constants = t.Constants
			return f, nil
		}
	}
	return Field{}, within(name, fmt.Errorf("no such field in %s, which has %s", t.Name, t.fieldNames()))
}

func (t *MessageType) fieldNames() string {
	if len(t.Fields) == 0 {
		return "no fields"
	}
	names := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = f.Name
	}
	return strings.Join(names, ", ")
}

// fieldError gathers its path on the way up, so that success pays nothing for it.
type fieldError struct {
	path  string
	cause error
}

func (e *fieldError) Error() string { return e.path + ": " + e.cause.Error() }

func within(path string, err error) error {
	var inner *fieldError
	switch {
	case path == "":
		return err
	case !errors.As(err, &inner):
		return &fieldError{path, err}
	case strings.HasPrefix(inner.path, "["):
		return &fieldError{path + inner.path, inner.cause}
	default:
		return &fieldError{path + "." + inner.path, inner.cause}
	}
}
