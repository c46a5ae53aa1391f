// Package recording is the flight recorder: a file format of JSON lines, a
// Recorder that keeps a folder of such files within a size, and their reader.
package recording

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
)

const (
	formatName = "bt_executor recording"
	// formatVersion changes only when an older reader would misread a file.
	// New fields and kinds of event do not need it.
	formatVersion = 1

	// mostInputs bounds a State, since the topics that conditions read by themselves need never repeat.
	mostInputs = 1000
)

// header is the first line of a file.
type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Run is the same in all files of one process, and Part counts them from 1.
	Run  string `json:"run,omitempty"`
	Part int    `json:"part,omitempty"`
}

// Record is any later line.
type Record struct {
	journal.Event
	// Restated marks an earlier event that is repeated because it still holds,
	// at the start of a file or after a gap.
	Restated bool `json:"restated,omitempty"`
	// Dropped is set on the warning that marks a gap: so many events are missing before it.
	Dropped uint64 `json:"dropped,omitempty"`
	// Fresh is set by a Reader on a record that does not follow from the one
	// before it, such as the first of another run.
	Fresh bool `json:"-"`
}

// Gap returns the warning that events were dropped, dated as the event after.
func Gap(dropped uint64, cause string, at time.Duration, date time.Time) Record {
	return Record{Dropped: dropped, Event: journal.Event{
		Time: at, Date: date, Kind: journal.KindNotice, Level: journal.Warning,
		Reason: fmt.Sprintf("%d events were dropped before this point: %s", dropped, cause),
	}}
}

// State is what records add up to. The zero value is the state before any.
type State struct {
	journal.State
	// Inputs holds the latest event of each input.
	Inputs map[string]journal.Event
}

// StateOf returns the state that a snapshot taken at date shows.
func StateOf(snapshot journal.Snapshot, date time.Time) State {
	state := State{State: snapshot.State, Inputs: map[string]journal.Event{}}
	for _, input := range snapshot.Inputs {
		event := journal.Event{Time: snapshot.Time, Date: date, Kind: journal.KindInput, Name: input.Name}
		if input.Unknown == "" {
			event.Status, event.Value = journal.InputKnown, input.Value
		} else {
			event.Status, event.Reason = journal.InputUnknown, input.Unknown
		}
		state.Inputs[input.Name] = event
	}
	return state
}

// Apply takes in the next record.
func (s *State) Apply(r *Record) {
	if r.Fresh {
		*s = State{}
	}
	switch {
	case r.Dropped > 0:
		// Their ends may be among what is missing. Those still live are restated next.
		s.Goals = nil
	case r.Kind == journal.KindInput:
		if s.Inputs == nil {
			s.Inputs = map[string]journal.Event{}
		}
		if _, known := s.Inputs[r.Name]; !known && len(s.Inputs) >= mostInputs {
			s.forgetOldestTopic()
		}
		s.Inputs[r.Name] = r.Event
	case r.Kind == journal.KindGoal:
		s.State.Apply(WithGoalFields(r.Event, s.Goals))
	default:
		s.State.Apply(r.Event)
	}
}

// forgetOldestTopic spares the declared inputs, which unlike a topic's have no slash in their names.
func (s *State) forgetOldestTopic() {
	oldest, at := "", time.Duration(math.MaxInt64)
	for name, event := range s.Inputs {
		if strings.HasPrefix(name, "/") && (event.Time < at || event.Time == at && name < oldest) {
			oldest, at = name, event.Time
		}
	}
	delete(s.Inputs, oldest)
}

// WithGoalFields gives a goal's event the fields that the goal was sent with, if earlier holds them.
func WithGoalFields(e journal.Event, earlier []journal.Event) journal.Event {
	for _, goal := range earlier {
		if goal.Goal == e.Goal && e.Status != journal.GoalSent {
			e.Value = goal.Value
		}
	}
	return e
}

// Restate returns records that add up to the state: the tree, then the rest, oldest first.
func (s *State) Restate() []Record {
	var records []Record
	add := func(events ...journal.Event) {
		for _, event := range events {
			if event.Kind != "" {
				records = append(records, Record{Event: event, Restated: true})
			}
		}
	}
	add(s.Tree)
	afterTree := len(records)
	add(s.Phase)
	for _, name := range slices.Sorted(maps.Keys(s.Inputs)) {
		add(s.Inputs[name])
	}
	add(s.Nodes...)
	add(s.Goals...)
	slices.SortStableFunc(records[afterTree:], func(a, b Record) int { return cmp.Compare(a.Time, b.Time) })
	return records
}
