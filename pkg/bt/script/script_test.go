package script_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/bt-executor/bt_executor/pkg/bt/script"
)

// The language as BehaviorTree.CPP has it is covered by package bt's conformance cases.
// These tests are for what is added to it.

func newEnv() (script.Env, map[string]*script.Cell) {
	cells := map[string]*script.Cell{
		"u": script.NewCell(script.Unknown()),
		"n": script.NewCell(script.Int(7)),
		"s": script.NewCell(script.Text("abc")),
		"msg": script.NewCell(script.Object(map[string]any{
			"pose":   map[string]any{"x": 1.5, "frame": "map"},
			"ranges": []float32{0.5, float32(math.NaN()), 2},
			"poses":  []any{map[string]any{"id": uint8(4)}},
		})),
	}
	return script.Env{Constants: script.Constants{"MODE": script.Text("auto")}, Cell: func(name string, _ bool) *script.Cell {
		if cells[name] == nil {
			cells[name] = &script.Cell{}
		}
		return cells[name]
	}}, cells
}

func evaluate(source string) string {
	parsed, err := script.Parse("r := " + source)
	if err != nil {
		return "syntax: " + err.Error()
	}
	env, cells := newEnv()
	if _, err := parsed.Bind(env).Run(); err != nil {
		return "error: " + err.Error()
	}
	return cells["r"].Get().String()
}

func TestExpressions(t *testing.T) {
	for _, c := range [][2]string{
		{"u || true", "1"}, {"false && u", "0"}, {"u || false", "unknown"}, {"true && u", "unknown"}, {"!u", "unknown"},
		{"u + 1", "unknown"}, {"u + s", "unknown"}, {"u .. 'a'", "unknown"}, {"u & 1", "unknown"}, {"u == u", "unknown"},
		{"u ? 1 : 1", "unknown"}, {"u < 2 < 1", "0"}, {"u < 1 < 2", "unknown"}, {"abs(u)", "unknown"}, {"len(u)", "unknown"},
		{"u.x", "unknown"}, {"n += u", "unknown"}, {"u || nothing", `error: "nothing" is not defined`},

		{"msg.pose.x * 2", "3"}, {"msg.pose.frame == 'map'", "1"}, {"msg['pose'].x", "1.5"}, {"msg.poses[0].id", "4"},
		{"msg.ranges[1+1]", "2"}, {"msg.ranges[-1]", "2"}, {"msg.ranges[1] < 1", "unknown"}, {"msg.pose == msg.pose", "1"},
		{"msg.pose.z", `error: there is no field "z" among frame, x`}, {"n.x", "error: 7 has no fields or items"},
		{"msg.ranges[3]", "error: cannot read the item: index out of range: 3 (array length is 3)"},
		{"msg.ranges[0.5]", "error: 0.5 is not a whole number"},

		{"abs(-2.5)", "2.5"}, {"min(n, 3, 5)", "3"}, {"max(1, n)", "7"}, {"round(2.5) + floor(-0.5)", "2"}, {"len(msg.poses)", "1"},
		{"upper(s)", "ABC"}, {"max(take(msg.ranges, 1))", "0.5"}, {"'v' + string(int(n / 2))", "v3"}, {"hasPrefix(s, 'ab') && true", "1"},
		{"len(split('a,b', ','))", "2"}, {"abs(s)", `error: "abc" is not a number`},
		{"now()", `syntax: there is no function "now" at character 6`}, {"len(s, s)", "syntax: len takes one argument at character 6"},

		{"n % 4", "3"}, {`"it's"`, "it's"}, {"MODE + '!'", "auto!"}, {"1/0 == 1/0", "1"}, {"0/0 == 0/0", "0"}, {"0/0 != 0/0", "1"},
		{"(3 > 2) > 1", "0"}, {"3 > (2 > 1)", "1"}, {"1 größe := 2", "1"},
		{"1; n 5", `syntax: expected an operator or ";" but found "5" at character 11`},
		{"{n}", `syntax: expected a value but found "{" (a script names a key without braces) at character 6`},
	} {
		if got := evaluate(c[0]); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestTextCannotGrowWithoutBound(t *testing.T) {
	for _, source := range []string{"1" + strings.Repeat("; s += s", 30), "repeat(s, 999999)"} {
		if got := evaluate(source); !strings.HasPrefix(got, "error: ") {
			t.Errorf("%.20s gave %.40s", source, got)
		}
	}
}

func TestNothingIsAssignedAfterAnErrorOrWhilePeeking(t *testing.T) {
	env, cells := newEnv()
	parsed, _ := script.Parse("n += 1; missing; n = 100")
	program := parsed.Bind(env)
	if _, err := program.Peek(); err == nil || cells["n"].Get() != script.Int(7) {
		t.Errorf("Peek gave %v and left n = %v", err, cells["n"].Get())
	}
	if _, err := program.Run(); err == nil || cells["n"].Get() != script.Int(8) {
		t.Errorf("Run gave %v and left n = %v", err, cells["n"].Get())
	}
	cells["missing"].Store(script.Int(0))
	if _, err := program.Run(); err != nil || cells["n"].Get() != script.Int(100) {
		t.Errorf("Run gave %v and left n = %v", err, cells["n"].Get())
	}
}

func TestGuardsDoNotAllocate(t *testing.T) {
	env, _ := newEnv()
	parsed, _ := script.Parse("n += 1; abs(msg.pose.x - n) > min(1, 2) && s == 'abc' || u < 1")
	program := parsed.BindTest(env)
	if allocations := testing.AllocsPerRun(10, func() {
		if truth, err := program.Run(); truth != script.True {
			t.Fatal(truth, err)
		}
	}); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestValueOf(t *testing.T) {
	for _, c := range []struct {
		from any
		want script.Value
	}{
		{nil, script.Value{}}, {true, script.Bool(true)}, {uint8(3), script.Int(3)}, {float32(0.5), script.Real(0.5)},
		{uint64(1 << 63), script.Real(1 << 63)}, {"a", script.Text("a")}, {script.Unknown(), script.Unknown()},
		{[]int{1}, script.Object([]int{1})},
	} {
		if got := script.ValueOf(c.from); !got.Equal(c.want) {
			t.Errorf("%#v gave %v", c.from, got)
		}
	}
	if script.Int(1).Equal(script.Bool(true)) || script.Object([]int{1}).Equal(script.Object([]int{2})) {
		t.Error("different values are equal")
	}
}

func FuzzScript(f *testing.F) {
	for _, seed := range []string{
		"a := b := 0x1F & ~n | 2e1 % 3", "u ? s .. 1 : (0 < n <= 9) == !u", "msg.poses[0].id += 1", "n *= max(len(s), msg.ranges[2])\n@x := \"é\"",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		parsed, err := script.Parse(source)
		if err != nil {
			return
		}
		env, _ := newEnv()
		program := parsed.BindTest(env)
		if truth, err := program.Run(); truth > script.Undecided || err != nil && truth != script.Undecided {
			t.Fatal(truth, err)
		}
		program.AppendExplanation(nil)
		_, _ = parsed.Bind(env).Run()
	})
}

func Example() {
	level := script.NewCell(script.Real(0.12))
	parsed, _ := script.Parse("level < 0.15")
	program := parsed.BindTest(script.Env{Cell: func(string, bool) *script.Cell { return level }})
	truth, _ := program.Run()
	fmt.Println(truth == script.True, string(program.AppendExplanation(nil)))
	// Output: true level < 0.15 (level = 0.12)
}
