package geometry

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bt-executor/bt_executor/internal/plain"
	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// nav2Fields is the length of Nav2's text form, stamp;frame;x;y;z;qx;qy;qz;qw.
const nav2Fields = 9

// Atlas turns what people write for poses into PoseStamped messages.
type Atlas struct {
	// Frame is that of a pose that names none.
	Frame  string
	Places map[string]ros.Message
	Routes map[string][]any
}

// Pose accepts "x;y;yaw", Nav2's nine fields, "json:…", a place's name,
// [x, y, yaw], and the messages that FromMessage reads.
func (a *Atlas) Pose(value any) (ros.Message, error) {
	value, err := FromJSON(value)
	if err != nil {
		return nil, err
	}
	if text, ok := value.(string); ok {
		if place, ok := a.Places[strings.TrimSpace(text)]; ok {
			return place, nil
		}
		pose, err := a.parse(SplitList(text))
		if err != nil {
			return nil, fmt.Errorf("%q is not a pose: write x;y;yaw%s", text, known("a place", a.Places, text))
		}
		return pose, nil
	}
	if list, ok := plain.Items(value); ok && len(list) == 3 {
		value = ros.Message{"x": list[0], "y": list[1], "yaw": list[2]}
	}
	message, ok := value.(ros.Message)
	if !ok {
		return nil, fmt.Errorf("%v is not a pose", value)
	}
	pose, err := FromMessage(message)
	if err != nil {
		return nil, fmt.Errorf("not a pose: %w", err)
	}
	if pose.Frame == "" {
		pose.Frame = a.Frame
	}
	stamped := pose.Message()
	if stamp, ok := ros.GetPath(message, "header.stamp"); ok {
		ros.SetPath(stamped, "header.stamp", stamp)
	}
	return stamped, nil
}

// parse reads three fields, or Nav2's nine.
func (a *Atlas) parse(fields []string) (ros.Message, error) {
	names := []string{"x", "y", "yaw"}
	message := ros.Message{}
	if len(fields) == nav2Fields {
		nanoseconds, err := strconv.ParseInt(fields[0], 10, 64)
		if err != nil {
			return nil, err
		}
		stamp := ros.Message{"sec": nanoseconds / 1e9, "nanosec": nanoseconds % 1e9}
		message["header"] = ros.Message{"frame_id": fields[1], "stamp": stamp}
		fields = fields[2:]
		names = []string{
			"pose.position.x", "pose.position.y", "pose.position.z",
			"pose.orientation.x", "pose.orientation.y", "pose.orientation.z", "pose.orientation.w",
		}
	}
	if len(fields) != len(names) {
		return nil, errors.New("wrong number of fields")
	}
	for i, name := range names {
		number, err := strconv.ParseFloat(fields[i], 64)
		if err != nil {
			return nil, err
		}
		ros.SetPath(message, name, number)
	}
	return a.Pose(message)
}

// Poses accepts a route's name, a list of poses, a message with a list under
// "poses" or "goals", and text: poses between "|", places between ";", or the
// fields of several poses in a row.
func (a *Atlas) Poses(value any) ([]any, error) {
	value, err := FromJSON(value)
	if err != nil {
		return nil, err
	}
	switch v := value.(type) {
	case string:
		if route, ok := a.Routes[strings.TrimSpace(v)]; ok {
			return route, nil
		}
		texts := splitPoses(v)
		if value = texts; len(texts) == 1 {
			if _, err := a.Pose(texts[0]); err != nil {
				return nil, fmt.Errorf("%q is not a list of poses: write x;y;yaw | x;y;yaw%s", v, known("a route", a.Routes, v))
			}
		}
	case ros.Message:
		if value = v["poses"]; value == nil {
			value = v["goals"]
		}
	}
	list, ok := plain.Items(value)
	if !ok {
		return nil, errors.New("not a list of poses")
	}
	poses := make([]any, len(list))
	for i, item := range list {
		if poses[i], err = a.Pose(item); err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return poses, nil
}

func splitPoses(text string) []string {
	if strings.ContainsAny(text, "|\n") {
		poses := strings.Split(strings.ReplaceAll(text, "\n", "|"), "|")
		return slices.DeleteFunc(poses, func(pose string) bool { return strings.TrimSpace(pose) == "" })
	}
	fields := SplitList(text)
	if len(fields) < 2 || !isNumber(fields[0]) {
		return fields
	}
	size := 3
	if !isNumber(fields[1]) {
		size = nav2Fields
	}
	var poses []string
	for pose := range slices.Chunk(fields, size) {
		poses = append(poses, strings.Join(pose, ";"))
	}
	return poses
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}

// SplitList cuts text at each ";", and trims the items. A ";" at the end is ignored.
func SplitList(text string) []string {
	if text = strings.TrimSuffix(strings.TrimSpace(text), ";"); text == "" {
		return nil
	}
	items := strings.Split(text, ";")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return items
}

func known[T any](what string, named map[string]T, typed string) string {
	// Searching a huge atlas for each mistake would take seconds.
	if len(named) == 0 || len(named) > 500 {
		return ", or the name of " + what
	}
	names := slices.Collect(maps.Keys(named))
	return fmt.Sprintf(", or the name of %s (%s)%s", what, suggest.List(names), suggest.DidYouMean(typed, names))
}

// FromJSON decodes text that starts with "json:", and returns anything else as it is.
func FromJSON(value any) (any, error) {
	text, _ := value.(string)
	document, ok := strings.CutPrefix(strings.TrimSpace(text), "json:")
	if !ok {
		return value, nil
	}
	var decoded any
	if err := json.Unmarshal([]byte(document), &decoded); err != nil {
		return nil, fmt.Errorf("bad JSON: %w", err)
	}
	return decoded, nil
}
