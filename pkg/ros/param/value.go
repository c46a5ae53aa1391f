package param

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// valueType is one of the types that a parameter can have.
type valueType struct {
	description string
	field       string // of rcl_interfaces/msg/ParameterValue
	goType      reflect.Type
}

// valueTypes is indexed by the constants of rcl_interfaces/msg/ParameterType.
var valueTypes = []valueType{
	{"no value", "", nil},
	{"true or false", "bool_value", reflect.TypeFor[bool]()},
	{"an integer", "integer_value", reflect.TypeFor[int64]()},
	{"a number", "double_value", reflect.TypeFor[float64]()},
	{"a string", "string_value", reflect.TypeFor[string]()},
	{"a list of bytes", "byte_array_value", reflect.TypeFor[[]byte]()},
	{"a list of booleans", "bool_array_value", reflect.TypeFor[[]bool]()},
	{"a list of integers", "integer_array_value", reflect.TypeFor[[]int64]()},
	{"a list of numbers", "double_array_value", reflect.TypeFor[[]float64]()},
	{"a list of strings", "string_array_value", reflect.TypeFor[[]string]()},
}

// typeOf returns an index of valueTypes, or -1.
func typeOf(v any) int {
	return slices.IndexFunc(valueTypes, func(t valueType) bool { return t.goType == reflect.TypeOf(v) })
}

// canonical returns v as one of the valueTypes: the first that can hold it.
func canonical(v any) (any, error) {
	if typeOf(v) >= 0 {
		return ros.Clone(v), nil
	}
	for _, shape := range []ros.Shape{ros.Single, ros.Sequence} {
		for _, kind := range []ros.Kind{ros.String, ros.Bool, ros.Int64, ros.Float64} {
			if kind == ros.Int64 && hasFloat(reflect.ValueOf(v)) {
				continue
			}
			if converted, err := (ros.Field{Kind: kind, Shape: shape}).Convert(v); err == nil {
				return converted, nil
			}
		}
	}
	return nil, fmt.Errorf("expected a boolean, number or string, or a list of one of those, got %v", v)
}

func hasFloat(v reflect.Value) bool {
	if v.Kind() == reflect.Slice {
		for _, item := range v.Seq2() {
			if reflect.ValueOf(item.Interface()).CanFloat() {
				return true
			}
		}
	}
	return v.CanFloat()
}

// coerce gives the canonical value v the type of like.
func coerce(v, like any) (any, error) {
	if typeOf(v) == typeOf(like) {
		return v, nil
	}
	wanted := reflect.TypeOf(like)
	// An empty list has no type of its own, so each client picks one.
	if list := reflect.ValueOf(v); list.Kind() == reflect.Slice && list.Len() == 0 && wanted.Kind() == reflect.Slice {
		return reflect.MakeSlice(wanted, 0, 0).Interface(), nil
	}
	switch like.(type) {
	case float64:
		if n, ok := v.(int64); ok {
			return float64(n), nil
		}
	case []string:
		// A launch argument that was left empty arrives as "".
		if s, ok := v.(string); ok {
			return slices.DeleteFunc([]string{s}, func(s string) bool { return s == "" }), nil
		}
	}
	return nil, fmt.Errorf("expected %s, got %s", valueTypes[typeOf(like)].description, valueTypes[typeOf(v)].description)
}

func toMessage(v any) ros.Message {
	if v == nil {
		return ros.Message{}
	}
	t := typeOf(v)
	return ros.Message{"type": t, valueTypes[t].field: v}
}

// fromMessage takes a type that it does not know for no value.
func fromMessage(m ros.Message) any {
	if t := m["type"].(int64); t < int64(len(valueTypes)) {
		return m[valueTypes[t].field]
	}
	return nil
}
