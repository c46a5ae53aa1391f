//go:build ros

package rcl

// #include <stdlib.h>
// #include <rcl_yaml_param_parser/parser.h>
// #include "shim.h"
import "C"

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/tiiuae/rclgo/pkg/rclgo"
)

// quietArgs stop rcl from opening a log file and a /rosout publisher that would
// stay empty, since the node's log does not pass through rcl.
var quietArgs = []string{"--ros-args", "--disable-rosout-logs", "--disable-external-lib-logs", "--"}

// parseArgs refuses what rcl does not know, as rclcpp does and rclgo does not.
func parseArgs(args []string) (parsed *rclgo.Args, err error) {
	err = tryGo(func() (err error) {
		parsed, _, err = rclgo.ParseArgs(slices.Concat(quietArgs, args))
		return err
	})
	if err != nil {
		return nil, err
	}
	defer runtime.KeepAlive(parsed)
	arguments := new(*fieldOf[C.rcl_arguments_t](parsed, "parsed")) // cgo refuses a pointer into rclgo's struct
	if C.rcl_arguments_get_count_unparsed_ros(arguments) == 0 {
		return parsed, nil
	}
	var unknown *C.int
	if err := try(func() C.rcl_ret_t {
		return C.rcl_arguments_get_unparsed_ros(arguments, C.rcutils_get_default_allocator(), &unknown)
	}); err != nil {
		return nil, err
	}
	defer C.free(unsafe.Pointer(unknown))
	argv := *fieldOf[[]*C.char](parsed, "unparsed")
	return nil, fmt.Errorf("%q is unknown; a parameter is -p name:=value, and a remap -r from:=to", C.GoString(argv[*unknown]))
}

// overrides returns what -p and --params-file give to a node. As in rclcpp, of
// two groups that match its name the later wins.
func overrides(context *rclgo.Context, nodeName string) (map[string]any, error) {
	arguments := &handleOf[C.rcl_context_t](context, "rcl_context_t").global_arguments
	values := map[string]any{}
	var params *C.rcl_params_t
	if err := try(func() C.rcl_ret_t { return C.rcl_arguments_get_param_overrides(arguments, &params) }); err != nil || params == nil {
		return values, err
	}
	defer C.rcl_yaml_node_struct_fini(params)
	patterns := unsafe.Slice(params.node_names, params.num_nodes)
	for i, group := range unsafe.Slice(params.params, params.num_nodes) {
		if !matchesNode(C.GoString(patterns[i]), nodeName) {
			continue
		}
		names := unsafe.Slice(group.parameter_names, group.num_params)
		for j, v := range unsafe.Slice(group.parameter_values, group.num_params) {
			values[C.GoString(names[j])] = parameterValue(v)
		}
	}
	return values, nil
}

var wildcards = strings.NewReplacer(`/\*\*`, `(/\w+)*`, `/\*`, `/\w+`)

func matchesNode(pattern, nodeName string) bool {
	pattern = regexp.QuoteMeta("/" + strings.TrimPrefix(pattern, "/"))
	matched, _ := regexp.MatchString("^"+wildcards.Replace(pattern)+"$", nodeName)
	return matched
}

func parameterValue(v C.rcl_variant_t) any {
	switch {
	case v.bool_value != nil:
		return bool(*v.bool_value)
	case v.integer_value != nil:
		return int64(*v.integer_value)
	case v.double_value != nil:
		return float64(*v.double_value)
	case v.string_value != nil:
		return C.GoString(v.string_value)
	case v.byte_array_value != nil:
		return readNumbers[byte](unsafe.Pointer(v.byte_array_value.values), int(v.byte_array_value.size), false)
	case v.bool_array_value != nil:
		return readNumbers[bool](unsafe.Pointer(v.bool_array_value.values), int(v.bool_array_value.size), false)
	case v.integer_array_value != nil:
		return readNumbers[int64](unsafe.Pointer(v.integer_array_value.values), int(v.integer_array_value.size), false)
	case v.double_array_value != nil:
		return readNumbers[float64](unsafe.Pointer(v.double_array_value.values), int(v.double_array_value.size), false)
	}
	// rcl gives the empty list no value at all.
	texts := []string{}
	if list := v.string_array_value; list != nil {
		for _, text := range unsafe.Slice(list.data, list.size) {
			texts = append(texts, C.GoString(text))
		}
	}
	return texts
}
