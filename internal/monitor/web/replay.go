package web

import (
	"maps"
	"net/http"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/bt-executor/bt_executor/internal/monitor/recording"
	"github.com/bt-executor/bt_executor/internal/monitor/timeline"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

const (
	// Events closer than sameMoment came from one tick, and the scrubber does not stop between them.
	sameMoment = 500 * time.Microsecond
	// afterBreak is the room on the scrubber between two runs, or two days of a window.
	afterBreak = time.Second
	// checkpointSpacing bounds the records that a seek goes through.
	checkpointSpacing = 16384
	markSlots         = 400
)

// Replay shows a recording at any of its moments. Add all records before serving it.
type Replay struct {
	window timeline.Window
	filter timeline.Filter
	scene  scene // after all records so far

	steps       []step
	story       []int // the steps that the timeline shows
	checkpoints []checkpoint
	skipped     bool // the last record was outside the window

	elapsed, lastTime time.Duration
	timed             bool // lastTime is of this run
}

// checkpoint is the scene before a step.
type checkpoint struct {
	step  int
	scene scene
}

// NewReplay returns a replay that keeps only the records within the window.
func NewReplay(window timeline.Window) *Replay { return &Replay{window: window} }

// Empty reports whether there is nothing to show.
func (p *Replay) Empty() bool { return len(p.steps) == 0 }

// Add takes the next record.
func (p *Replay) Add(r *recording.Record) {
	notable := p.filter.Notable(r)
	if !p.window.Contains(r.Date) {
		p.scene.apply(r)
		p.skipped = true
		return
	}
	if p.skipped || len(p.steps)%checkpointSpacing == 0 {
		p.checkpoints = append(p.checkpoints, checkpoint{len(p.steps), p.scene.clone()})
	}
	p.scene.apply(r)
	if notable {
		p.story = append(p.story, len(p.steps))
	}
	p.steps = append(p.steps, newStep(r, p.place(r), p.scene.treeKey))
	p.skipped = false
}

// place moves along the scrubber, which follows the executor's clock because the wall clock can jump.
func (p *Replay) place(r *recording.Record) int64 {
	var passed time.Duration
	switch {
	case p.Empty():
	case r.Fresh || p.skipped:
		passed, p.timed = afterBreak, false
	case p.timed && !r.Restated:
		passed = max(r.Time-p.lastTime, 0)
	}
	if !r.Restated {
		p.lastTime, p.timed = r.Time, true
	}
	p.elapsed += passed
	if passed < sameMoment && !p.Empty() {
		return p.steps[len(p.steps)-1].at
	}
	return p.elapsed.Milliseconds()
}

func (s *scene) clone() scene {
	return scene{recording.State{State: s.Clone(), Inputs: maps.Clone(s.Inputs)}, slices.Clone(s.goals), s.treeKey}
}

// Routes serves the page, the scrubber's outline, and the moment at any place on it.
func (p *Replay) Routes() *http.ServeMux {
	routes := pageRoutes("replay")
	routes.HandleFunc("GET /outline", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, p.outline()) })
	routes.HandleFunc("GET /moment", func(w http.ResponseWriter, r *http.Request) {
		at, err := strconv.ParseInt(r.FormValue("at"), 10, 64)
		if err != nil {
			http.Error(w, "at must be a number of milliseconds", http.StatusBadRequest)
			return
		}
		m := p.moment(at)
		if m.Frame.TreeKey == r.FormValue("tree") {
			m.Frame.Tree = nil
		}
		writeJSON(w, m)
	})
	return routes
}

// outline is the scrubber's length, the place of the first tick, and marks where something happened.
type outline struct {
	Start  int64 `json:"start"`
	Length int64 `json:"length"`
	Marks  []row `json:"marks,omitempty"`
}

func (p *Replay) outline() outline {
	if p.Empty() {
		return outline{}
	}
	o := outline{Length: p.steps[len(p.steps)-1].at}
	if first := slices.IndexFunc(p.steps, func(s step) bool { return s.gist.Value().Kind == journal.KindNode }); first >= 0 {
		o.Start = p.steps[first].at
	}
	slots := map[int64]step{}
	for _, i := range p.story {
		s := p.steps[i]
		slot := s.at / (o.Length/markSlots + 1)
		if held, ok := slots[slot]; !ok || urgency(s.gist.Value()) > urgency(held.gist.Value()) {
			slots[slot] = s
		}
	}
	for _, slot := range slices.Sorted(maps.Keys(slots)) {
		o.Marks = append(o.Marks, slots[slot].row())
	}
	return o
}

func urgency(s gist) int {
	switch {
	case s.Level == journal.Error:
		return 3
	case s.Level == journal.Warning:
		return 2
	case s.Status == "FAILURE":
		return 1
	}
	return 0
}

// moment is the page at one place on the scrubber. Previous and Next are the
// places of the timeline's nearest events, or the same place if there are none.
type moment struct {
	Frame    frame  `json:"frame"`
	Values   values `json:"values"`
	Date     string `json:"date"`
	Previous int64  `json:"previous"`
	Next     int64  `json:"next"`
}

func (p *Replay) moment(at int64) moment {
	m := moment{Frame: frame{Whole: true}, Previous: at, Next: at}
	end := sort.Search(len(p.steps), func(i int) bool { return p.steps[i].at > at })
	if end == 0 {
		return m
	}
	s := p.sceneBefore(end)
	m.Frame = s.wholeFrame()
	for _, name := range slices.Sorted(maps.Keys(s.Inputs)) {
		m.Values.Inputs = append(m.Values.Inputs, rowOf(s.Inputs[name]))
	}

	// A restated record has an old date, so the clock comes from the last that is not.
	latest := end - 1
	for latest > 0 && p.steps[latest].gist.Value().Restated {
		latest--
	}
	since := time.Duration(at-p.steps[latest].at) * time.Millisecond
	m.Values.Time = (p.steps[latest].time + since).Seconds()
	m.Date = p.steps[latest].date.Add(since).Format(timeline.DateLayout)

	storyFrom := func(at int64) int {
		return sort.Search(len(p.story), func(i int) bool { return p.steps[p.story[i]].at >= at })
	}
	if previous := storyFrom(at) - 1; previous >= 0 {
		m.Previous = p.steps[p.story[previous]].at
	}
	next := storyFrom(at + 1)
	if next < len(p.story) {
		m.Next = p.steps[p.story[next]].at
	}
	for _, i := range p.story[max(next-timelineLength/2, 0):min(next+timelineLength/2, len(p.story))] {
		m.Frame.Timeline = append(m.Frame.Timeline, p.steps[i].row())
	}
	return m
}

func (p *Replay) sceneBefore(end int) scene {
	from := p.checkpoints[sort.Search(len(p.checkpoints), func(i int) bool { return p.checkpoints[i].step >= end })-1]
	s := from.scene.clone()
	for _, step := range p.steps[from.step:end] {
		s.apply(step.record())
	}
	return s
}
