package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The executor wrote this recording of the patrol, in the first format. Never
// make it again: it is here to prove that old recordings stay readable.
const (
	firstFormat = "testdata/recording-v1"
	secondFile  = firstFormat + "/bt_executor-000002-20000101T000000.jsonl"
	lowBattery  = "2000-01-01 00:00:35.000  IsBatteryOK failed: battery_level 0.18 < min_level 0.2\n"
)

func TestReplayReadsTheFirstFormat(t *testing.T) {
	want, err := os.ReadFile(firstFormat + ".txt")
	if got := expectRun(t, "replay "+firstFormat, 0); got != string(want) {
		t.Errorf("got\n%swant\n%s%v", got, want, err)
	}
	expectRun(t, "replay "+secondFile, 0, "(earlier) loaded tree Patrol", lowBattery, "GoHome is running")
	expectRun(t, "replay --all "+secondFile, 0, "Fit to patrol failed  [node 3, patrol.xml:13]", "input battery_level is 0.18")
}

func TestReplayNarrowsToATime(t *testing.T) {
	got := expectRun(t, "replay --from 00:00:35 --to 00:00:35 "+firstFormat, 0)
	if !strings.HasPrefix(got, lowBattery) || !strings.HasSuffix(got, "sent {pose: 0;0;0}\n") {
		t.Errorf("got\n%s", got)
	}
	expectRun(t, "replay --from 03:00 "+firstFormat, 0, "no events")
	expectRun(t, "replay --web --from 03:00 "+firstFormat, 1, "no events")
}

func TestReplayOfBadInput(t *testing.T) {
	data, err := os.ReadFile(secondFile)
	cut := filepath.Join(t.TempDir(), "cut.jsonl")
	if err == nil {
		err = os.WriteFile(cut, data[:len(data)-10], 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	expectRun(t, "replay "+cut, 0, lowBattery, "stopping", "this record is cut off")
	expectRun(t, "replay absent.jsonl replay.go "+secondFile, 1, lowBattery, "absent.jsonl: no such file", "replay.go:1: not a bt_executor recording")
	expectRun(t, "replay --web replay.go", 1, "replay.go:1: not a bt_executor recording")
	expectRun(t, "replay "+t.TempDir(), 1, "holds no recordings")
	expectRun(t, "replay --from noon "+secondFile, 2, `"noon" is not a time`)
	expectRun(t, "replay", 2)
}
