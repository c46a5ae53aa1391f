package monitor

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/internal/benchstubs"
	"github.com/bt-executor/bt_executor/internal/monitor/monitortest"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/executor"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
)

// rig is a real executor with a monitor, on a loop that the test runs.
type rig struct {
	*Monitor
	loop     *ros.Loop
	network  *loopback.Network
	executor *executor.Executor
}

func newRig(t testing.TB, loop *ros.Loop, config Config, host executor.Config) *rig {
	t.Helper()
	r := &rig{loop: loop, network: loopback.New(loop, msgdef.Embedded())}
	config.Snapshot = func(reply func(journal.Snapshot)) { loop.Post(func() { reply(r.executor.Snapshot()) }) }
	config.Warn = func(string) {}
	r.Monitor = Start(config)
	t.Cleanup(r.Close)
	host.Transport, host.Observe, host.ObserveChanges = r.network.Node("/bt_executor", nil), r.Observe, r.ObserveChanges
	var err error
	if r.executor, err = executor.New(host); err != nil {
		t.Fatal(err)
	}
	return r
}

// restlessTree has 100 steady conditions, and a Probe that turns at its will.
func restlessTree(t testing.TB, rate float64, probe func() bool) executor.Config {
	t.Helper()
	nodes := bt.NewRegistry()
	if err := nodes.Register(bt.ConditionFunc("Probe", probe)); err != nil {
		t.Fatal(err)
	}
	xml := `<root BTCPP_format="4"><BehaviorTree ID="Restless"><ReactiveSequence>` + strings.Repeat("<AlwaysSuccess/>", 100) +
		`<ReactiveFallback><Probe/><Sleep msec="9999999"/></ReactiveFallback><Sleep msec="9999999"/></ReactiveSequence></BehaviorTree></root>`
	return executor.Config{
		Registry:   nodes,
		Parameters: map[string]any{"tree_file": "restless.xml", "tick_rate": rate, "tick_on_events": false},
		ReadTree:   func(path string, o bt.Options) (*bt.Document, error) { return bt.Parse(path, []byte(xml), o) },
	}
}

func TestASteadyTreeWritesNothing(t *testing.T) {
	var sizes []int64
	for _, length := range []time.Duration{time.Second, time.Hour} {
		r := newRig(t, ros.NewVirtualLoop(), Config{RecordDir: t.TempDir()}, restlessTree(t, 10, func() bool { return true }))
		r.loop.RunFor(length)
		r.Close()
		info, err := os.Stat(r.RecordingPath())
		if err != nil {
			t.Fatal(err)
		}
		sizes = append(sizes, info.Size())
	}
	if sizes[0] < 10_000 || sizes[1] != sizes[0] {
		t.Errorf("a second takes %d bytes, and an hour %d", sizes[0], sizes[1])
	}
}

// openStream plays a browser, in this process. One that does not read has a tiny buffer, to stall sooner.
func openStream(b *testing.B, url string, reads bool) {
	address := strings.TrimPrefix(url, "http://")
	connection, err := net.Dial("tcp", address)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { connection.Close() })
	if reads {
		go func() { _, _ = io.Copy(io.Discard, connection) }()
	} else if err := connection.(*net.TCPConn).SetReadBuffer(1); err != nil {
		b.Fatal(err)
	}
	fmt.Fprintf(connection, "GET /events HTTP/1.1\r\nHost: %s\r\n\r\n", address)
}

// BenchmarkLateness ticks at 1 kHz, with a switch of branch every ten ticks. An op is a tick.
func BenchmarkLateness(b *testing.B) {
	for _, name := range []string{"off", "on", "stalled-browser", "50-browsers", "full-disk"} {
		b.Run(name, func(b *testing.B) {
			config := Config{Address: "127.0.0.1:0", RecordDir: b.TempDir()}
			if name == "off" {
				config = Config{}
			}
			var r *rig
			var sum time.Duration
			lateness := make([]time.Duration, 0, b.N)
			r = newRig(b, ros.NewLoop(), config, restlessTree(b, 1000, func() bool {
				next := r.executor.Ticks().Lateness.Sum
				lateness, sum = append(lateness, next-sum), next
				if len(lateness) == b.N {
					r.loop.Stop()
				}
				return len(lateness)/10%2 == 0
			}))
			switch name {
			case "stalled-browser":
				openStream(b, r.URL(), false)
			case "50-browsers":
				for range 50 {
					openStream(b, r.URL(), true)
				}
			case "full-disk":
				monitortest.FillDisk(b, 0)
			}
			r.loop.Run()
			slices.Sort(lateness)
			b.ReportMetric(float64(lateness[b.N/2].Microseconds()), "p50-µs")
			b.ReportMetric(float64(lateness[b.N*99/100].Microseconds()), "p99-µs")
		})
	}
}

// BenchmarkRecordedTick is a whole tick of the executor with the recorder on, for trees in
// BT_BENCH_DIR. It reports the CPU time of the process, which includes encoding and writing.
func BenchmarkRecordedTick(b *testing.B) {
	if os.Getenv("BT_BENCH_DIR") == "" {
		b.Skip("needs BT_BENCH_DIR")
	}
	nodes, _ := benchstubs.NewRegistry()
	for _, name := range []string{"patrol.xml", "wide.xml", "deep.xml", "scripts.xml", "switching.xml"} {
		b.Run(name, func(b *testing.B) {
			r := newRig(b, ros.NewVirtualLoop(), Config{RecordDir: b.TempDir()}, executor.Config{
				Registry: nodes, Parameters: map[string]any{"tree_file": filepath.Join(os.Getenv("BT_BENCH_DIR"), name), "tick_rate": 100},
			})
			r.loop.RunFor(time.Second)
			before := cpuTime(b)
			for done := 0; done < b.N; done += 100 {
				r.loop.RunFor(time.Second)
				r.awaitRecorder()
			}
			r.Close()
			b.ReportMetric(float64(cpuTime(b)-before)/float64(b.N), "cpu-ns/op")
			b.ReportMetric(float64(r.feeds[0].droppedInAll.Load()), "dropped")
		})
	}
}

// awaitRecorder keeps virtual time from outrunning the disk, which would drop events and flatter the result.
func (r *rig) awaitRecorder() {
	for f := r.feeds[0]; ; time.Sleep(time.Millisecond) {
		f.mu.Lock()
		length := f.length
		f.mu.Unlock()
		if length < feedCapacity/2 {
			return
		}
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
