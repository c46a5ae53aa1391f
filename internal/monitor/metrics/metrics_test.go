package metrics

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/bt-executor/bt_executor/pkg/journal"
)

// scrape reads an answer with Prometheus's own parser.
func scrape(t *testing.T, snapshot journal.Snapshot) map[string]float64 {
	t.Helper()
	answer := httptest.NewRecorder()
	take := func(context.Context) (*journal.Snapshot, error) { return &snapshot, nil }
	Handler(take, func() uint64 { return 1 << 40 }).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	if format := expfmt.ResponseFormat(answer.Header()); format.FormatType() != expfmt.TypeTextPlain {
		t.Errorf("the format is %q", format)
	}
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(answer.Body)
	if err != nil {
		t.Fatal(err)
	}
	values := map[string]float64{}
	for name, family := range families {
		if family.GetHelp() == "" || family.GetType().String() == "UNTYPED" {
			t.Errorf("%s lacks its help or its type", name)
		}
		for _, sample := range family.Metric {
			key := name
			for _, label := range sample.Label {
				key += " " + label.GetValue()
			}
			if _, seen := values[key]; seen {
				t.Errorf("%q is on the page twice", key)
			}
			values[key] = sample.GetGauge().GetValue() + sample.GetCounter().GetValue() + sample.GetHistogram().GetSampleSum()
		}
	}
	return values
}

func TestPrometheusReadsWhatWasWritten(t *testing.T) {
	const odd = "a\\n\"} 9\n# TYPE x gauge\r\té"
	snapshot := journal.Snapshot{Inputs: []journal.Input{
		{Name: odd, Heard: true, Age: 1500 * time.Millisecond}, {Name: "caf\xe9"}, {Name: "link", Heard: true, Age: time.Microsecond},
	}}
	snapshot.Ticks.Duration.Add(250 * time.Millisecond)
	got := scrape(t, snapshot)
	for key, want := range map[string]float64{
		"input_age_seconds " + odd:      1.5,
		"input_age_seconds link":        1e-6,
		"input_known caf\ufffd":         1,
		"tick_duration_seconds":         0.25,
		"recorder_dropped_events_total": 1 << 40,
	} {
		if got[prefix+key] != want {
			t.Errorf("%q is %v, want %v", key, got[prefix+key], want)
		}
	}
}

func TestLeavesThatReadOneTopicShareItsSeries(t *testing.T) {
	got := scrape(t, journal.Snapshot{Inputs: []journal.Input{
		{Name: "/battery"},
		{Name: "/battery", Heard: true, Age: 2 * time.Second, Unknown: "it is too old"},
		{Name: "/battery", Heard: true, Age: time.Second},
		{Name: "link"},
	}})
	for key, want := range map[string]float64{"input_known /battery": 0, "input_age_seconds /battery": 2, "input_known link": 1} {
		if value, ok := got[prefix+key]; !ok || value != want {
			t.Errorf("%q is %v, want %v", key, value, want)
		}
	}
}

func TestProcessFigures(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("there is no /proc")
	}
	before := scrape(t, journal.Snapshot{})
	for range 3 {
		file, err := os.Open(".")
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
	}
	after := scrape(t, journal.Snapshot{})
	if opened := after["process_open_fds"] - before["process_open_fds"]; opened < 3 || after["process_open_fds"] > after["process_max_fds"] {
		t.Errorf("three more files are open, but the count grew by %v, with a limit of %v", opened, after["process_max_fds"])
	}
	if resident := after["process_resident_memory_bytes"]; resident < 1e6 || resident > after["process_virtual_memory_bytes"] {
		t.Errorf("%v bytes are resident, of %v", resident, after["process_virtual_memory_bytes"])
	}
	if cpu := after["process_cpu_seconds_total"]; cpu <= 0 || cpu > 600 {
		t.Errorf("the process has used %v s", cpu)
	}
	if age := time.Since(time.Unix(int64(after["process_start_time_seconds"]), 0)); age < 0 || age > time.Hour {
		t.Errorf("the process is %v old", age)
	}
}
