package ros_test

import (
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/internal/contract"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
)

func sampleType() *ros.MessageType {
	return contract.Must(msgdef.Embedded("testdata").Message("sample_msgs/msg/Sample"))
}

func TestCompleteAccepts(t *testing.T) {
	stamp := func(sec, nanosec int64) ros.Message { return ros.Message{"sec": sec, "nanosec": nanosec} }
	sample := sampleType()
	for _, test := range []struct {
		path        string
		given, want any
	}{
		{"mode", nil, int64(1)},
		{"mode", "FAST", int64(2)},
		{"mode", 255.0, int64(255)},
		{"small", int16(-128), int64(-128)},
		{"large", -float64(1 << 63), int64(math.MinInt64)},
		{"huge", uint64(math.MaxUint64), uint64(math.MaxUint64)},
		{"ratio", 0.1, float64(float32(0.1))},
		{"ratio", 3, 3.0},
		{"ratio", math.Inf(1), math.Inf(1)},
		{"code", "é1", "é1"},
		{"text", "a\x00b", "a\uFFFDb"},
		{"wait", 1.25, stamp(1, 250e6)},
		{"wait", -0.25, stamp(-1, 750e6)},
		{"wait", 0.9999999999, stamp(1, 0)},
		{"wait", -1500 * time.Millisecond, stamp(-2, 500e6)},
		{"at", time.Unix(7, 8), stamp(7, 8)},
		{"at", ros.Message{"sec": 3}, stamp(3, 0)},
		{"weights", nil, []float64{1, 2, 3}},
		{"weights", []any{0, 0.5, uint8(9)}, []float64{0, 0.5, 9}},
		{"modes", []string{"SLOW", "FAST"}, []uint8{1, 2}},
		{"modes", nil, []uint8{}},
		{"turns", []ros.Message{{"x": 2}}, []any{ros.Message{"x": 2.0, "y": 0.0, "z": 0.0, "w": 1.0}}},
	} {
		m, err := sample.Complete(ros.Message{test.path: test.given})
		if err != nil || !reflect.DeepEqual(m[test.path], test.want) {
			t.Errorf("Complete %s = %v: got %#v, %v; want %#v", test.path, test.given, m[test.path], err, test.want)
		}
		if got, err := contract.Must(sample.Lookup(test.path)).Convert(test.given); !reflect.DeepEqual(got, test.want) {
			t.Errorf("Convert %s = %v: got %#v, %v; want %#v", test.path, test.given, got, err, test.want)
		}
	}
}

func TestCompleteRefuses(t *testing.T) {
	for want, given := range map[string]ros.Message{
		"mode: 256 is out of range for uint8 (0 to 255)":            {"mode": 256},
		"mode: -1 is out of range":                                  {"mode": -1},
		"mode: expected a whole number for uint8, got 1.5":          {"mode": 1.5},
		"mode: expected a whole number for uint8, got NaN":          {"mode": math.NaN()},
		`mode: expected a number or one of FAST, SLOW, got "QUICK"`: {"mode": "QUICK"},
		"large: 9.223372036854776e+18 is out of range":              {"large": float64(1 << 63)},
		"large: 9223372036854775808 is out of range":                {"large": uint64(1 << 63)},
		"huge: +Inf is out of range":                                {"huge": math.Inf(1)},
		"ratio: 1e+39 is out of range for float32":                  {"ratio": 1e39},
		"ratio: expected a number for float32, got true":            {"ratio": true},
		"on: expected true or false, got 1":                         {"on": 1},
		"text: expected a string, got a list":                       {"text": []any{}},
		"code: string<=3 cannot hold a string of length 4":          {"code": "éé"},
		"wait: expected seconds":                                    {"wait": math.NaN()},
		"wait.sec: 3600000000 is out of range":                      {"wait": 1e6 * time.Hour},
		"weights: float64[3] cannot hold a list of 2":               {"weights": []float64{1, 2}},
		"modes: uint8[<=2] cannot hold a list of 3":                 {"modes": []byte{1, 1, 1}},
		"modes: expected a list":                                    {"modes": 1},
		"turns[0]: expected a geometry_msgs/msg/Quaternion":         {"turns": []any{1}},
		"turns[1].v: no such field in geometry_msgs/msg/Quaternion, which has x, y, z, w": {
			"turns": []any{nil, ros.Message{"v": 1}},
		},
	} {
		if _, err := sampleType().Complete(given); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCompleteAndCloneShareNothing(t *testing.T) {
	sample := sampleType()
	original := contract.Must(sample.Complete(ros.Message{"turns": []any{nil}}))
	for _, duplicate := range []ros.Message{contract.Must(sample.Complete(original)), ros.Clone(original).(ros.Message)} {
		if !reflect.DeepEqual(duplicate, original) {
			t.Fatalf("got %v, want %v", duplicate, original)
		}
		duplicate["weights"].([]float64)[0] = 9
		duplicate["turns"].([]any)[0].(ros.Message)["w"] = 9.0
	}
	contract.Must(sample.Complete(nil))["weights"].([]float64)[1] = 9
	if want := contract.Must(sample.Complete(ros.Message{"turns": []any{nil}})); !reflect.DeepEqual(original, want) {
		t.Errorf("got %v, want %v", original, want)
	}
}

func TestLookup(t *testing.T) {
	for path, want := range map[string]string{
		"weights":      "float64[3]",
		"weights[2]":   "float64",
		"turns[9].w":   "float64",
		"wait.nanosec": "uint32",
		"weights[3]":   "weights: float64[3] has no element 3",
		"weights[-1]":  "weights[-1]: no such field",
		"mode[0]":      "mode: uint8 has no element 0",
		"mode.x":       `mode: uint8 has no field "x"`,
		"turns.w":      "turns: is a list; name one element, as in turns[0].w",
		"turns[0].q":   "turns[0].q: no such field in geometry_msgs/msg/Quaternion, which has x, y, z, w",
		"wait.":        "wait: no such field",
	} {
		var got string
		if f, err := sampleType().Lookup(path); err != nil {
			got = err.Error()
		} else {
			got = f.TypeName()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestProjectKeepsTheWholeOverAPart(t *testing.T) {
	for _, paths := range [][]string{{"wait", "wait.sec"}, {"wait.sec", "wait"}, {"wait.sec", "wait.nanosec"}} {
		if fields := contract.Must(sampleType().Project(paths)).Fields; len(fields) != 1 || len(fields[0].Message.Fields) != 2 {
			t.Errorf("%q: got %+v", paths, fields)
		}
	}
}

func TestPaths(t *testing.T) {
	shared := ros.Message{"sec": 1}
	m := ros.Message{}
	ros.SetPath(m, "wait", shared)
	ros.SetPath(m, "wait.nanosec", 2)
	ros.SetPath(m, "weights[1]", 5)
	ros.SetPath(m, "turns[1].z", 3)
	if len(shared) != 1 {
		t.Errorf("SetPath changed a value that it was given: %v", shared)
	}
	m = contract.Must(sampleType().Complete(m))
	ros.SetPath(m, "weights[0]", 4.0)
	for path, want := range map[string]any{
		"wait.sec": int64(1), "wait.nanosec": int64(2),
		"weights[0]": 4.0, "weights[1]": 5.0, "weights[2]": 3.0,
		"turns[0].w": 1.0, "turns[1].z": 3.0,
		"turns[2].z": nil, "wait.sec.x": nil, "mode[0]": nil, "absent": nil,
	} {
		if got, ok := ros.GetPath(m, path); got != want || ok != (want != nil) {
			t.Errorf("%s: got %v, %v; want %v", path, got, ok, want)
		}
	}
}
