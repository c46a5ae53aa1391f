// Package plain reads plain data: the numbers, slices and maps that messages,
// parameters, YAML and expressions are made of.
package plain

import (
	"math"
	"reflect"
)

// Number converts a value of any numeric type.
func Number(value any) (float64, bool) {
	switch v := reflect.ValueOf(value); {
	case v.CanFloat():
		return v.Float(), true
	case v.CanInt():
		return float64(v.Int()), true
	case v.CanUint():
		return float64(v.Uint()), true
	default:
		return 0, false
	}
}

// Items returns the elements of a slice of any type.
func Items(value any) ([]any, bool) {
	if list, ok := value.([]any); ok {
		return list, true
	}
	slice := reflect.ValueOf(value)
	if slice.Kind() != reflect.Slice {
		return nil, false
	}
	list := make([]any, slice.Len())
	for i := range list {
		list[i] = slice.Index(i).Interface()
	}
	return list, true
}

// FloorPose reads a geometry_msgs Pose that lies on the floor. A missing field counts as 0.
func FloorPose(pose map[string]any) (x, y, yaw float64) {
	position, _ := pose["position"].(map[string]any)
	orientation, _ := pose["orientation"].(map[string]any)
	x, _ = position["x"].(float64)
	y, _ = position["y"].(float64)
	z, _ := orientation["z"].(float64)
	w, _ := orientation["w"].(float64)
	return x, y, math.Atan2(2*w*z, w*w-z*z)
}
