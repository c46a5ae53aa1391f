package web

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/bt-executor/bt_executor/internal/monitor/recording"
	"github.com/bt-executor/bt_executor/internal/monitor/timeline"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

// frame is what the page draws. Values are text by now, so it always encodes.
type frame struct {
	// Whole says that Nodes and Timeline replace what the page has, rather than add to it.
	Whole bool `json:"whole"`
	// Tree is left out when the page has the tree that TreeKey names.
	Tree     *journal.Tree `json:"tree,omitempty"`
	TreeKey  string        `json:"treeKey"`
	Phase    row           `json:"phase"`
	Nodes    []row         `json:"nodes,omitempty"`
	Goals    []row         `json:"goals,omitempty"`
	Timeline []row         `json:"timeline,omitempty"`
}

// row is an event, or a named value, as the page shows it.
type row struct {
	// Time is in seconds on the executor's clock.
	Time   float64       `json:"time"`
	Date   string        `json:"date,omitempty"`
	Kind   journal.Kind  `json:"kind,omitempty"`
	Level  journal.Level `json:"level,omitempty"`
	Name   string        `json:"name,omitempty"`
	Status string        `json:"status,omitempty"`
	Reason string        `json:"reason,omitempty"`
	Leaf   string        `json:"leaf,omitempty"`
	Node   int           `json:"node"`
	// Text is the event in a line. Value is brief, and Detail is all of it, as JSON.
	Text   string `json:"text,omitempty"`
	Value  string `json:"value,omitempty"`
	Detail string `json:"detail,omitempty"`
	// TreeKey names the tree that Node is in, and At is the place on the scrubber; both for the timeline.
	TreeKey string `json:"treeKey,omitempty"`
	At      int64  `json:"at,omitempty"`
}

func rowOf(e journal.Event) row {
	if e.Kind == "" {
		return row{}
	}
	e.Name, e.Reason = recording.AbridgeText(e.Name), recording.AbridgeText(e.Reason)
	r := row{
		Time: e.Time.Seconds(), Date: e.Date.Format(timeline.DateLayout), Kind: e.Kind, Level: e.Level,
		Name: e.Name, Status: e.Status, Reason: e.Reason, Leaf: e.Leaf, Node: e.Node, Text: e.String(),
	}
	r.setValue(e.Value)
	return r
}

func (r *row) setValue(value any) {
	if value == nil {
		return
	}
	r.Value = journal.Brief(value)
	if detail := string(recording.MarshalValue(value)); detail != r.Value {
		r.Detail = detail
	}
}

// values is the part of the page that no event announces.
type values struct {
	Time       float64 `json:"time"`
	Inputs     []row   `json:"inputs,omitempty"`
	Blackboard []row   `json:"blackboard,omitempty"`
	Problems   []row   `json:"problems,omitempty"`
	Ticks      *ticks  `json:"ticks,omitempty"`
}

type ticks struct {
	Rate        float64 `json:"rate"`
	Dropped     uint64  `json:"dropped"`
	MeanSeconds float64 `json:"meanSeconds"`
}

func valuesOf(s *journal.Snapshot) values {
	count := max(s.Ticks.Scheduled+s.Ticks.Extra, 1)
	v := values{Time: s.Time.Seconds(), Ticks: &ticks{
		Rate: s.Ticks.Rate, Dropped: s.Ticks.Dropped, MeanSeconds: (s.Ticks.Duration.Sum / time.Duration(count)).Seconds(),
	}}
	for _, input := range s.Inputs {
		r := row{Name: input.Name, Text: input.Topic, Status: journal.InputUnknown, Reason: input.Unknown}
		if input.Heard {
			r.Kind, r.Time = journal.KindInput, (s.Time - input.Age).Seconds()
		}
		if input.Unknown == "" {
			r.Status = journal.InputKnown
			r.setValue(input.Value)
		}
		v.Inputs = append(v.Inputs, r)
	}
	for _, entry := range s.Blackboard {
		r := row{Name: entry.Key}
		r.setValue(entry.Value)
		v.Blackboard = append(v.Blackboard, r)
	}
	for _, problem := range s.Problems {
		v.Problems = append(v.Problems, row{Level: problem.Level, Name: problem.Subject, Reason: problem.Reason})
	}
	return v
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // fails only if the browser has gone
}
