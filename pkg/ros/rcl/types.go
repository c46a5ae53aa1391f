//go:build ros

package rcl

// #include <dlfcn.h>
// #include <stdlib.h>
// #include <rosidl_typesupport_introspection_c/field_types.h>
// #include "shim.h"
import "C"

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
)

// installed serves the whole process, since a library is never unloaded.
var installed = &installedTypes{layouts: map[string]*layout{}, definitions: msgdef.New()}

// installedTypes finds types in the libraries that ROS builds for each interface package.
type installedTypes struct {
	// definitions supply the constants, which the libraries do not describe.
	definitions *msgdef.Library

	mu      sync.Mutex
	layouts map[string]*layout
}

// layout says where the fields of a message are in its C struct.
type layout struct {
	*ros.MessageType
	c       *C.bt_members
	members []member // one for each of Fields
}

type member struct {
	ros.Field
	c      *C.bt_member
	nested *layout
}

func (t *installedTypes) Message(name string) (*ros.MessageType, error) {
	l, err := t.layout(name)
	if err != nil {
		return nil, err
	}
	return l.MessageType, nil
}

func (t *installedTypes) Service(name string) (*ros.ServiceType, error) {
	s, err := t.service(name)
	if err != nil {
		return nil, err
	}
	return &ros.ServiceType{Name: s.name, Request: s.request.MessageType, Response: s.response.MessageType}, nil
}

type serviceLayout struct {
	name              string
	support           serviceSupport
	request, response *layout
}

func (t *installedTypes) service(name string) (s serviceLayout, err error) {
	parsed, err := ros.ParseTypeName(name, "srv")
	if err != nil {
		return s, err
	}
	s.name = parsed.String()
	if s.support.handle, err = typeSupport("rosidl_typesupport_c", "service", parsed); err != nil {
		return s, err
	}
	if s.request, err = t.layout(s.name + "_Request"); err != nil {
		return s, err
	}
	s.response, err = t.layout(s.name + "_Response")
	return s, err
}

// topic returns the layout of a message, and the handle that makes a topic of it.
func (t *installedTypes) topic(name string) (*layout, messageSupport, error) {
	parsed, err := ros.ParseTypeName(name, "msg")
	if err != nil {
		return nil, messageSupport{}, err
	}
	l, err := t.layout(name)
	if err != nil {
		return nil, messageSupport{}, err
	}
	handle, err := typeSupport("rosidl_typesupport_c", "message", parsed)
	return l, messageSupport{handle: handle}, err
}

func (t *installedTypes) layout(name string) (*layout, error) {
	parsed, err := ros.ParseTypeName(name, "msg")
	if err != nil {
		return nil, err
	}
	// The library fills in its tables at each call, so that needs the lock too.
	t.mu.Lock()
	defer t.mu.Unlock()
	if l, ok := t.layouts[parsed.String()]; ok {
		return l, nil
	}
	handle, err := typeSupport("rosidl_typesupport_introspection_c", "message", parsed)
	if err != nil {
		return nil, err
	}
	return t.describe((*C.rosidl_message_type_support_t)(handle))
}

// typeSupport opens a package's library, from LD_LIBRARY_PATH, and asks it for a type.
func typeSupport(library, kind string, name ros.TypeName) (unsafe.Pointer, error) {
	fileName := "lib" + name.Package + "__" + library + ".so"
	file := C.CString(fileName)
	defer C.free(unsafe.Pointer(file))
	symbol := C.CString(fmt.Sprintf("%s__get_%s_type_support_handle__%s__%s__%s", library, kind, name.Package, name.Folder, name.Base))
	defer C.free(unsafe.Pointer(symbol))

	name.Base, _, _ = strings.Cut(name.Base, "_") // people know an action, not its parts
	runtime.LockOSThread()                        // for dlerror
	defer runtime.UnlockOSThread()
	opened := C.dlopen(file, C.RTLD_LAZY)
	if opened == nil {
		cause := C.GoString(C.dlerror())
		if strings.HasPrefix(cause, fileName) {
			cause = "source the workspace that has " + name.Package
		}
		return nil, fmt.Errorf("%s: %w (%s)", name, ros.ErrNotInstalled, cause)
	}
	handle := C.bt_type_support(opened, symbol)
	if handle == nil {
		return nil, fmt.Errorf("%s: %w (%s has no such %s)", name, ros.ErrNotInstalled, name.Package, kind)
	}
	return handle, nil
}

var kinds = map[C.uint8_t]ros.Kind{
	C.rosidl_typesupport_introspection_c__ROS_TYPE_BOOLEAN: ros.Bool,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_OCTET:   ros.Uint8,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_CHAR:    ros.Uint8,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_WCHAR:   ros.Uint16,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_INT8:    ros.Int8,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_UINT8:   ros.Uint8,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_INT16:   ros.Int16,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_UINT16:  ros.Uint16,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_INT32:   ros.Int32,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_UINT32:  ros.Uint32,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_INT64:   ros.Int64,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_UINT64:  ros.Uint64,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_FLOAT:   ros.Float32,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_DOUBLE:  ros.Float64,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_STRING:  ros.String,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_WSTRING: ros.WString,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_MESSAGE: ros.Nested,
}

// placeholderField is what ROS puts in a message that has no fields.
const placeholderField = "structure_needs_at_least_one_member"

func (t *installedTypes) describe(support *C.rosidl_message_type_support_t) (*layout, error) {
	c := (*C.bt_members)(support.data)
	name := strings.ReplaceAll(C.GoString(c.message_namespace_), "__", "/") + "/" + C.GoString(c.message_name_)
	if l, ok := t.layouts[name]; ok {
		return l, nil
	}
	l := &layout{MessageType: &ros.MessageType{Name: name}, c: c}
	// A type that was written in IDL has no definition file, and goes without constants.
	if defined, err := t.definitions.Message(name); err == nil {
		l.Constants = defined.Constants
	}
	fresh := l.newMessage()
	defer l.free(fresh)
	members := unsafe.Slice(c.members_, c.member_count_)
	for i := range members {
		m, err := t.describeMember(&members[i], fresh)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if m.Name != placeholderField {
			l.Fields, l.members = append(l.Fields, m.Field), append(l.members, m)
		}
	}
	t.layouts[name] = l
	return l, nil
}

// describeMember reads the field's default from a fresh message.
func (t *installedTypes) describeMember(c *C.bt_member, fresh unsafe.Pointer) (m member, err error) {
	kind, ok := kinds[c.type_id_]
	m = member{c: c, Field: ros.Field{
		Name: C.GoString(c.name_), Kind: kind, Length: int(c.array_size_), StringBound: int(c.string_upper_bound_),
	}}
	if !ok {
		return m, fmt.Errorf("field %s is a long double, which Go cannot hold", m.Name)
	}
	switch {
	case !bool(c.is_array_):
	case c.array_size_ == 0 || bool(c.is_upper_bound_):
		m.Shape = ros.Sequence
	default:
		m.Shape = ros.FixedArray
	}
	if kind == ros.Nested {
		if m.nested, err = t.describe(c.members_); err == nil {
			m.Message = m.nested.MessageType
		}
		return m, err
	}
	zero, err := m.Convert(nil)
	if v := m.read(fresh, nil, false); !reflect.DeepEqual(v, zero) {
		m.Default = v
	}
	return m, err
}

// project returns the layout cut down to the fields of t, which came from its Project.
func (l *layout) project(t *ros.MessageType) *layout {
	if t == l.MessageType {
		return l
	}
	projected := &layout{MessageType: t, c: l.c}
	wanted := t.Fields
	for _, m := range l.members {
		if len(wanted) == 0 || wanted[0].Name != m.Name {
			continue
		}
		if m.Kind == ros.Nested {
			m.nested = m.nested.project(wanted[0].Message)
		}
		projected.members, wanted = append(projected.members, m), wanted[1:]
	}
	return projected
}
