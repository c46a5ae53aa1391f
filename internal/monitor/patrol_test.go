package monitor

import (
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/bt-executor/bt_executor/internal/monitor/recording"
	"github.com/bt-executor/bt_executor/internal/monitor/timeline"
	"github.com/bt-executor/bt_executor/internal/monitor/web"
	"github.com/bt-executor/bt_executor/internal/sim"
	"github.com/bt-executor/bt_executor/pkg/executor"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

const lowBattery = "IsBatteryOK failed: battery_level 0.18 < min_level 0.2"

func TestPageShowsWhyThePatrolGoesHome(t *testing.T) {
	r := newRig(t, ros.NewLoop(), Config{Address: "127.0.0.1:0", RecordDir: t.TempDir()},
		executor.Config{Parameters: map[string]any{"tree_file": "../../config/trees/patrol.xml"}})
	robot, err := sim.Serve(r.network.Node("/robot", nil), func(journal.Event) {})
	if err != nil {
		t.Fatal(err)
	}
	set := func(values map[string]any) {
		r.loop.Post(func() {
			if err := robot.Set(values); err != nil {
				t.Error(err)
			}
		})
	}
	// So slow that it arrives nowhere, however long the browser takes.
	set(map[string]any{"at": "2;0;0", "speed": 0.001, "drain": 0.0})
	var running sync.WaitGroup
	running.Go(r.loop.Run)
	defer running.Wait()
	defer r.loop.Stop()

	p := openPage(t, r.URL())
	p.sees("running", "Visit A›NavigateToWaypoint")
	set(map[string]any{"battery": 0.18})
	p.sees("running", "GoHome›ReturnToBase")
	p.sees("goals", "cancelled")
	p.sees("inputs", "0.18")
	p.sees("blackboard", "waypoint")
	p.find("IsBatteryOK")
	p.sees("inspector", lowBattery)
	p.find("GoHome")
	p.sees("inspector", "In the same tick"+lowBattery)
	p.drawsSomething()

	r.Close()
	replay := web.NewReplay(timeline.Window{})
	if err := (&recording.Reader{Visit: replay.Add, Warn: func(text string) { t.Error(text) }}).Read(r.RecordingPath()); err != nil {
		t.Fatal(err)
	}
	server, err := web.Serve("127.0.0.1:0", replay.Routes())
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	p.do(chromedp.Navigate(server.URL()))
	p.clickNode("IsLocalized")
	p.sees("inspector", "IsLocalized succeeded")
	p.clickEvent(lowBattery)
	p.sees("inspector", lowBattery)
	p.sees("running", "GoHome›ReturnToBase")
	p.do(chromedp.Click("#previous"))
	p.sees("running", "Visit A›NavigateToWaypoint")
	p.sees("inspector", "IsBatteryOK succeeded")
	p.evaluate[bool](`{ const slider = document.getElementById('position'); slider.value = slider.max; slider.dispatchEvent(new Event('input')) }`)
	p.sees("inspector", lowBattery)
	p.drawsSomething()
}
