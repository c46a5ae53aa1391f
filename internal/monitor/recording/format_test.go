package recording

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/internal/monitor/monitortest"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

type reading struct {
	records  []Record
	warnings []string
	err      error
}

func read(path string) (got reading) {
	reader := Reader{
		Visit: func(r *Record) { got.records = append(got.records, *r) },
		Warn:  func(text string) { got.warnings = append(got.warnings, text) },
	}
	got.err = reader.Read(path)
	return got
}

func readBytes(t *testing.T, data []byte) reading {
	t.Helper()
	if err := os.WriteFile("r.jsonl", data, 0o644); err != nil {
		t.Fatal(err)
	}
	return read("r.jsonl")
}

// sample returns a header and three records, and moves to an empty folder.
func sample(t *testing.T) []byte {
	t.Chdir(t.TempDir())
	tree := monitortest.Flat(2)
	data := appendHeader(nil, "run", 1)
	for _, event := range monitortest.At(1, monitortest.Load(tree),
		monitortest.Change(tree, 1, "FAILURE", "größe 0.18 < \"min\""),
		journal.Event{Kind: journal.KindInput, Name: "level", Value: []any{-1.5e-9, true, nil}}) {
		data = new(encoder).appendRecord(data, &Record{Event: event})
	}
	return data
}

func TestEveryFieldIsWrittenAsItsTagSays(t *testing.T) {
	record := Record{Fresh: true, Restated: true, Dropped: 3, Event: journal.Event{
		Time: time.Second, Date: monitortest.Start.Add(5), Kind: journal.KindNode, Level: journal.Info, Name: "a\n\"b\"", Status: "é\xff",
		Reason: `1 < 2 \`, Value: map[string]any{"x": 0.5}, Node: 4, Leaf: "leaf", Goal: "0f", Tree: monitortest.Flat(2),
	}}
	for _, fields := range []reflect.Value{reflect.ValueOf(record), reflect.ValueOf(record.Event)} {
		for field, value := range fields.Fields() {
			if value.IsZero() {
				t.Errorf("%s is new: write it in appendRecord, and set it here", field.Name)
			}
		}
	}
	if got, want := string(new(encoder).appendRecord(nil, &record)), string(mustMarshal(record))+"\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestValuesComeBackSmall(t *testing.T) {
	type pose struct {
		X      float32
		hidden int
	}
	loop := map[string]any{}
	loop["self"] = loop
	for name, c := range map[string]struct {
		value any
		want  string
	}{
		"not numbers":  {[]float64{math.NaN(), math.Inf(1), math.Inf(-1)}, "[]interface {}{NaN, +Inf, -Inf}"},
		"whole float":  {4.0, "float64 4"},
		"huge float":   {1e300, "float64 1e+300"},
		"long integer": {int64(1<<53 + 1), "int64 9007199254740993"},
		"unsigned":     {uint64(math.MaxUint64), "uint64 0xffffffffffffffff"},
		"path":         {map[string]any{"poses": make([]any, 10000)}, `{"poses":"[10000 items]"}`},
		"image":        {make([]byte, 1<<20), `"[1048576 items]"`},
		"long text":    {strings.Repeat("€", 1e5), `€…"`},
		"Go struct":    {pose{X: 1.5, hidden: 1}, `{"X":1.5}`},
		"pointer":      {&pose{}, `"<*recording.pose>"`},
		"duration":     {time.Second, `"1s"`},
		"cycle":        {loop, `"{1 fields}"`},
		"wide":         {slices.Repeat([]any{slices.Repeat([]any{make([]int, 30)}, 30)}, 30), `"[30 items]"`},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "r.jsonl")
			if err := WriteFile(path, []journal.Event{{Kind: journal.KindPublish, Value: c.value}}); err != nil {
				t.Fatal(err)
			}
			got := read(path)
			if got.err != nil || len(got.records) != 1 {
				t.Fatalf("read %+v", got)
			}
			if text := fmt.Sprintf("%T %#[1]v", got.records[0].Value); !strings.Contains(text, c.want) || len(text) > 4000 {
				t.Errorf("got %s, want a short text with %s", text, c.want)
			}
		})
	}
}

func TestAFileCutAnywhereOpensUpToItsLastWholeRecord(t *testing.T) {
	data := sample(t)
	for size := bytes.IndexByte(data, '\n'); size <= len(data); size++ {
		whole := -1 // the header is no record
		for line := range bytes.Lines(data[:size]) {
			if json.Valid(line) {
				whole++
			}
		}
		clean := data[size-1] == '\n' || data[size] == '\n'
		for _, zeros := range []int{0, 5000} {
			got := readBytes(t, append(data[:size:size], make([]byte, zeros)...))
			if got.err != nil || len(got.records) != whole || !clean && len(got.warnings) != 1 {
				t.Fatalf("cut at %d with %d zeros: %d records, want %d; %v %v", size, zeros, len(got.records), whole, got.warnings, got.err)
			}
		}
	}
}

func TestAFileSavedByAnEditorReadsTheSame(t *testing.T) {
	data := sample(t)
	want := readBytes(t, data)
	edited := "\ufeff" + strings.ReplaceAll(string(data), "\n", " \r\n\r\n")
	if got := readBytes(t, []byte(edited)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestBadFiles(t *testing.T) {
	good := string(sample(t))
	last := `{"kind":"notice"}` + "\n"
	for name, c := range map[string]struct {
		text, want string
		records    int
	}{
		"empty":        {"", "r.jsonl:1: the file is empty", 0},
		"XML":          {"<root/>\n", "r.jsonl:1: not a bt_executor recording", 0},
		"other JSON":   {`{"version":1}`, "r.jsonl:1: not a bt_executor recording", 0},
		"newer":        {strings.Replace(good, `"version":1`, `"version":2`, 1), "r.jsonl:1: the recording has format version 2", 0},
		"newer, later": {good + strings.Replace(good, `"version":1`, `"version":2`, 1), "r.jsonl:5: the recording has format version 2", 3},
		"two faults":   {good + "oops\n{}\n" + last, "r.jsonl:6: not a record: it has no kind", 4},
		"cut inside":   {good + "{\"kind\n" + last, "r.jsonl:5: this record is cut off", 4},
		"no tree":      {good + `{"kind":"tree"}`, "r.jsonl:5: the tree has no nodes", 3},
		"two roots":    {good + `{"kind":"tree","tree":{"nodes":[{"parent":-1},{"parent":-1}]}}`, "r.jsonl:5: node 1 of the tree", 3},
		"own parent":   {good + `{"kind":"tree","tree":{"nodes":[{"parent":0}]}}`, "r.jsonl:5: node 0 of the tree", 3},
		"all damaged":  {good + strings.Repeat("x\n", 1000), "too many damaged records", 3},
	} {
		got := readBytes(t, []byte(c.text))
		if got.err == nil || !strings.Contains(got.err.Error(), c.want) || len(got.records) != c.records {
			t.Errorf("%s: got %d records and %v; want %d and %s", name, len(got.records), got.err, c.records, c.want)
		}
	}
}

func TestWriteFileReplacesOnlyARecording(t *testing.T) {
	for text, replaced := range map[string]bool{string(sample(t)): true, "": true, "<root/>\n": false} {
		readBytes(t, []byte(text))
		err := WriteFile("r.jsonl", nil)
		after, _ := os.ReadFile("r.jsonl")
		if (err == nil) != replaced || (string(after) != text) != replaced {
			t.Errorf("%.20q became %.20q, with the error %v", text, after, err)
		}
	}
}

// A condition's own topic is an input named after it, and such names need never repeat.
func TestTheStateForgetsTheOldestTopics(t *testing.T) {
	var state State
	hear := func(at int, name string) {
		state.Apply(&Record{Event: journal.Event{Time: time.Duration(at), Kind: journal.KindInput, Name: name}})
	}
	hear(0, "battery_level")
	for i := 1; i <= 3000; i++ {
		hear(i, fmt.Sprint("/tool_", i))
		hear(i, "/busy")
	}
	if len(state.Inputs) != 1000 {
		t.Errorf("it holds %d inputs", len(state.Inputs))
	}
	for _, name := range []string{"battery_level", "/busy", "/tool_2003", "/tool_3000"} {
		if _, ok := state.Inputs[name]; !ok {
			t.Errorf("%s was forgotten", name)
		}
	}
}
