// Package timeline tells a run as a person wants to read it.
package timeline

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/bt-executor/bt_executor/internal/monitor/recording"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

// DateLayout is how dates are shown. They stay in the time zone that they were recorded in.
const DateLayout = "2006-01-02 15:04:05.000"

// Filter picks the events that tell the story. It must see every event, in order.
type Filter struct {
	nodes    []journal.Node
	answered []bool
}

// Notable reports whether a person cares about the event.
func (f *Filter) Notable(r *recording.Record) bool {
	e, notable := &r.Event, true
	switch e.Kind {
	case journal.KindTree:
		f.nodes, f.answered = e.Tree.Nodes, make([]bool, len(e.Tree.Nodes))
	case journal.KindNode:
		notable = f.notableChange(e)
	case journal.KindGoal:
		notable = e.Status != journal.GoalAccepted || r.Restated
	case journal.KindInput, journal.KindNotice:
		notable = false // a condition's reason already gives the input's value
	}
	return notable || e.Level != journal.Detail
}

func (f *Filter) notableChange(e *journal.Event) bool {
	node := f.node(e)
	if node == nil {
		return false
	}
	first := !f.answered[e.Node]
	f.answered[e.Node] = true
	switch node.Kind {
	case journal.NodeCondition:
		return !first
	case journal.NodeAction:
		return e.Status == "RUNNING" || e.Status == "FAILURE" || e.Status == journal.Halted
	case journal.NodeSubTree:
		return e.Status == "RUNNING"
	}
	return false
}

func (f *Filter) node(e *journal.Event) *journal.Node {
	if e.Kind != journal.KindNode || e.Node < 0 || e.Node >= len(f.nodes) {
		return nil
	}
	return &f.nodes[e.Node]
}

// Options say what a Printer prints.
type Options struct {
	// All prints every event, and each node's place in its file.
	All bool
	// Dates prints the wall clock, in place of the seconds since the start.
	Dates bool
	// Window leaves out the events that are not within it.
	Window Window
}

// Printer writes one line for each event.
type Printer struct {
	out     io.Writer
	options Options
	filter  Filter
	lines   int
	newRun  bool // since the last line
}

// NewPrinter returns a printer that writes each line at once.
func NewPrinter(out io.Writer, options Options) *Printer {
	return &Printer{out: out, options: options}
}

// Lines counts the lines printed so far.
func (p *Printer) Lines() int { return p.lines }

// Observe takes the next event. It needs all of them, even those it does not print.
func (p *Printer) Observe(event journal.Event) { p.Add(&recording.Record{Event: event}) }

// Add is Observe for a record.
func (p *Printer) Add(r *recording.Record) {
	p.newRun = p.newRun || r.Fresh
	if !p.filter.Notable(r) && !p.options.All || !p.options.Window.Contains(r.Date) {
		return
	}
	if p.newRun && p.lines > 0 {
		fmt.Fprintln(p.out)
	}
	p.lines, p.newRun = p.lines+1, false
	text := r.String()
	if r.Level == journal.Warning || r.Level == journal.Error {
		text = string(r.Level) + ": " + text
	}
	if node := p.filter.node(&r.Event); node != nil && p.options.All {
		text += fmt.Sprintf("  [node %d, %s:%d]", r.Node, journal.Printable(filepath.Base(node.File)), node.Line)
	}
	if r.Restated {
		text = "(earlier) " + text
	}
	if p.options.Dates {
		fmt.Fprintf(p.out, "%s  %s\n", r.Date.Format(DateLayout), text)
	} else {
		fmt.Fprintf(p.out, "%8.3fs  %s\n", r.Time.Seconds(), text)
	}
}
