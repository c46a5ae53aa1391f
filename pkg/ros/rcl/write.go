//go:build ros

package rcl

// #include <rosidl_runtime_c/string_functions.h>
// #include <rosidl_runtime_c/u16string_functions.h>
// #include "shim.h"
import "C"

import (
	"reflect"
	"unicode/utf16"
	"unsafe"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

func (l *layout) newMessage() unsafe.Pointer  { return C.bt_message_new(l.c) }
func (l *layout) free(message unsafe.Pointer) { C.bt_message_free(l.c, message) }

// encode returns m as a C message, which the caller frees.
func (l *layout) encode(m ros.Message) (unsafe.Pointer, error) {
	m, err := l.Complete(m)
	if err != nil {
		return nil, err
	}
	message := l.newMessage()
	l.write(message, m)
	return message, nil
}

// write takes a message that is complete, and so has the right types and lengths.
func (l *layout) write(message unsafe.Pointer, from ros.Message) {
	for i := range l.members {
		m := &l.members[i]
		if at := unsafe.Add(message, m.c.offset_); m.Shape == ros.Single {
			m.writeSingle(at, from[m.Name])
		} else {
			m.writeArray(at, from[m.Name])
		}
	}
}

func (m *member) writeSingle(at unsafe.Pointer, v any) {
	switch m.Kind {
	case ros.Bool:
		*(*bool)(at) = v.(bool)
	case ros.Int8, ros.Uint8:
		*(*uint8)(at) = uint8(v.(int64))
	case ros.Int16, ros.Uint16:
		*(*uint16)(at) = uint16(v.(int64))
	case ros.Int32, ros.Uint32:
		*(*uint32)(at) = uint32(v.(int64))
	case ros.Int64:
		*(*int64)(at) = v.(int64)
	case ros.Uint64:
		*(*uint64)(at) = v.(uint64)
	case ros.Float32:
		*(*float32)(at) = float32(v.(float64))
	case ros.Float64:
		*(*float64)(at) = v.(float64)
	case ros.String:
		// The NUL is there because rosidl refuses a null pointer, even to no characters.
		text := append([]byte(v.(string)), 0)
		allocated(C.rosidl_runtime_c__String__assignn((*C.rosidl_runtime_c__String)(at), (*C.char)(unsafe.Pointer(&text[0])), C.size_t(len(text)-1)))
	case ros.WString:
		text := append(utf16.Encode([]rune(v.(string))), 0)
		allocated(C.rosidl_runtime_c__U16String__assignn((*C.rosidl_runtime_c__U16String)(at), (*C.uint16_t)(&text[0]), C.size_t(len(text)-1)))
	default:
		m.nested.write(at, v.(ros.Message))
	}
}

func (m *member) writeArray(at unsafe.Pointer, v any) {
	items := reflect.ValueOf(v)
	if m.Shape == ros.Sequence {
		allocated(C.bt_resize(m.c, at, C.size_t(items.Len())))
		at = (*sequence)(at).data
	}
	switch m.Kind {
	case ros.String, ros.WString, ros.Nested:
		for i := range items.Len() {
			m.writeSingle(m.element(at, i), items.Index(i).Interface())
		}
	default:
		size := items.Len() * int(items.Type().Elem().Size())
		copy(unsafe.Slice((*byte)(at), size), unsafe.Slice((*byte)(items.UnsafePointer()), size))
	}
}

// allocated treats C's want of memory as Go treats its own.
func allocated(ok C.bool) {
	if !ok {
		panic("out of memory for a ROS message")
	}
}
