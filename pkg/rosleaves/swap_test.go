package rosleaves

import (
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

const everyKindOfLeaf = `<Parallel failure_count="-1">
	<KeepRunningUntilFailure><IsBatteryOK _failureIf="battery_level < 0.1"/></KeepRunningUntilFailure>
	<KeepRunningUntilFailure><PlannerSelector topic_name="{topic}" default_planner="a"/></KeepRunningUntilFailure>
	<Mow/><NavigateToWaypoint waypoint="1;2;0"/><Say text="{battery_level}"/><Power tool="blade" lit="true"/>
</Parallel>`

func TestMemoryStaysFlatOverSwaps(t *testing.T) {
	w := newWorld(t, "nav2.yaml", mowing)
	w.repeat("battery_state", batteryType, func() ros.Message { return ros.Message{"percentage": 0.9} })
	calls := w.serve("blade/power", setBoolType, ros.Message{"success": true})
	swaps := 0
	heapAfter := func(n int) int64 {
		for range n {
			swaps++
			w.run(everyKindOfLeaf, "topic", fmt.Sprint("planner_", swaps))
			w.wait(time.Second)
			w.want(bt.Running)
		}
		w.events, w.reasons, *calls = nil, nil, nil
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heapAfter(50)
	if growth := heapAfter(400) - before; growth > 100<<10 {
		t.Errorf("400 swaps kept %d bytes", growth)
	}
	runtime.KeepAlive(w)
}

// The race detector judges this one.
func TestATreeIsBuiltBesideOneThatTicks(t *testing.T) {
	w := newWorld(t, "nav2.yaml", mowing)
	w.runWithBattery(0.9, `<IsBatteryOK _failureIf="battery_level < 0.1"/>`)
	document, err := bt.Parse("tree.xml", []byte(treeXML(everyKindOfLeaf)), bt.Options{})
	must(t, err)
	var builder sync.WaitGroup
	builder.Go(func() {
		for range 20 {
			if _, err := w.leaves.Build(document, bt.Options{}); err != nil {
				t.Error(err)
			}
		}
	})
	for i := range 20 {
		w.runWithBattery(0.5+float64(i)/100, `<IsBatteryOK _failureIf="battery_level < 0.1"/>`)
		w.want(bt.Success)
	}
	builder.Wait()
}
