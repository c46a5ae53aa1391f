package rosleaves

import (
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/internal/liveheap"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

const everyKindOfLeaf = `<Parallel failure_count="-1">
	<KeepRunningUntilFailure><IsBatteryOK _failureIf="battery_level < 0.1"/></KeepRunningUntilFailure>
	<KeepRunningUntilFailure><PlannerSelector topic_name="{topic}" default_planner="a"/></KeepRunningUntilFailure>
	<Mow/><NavigateToWaypoint waypoint="1;2;0"/><Say text="{battery_level}"/><Power tool="blade" lit="true"/>
</Parallel>`

const digging = `
actions:
  Dig: {action: "{tool}/dig", type: demo_msgs/action/Mow, ports: {tool: string}, outputs: {progress: feedback.progress}}
publishers:
  Tell: {topic: "{tool}/news", type: std_msgs/msg/String, ports: {tool: string}}
`

// Names can come from the blackboard, so none need ever repeat.
func TestMemoryStaysFlatOverSwaps(t *testing.T) {
	w := newWorld(t, "nav2.yaml", mowing, digging)
	tree := `<Parallel failure_count="-1">` + everyKindOfLeaf + `
		<Dig tool="{topic}" progress="{progress}"/><Tell tool="{topic}"/><Power tool="{topic}" lit="true"/>
	</Parallel>`
	w.publisher("battery_state", batteryType, ros.QoS{}) // now, since each swap replaces w.robot
	w.repeat("battery_state", batteryType, func() ros.Message { return ros.Message{"percentage": 0.9} })
	calls := w.serve("blade/power", setBoolType, ros.Message{"success": true})
	swaps := 0
	swap := func() {
		swaps++
		name := fmt.Sprint("tool_", swaps)
		w.robot = w.network.Node(name, nil)
		defer w.robot.Close()
		defer delete(w.publishers, name)
		digger := w.server(name+"/dig", mowType)
		w.serve(name+"/power", setBoolType, ros.Message{"success": true})
		must(t, w.publisher(name, stringType, ros.QoS{Latched: true}).Publish(ros.Message{"data": "b"}))
		w.run(tree, "topic", name)
		digger.goal(1)
		w.want(bt.Running)
		w.halt()
		w.wait(time.Second)
	}
	heapAfter := func(n int) int {
		for range n {
			swap()
		}
		w.events, w.reasons, *calls = nil, nil, nil
		return liveheap.Bytes()
	}
	// The allowance is for the runtime, which keeps some kilobytes for each thread that it starts.
	const count, allowance = 1000, 32 << 10
	before := heapAfter(100)
	if growth := heapAfter(count) - before; growth > allowance {
		t.Errorf("%d swaps kept %d bytes", count, growth)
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
