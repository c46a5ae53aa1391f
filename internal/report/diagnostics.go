package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

const diagnosticsPeriod = time.Second

// The levels of diagnostic_msgs/msg/DiagnosticStatus.
const (
	levelOK int64 = iota
	levelWarn
	levelError
)

var diagnosticLevels = map[journal.Level]int64{journal.Warning: levelWarn, journal.Error: levelError}

// Diagnostics publishes the executor's health on /diagnostics.
type Diagnostics struct {
	source    Source
	loop      *ros.Loop
	nodeName  string
	publisher ros.Publisher
	timer     *ros.Timer
	lastTicks journal.Ticks
}

// NewDiagnostics starts publishing, once a second.
func NewDiagnostics(transport ros.Transport, source Source) (*Diagnostics, error) {
	publisher, err := advertise(transport, "/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", ros.QoS{})
	if err != nil {
		return nil, err
	}
	d := &Diagnostics{
		source: source, loop: transport.Loop(), nodeName: strings.TrimPrefix(transport.Name(), "/"), publisher: publisher,
	}
	d.timer = d.loop.NewLazyTimer(d.publish)
	d.setTimer()
	return d, nil
}

// setTimer picks a whole second, when other periodic work is due too.
func (d *Diagnostics) setTimer() {
	d.timer.At(d.loop.NextMultiple(diagnosticsPeriod))
}

func (d *Diagnostics) publish() {
	d.setTimer()
	ticks := d.source.Ticks()
	if d.publisher.Subscribers() > 0 {
		// A lost report is replaced in a second.
		_ = d.publisher.Publish(ros.Message{
			"header": ros.Message{"stamp": ros.TimeMessage(d.source.Stamp())},
			"status": []any{d.treeStatus(), d.tickStatus(ticks), d.problemStatus()},
		})
	}
	d.lastTicks = ticks
}

func (d *Diagnostics) treeStatus() ros.Message {
	phase := d.source.State().Phase
	return d.status("tree", diagnosticLevels[phase.Level], phase.String(), pair("tree", phase.Name), pair("phase", phase.Status))
}

func (d *Diagnostics) tickStatus(ticks journal.Ticks) ros.Message {
	level, message := levelOK, "on time"
	if dropped := ticks.Dropped - d.lastTicks.Dropped; dropped > 0 {
		level, message = levelWarn, fmt.Sprintf("%d ticks dropped in the last second", dropped)
	}
	return d.status("ticks", level, message,
		pair("tick_rate", ticks.Rate),
		pair("ticks in the last second", ticks.Scheduled-d.lastTicks.Scheduled),
		pair("extra ticks", ticks.Extra),
		pair("dropped ticks", ticks.Dropped),
		pair("longest tick", ticks.Duration.Max),
		pair("greatest lateness", ticks.Lateness.Max))
}

func (d *Diagnostics) problemStatus() ros.Message {
	level, message := levelOK, "all well"
	var pairs []any
	for _, problem := range d.source.Problems() {
		if severity := diagnosticLevels[problem.Level]; severity > level {
			level, message = severity, problem.Subject+": "+problem.Reason
		}
		pairs = append(pairs, pair(problem.Subject, problem.Reason))
	}
	return d.status("inputs and goals", level, message, pairs...)
}

func (d *Diagnostics) status(name string, level int64, message string, pairs ...any) ros.Message {
	return ros.Message{"name": d.nodeName + ": " + name, "hardware_id": d.nodeName, "level": level, "message": message, "values": pairs}
}

func pair[T any](key string, value T) ros.Message {
	return ros.Message{"key": key, "value": fmt.Sprint(value)}
}

// Close stops publishing.
func (d *Diagnostics) Close() {
	d.timer.Stop()
	d.publisher.Close()
}
