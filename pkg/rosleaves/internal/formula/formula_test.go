package formula

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
)

var library = msgdef.Embedded()

func testScope(t testing.TB) *Scope {
	message := func(name string) Variable {
		found, err := library.Message(name)
		if err != nil {
			t.Fatal(err)
		}
		return Variable{Type: MessageOf(found)}
	}
	flag, number := Variable{Type: Type{Kind: Bool}}, Variable{Type: Type{Kind: Float}}
	return &Scope{
		Variables: map[string]Variable{
			"a": flag, "b": flag, "c": flag, "level": number, "limit": number, "lost": number, "distance": number,
			"battery": message("sensor_msgs/msg/BatteryState"),
			"scan":    message("sensor_msgs/msg/LaserScan"),
			"path":    message("nav_msgs/msg/Path"),
		},
		Constants: map[string]any{"LIMIT": int64(3)},
	}
}

func testEnv() *Env {
	var env Env
	at := func(x float64) any {
		return ros.Message{"pose": ros.Message{"position": ros.Message{"x": x, "y": 0.0}}}
	}
	env.Set("a", true)
	env.Set("level", 0.18)
	env.Set("limit", 0.2)
	env.Set("distance", 4.0)
	env.Set("lost", Unknown{Reason: "lost is unknown: no message"})
	env.Set("battery", ros.Message{"percentage": float64(float32(0.7)), "voltage": math.NaN(), "power_supply_status": int64(1)})
	nan := float32(math.NaN())
	env.Set("scan", ros.Message{"ranges": []float32{nan, nan}, "intensities": []float32{nan, 3}})
	env.Set("path", ros.Message{"poses": []any{at(1), at(4)}})
	return &env
}

func compile(t testing.TB, source string) *Formula {
	t.Helper()
	f, err := Compile(source, testScope(t))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// A result is known exactly when no values of the unknown variables could change it.
func TestLogicAgreesWithEveryWayToFillInTheUnknown(t *testing.T) {
	truths := map[string]func(a, b, c bool) bool{
		"a && b":              func(a, b, _ bool) bool { return a && b },
		"a or b":              func(a, b, _ bool) bool { return a || b },
		"!a":                  func(a, _, _ bool) bool { return !a },
		"not (a && b) || c":   func(a, b, c bool) bool { return !a || !b || c },
		"a ? b : c":           func(a, b, c bool) bool { return a && b || !a && c },
		"let d = a; d || b":   func(a, b, _ bool) bool { return a || b },
		"abs(a||b ? 1:0) > 0": func(a, b, _ bool) bool { return a || b },
	}
	states := []any{false, true, Unknown{Reason: "?"}}
	for source, truth := range truths {
		f := compile(t, source)
		for i := range 27 {
			values := []any{states[i%3], states[i/3%3], states[i/9]}
			possible := map[bool]bool{}
			for bits := range 8 {
				a, b, c := bits&1 != 0, bits&2 != 0, bits&4 != 0
				if values[0] != !a && values[1] != !b && values[2] != !c {
					possible[truth(a, b, c)] = true
				}
			}
			var env Env
			for j, name := range []string{"a", "b", "c"} {
				env.Set(name, values[j])
			}
			holds, unknown := f.Test(&env)
			if (unknown != nil) != (len(possible) == 2) || unknown == nil && !possible[holds] {
				t.Errorf("%s with %v = %v, %v", source, values, holds, unknown)
			}
		}
	}
}

func TestValuesAndExplanations(t *testing.T) {
	for _, c := range []struct {
		source string
		want   any // nil for unknown
		why    string
	}{
		{"level >= limit", false, "level 0.18 < limit 0.2"},
		{"a && level < 0.5", true, "a is true and level 0.18 < 0.5"},
		{"lost > 1 || level < limit", true, "level 0.18 < limit 0.2"},
		{"level >= max(limit, 0.8)", false, "level 0.18 < max(limit, 0.8) 0.8"},
		{"lost + 1 > 0", nil, "lost is unknown: no message"},
		{"known(lost)", false, "lost is unknown: no message"},
		{"lost ?? 2.5", 2.5, ""},
		{"lost == nil", true, ""},
		{"battery.percentage >= 0.7", true, "battery.percentage 0.7 >= 0.7"},
		{"battery.voltage < 11", nil, "battery.voltage is NaN"},
		{"none(scan.ranges, # < 0.5)", nil, "every item of scan.ranges is NaN"},
		{"count(scan.ranges, # < 0.5) == 0", nil, "every item of scan.ranges is NaN"},
		{"none(scan.intensities, # < 0.5)", true, ""},
		{"len(scan.ranges)", int64(2), ""},
		{"battery.power_supply_status == POWER_SUPPLY_STATUS_CHARGING", true, ""},
		{"battery.power_supply_status in [battery.POWER_SUPPLY_STATUS_FULL, 1]", true, ""},
		{"battery?.from_another_distribution.x ?? LIMIT", int64(3), ""},
		{"battery?.percentage", 0.7, ""},
		{"path.poses[-1].pose.position.x", 4.0, ""},
		{"path.poses[5].pose.position.x", nil, ""},
		{"count(path.poses, #.pose.position.x > level && a)", int64(2), ""},
		{"distance(path.poses[0], pose(4, 4, 0))", 5.0, ""},
		{"yaw(pose(0, 0, pi / 2)) - pi / 2 < 1e-9", true, ""},
		{"distance(path.poses[0], path.poses[1]) < distance", true, ""},
		{"level < inf && !(level < -inf)", true, ""},
		{"a ? level > limit : true", false, "a is true and level 0.18 <= limit 0.2"},
		{"let twice = 2 * level; twice > limit", true, "twice 0.36 > limit 0.2"},
		{"seconds({sec: 2, nanosec: 500000000}) + sqrt(4) + hypot(3, 4)", 9.5, ""},
		{"0 < level < limit", true, ""},
		{"level not in [1, 2]", true, ""},
		{`duration("1500ms")`, 1.5, ""},
		{`{x: level * 0, name: "n" + "m"}`, map[string]any{"x": 0.0, "name": "nm"}, ""},
	} {
		f := compile(t, c.source)
		got := f.Eval(testEnv())
		if c.want == nil && !isUnknown(got) || c.want != nil && !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s = %#v, want %#v", c.source, got, c.want)
		}
		if why := f.Explain(testEnv()); c.why != "" && why != c.why {
			t.Errorf("%s is explained as %q, want %q", c.source, why, c.why)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for source, want := range map[string]string{
		"lvel > 1":                      `did you mean "level"?`,
		"battery.percentge":             `did you mean "percentage"?`,
		"battery.header.nothing":        "it has stamp, frame_id",
		"any(path.poses, #.psoe == 1)":  `PoseStamped has no field "psoe"`,
		"level > 'high'":                "mismatched types float and string",
		"level &&":                      "cannot read",
		"map":                           `'"map"'`,
		"distanc(path, path)":           `did you mean "distance"?`,
		"distance(level, path)":         "argument 1 of distance() must be a message",
		"known()":                       "takes 1 arguments",
		"nearest_ahead(battery, 1)":     "cannot read a sensor_msgs/msg/BatteryState",
		"now() > 0":                     "max_age",
		"changed(level)":                "only in the when",
		"battery.percentage.value == 1": "has no field value",
		"let level = 1; level > 0":      "cannot redefine level",
		"1;2":                           "write a list as [1, 2]",
		"{level}":                       "without braces",
		"level > 500ms":                 "a number of seconds",
		"on my way":                     `'"on my way"'`,
	} {
		if _, err := Compile(source, testScope(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
	if _, err := CompileBool("level", testScope(t)); err == nil {
		t.Error("a number passed for a truth value")
	}
}

func TestOnlyTheFieldsThatAreReadAreAskedFor(t *testing.T) {
	for source, want := range map[string]string{
		"scan.header.stamp.sec > 0 && scan.range_min > 0":        `[]string{"header.stamp.sec", "range_min"}`,
		"seconds(scan.header.stamp) + scan.header.stamp.nanosec": `[]string{"header.stamp"}`,
		"scan.ranges[3]":         `[]string{"ranges"}`,
		"nearest_ahead(scan, 1)": `[]string{"angle_increment", "angle_min", "range_max", "range_min", "ranges"}`,
		"true":                   `[]string{}`,
		"known(scan)":            `[]string{}`,
		"[scan]":                 `[]string(nil)`,
	} {
		if got := fmt.Sprintf("%#v", Fields("scan", compile(t, source))); got != want {
			t.Errorf("%s reads %s, want %s", source, got, want)
		}
	}
}

func TestMayBeUnknown(t *testing.T) {
	for source, want := range map[string]bool{
		"lost > 1": true, "a || abs(lost) > 1": true, "let x = lost; x > 1": true,
		"level > 1": false, "(lost ?? 0) > 1": false, "known(lost)": false,
	} {
		if got := compile(t, source).MayBeUnknown(func(name string) bool { return name == "lost" }); got != want {
			t.Errorf("%s: got %v", source, got)
		}
	}
}

func FuzzNoExpressionPanics(f *testing.F) {
	for _, seed := range []string{
		"a ? level : lost ?? 1", "let x = path.poses[0]; x?.pose.position.x > nan", "battery?.x?.y == nil",
		"all(path.poses, known(#) && distance(#, pose(1, 2, 3)) < limit)", "scan.ranges[1:] | len()", "if a { 1 } else { b; 2 }",
	} {
		f.Add(seed)
	}
	scope := testScope(f)
	f.Fuzz(func(_ *testing.T, source string) {
		if formula, err := Compile(source, scope); err == nil {
			formula.Explain(testEnv())
			formula.MayBeUnknown(func(string) bool { return true })
		}
	})
}
