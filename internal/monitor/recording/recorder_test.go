package recording

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bt-executor/bt_executor/internal/monitor/monitortest"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

const testLimit = 200_000

// robot records a restless tree.
type robot struct {
	*Recorder
	tree     *journal.Tree
	flips    int
	warnings []string
}

func newRobot(dir string, nodes int) *robot {
	r := &robot{tree: monitortest.Flat(nodes)}
	r.Recorder = NewRecorder(dir, testLimit, func(text string) { r.warnings = append(r.warnings, text) })
	for _, event := range monitortest.At(0, monitortest.Load(r.tree),
		journal.Event{Kind: journal.KindGoal, Goal: "01", Status: journal.GoalAccepted},
		journal.Event{Kind: journal.KindInput, Name: "level", Status: journal.InputKnown, Value: 0.5}) {
		r.Add(&Record{Event: event})
	}
	return r
}

func (r *robot) flip(times int) time.Duration {
	for range times {
		r.Add(&Record{Event: monitortest.Flip(r.tree, r.flips)})
		r.flips++
	}
	return r.Flush()
}

func stateIn(t *testing.T, path string) (state State) {
	t.Helper()
	got := read(path)
	if got.err != nil || got.warnings != nil {
		t.Fatal(got.err, got.warnings)
	}
	for _, record := range got.records {
		state.Apply(&record)
	}
	return state
}

func describe(s State) (text string) {
	for _, record := range s.Restate() {
		text += fmt.Sprintln(record.Time, record.String())
	}
	return text
}

func partsIn(t *testing.T, dir string) (paths []string, size int64) {
	t.Helper()
	parts, err := listParts(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range parts {
		paths, size = append(paths, p.path), size+p.inspect().size
	}
	return paths, size
}

func TestEachFileOpensAloneAndTheFolderReadsAsOne(t *testing.T) {
	dir := t.TempDir()
	r := newRobot(dir, 10)
	defer r.Close()
	for range 60 {
		r.flip(13)
		if got, want := describe(stateIn(t, r.Path())), describe(r.state); got != want {
			t.Fatalf("%s adds up to\n%swant\n%s", r.Path(), got, want)
		}
	}
	if paths, _ := partsIn(t, dir); len(paths) < 3 {
		t.Fatalf("only %v", paths)
	}
	if got := read(dir); len(got.records) != 3+r.flips || got.err != nil {
		t.Errorf("the folder has %d records, want %d; %v", len(got.records), 3+r.flips, got.err)
	}
}

func TestTheLimitHoldsAcrossRunsAndSparesOtherFiles(t *testing.T) {
	dir := t.TempDir()
	others := map[string]string{
		"incident.jsonl": string(appendHeader(nil, "kept", 1)),
		"bt_executor-000000-20260101T000000.jsonl": "someone's notes",
	}
	for name, text := range others {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	quiet := newRobot(dir, 3)
	defer quiet.Close()
	quiet.flip(1)
	for run := range 12 {
		r := newRobot(dir, 3+run*10)
		for range 5 {
			r.flip(100)
			if _, size := partsIn(t, dir); size > testLimit {
				t.Fatalf("run %d: the folder holds %d bytes", run, size)
			}
		}
		r.Close()
	}
	if _, size := partsIn(t, dir); size < testLimit/2 {
		t.Errorf("only %d bytes were kept", size)
	}
	others[filepath.Base(quiet.Path())] = "another executor's open file"
	for name := range others {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			t.Error(err)
		}
	}
}

func TestRecoversFromAFullDisk(t *testing.T) {
	// The disk is full for the whole process, and so for the log that go test keeps of it. A child has none.
	const inChild = "BT_TEST_IN_CHILD"
	if os.Getenv(inChild) == "" {
		t.Setenv(inChild, "1")
		output, err := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$").CombinedOutput()
		if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()) {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		r := newRobot(dir, 10)
		defer r.Close()
		r.flip(5)
		first := r.Path()
		free := monitortest.FillDisk(t, 2500)
		r.flip(20)
		monitortest.FillDisk(t, 0)
		for range 3 {
			time.Sleep(r.flip(10))
		}
		free()
		time.Sleep(r.Flush()) // with no new event to prompt it

		if got := read(first); len(got.records) != 8 || got.warnings != nil {
			t.Errorf("the first file has %d records, want 8 whole ones; %v", len(got.records), got.warnings)
		}
		if gap := read(r.Path()).records[0]; gap.Dropped != 50 || gap.Level != journal.Warning {
			t.Errorf("the next starts with %+v, want a gap of 50", gap)
		}
		if got, want := describe(stateIn(t, r.Path())), describe(r.state); got != want {
			t.Errorf("it adds up to\n%swant\n%s", got, want)
		}
		if paths, _ := partsIn(t, dir); !slices.Equal(paths, []string{first, r.Path()}) {
			t.Errorf("the folder holds %v", paths)
		}
		if len(r.warnings) != 2 || !strings.HasPrefix(r.warnings[0], "cannot record") || !strings.HasPrefix(r.warnings[1], "recording again") {
			t.Errorf("warned %q", r.warnings)
		}
	})
}

func TestCarriesOnWhenTheLogsAreDeleted(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "log")
	r := newRobot(dir, 3)
	defer r.Close()
	r.flip(1)
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	r.flip(1)
	if got, want := describe(stateIn(t, dir)), describe(r.state); got != want {
		t.Errorf("the new file adds up to\n%swant\n%s", got, want)
	}
}

func TestRenamingTheOpenFileLosesNoEvent(t *testing.T) {
	dir := t.TempDir()
	r := newRobot(dir, 3)
	defer r.Close()
	r.flip(1)
	if err := os.Rename(r.Path(), filepath.Join(dir, "kept.jsonl")); err != nil {
		t.Fatal(err)
	}
	r.flip(10)
	news := slices.DeleteFunc(read(r.Path()).records, func(record Record) bool { return record.Restated })
	if len(news) != 10 || r.warnings != nil {
		t.Errorf("the next file has %d of 10 events, and the log says %q", len(news), r.warnings)
	}
}

func TestAFileMayEndAmidTheStateAfterAGap(t *testing.T) {
	dir := t.TempDir()
	r := newRobot(dir, 20)
	defer r.Close()
	for r.capacity-r.size > 1000 {
		r.flip(1)
	}
	resumed := State{}
	resumed.Apply(&Record{Event: monitortest.Load(monitortest.Flat(30))})
	r.Add(new(Gap(5, "too fast", r.lastTime, r.lastDate)))
	for _, record := range resumed.Restate() {
		r.Add(&record)
	}
	r.Flush()
	if got, want := describe(stateIn(t, dir)), describe(r.state); got != want || r.parts != 2 {
		t.Errorf("%d files add up to\n%swant\n%s", r.parts, got, want)
	}
}

func TestSyncsWithinASecondAndThenRests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRobot(t.TempDir(), 3)
		defer r.Close()
		r.flip(1)
		wait := r.flip(1)
		if wait <= 0 || wait > time.Second {
			t.Fatalf("the next sync is in %v", wait)
		}
		time.Sleep(wait)
		if wait = r.Flush(); wait != 0 || r.needsSync {
			t.Errorf("there is still work to do in %v", wait)
		}
	})
}

func BenchmarkReadFullFile(b *testing.B) {
	tree := monitortest.Flat(100)
	events := monitortest.At(0, monitortest.Load(tree))
	for n := range 80_000 {
		events = append(events, monitortest.Flip(tree, n))
	}
	path := filepath.Join(b.TempDir(), "r.jsonl")
	if err := WriteFile(path, events); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(part{path: path}.inspect().size)
	for b.Loop() {
		if err := (&Reader{Visit: func(*Record) {}}).Read(path); err != nil {
			b.Fatal(err)
		}
	}
}
