package formula

import (
	"reflect"
	"time"

	"github.com/expr-lang/expr/checker/nature"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// Kind is the sort of a value.
type Kind uint8

// The kinds. Any is a value whose kind shows only at run time.
const (
	Any Kind = iota
	Bool
	Int
	Float
	String
	Message
	List
)

// Type is what is known of a value at load.
type Type struct {
	Kind Kind
	// Message describes a Message. It is nil for a map whose fields are not known.
	Message *ros.MessageType
	// Item is the type of a List's elements.
	Item *Type
	// single marks a Float that is a float32 on the wire.
	single bool
}

// MessageOf is the type of a whole message.
func MessageOf(t *ros.MessageType) Type { return Type{Kind: Message, Message: t} }

// ListOf is the type of a list.
func ListOf(item Type) Type { return Type{Kind: List, Item: &item} }

// FieldType is the type of a message's field.
func FieldType(f ros.Field) Type {
	t := Type{Kind: Int}
	switch f.Kind {
	case ros.Bool:
		t.Kind = Bool
	case ros.Float32, ros.Float64:
		t = Type{Kind: Float, single: f.Kind == ros.Float32}
	case ros.String, ros.WString:
		t.Kind = String
	case ros.Nested:
		t = MessageOf(f.Message)
	}
	if f.Shape != ros.Single {
		return ListOf(t)
	}
	return t
}

// Numeric reports whether t is a number.
func (t Type) Numeric() bool { return t.Kind == Int || t.Kind == Float }

// String names the type for an error message.
func (t Type) String() string {
	switch {
	case t.Message != nil:
		return "a " + t.Message.Name
	case t.Kind == List && t.Item.Kind != Any:
		return "a list, each item " + t.Item.String()
	}
	return [...]string{"any value", "true or false", "an integer", "a number", "text", "a message", "a list"}[t.Kind]
}

// goTypes stand for the kinds in expr's checker.
var goTypes = [...]reflect.Type{
	Any:     reflect.TypeFor[any](),
	Bool:    reflect.TypeFor[bool](),
	Int:     reflect.TypeFor[int](),
	Float:   reflect.TypeFor[float64](),
	String:  reflect.TypeFor[string](),
	Message: reflect.TypeFor[ros.Message](),
	List:    reflect.TypeFor[[]any](),
}

func kindOf(t reflect.Type) Kind {
	if t == nil {
		return Any
	}
	switch k := t.Kind(); {
	case t == reflect.TypeFor[time.Duration](), k == reflect.Float32, k == reflect.Float64:
		return Float
	case k == reflect.Bool:
		return Bool
	case k >= reflect.Int && k <= reflect.Uint64:
		return Int
	case k == reflect.String:
		return String
	case k == reflect.Map:
		return Message
	case k == reflect.Slice:
		return List
	}
	return Any
}

// natures translates between Types and the checker's own. A message's nature
// keeps its TypeData as the checker passes it on, which leads back to the message.
type natures map[*nature.TypeData]*ros.MessageType

func (n natures) of(t Type) nature.Nature {
	if t.Kind == Any {
		return nature.Nature{}
	}
	result := nature.FromType(goTypes[t.Kind])
	switch {
	case t.Kind == List:
		item := n.of(*t.Item)
		result.Ref = &item
	case t.Message != nil:
		result.Strict = true
		result.TypeData = &nature.TypeData{Fields: make(map[string]nature.Nature, len(t.Message.Fields))}
		for _, field := range t.Message.Fields {
			result.Fields[field.Name] = n.of(FieldType(field))
		}
		n[result.TypeData] = t.Message
	}
	return result
}

func (n natures) typeOf(of *nature.Nature) Type {
	t := Type{Kind: kindOf(of.Type), Message: n[of.TypeData]}
	if t.Kind == List {
		t.Item = &Type{}
		if of.Ref != nil {
			*t.Item = n.typeOf(of.Ref)
		}
	}
	return t
}
