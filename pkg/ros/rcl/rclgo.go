//go:build ros

package rcl

// #cgo LDFLAGS: -ldl -lrcl -lrcl_yaml_param_parser -lrcutils -lrosidl_runtime_c
// #include "shim.h"
import "C"

import (
	"errors"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"unsafe"

	"github.com/tiiuae/rclgo/pkg/rclgo"
	"github.com/tiiuae/rclgo/pkg/rclgo/types"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// fieldOf reaches the rcl objects inside rclgo's, which it does not export.
// rclgo's version is pinned, and the tests fail if a field is renamed.
func fieldOf[T any](owner any, field string) *T {
	return (*T)(reflect.ValueOf(owner).Elem().FieldByName(field).Addr().UnsafePointer())
}

// handleOf is fieldOf for a field that is a pointer.
func handleOf[T any](owner any, field string) *T { return *fieldOf[*T](owner, field) }

// messageSupport and serviceSupport give rclgo all that it needs to make an
// endpoint. It calls their other methods only to move messages.
type messageSupport struct {
	types.MessageTypeSupport
	handle unsafe.Pointer
}

func (s messageSupport) TypeSupport() unsafe.Pointer { return s.handle }

type serviceSupport struct{ handle unsafe.Pointer }

func (s serviceSupport) TypeSupport() unsafe.Pointer      { return s.handle }
func (serviceSupport) Request() types.MessageTypeSupport  { return nil }
func (serviceSupport) Response() types.MessageTypeSupport { return nil }

// profile always keeps the last messages, since a writer that keeps all would
// block the loop behind a slow reader.
func profile(qos ros.QoS) rclgo.QosProfile {
	p := rclgo.NewDefaultQosProfile()
	p.Depth = qos.HistoryDepth()
	if qos.BestEffort {
		p.Reliability = rclgo.ReliabilityBestEffort
	}
	if qos.Latched {
		p.Durability = rclgo.DurabilityTransientLocal
	}
	return p
}

// noise matches what rclgo and rcl add to a cause: a Go type, and places in C sources.
var noise = regexp.MustCompile(`^\[\*rclgo\.\w+\] *(rcl_parse_arguments )?|, at \S+:\d+`)

// tryGo runs calls to rclgo, and cuts an error down to its cause. rcl keeps its
// last error with the thread, and complains if it is not cleared before the next.
func tryGo(call func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := call()
	if err == nil {
		return nil
	}
	C.rcutils_reset_error()
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return errors.New(noise.ReplaceAllString(cause, ""))
}

// try is tryGo for a call to rcl.
func try(call func() C.rcl_ret_t) error {
	return tryGo(func() error {
		if call() == C.RCL_RET_OK {
			return nil
		}
		text := C.rcutils_get_error_string()
		return errors.New(C.GoString(&text.str[0]))
	})
}
