package web

import (
	"context"
	"math"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/bt-executor/bt_executor/internal/monitor/monitortest"
	"github.com/bt-executor/bt_executor/internal/monitor/recording"
	"github.com/bt-executor/bt_executor/internal/monitor/timeline"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

func TestBrowsersShareMessagesAndAStalledOneIsCutOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		live := NewLive(func(ctx context.Context) (*journal.Snapshot, error) { <-ctx.Done(); return nil, ctx.Err() })
		defer live.Close()
		tree := monitortest.Flat(3)
		live.Add(&recording.Record{Event: monitortest.Load(tree)})
		first, second, stalled := live.join(), live.join(), live.join()
		for n := range 2 * mostBehind {
			if a, b := <-first, <-second; &a[0] != &b[0] {
				t.Fatalf("message %d was encoded twice", n)
			}
			live.Add(&recording.Record{Event: monitortest.Flip(tree, n)})
			live.Flush()
		}
		if _, open := live.browsers[stalled]; open || len(live.browsers) != 2 {
			t.Errorf("%d browsers are left", len(live.browsers))
		}
		if again := string(<-live.join()); !strings.Contains(again, `"whole":true,"tree":{"id":"Flat"`) {
			t.Errorf("a browser that comes back gets %s", again)
		}
	})
}

func TestSnapshotsAreTakenOnlyForABrowser(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		taken := make(chan struct{}, 100)
		live := NewLive(func(context.Context) (*journal.Snapshot, error) {
			taken <- struct{}{}
			return &journal.Snapshot{}, nil
		})
		time.Sleep(time.Hour)
		browser := live.join()
		time.Sleep(3*valuesPeriod - 1)
		live.leave(browser)
		time.Sleep(time.Hour)
		if len(taken) != 3 {
			t.Errorf("%d snapshots, want 3", len(taken))
		}
	})
}

func TestTheTimelineLetsGoOfOldTrees(t *testing.T) {
	live := NewLive(nil)
	tree := monitortest.Flat(3)
	old := weak.Make(tree)
	for _, event := range []journal.Event{
		monitortest.Load(tree), monitortest.Flip(tree, 0), monitortest.Flip(tree, 2), monitortest.Load(monitortest.Flat(4)),
	} {
		live.Add(&recording.Record{Event: event})
	}
	if runtime.GC(); old.Value() != nil {
		t.Error("the tree that was swapped out is still in memory")
	}
	rows := live.lastRows(timelineLength)
	if len(rows) != 3 || !strings.Contains(rows[0].Text, "(3 nodes") || rows[1].TreeKey != rows[0].TreeKey || rows[1].TreeKey == rows[2].TreeKey {
		t.Errorf("the timeline is %+v", rows)
	}
}

func TestGoalsKeepTheirFieldsAndOldOnesGo(t *testing.T) {
	var s scene
	goal := func(id, status string, value any) {
		s.apply(&recording.Record{Kind: journal.KindGoal, Goal: id, Name: id, Status: status, Value: value})
	}
	goal("stuck", journal.GoalSent, 7.0)
	goal("stuck", journal.GoalCancelling, nil)
	for _, id := range []string{"a", "b", "c", "d", "e"} {
		goal(id, journal.GoalSent, nil)
		goal(id, journal.GoalSucceeded, nil)
	}
	var shown []string
	for _, r := range s.frame().Goals {
		shown = append(shown, r.Name+r.Value)
	}
	if got := strings.Join(shown, " "); got != "stuck7 c d e" {
		t.Errorf("got %s", got)
	}
}

func TestAStepKeepsAllOfItsRecordAndSharesWhatRepeats(t *testing.T) {
	var steps []step
	for i, id := range []string{"01", "02"} {
		sent := &recording.Record{Restated: true, Event: monitortest.At(float64(i), journal.Event{
			Kind: journal.KindGoal, Name: "/spin", Status: journal.GoalSent, Leaf: "Scan", Goal: id,
			Value: map[string]any{"turns": int64(i), "limits": []any{2.0, math.Inf(1), id}},
		})[0]}
		if steps = append(steps, newStep(sent, 0, "tree")); !reflect.DeepEqual(steps[i].record(), sent) {
			t.Errorf("%#v came back as %#v", sent, steps[i].record())
		}
	}
	if steps[0].gist != steps[1].gist {
		t.Error("two goals of one leaf share nothing")
	}
}

func TestReplaySeeksAcrossCheckpointsWindowsAndRuns(t *testing.T) {
	tree := monitortest.Flat(2)
	window, _ := timeline.ParseWindow("02:59:01", "")
	replay := NewReplay(window)
	add := func(events ...journal.Event) {
		for _, event := range events {
			replay.Add(&recording.Record{Event: event})
		}
	}
	add(monitortest.At(0, monitortest.Load(tree), journal.Event{Kind: journal.KindGoal, Status: journal.GoalSent})...)
	const flips = 3 * checkpointSpacing
	for n := range flips {
		add(monitortest.Flip(tree, n))
	}
	for _, i := range []int{0, 1, checkpointSpacing - 1, checkpointSpacing, len(replay.steps) - 1} {
		want := replay.steps[i]
		m := replay.moment(want.at)
		if m.Frame.Tree != tree || len(m.Frame.Goals) != 1 || m.Frame.Nodes[0].Time != want.time.Seconds() {
			t.Errorf("at step %d: %+v", i, m.Frame.Nodes)
		}
	}
	if m := replay.moment(0); m.Date != "2026-05-17 02:59:01.000" || m.Previous != 0 || m.Next != replay.steps[1].at {
		t.Errorf("the start is %s, between %d and %d", m.Date, m.Previous, m.Next)
	}

	replay.Add(&recording.Record{Fresh: true, Event: monitortest.At(2, monitortest.Load(monitortest.Flat(3)))[0]})
	o := replay.outline()
	if m := replay.moment(o.Length); len(m.Frame.Tree.Nodes) != 3 || len(m.Frame.Goals) != 0 || len(o.Marks) > markSlots {
		t.Errorf("the next run has %d goals, and the scrubber %d marks", len(m.Frame.Goals), len(o.Marks))
	}
}
