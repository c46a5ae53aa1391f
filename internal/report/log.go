// Package report tells the rest of a ROS system what the executor does, in the
// usual places: the console, /rosout, /diagnostics and two topics.
package report

import (
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

const (
	// A line that repeats, as from a condition that flaps, is logged this often a second at most.
	repeatsPerSecond = 10
	consoleBacklog   = 1024
	// drainTime is how long Close waits for a console that has stopped reading.
	drainTime = 500 * time.Millisecond
)

var zapLevels = map[journal.Level]zapcore.Level{
	journal.Detail: zap.DebugLevel, journal.Info: zap.InfoLevel, journal.Warning: zap.WarnLevel, journal.Error: zap.ErrorLevel,
}

// rosLevels are the levels of rcl_interfaces/msg/Log.
var rosLevels = map[zapcore.Level]int64{zap.DebugLevel: 10, zap.InfoLevel: 20, zap.WarnLevel: 30, zap.ErrorLevel: 40}

// Log writes events to the console and to /rosout. Use it on the loop; it never blocks.
type Log struct {
	logger  *zap.Logger
	console *queuedWriter
	rosout  ros.Publisher
}

// NewLog logs events from level up: "debug", "info", "warn", "error" or "fatal".
func NewLog(transport ros.Transport, console io.Writer, level string) (*Log, error) {
	least, err := zapcore.ParseLevel(level)
	if err != nil {
		return nil, err
	}
	rosout, err := advertise(transport, "/rosout", "rcl_interfaces/msg/Log", ros.QoS{Latched: true, Depth: 1000})
	if err != nil {
		return nil, err
	}
	l := &Log{console: newQueuedWriter(console), rosout: rosout}
	core := zapcore.NewCore(zapcore.NewConsoleEncoder(rosConsoleFormat), zapcore.AddSync(l.console), least)
	core = zapcore.RegisterHooks(core, func(entry zapcore.Entry) error {
		// A lost line of /rosout is not worth another line on the console.
		_ = rosout.Publish(ros.Message{
			"stamp": ros.TimeMessage(entry.Time), "level": rosLevels[entry.Level], "name": entry.LoggerName, "msg": entry.Message,
		})
		return nil
	})
	name := strings.ReplaceAll(strings.TrimPrefix(transport.Name(), "/"), "/", ".")
	l.logger = zap.New(zapcore.NewSamplerWithOptions(core, time.Second, repeatsPerSecond, 0)).Named(name)
	return l, nil
}

// rosConsoleFormat has the parts of other nodes' lines.
var rosConsoleFormat = zapcore.EncoderConfig{
	LevelKey: "level", TimeKey: "time", NameKey: "name", MessageKey: "message", ConsoleSeparator: " ",
	EncodeTime: func(t time.Time, line zapcore.PrimitiveArrayEncoder) {
		line.AppendString(fmt.Sprintf("[%d.%09d]", t.Unix(), t.Nanosecond()))
	},
	EncodeLevel: func(level zapcore.Level, line zapcore.PrimitiveArrayEncoder) {
		line.AppendString("[" + level.CapitalString() + "]")
	},
	EncodeName: func(name string, line zapcore.PrimitiveArrayEncoder) { line.AppendString("[" + name + "]:") },
}

// Observe logs an event, if its level is high enough.
func (l *Log) Observe(event journal.Event) {
	if level := zapLevels[event.Level]; l.logger.Core().Enabled(level) {
		l.logger.Log(level, event.String())
	}
}

// ObserveChanges is Observe for the changes of a tick.
func (l *Log) ObserveChanges(changes *journal.Changes) {
	logsAll := l.logger.Core().Enabled(zapLevels[journal.Detail])
	for _, change := range changes.List {
		if logsAll || changes.Level(change) != journal.Detail {
			l.Observe(changes.Event(change))
		}
	}
}

// Close writes out what is queued.
func (l *Log) Close() {
	l.rosout.Close()
	l.console.close()
}

// queuedWriter drops lines, and says so later, rather than wait for a full pipe.
type queuedWriter struct {
	lines   chan string
	dropped atomic.Int64
	drained chan struct{}
}

func newQueuedWriter(out io.Writer) *queuedWriter {
	w := &queuedWriter{lines: make(chan string, consoleBacklog), drained: make(chan struct{})}
	go func() {
		defer close(w.drained)
		for line := range w.lines {
			_, _ = io.WriteString(out, line)
			if len(w.lines) > 0 {
				continue
			}
			if dropped := w.dropped.Swap(0); dropped > 0 {
				fmt.Fprintf(out, "[WARN] %d log lines were dropped because the console was not being read\n", dropped)
			}
		}
	}()
	return w
}

func (w *queuedWriter) Write(line []byte) (int, error) {
	select {
	case w.lines <- string(line):
	default:
		w.dropped.Add(1)
	}
	return len(line), nil
}

func (w *queuedWriter) close() {
	close(w.lines)
	select {
	case <-w.drained:
	case <-time.After(drainTime):
	}
}

func advertise(transport ros.Transport, topic, typeName string, qos ros.QoS) (ros.Publisher, error) {
	messageType, err := transport.Types().Message(typeName)
	if err != nil {
		return nil, err
	}
	return transport.Publisher(topic, messageType, qos)
}
