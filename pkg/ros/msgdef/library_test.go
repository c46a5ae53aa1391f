package msgdef_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/internal/contract"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
)

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestValuesHoweverTheFileWasSaved(t *testing.T) {
	const clean = `# A comment.
int32 TEN = 010  # not octal
byte MASK=0xff
string GREETING = "a b=c"
bool on True
float32 ratio .5
string<=8 name 'it\'s'
string[] words ["a, b", 'c', d e, ""]
int8[<=3] steps [-1, 2]
char[2] pair
time at
`
	wantConstants := map[string]any{"TEN": int64(10), "MASK": int64(255), "GREETING": "a b=c"}
	want := ros.Message{
		"on": true, "ratio": 0.5, "name": "it's", "words": []string{"a, b", "c", "d e", ""},
		"steps": []int8{-1, 2}, "pair": []uint8{0, 0}, "at": ros.Message{"sec": int64(0), "nanosec": int64(0)},
	}
	for name, text := range map[string]string{
		"clean":            clean,
		"BOM and CRLF":     "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":           "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"tabs":             strings.NewReplacer("\n", " \n\t", "bool on ", "bool\ton\t").Replace(clean),
		"no final newline": strings.TrimSpace(clean),
	} {
		got, err := msgdef.Embedded(folder(t, map[string]string{"p/msg/A.msg": text})).Message("p/msg/A")
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if defaults := contract.Must(got.Complete(nil)); !reflect.DeepEqual(defaults, want) || !reflect.DeepEqual(got.Constants, wantConstants) {
			t.Errorf("%s: got %#v and %#v", name, defaults, got.Constants)
		}
	}
}

func TestEveryBadLineIsReported(t *testing.T) {
	lines := [][2]string{
		{"int32", "expected TYPE name"},
		{"int count", `"int" is neither a built-in type`},
		{"int32[0] none", `"int32[0]" is not a type`},
		{"int32[<=] some", `"int32[<=]" is not a type`},
		{"int32<=3 n", "only a string can have a bound"},
		{"uint8 N=256", "N: 256 is out of range"},
		{"bool b maybe", "b: expected true or false"},
		{"int8[2] pair [1]", "pair: int8[2] cannot hold a list of 1"},
		{"int8[] list 1", "list: expected a list in [ ]"},
		{"int8[] ALL=[1]", "a constant cannot be an array"},
		{"Other other 1", "only built-in types"},
		{"bool twice", ""},
		{"bool twice", "twice is defined twice"},
		{"---", "one --- too many"},
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line[0] + "\n")
	}
	dir := folder(t, map[string]string{"p/msg/A.msg": text.String()})
	_, err := msgdef.Embedded(dir).Message("p/msg/A")
	if err == nil {
		t.Fatal("no error")
	}
	for i, line := range lines {
		_, got, _ := strings.Cut(err.Error(), fmt.Sprintf("%s/p/msg/A.msg:%d: ", dir, i+1))
		if got, _, _ = strings.Cut(got, "\n"); !strings.Contains(got, line[1]) || (got == "") != (line[1] == "") {
			t.Errorf("%s: got %q, want %q", line[0], got, line[1])
		}
	}
}

func TestTypesThatCannotBeFound(t *testing.T) {
	library := msgdef.Embedded(folder(t, map[string]string{
		"p/msg/Loop.msg": "Back back", "p/msg/Back.msg": "\nLoop[] loops",
		"p/msg/Needy.msg": "bool b\nq/Absent a", "p/srv/Half.srv": "bool b\n",
	}))
	for name, want := range map[string]string{
		"p/msg/Loop":           "Back.msg:2: p/msg/Loop contains itself",
		"p/msg/Needy":          "Needy.msg:2: q/msg/Absent: type is not installed",
		"p/srv/Half_Request":   "Half.srv:1: a .srv file has 2 sections",
		"std_srvs/srv/Trigger": "is not a message",
		"../../etc/Passwd":     "is not a type's name",
	} {
		if _, err := library.Message(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
	if _, err := msgdef.Embedded("no/such/folder").Message("std_msgs/msg/Bool"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing folder: got %v", err)
	}
}

func TestSearchOrder(t *testing.T) {
	workspace := folder(t, map[string]string{
		"src/checkout/package.xml":  "<package><name>std_msgs</name></package>",
		"src/checkout/msg/Bool.msg": "bool named",
	})
	t.Setenv("AMENT_PREFIX_PATH", "/absent:"+folder(t, map[string]string{"share/std_msgs/msg/Bool.msg": "bool installed"}))
	for _, test := range []struct {
		library *msgdef.Library
		want    string
	}{
		{msgdef.New(workspace), "named"},
		{msgdef.New(workspace + "/src/checkout/msg"), "named"},
		{msgdef.New(), "installed"},
		{msgdef.Embedded(), "data"},
	} {
		if got := contract.Must(test.library.Message("std_msgs/Bool")).Fields[0].Name; got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}
