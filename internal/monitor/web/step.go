package web

import (
	"time"
	"unique"

	"github.com/bt-executor/bt_executor/internal/monitor/recording"
)

// step is a record of a replay, packed small because there may be millions.
type step struct {
	at   int64 // the place on the scrubber, in milliseconds
	gist unique.Handle[gist]

	time  time.Duration
	date  time.Time
	goal  string
	value string // as JSON, which takes a tenth of the room of its maps
}

// gist is a record without the fields that step holds. A robot repeats itself, so many steps share one.
type gist struct {
	recording.Record
	treeKey string
}

func newStep(r *recording.Record, at int64, treeKey string) step {
	shared := gist{*r, treeKey}
	shared.Time, shared.Date, shared.Goal, shared.Value = 0, time.Time{}, "", nil
	s := step{at: at, gist: unique.Make(shared), time: r.Time, date: r.Date, goal: r.Goal}
	if r.Value != nil {
		s.value = string(recording.MarshalValue(r.Value))
	}
	return s
}

func (s step) record() *recording.Record {
	r := s.gist.Value().Record
	r.Time, r.Date, r.Goal = s.time, s.date, s.goal
	if s.value != "" {
		r.Value = recording.UnmarshalValue(s.value)
	}
	return &r
}

func (s step) row() row {
	r := rowOf(s.record().Event)
	r.At, r.TreeKey = s.at, s.gist.Value().treeKey
	return r
}
