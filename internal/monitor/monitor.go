// Package monitor shows what an executor does, live and afterwards: the web
// view, Prometheus metrics, the flight recorder and the printed timeline. All
// of it works beside the loop, and none of it can hold up a tick.
package monitor

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/bt-executor/bt_executor/internal/monitor/metrics"
	"github.com/bt-executor/bt_executor/internal/monitor/recording"
	"github.com/bt-executor/bt_executor/internal/monitor/timeline"
	"github.com/bt-executor/bt_executor/internal/monitor/web"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

const defaultRecordLimit = 100e6

// closeTimeout keeps a disk that hangs from hanging the shutdown. Tests lengthen it.
var closeTimeout = 2 * time.Second

// Config describes a monitor. Snapshot and Warn are required, and are called from any goroutine.
type Config struct {
	// Address is where to serve the web view and /metrics. Empty turns them off.
	Address string
	// RecordDir is the folder for recordings. Empty turns the recorder off.
	RecordDir string
	// RecordLimit is the most bytes of recordings in that folder. Zero means 100 MB.
	RecordLimit int64
	// Snapshot asks for the executor's state. It answers later, from the loop.
	Snapshot func(func(journal.Snapshot))
	// Warn reports a part that does not work. The others carry on.
	Warn func(string)
}

// Monitor is a running web view and recorder.
type Monitor struct {
	feeds     []*feed
	recorder  *recording.Recorder
	server    *web.Server
	warn      func(string)
	closeOnce sync.Once
}

// Start starts what the config turns on.
func Start(config Config) *Monitor {
	m := &Monitor{warn: config.Warn}
	dropped := func() uint64 { return 0 }
	if config.RecordDir != "" {
		m.recorder = recording.NewRecorder(config.RecordDir, cmp.Or(config.RecordLimit, defaultRecordLimit), config.Warn)
		toDisk := startFeed(m.recorder, config.Snapshot)
		m.feeds, dropped = append(m.feeds, toDisk), toDisk.droppedInAll.Load
	}
	if config.Address == "" {
		return m
	}
	shared := &snapshots{request: config.Snapshot}
	live := web.NewLive(shared.take)
	routes := live.Routes()
	routes.Handle("GET /metrics", metrics.Handler(shared.take, dropped))
	var err error
	if m.server, err = web.Serve(config.Address, routes); err != nil {
		config.Warn(fmt.Sprintf("no web view or metrics: %v; choose another monitor_address", err))
		return m
	}
	m.feeds = append(m.feeds, startFeed(live, config.Snapshot))
	return m
}

// Observe takes the executor's next event. Call it on the loop; it never blocks.
func (m *Monitor) Observe(event journal.Event) {
	for _, f := range m.feeds {
		f.push(&event)
	}
}

// ObserveChanges is Observe for the changes of a tick, at a fraction of the cost to the loop.
func (m *Monitor) ObserveChanges(changes *journal.Changes) {
	for _, f := range m.feeds {
		f.pushChanges(changes)
	}
}

// URL is the web view's address, or empty if there is none.
func (m *Monitor) URL() string {
	if m.server == nil {
		return ""
	}
	return m.server.URL()
}

// RecordingPath is the file being written, or empty if there is none.
func (m *Monitor) RecordingPath() string {
	if m.recorder == nil {
		return ""
	}
	return m.recorder.Path()
}

// Close passes on the last events and stops. It does not need the loop.
func (m *Monitor) Close() { m.closeOnce.Do(m.close) }

func (m *Monitor) close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	for _, f := range m.feeds {
		close(f.closing)
	}
	for _, f := range m.feeds {
		select {
		case <-f.done:
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		m.warn("the disk does not answer, so the end of the recording may be missing")
	}
	if m.server != nil {
		m.server.Close()
	}
}

// DefaultRecordDir is the folder bt_executor in ROS's log folder.
func DefaultRecordDir() string {
	logs := cmp.Or(os.Getenv("ROS_LOG_DIR"), filepath.Join(cmp.Or(os.Getenv("ROS_HOME"), "~/.ros"), "log"))
	if rest, ok := strings.CutPrefix(logs, "~"); ok {
		// A service may have no home.
		logs = cmp.Or(os.Getenv("HOME"), os.TempDir()) + rest
	}
	return filepath.Join(logs, "bt_executor")
}

// WriteRecording writes events as a file that replay reads.
func WriteRecording(path string, events []journal.Event) error {
	return recording.WriteFile(path, events)
}

// TimelineOptions say what a timeline prints. The zero value gives the events
// that a person cares about, timed in seconds from the start.
type TimelineOptions = timeline.Options

// NewTimeline returns a printer whose Observe writes events as readable lines.
func NewTimeline(out io.Writer, options TimelineOptions) *timeline.Printer {
	return timeline.NewPrinter(out, options)
}

// ServeReplay serves the web view on a finished run, until the server is closed.
func ServeReplay(address string, events []journal.Event) (*web.Server, error) {
	replay := web.NewReplay(timeline.Window{})
	for _, event := range events {
		replay.Add(&recording.Record{Event: event})
	}
	return web.Serve(address, replay.Routes())
}
