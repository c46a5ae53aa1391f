//go:build ros

package rcl

// #include "shim.h"
import "C"

import (
	"slices"
	"unicode/utf16"
	"unsafe"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// sequence is the C form of every sequence, and of a string.
type sequence struct {
	data           unsafe.Pointer
	size, capacity uintptr
}

// inbox is the C message that one endpoint takes its arrivals into.
type inbox struct {
	*layout
	message unsafe.Pointer
}

func newInbox(l *layout) inbox { return inbox{l, l.newMessage()} }

// fill runs one of rcl's take functions, and reports whether it took anything.
// A message that cannot be decoded is dropped.
func (b inbox) fill(take func() C.rcl_ret_t) (taken bool) {
	err := try(func() C.rcl_ret_t {
		switch result := take(); result {
		case C.RCL_RET_SUBSCRIPTION_TAKE_FAILED, C.RCL_RET_CLIENT_TAKE_FAILED, C.RCL_RET_SERVICE_TAKE_FAILED:
			return C.RCL_RET_OK
		default:
			taken = result == C.RCL_RET_OK
			return result
		}
	})
	if err != nil {
		b.clear()
	}
	return taken
}

// clear makes the message ready for the next arrival. Cyclone would otherwise
// overwrite its sequences without freeing them.
func (b inbox) clear() { C.bt_message_reset(b.c, b.message) }

// empty returns a copy of the arrival, and clears it.
func (b inbox) empty() ros.Message {
	defer b.clear()
	return b.read(b.message, nil, false)
}

func (b inbox) close() { b.free(b.message) }

// read converts a C message. If borrow is set, arrays of numbers are not copied.
// If into is not nil, it is overwritten in place of making new maps.
func (l *layout) read(message unsafe.Pointer, into ros.Message, borrow bool) ros.Message {
	if into == nil {
		into = make(ros.Message, len(l.members))
	}
	for i := range l.members {
		m := &l.members[i]
		into[m.Name] = m.read(message, into[m.Name], borrow)
	}
	return into
}

// read converts one field. It returns old if that still serves.
func (m *member) read(message unsafe.Pointer, old any, borrow bool) any {
	at := unsafe.Add(message, m.c.offset_)
	switch m.Shape {
	case ros.FixedArray:
		return m.readArray(at, m.Length, old, borrow)
	case ros.Sequence:
		s := (*sequence)(at)
		return m.readArray(s.data, int(s.size), old, borrow)
	}
	switch m.Kind {
	case ros.Bool:
		return *(*bool)(at)
	case ros.Int8:
		return boxed(int64(*(*int8)(at)), old)
	case ros.Uint8:
		return int64(*(*uint8)(at))
	case ros.Int16:
		return boxed(int64(*(*int16)(at)), old)
	case ros.Uint16:
		return boxed(int64(*(*uint16)(at)), old)
	case ros.Int32:
		return boxed(int64(*(*int32)(at)), old)
	case ros.Uint32:
		return boxed(int64(*(*uint32)(at)), old)
	case ros.Int64:
		return boxed(*(*int64)(at), old)
	case ros.Uint64:
		return boxed(*(*uint64)(at), old)
	case ros.Float32:
		return float64(*(*float32)(at))
	case ros.Float64:
		return *(*float64)(at)
	case ros.String, ros.WString:
		if s, ok := old.(string); ok && m.Kind == ros.String && s == string(elements[byte](at)) {
			return old
		}
		return m.readText(at)
	default:
		into, _ := old.(ros.Message)
		return m.nested.read(at, into, borrow)
	}
}

// boxed spares an unchanged number the allocation of becoming an interface value.
func boxed[T int64 | uint64](v T, old any) any {
	if was, ok := old.(T); ok && was == v {
		return old
	}
	return v
}

func (m *member) readText(at unsafe.Pointer) string {
	if m.Kind == ros.WString {
		return string(utf16.Decode(elements[uint16](at)))
	}
	return string(elements[byte](at))
}

func elements[T any](at unsafe.Pointer) []T {
	s := (*sequence)(at)
	return unsafe.Slice((*T)(s.data), s.size)
}

var numberReaders = [...]func(data unsafe.Pointer, length int, borrow bool) any{
	ros.Bool: readNumbers[bool],
	ros.Int8: readNumbers[int8], ros.Uint8: readNumbers[uint8],
	ros.Int16: readNumbers[int16], ros.Uint16: readNumbers[uint16],
	ros.Int32: readNumbers[int32], ros.Uint32: readNumbers[uint32],
	ros.Int64: readNumbers[int64], ros.Uint64: readNumbers[uint64],
	ros.Float32: readNumbers[float32], ros.Float64: readNumbers[float64],
}

func readNumbers[T any](data unsafe.Pointer, length int, borrow bool) any {
	switch {
	case length == 0:
		return []T{}
	case borrow:
		return unsafe.Slice((*T)(data), length)
	default:
		return slices.Clone(unsafe.Slice((*T)(data), length))
	}
}

func (m *member) readArray(data unsafe.Pointer, length int, old any, borrow bool) any {
	switch m.Kind {
	case ros.String, ros.WString:
		texts := make([]string, length)
		for i := range texts {
			texts[i] = m.readText(m.element(data, i))
		}
		return texts
	case ros.Nested:
		items, _ := old.([]any)
		if items == nil || cap(items) < length {
			items = make([]any, length)
		}
		items = items[:length]
		for i := range items {
			into, _ := items[i].(ros.Message)
			items[i] = m.nested.read(m.element(data, i), into, borrow)
		}
		return items
	default:
		return numberReaders[m.Kind](data, length, borrow)
	}
}

// element finds one of an array of strings or messages.
func (m *member) element(data unsafe.Pointer, i int) unsafe.Pointer {
	if m.Kind == ros.Nested {
		return unsafe.Add(data, i*int(m.nested.c.size_of_))
	}
	return unsafe.Add(data, i*int(unsafe.Sizeof(sequence{})))
}
