package journal

import (
	"math"
	"strings"
	"testing"
	"time"
)

func TestAnEventIsOneLineOfText(t *testing.T) {
	event := Event{Kind: KindNode, Name: "Tür\n[ERROR] forged", Status: "FAILURE", Reason: "\x1b[2J\u202egone"}
	if got, want := event.String(), `Tür\n[ERROR] forged failed: \x1b[2J\u202egone`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBrief(t *testing.T) {
	type message = map[string]any
	pose := message{"header": message{"frame_id": "map"}, "pose": message{
		"position":    message{"x": 4.0, "y": -3.5, "z": 0.0},
		"orientation": message{"x": 0.0, "y": 0.0, "z": math.Sin(0.75), "w": math.Cos(0.75)},
	}}
	in := func(frame, field string, value any) message {
		return message{"header": message{"frame_id": frame}, field: value}
	}
	odom := in("odom", "pose", pose["pose"])
	for want, value := range map[string]any{
		`{pose: 4;-3.5;1.5 in "odom"}`:       message{"pose": odom},
		`4;-3.5;1.5 in ""`:                   in("", "pose", pose["pose"]),
		`{point: {x: 1}} in "base_link"`:     in("base_link", "point", message{"x": 1.0}),
		`{voltage: 24}`:                      in("", "voltage", 24.0),
		`[5 items]`:                          []any{pose, pose, pose, pose, pose},
		`[5 items, some in "odom"]`:          []any{pose, pose, pose, pose, odom},
		"{pose: 4;-3.5;1.5}":                 message{"pose": pose, "behavior_tree": ""},
		"{time: 2.5s}":                       message{"time": message{"sec": int64(2), "nanosec": int64(5e8)}},
		"[1000 items]":                       make([]float32, 1000),
		`[1, "a", true, NaN]`:                []any{int64(1), "a", true, math.NaN()},
		`"` + strings.Repeat("é", 119) + "…": strings.Repeat("é", 5000),
	} {
		if got := Brief(value); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestStateKeepsLiveGoalsAndTheCurrentTreesNodes(t *testing.T) {
	var state State
	tree := Event{Kind: KindTree, Tree: &Tree{Nodes: make([]Node, 2)}}
	for _, event := range []Event{
		tree,
		{Kind: KindNode, Node: 1, Status: "RUNNING"},
		{Kind: KindNode, Node: 7, Status: "RUNNING"}, // from a damaged recording
		{Kind: KindGoal, Goal: "a", Status: GoalSent},
		{Kind: KindGoal, Goal: "b", Status: GoalHeld},
		{Kind: KindGoal, Goal: "b", Status: GoalSent},
		{Kind: KindGoal, Goal: "a", Status: GoalCancelled},
	} {
		state.Apply(event)
	}
	before := state.Clone()
	state.Apply(tree)
	if before.Nodes[1].Status != "RUNNING" || state.Nodes[1].Status != "" {
		t.Errorf("node 1 is %q before a new tree and %q after", before.Nodes[1].Status, state.Nodes[1].Status)
	}
	if len(state.Goals) != 1 || state.Goals[0].Goal != "b" || state.Goals[0].Status != GoalSent {
		t.Errorf("goals are %v, want b alone, as sent", state.Goals)
	}
}

func TestHistogramBoundsAreInclusive(t *testing.T) {
	var h Histogram
	h.Add(time.Microsecond)
	h.Add(time.Microsecond + 1)
	h.Add(time.Hour)
	if h.Counts[0] != 1 || h.Counts[1] != 1 || h.Counts[len(HistogramBounds)] != 1 || h.Max != time.Hour {
		t.Errorf("got %+v", h)
	}
}
