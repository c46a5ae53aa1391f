package ros

import "errors"

// Message is a ROS message as plain data, keyed by field name.
//
// A message from a Transport has every field that was asked for, as:
//
//	bool                              bool
//	uint64                            uint64
//	other integers, byte and char     int64
//	float32, float64                  float64
//	string, wstring                   string
//	nested message                    Message
//	array of messages                 []any of Message
//	other arrays                      a slice of the exact type: []float32, []uint8, []string …
//
// A message to a Transport may leave fields out and use any form that
// MessageType.Complete accepts.
type Message = map[string]any

// Types finds interface types by their full name, such as std_msgs/msg/Bool.
// It is safe for concurrent use.
//
// An action pkg/action/X is found through its parts: the messages X_Goal,
// X_Result, X_Feedback and X_FeedbackMessage, and the services X_SendGoal and
// X_GetResult.
type Types interface {
	Message(name string) (*MessageType, error)
	Service(name string) (*ServiceType, error)
}

// ErrNotInstalled is wrapped by the error for a type that Types does not have.
var ErrNotInstalled = errors.New("type is not installed")

// MessageType describes a message. It does not change once it has been found.
type MessageType struct {
	Name   string
	Fields []Field
	// Constants have the Go types of Message's fields.
	Constants map[string]any
}

// ServiceType describes a service.
type ServiceType struct {
	Name              string
	Request, Response *MessageType
}

// Field is one field of a message.
type Field struct {
	Name string
	// Kind is that of the field, or of an array's elements.
	Kind Kind
	// Message is set when Kind is Nested.
	Message *MessageType
	Shape   Shape
	// Length is the size of a FixedArray, or the bound of a Sequence (0 for none).
	Length int
	// StringBound is the longest allowed string, or 0.
	StringBound int
	// Default is nil when the interface gives none.
	Default any

	// constants are those of the message in which Lookup found the field.
	constants map[string]any
}

// Shape says how many values a field holds.
type Shape uint8

// The shapes of a field.
const (
	Single Shape = iota
	FixedArray
	Sequence
)

// Kind is a field's type. ROS's byte and char are Uint8.
type Kind uint8

// The kinds of a field.
const (
	Bool Kind = iota
	Int8
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	Float32
	Float64
	String
	WString
	Nested
)
