package spec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/internal/suggest"
)

// decoder fills the types of this package from nodes, and gathers every error.
// A struct's keys come from its yaml tags; a field tagged short is the one that
// a plain scalar stands for.
type decoder struct {
	errs []*Error
	path []string
}

// value is a type that reads and describes itself.
type value interface {
	decode(*decoder, *node)
	schema() schema
}

func (d *decoder) fail(at Pos, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if len(d.path) > 0 {
		// The section goes without saying once there is an entry's name.
		message = strings.Join(d.path[min(1, len(d.path)-1):], ".") + ": " + message
	}
	d.errs = append(d.errs, at.Errorf("%s", message))
}

func (d *decoder) expect(n *node, kind yaml.Kind, what string) bool {
	if n.kind != kind {
		d.fail(n.Pos, "expected %s", what)
	}
	return n.kind == kind
}

// under decodes the value of a key.
func (d *decoder) under(p pair, target any) {
	d.path = append(d.path, p.key)
	d.decode(p.value, target)
	d.path = d.path[:len(d.path)-1]
}

func (d *decoder) decode(n *node, target any) {
	if n.isNull() {
		return
	}
	switch target := target.(type) {
	case value:
		target.decode(d, n)
	case *bool:
		if n.kind != yaml.ScalarNode || n.scalar.Decode(target) != nil {
			d.fail(n.Pos, "expected true or false")
		}
	case *int:
		if n.kind != yaml.ScalarNode || n.scalar.Decode(target) != nil || *target < 1 {
			d.fail(n.Pos, "expected a whole number above 0")
		}
	default:
		d.decodeStruct(n, reflect.ValueOf(target).Elem())
	}
}

func (d *decoder) decodeStruct(n *node, target reflect.Value) {
	fields := keyedFields(target.Type())
	keys := make([]string, len(fields))
	for i, field := range fields {
		keys[i] = field.Tag.Get("yaml")
		if _, short := field.Tag.Lookup("short"); short && n.kind == yaml.ScalarNode {
			d.decode(n, target.FieldByIndex(field.Index).Addr().Interface())
			return
		}
	}
	if !d.expect(n, yaml.MappingNode, "a map with the keys "+strings.Join(keys, ", ")) {
		return
	}
	for _, p := range n.pairs {
		i := slices.Index(keys, p.key)
		if i < 0 {
			hint := suggest.DidYouMean(p.key, keys)
			if hint == "" {
				hint = "; the keys are " + strings.Join(keys, ", ")
			}
			d.fail(p.Pos, "unknown key %q%s", p.key, hint)
			continue
		}
		field := target.FieldByIndex(fields[i].Index).Addr().Interface()
		d.under(p, field)
		if choices := enum(fields[i]); choices != nil {
			text := field.(*Text)
			if text.Value = strings.ToLower(text.Value); text.Given() && !slices.Contains(choices, text.Value) {
				d.fail(text.Pos, "%s is %s, not %q", p.key, strings.Join(choices, " or "), text.Value)
			}
		}
	}
}

// keyedFields lists the fields that have a key, those of embedded structs too.
func keyedFields(t reflect.Type) []reflect.StructField {
	var fields []reflect.StructField
	for field := range t.Fields() {
		if !field.Anonymous {
			fields = append(fields, field)
			continue
		}
		for _, inner := range keyedFields(field.Type) {
			inner.Index = slices.Concat(field.Index, inner.Index)
			fields = append(fields, inner)
		}
	}
	return fields
}

func enum(field reflect.StructField) []string {
	if choices := field.Tag.Get("enum"); choices != "" {
		return strings.Split(choices, ",")
	}
	return nil
}
