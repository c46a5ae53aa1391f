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
// Of the header it keeps the frame, if that is not the map: 1;2;0 in "odom".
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
		if frame, ok := otherFrame(v); ok {
			return briefMessage(v) + " in " + brief(frame)
		}
		return briefMessage(v)
	}
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice {
		return fmt.Sprint(value)
	}
	if list.Len() > briefItems {
		messages, _ := value.([]any)
		for _, message := range messages {
			if frame, ok := otherFrame(message); ok {
				return fmt.Sprintf("[%d items, some in %s]", list.Len(), brief(frame))
			}
		}
		return fmt.Sprintf("[%d items]", list.Len())
	}
	items := make([]string, list.Len())
	for i := range items {
		items[i] = brief(list.Index(i).Interface())
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// otherFrame returns the frame in a message's header, unless it is the map. An empty
// one counts only for a pose, which means nothing without it.
func otherFrame(value any) (string, bool) {
	message, _ := value.(map[string]any)
	header, _ := message["header"].(map[string]any)
	frame, ok := header["frame_id"].(string)
	return frame, ok && frame != "map" && (frame != "" || message["pose"] != nil)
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
