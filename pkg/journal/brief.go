package journal

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/bt-executor/bt_executor/internal/plain"
)

const (
	briefItems  = 4
	briefLength = 120
)

// Brief writes plain data for a line of a log: a pose as x;y;yaw, a duration in
// seconds, a long list by its length, and a message without its header and empty texts.
func Brief(value any) string {
	text := brief(value)
	if runes := []rune(text); len(runes) > briefLength {
		return string(runes[:briefLength]) + "…"
	}
	return text
}

func brief(value any) string {
	switch v := value.(type) {
	case string:
		return fmt.Sprintf("%.*q", briefLength, v)
	case float64, float32:
		return fmt.Sprintf("%.6g", v)
	case map[string]any:
		return briefMessage(v)
	}
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice {
		return fmt.Sprint(value)
	}
	if list.Len() > briefItems {
		return fmt.Sprintf("[%d items]", list.Len())
	}
	items := make([]string, list.Len())
	for i := range items {
		items[i] = brief(list.Index(i).Interface())
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func briefMessage(message map[string]any) string {
	if stamped, ok := message["pose"].(map[string]any); ok && len(message) == 2 && message["header"] != nil {
		return briefMessage(stamped)
	}
	if sec, ok := message["sec"].(int64); ok && len(message) == 2 {
		if nanosec, ok := message["nanosec"].(int64); ok {
			return strconv.FormatFloat(float64(sec)+float64(nanosec)/1e9, 'f', -1, 64) + "s"
		}
	}
	_, hasPosition := message["position"].(map[string]any)
	_, hasOrientation := message["orientation"].(map[string]any)
	if hasPosition && hasOrientation {
		x, y, yaw := plain.FloorPose(message)
		return fmt.Sprintf("%.5g;%.5g;%.3g", x, y, yaw)
	}
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(message)) {
		if name != "header" && message[name] != "" {
			fields = append(fields, name+": "+brief(message[name]))
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
