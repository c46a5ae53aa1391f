package rosleaves

import (
	"slices"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

const patrolBattery = `<IsBatteryOK min_level="0.2" resume_level="0.8"/>`

func TestHysteresisOutlivesHaltsPausesAndSwaps(t *testing.T) {
	w := newWorld(t)
	w.runWithBattery(0.5, patrolBattery)
	w.want(bt.Success)
	w.battery(0.19)
	w.battery(0.5)
	w.want(bt.Failure)
	for _, interrupt := range []func(){
		func() { w.halt(); w.resume() },
		func() { w.pause(); w.resume() },
		func() { w.run(`<AlwaysSuccess/>`); w.run(`<IsBatteryOK resume_level="{level}"/>`, "level", 0.8) },
	} {
		interrupt()
		w.want(bt.Failure)
	}
	w.wantReason("not recovered: battery_level 0.5 <")
	w.run(`<IsBatteryOK min_level="0.3"/>`) // other values, another memory
	w.want(bt.Success)
	w.run(patrolBattery)
	w.battery(0.8)
	w.battery(0.5)
	w.want(bt.Success)
}

func TestHysteresisFollowsTheInputWhileTheNodeIsNotTicked(t *testing.T) {
	w := newWorld(t)
	w.runWithBattery(0.1, patrolBattery)
	w.pause()
	w.battery(0.9)
	w.battery(0.6)
	w.resume()
	w.want(bt.Success)
}

func TestAnUnknownBatteryIsNotALowOne(t *testing.T) {
	w := newWorld(t)
	w.runWithBattery(0.5, patrolBattery)
	w.wait(20 * time.Second)
	w.want(bt.Failure)
	w.battery(0.5)
	w.want(bt.Success)

	w.battery(0.1)
	w.wait(20 * time.Second)
	w.battery(0.5)
	w.want(bt.Failure)
}

func TestTheLinkIsDebounced(t *testing.T) {
	w := newWorld(t)
	w.run(`<IsCommActive/>`)
	w.want(bt.Failure) // never heard
	quality := 0.32
	link := w.repeat("link_quality", floatType, func() ros.Message { return ros.Message{"data": quality} })
	for _, step := range []struct {
		quality float64
		lasts   time.Duration
		want    bt.Status
	}{
		{0.32, 200 * time.Millisecond, bt.Success}, // the first answer comes at once
		{0.1, 1500 * time.Millisecond, bt.Success},
		{0.32, 10 * time.Second, bt.Success}, // a dip that was too short has tripped nothing
		{0.1, 2200 * time.Millisecond, bt.Failure},
		{0.32, 10 * time.Second, bt.Failure},
		{0.9, 1500 * time.Millisecond, bt.Failure},
		{0.9, time.Second, bt.Success},
	} {
		quality = step.quality
		w.wait(step.lasts)
		w.want(step.want)
	}
	link.Stop()
	w.wait(5100 * time.Millisecond)
	w.want(bt.Failure)
}

func TestOnlyAChangedAnswerCausesAnExtraTick(t *testing.T) {
	w := newWorld(t)
	w.runWithBattery(0.9, `<Fallback><IsBatteryOK/><EmergencyDetected/></Fallback>`)
	for i := range 1000 {
		w.battery(0.9 - float64(i)/2000)
		w.send("emergency", boolType, ros.Message{"data": i%2 == 0}) // which the tick does not reach
		w.wait(time.Millisecond)
	}
	if w.extraTicks != 0 {
		t.Fatalf("%d extra ticks", w.extraTicks)
	}
	if w.battery(0.1); w.extraTicks != 1 {
		t.Fatalf("%d extra ticks", w.extraTicks)
	}
}

func TestAPortThatFollowsAnInputCausesATickToo(t *testing.T) {
	w := newWorld(t, `
conditions:
  IsAbove: {ports: {x: float, limit: {default: 0.5}}, when: x > limit}`)
	w.runWithBattery(0.9, `<IsAbove x="{battery_level}"/>`)
	w.want(bt.Success)
	w.battery(0.4)
	w.want(bt.Failure)
}

func TestTheKnownSideDecides(t *testing.T) {
	w := newWorld(t, `
conditions:
  MayWork: {when: link_quality > 0.5 || battery_level > 0.5, when_unknown: failure}
  MustRest: {when: link_quality < 0.5 && battery_level < 0.5, when_unknown: success}`)
	w.repeat("battery_state", batteryType, func() ros.Message { return ros.Message{"percentage": 0.9} })
	w.run(`<Sequence><MayWork/><Inverter><MustRest/></Inverter></Sequence>`)
	w.want(bt.Success)
}

func TestAConditionOnItsOwnTopicReadsOnlyItsFields(t *testing.T) {
	w := newWorld(t, `
conditions:
  IsFrom:
    topic: "{sensor}/scan"
    type: sensor_msgs/msg/LaserScan
    max_age: 1s
    ports: {sensor: string, frame: string}
    when: msg.header.frame_id == frame
    when_unknown: failure
    outputs: {limit: msg.range_max}`)
	for _, sensor := range []string{"front", "rear"} {
		w.repeat(sensor+"/scan", "sensor_msgs/msg/LaserScan", func() ros.Message {
			return ros.Message{"header": ros.Message{"frame_id": sensor}, "range_max": 3.3, "ranges": make([]float32, 1000)}
		})
	}
	w.run(`<IsFrom sensor="{which}" frame="front" limit="{limit}"/>`, "which", "front")
	w.want(bt.Success)
	if fields := w.node.on("front/scan")[0].Fields; !slices.Equal(fields, []string{"header.frame_id", "range_max"}) || w.key("limit") != 3.3 {
		t.Errorf("fields %v, limit %v", fields, w.key("limit"))
	}
	must(t, w.mission.Tree.Set("which", bt.Text("rear")))
	w.wait(time.Second)
	w.wantReason("/rear/scan is unknown")
	w.want(bt.Failure)
	w.unload()
	if n := len(w.node.on("front/scan")) + len(w.node.on("rear/scan")); n > 0 {
		t.Errorf("%d subscriptions are left", n)
	}
}

func TestAKeyThatIsNotSetIsAnError(t *testing.T) {
	w := newWorld(t)
	w.runWithBattery(0.5, `<IsBatteryOK min_level="{typo}"/>`)
	if w.err == nil {
		t.Fatal("the tree ran")
	}
	wantText(t, w.err.Error(), "min_level", "{typo} has no value")
}

func TestMemoryIsBoundedWhenPortValuesNeverRepeat(t *testing.T) {
	w := newWorld(t)
	w.runWithBattery(0.1, patrolBattery)
	w.battery(0.5)
	w.run(`<Sequence><Script code="x += 0.00001"/><IsBatteryOK min_level="{x}"/></Sequence>`, "x", 0.0)
	for range 2 * maxShelved {
		w.tick()
	}
	if n := len(w.leaves.memory.byKey); n > maxShelved+1 {
		t.Errorf("%d verdicts are kept", n)
	}
	w.run(patrolBattery)
	w.want(bt.Failure)
}

// steadyPatrol is driving, with all its conditions true.
func steadyPatrol(t testing.TB) *world {
	w := newWorld(t)
	w.server("navigate_to_pose", navigateType)
	w.amcl(0.1)
	w.repeat("/tf", transformsType, func() ros.Message { return transform("map", "odom", 1, 0, 0) })
	w.repeat("link_quality", floatType, func() ros.Message { return ros.Message{"data": 1} })
	w.repeat("battery_state", batteryType, func() ros.Message { return ros.Message{"percentage": 1} })
	w.run(`<ReactiveSequence>
		<IsLocalized/><IsBatteryOK min_level="{low}"/><IsCommActive/><Inverter><EmergencyDetected/></Inverter>
		<NavigateToWaypoint waypoint="1;2;3"/>
	</ReactiveSequence>`, "low", 0.2)
	w.wait(time.Second)
	w.want(bt.Running)
	return w
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	w := steadyPatrol(t)
	if n := testing.AllocsPerRun(100, func() { w.tick(); w.leaves.Changed() }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkSteadyTick(b *testing.B) {
	w := steadyPatrol(b)
	for b.Loop() {
		w.tick()
	}
}

// BenchmarkMessage covers a level that differs each time, from the publisher to the decision not to tick.
func BenchmarkMessage(b *testing.B) {
	w := steadyPatrol(b)
	for i := 0; b.Loop(); i++ {
		w.battery(0.5 + float64(i%100)/1000)
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		_, err := Load(bt.NewRegistry(), testTypes)
		must(b, err)
	}
}
