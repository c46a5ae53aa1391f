package monitor

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/bt-executor/bt_executor/internal/monitor/monitortest"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

func TestMain(m *testing.M) {
	closeTimeout = time.Minute // a busy disk can take seconds to sync
	goleak.VerifyTestMain(m)
}

func startOn(t testing.TB, config Config, snapshot journal.Snapshot) *Monitor {
	t.Helper()
	config.Snapshot = func(reply func(journal.Snapshot)) { reply(snapshot) }
	if config.Warn == nil {
		config.Warn = func(text string) { t.Error(text) }
	}
	m := Start(config)
	t.Cleanup(m.Close)
	return m
}

func send(t testing.TB, method, url, host string) *http.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Host, request.Close = host, true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { response.Body.Close() })
	return response
}

func TestTheServerIsReadOnlyAndLocal(t *testing.T) {
	m := startOn(t, Config{Address: "127.0.0.1:0"}, journal.Snapshot{})
	for _, c := range []struct {
		method, path, host string
		want               int
	}{
		{"GET", "/", "", 200}, {"GET", "/main.js", "LocalHost:9000", 200}, {"GET", "/", "[::1]:8090", 200},
		{"GET", "/", "robot.example", 403}, {"GET", "/events", "127.0.0.1.example:8090", 403}, {"GET", "/metrics", "localhost.example", 403},
		{"POST", "/", "", 405}, {"PUT", "/events", "", 405}, {"DELETE", "/metrics", "", 405}, {"GET", "/live.go", "", 404},
	} {
		response := send(t, c.method, m.URL()+c.path, c.host)
		if response.StatusCode != c.want || !strings.HasPrefix(response.Header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%+v: got %s with %v", c, response.Status, response.Header)
		}
	}
}

func TestATakenPortAndABadFolderAreWarnings(t *testing.T) {
	first := startOn(t, Config{Address: "127.0.0.1:0", RecordDir: t.TempDir()}, journal.Snapshot{})
	var warnings []string
	second := startOn(t, Config{
		Address:   strings.TrimPrefix(first.URL(), "http://"),
		RecordDir: filepath.Join(first.RecordingPath(), "below a file"),
		Warn:      func(text string) { warnings = append(warnings, text) },
	}, journal.Snapshot{})
	second.Observe(journal.Event{Kind: journal.KindNotice})
	second.Close()
	if len(warnings) != 2 || !strings.Contains(warnings[1], "address already in use") || second.URL() != "" || second.RecordingPath() != "" {
		t.Errorf("warned %q, with the URL %q and the path %q", warnings, second.URL(), second.RecordingPath())
	}
}

func TestCloseDeliversTheLastEvent(t *testing.T) {
	m := startOn(t, Config{Address: "127.0.0.1:0", RecordDir: t.TempDir()}, journal.Snapshot{})
	stream := bufio.NewReader(send(t, "GET", m.URL()+"/events", "").Body)
	m.Observe(journal.Event{Kind: journal.KindPhase, Status: journal.PhaseStopped})
	m.Close()
	streamed, _ := io.ReadAll(stream)
	recorded, _ := os.ReadFile(m.RecordingPath())
	for _, text := range []string{string(streamed), string(recorded)} {
		if !strings.Contains(text, `"status":"stopped"`) {
			t.Errorf("the phase is not in %s", text)
		}
	}
}

func TestMetrics(t *testing.T) {
	snapshot := journal.Snapshot{
		Ticks:    journal.Ticks{Rate: 10, Scheduled: 2, Extra: 1, Dropped: 4},
		Inputs:   []journal.Input{{Name: "level", Heard: true, Age: 1500 * time.Millisecond}, {Name: "link", Unknown: "no message"}},
		Problems: []journal.Problem{{Level: journal.Error}},
	}
	snapshot.Ticks.Lateness.Add(50 * time.Microsecond)
	snapshot.Ticks.Lateness.Add(2 * time.Second)
	tree := monitortest.Flat(1)
	tree.File = "caf\xe9\n\".xml"
	snapshot.State.Apply(monitortest.Load(tree))
	snapshot.State.Apply(journal.Event{Kind: journal.KindPhase, Status: journal.PhasePaused})
	snapshot.State.Apply(journal.Event{Kind: journal.KindGoal, Status: journal.GoalCancelling})

	m := startOn(t, Config{Address: "127.0.0.1:0"}, snapshot)
	body, _ := io.ReadAll(send(t, "GET", m.URL()+"/metrics", "").Body)
	for line := range strings.Lines(`ticks_total{cause="schedule"} 2
ticks_dropped_total 4
tick_duration_seconds_count 0
tick_lateness_seconds_bucket{le="3e-05"} 0
tick_lateness_seconds_bucket{le="1"} 1
tick_lateness_seconds_bucket{le="+Inf"} 2
tree_info{file="caf�\n\".xml",hash="1",id="Flat"} 1
phase{phase="paused"} 1
phase{phase="running"} 0
goals{state="cancelling"} 1
problems{level="error"} 1
input_known{input="link"} 0
input_age_seconds{input="level"} 1.5
`) {
		if !strings.Contains(string(body), "\nbt_executor_"+line) {
			t.Errorf("missing: %s", line)
		}
	}
}

func TestDefaultRecordDir(t *testing.T) {
	t.Setenv("HOME", "/home/robot")
	for _, c := range [][3]string{
		{"", "", "/home/robot/.ros/log/bt_executor"},
		{"", "/data/ros", "/data/ros/log/bt_executor"},
		{"~/logs", "/data/ros", "/home/robot/logs/bt_executor"},
	} {
		t.Setenv("ROS_LOG_DIR", c[0])
		t.Setenv("ROS_HOME", c[1])
		if got := DefaultRecordDir(); got != c[2] {
			t.Errorf("got %s, want %s", got, c[2])
		}
	}
}
