package spec

import (
	"encoding/json"
	"reflect"
)

type schema = map[string]any

// Schema returns a JSON Schema for a leaves file. No key is required and any may
// be null, since a file can change or remove single keys of an earlier one.
func Schema() []byte {
	root := schemaOf(reflect.TypeFor[File]())
	root["$schema"] = "http://json-schema.org/draft-07/schema#"
	root["title"] = "bt_executor leaves"
	text, err := json.MarshalIndent(root, "", "  ")
	if err != nil {
		panic(err) // it holds only maps, lists and text
	}
	return append(text, '\n')
}

func oneOf(types ...string) schema { return schema{"type": append(types, "null")} }

func schemaOf(t reflect.Type) schema {
	switch v := reflect.New(t).Interface().(type) {
	case value:
		return v.schema()
	case *bool:
		return oneOf("boolean")
	case *int:
		s := oneOf("integer")
		s["minimum"] = 1
		return s
	}
	s := oneOf("object")
	properties := schema{}
	for _, field := range keyedFields(t) {
		property := schemaOf(field.Type)
		if doc := field.Tag.Get("doc"); doc != "" {
			property["description"] = doc
		}
		if choices := enum(field); choices != nil {
			property["enum"] = []any{choices[0], choices[1], nil}
		}
		if _, short := field.Tag.Lookup("short"); short {
			s = oneOf("object", "string")
		}
		properties[field.Tag.Get("yaml")] = property
	}
	s["properties"], s["additionalProperties"] = properties, false
	return s
}

func (*Map[T]) schema() schema {
	s := oneOf("object")
	s["additionalProperties"] = schemaOf(reflect.TypeFor[T]())
	return s
}

func (*Text) schema() schema       { return oneOf("string") }
func (*Expression) schema() schema { return oneOf("string", "number", "boolean") }
func (*Duration) schema() schema   { return oneOf("string", "number") }
func (*Data) schema() schema       { return schema{} }
func (*Fields) schema() schema     { return oneOf("object", "string") }
func (*Steps) schema() schema      { return oneOf("string", "object", "array") }
