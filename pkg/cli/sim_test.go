package cli

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

// inMissionFolder moves the test to a folder with a few trees and scenarios.
func inMissionFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	tree := func(body string) string {
		return "<root BTCPP_format=\"4\"><BehaviorTree ID=\"T\">\n" + body + "\n</BehaviorTree></root>"
	}
	for name, text := range map[string]string{
		"drive.xml":      tree(`<ReactiveSequence><IsCommActive/><NavigateToWaypoint waypoint="{to}"/></ReactiveSequence>`),
		"misspelt.xml":   tree(`<ScanAera/>`),
		"good.test.yaml": "{name: arrives, tree: drive.xml, robot: true, blackboard: {to: 1;1;0}, steps: [{expect tree: succeeded}]}",
		"bad.test.yaml":  "name: <scans>\ntree: drive.xml\nrobot: true\nblackboard: {to: 1;1;0}\nsteps:\n  - expect goal: spin",
	} {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// expectRun checks a command's exit status, and that its output has the parts in order.
func expectRun(t *testing.T, commandLine string, status int, parts ...string) string {
	t.Helper()
	var output bytes.Buffer
	got := run(bt.NewRegistry(), strings.Fields(commandLine), &output, &output)
	rest, complete := output.String(), true
	for _, part := range parts {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		complete = complete && found
	}
	if got != status || !complete {
		t.Errorf("%s: status %d, want %d and %q in:\n%s", commandLine, got, status, parts, &output)
	}
	return output.String()
}

func TestSimPlaysThePatrolThroughALowBattery(t *testing.T) {
	output := expectRun(t, "sim", 0, "{pose: 4;0;0}", "spin", "{pose: 4;3;1.57}", "IsBatteryOK failed", "cancelled",
		"{pose: 0;0;0}", "charging", "IsBatteryOK succeeded", "{pose: 4;3;1.57}", "stopped")
	if lines := strings.Count(output, "\n"); lines > 50 {
		t.Errorf("%d lines are more than a screenful", lines)
	}
	if again := expectRun(t, "sim", 0); again != output {
		t.Errorf("a second run differs:\n%s", again)
	}
}

func TestSim(t *testing.T) {
	inMissionFolder(t)
	const drive = "sim drive.xml -p blackboard.to:=10;0;0 "
	expectRun(t, drive+"--record run.jsonl", 0, "{pose: 10;0;0}", "tree T succeeded")
	expectRun(t, "replay run.jsonl", 0, "tree T succeeded")
	expectRun(t, drive+"--fault 5s:link=false", 1, "5.000s", "link is now false", "cancelled", "drive.xml: tree T failed")
	expectRun(t, drive+"--duration 3s", 0, "time is up after 3s", "cancelled")
	expectRun(t, drive+"--record misspelt.xml", 1, "misspelt.xml: this file is not a recording")
	expectRun(t, drive+"--real-time --duration 1ms -p monitor_address:=127.0.0.1:99999", 0, "no web view", "99999")
	expectRun(t, "sim misspelt.xml", 1, "misspelt.xml:2: ", "ScanArea")
	expectRun(t, "sim absent.xml", 1, "absent.xml")
	expectRun(t, "sim good.test.yaml", 0, "arrives", "tree T succeeded", "passed")
	expectRun(t, "sim bad.test.yaml", 1, "bad.test.yaml:6: expected a goal on spin")
	expectRun(t, "sim --fault 5s:lnk=false", 2, `"lnk"`)
	expectRun(t, "sim --fault soon:link=false", 2, `"soon"`)
	expectRun(t, "sim --duration 25h", 2, "24h")
	expectRun(t, "sim good.test.yaml --duration 1s", 2, "for a tree")
}

func TestSimServesTheWebViewUntilCtrlC(t *testing.T) {
	for flag, ready := range map[string]string{"--real-time": "goal on /navigate_to_pose sent", "--web": "in a browser"} {
		reader, writer := io.Pipe()
		status := make(chan int, 1)
		go func() {
			status <- run(bt.NewRegistry(), []string{"sim", flag, "--address", "127.0.0.1:0"}, writer, writer)
			writer.Close()
		}()
		var output string
		for lines := bufio.NewScanner(reader); lines.Scan(); {
			output += lines.Text() + "\n"
			if !strings.Contains(lines.Text(), ready) {
				continue
			}
			if page, err := http.Get(regexp.MustCompile(`http://[\d.]+:\d+`).FindString(output)); err != nil || page.StatusCode != http.StatusOK {
				t.Errorf("%s: the web view gives %v, %v", flag, page, err)
			} else {
				page.Body.Close()
			}
			if err := syscall.Kill(os.Getpid(), syscall.SIGINT); err != nil {
				t.Fatal(err)
			}
		}
		if got := <-status; got != 0 || !strings.Contains(output, ready) || !strings.Contains(output, "cancelled") {
			t.Errorf("%s: status %d after:\n%s", flag, got, output)
		}
	}
}

func TestTestCommand(t *testing.T) {
	inMissionFolder(t)
	expectRun(t, "test good.test.yaml --coverage", 0, "ok    arrives", "drive.xml:2: IsCommActive never failed", "1 passed, 0 failed.")
	expectRun(t, "test . --run arr", 0, "1 passed, 0 failed.")
	expectRun(t, "test . --run nothing", 1, "no scenario's name matches")
	expectRun(t, "test "+t.TempDir(), 1, "no scenario files")
	expectRun(t, "test", 2)

	output := expectRun(t, "test . absent.yaml --junit report.xml", 1,
		"FAIL  <scans>", "bad.test.yaml:6: expected", "tree T succeeded", "failed-scenarios", "absent.yaml", "1 passed, 1 failed, and some")
	expectRun(t, "replay "+regexp.MustCompile(`failed-scenarios\S+`).FindString(output), 0, "tree T succeeded")
	expectRun(t, "replay failed-scenarios", 0, "tree T succeeded")
	var report struct {
		Tests    int `xml:"tests,attr"`
		Errors   int `xml:"errors,attr"`
		Failures []struct {
			Message string `xml:"message,attr"`
		} `xml:"testsuite>testcase>failure"`
	}
	data, err := os.ReadFile("report.xml")
	if err == nil {
		err = xml.Unmarshal(data, &report)
	}
	if err != nil || report.Tests != 3 || report.Errors != 1 || len(report.Failures) != 1 || !strings.HasPrefix(report.Failures[0].Message, "bad.test.yaml:6: ") {
		t.Errorf("%v in:\n%s", err, data)
	}
}

func TestAScenarioThatPassesAgainLeavesNoRecording(t *testing.T) {
	inMissionFolder(t)
	for _, round := range []struct {
		outcome              string
		testExit, replayExit int
	}{{"failed", 1, 0}, {"succeeded", 0, 1}} {
		text := "tree: drive.xml\nrobot: true\nblackboard: {to: 1;0;0}\nsteps: [expect tree: " + round.outcome + "]\n"
		if err := os.WriteFile("mended.test.yaml", []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		expectRun(t, "test mended.test.yaml", round.testExit)
		expectRun(t, "replay failed-scenarios", round.replayExit)
	}
}
