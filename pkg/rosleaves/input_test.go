package rosleaves

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/internal/liveheap"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

func TestAConditionReadsTheLatestValueOnEveryTick(t *testing.T) {
	w := newWorld(t)
	w.runWithBattery(0.5, `<IsBatteryOK/>`)
	for range 90 {
		w.wait(tickPeriod)
		w.want(bt.Success)
	}
	w.battery(0.18)
	w.want(bt.Failure)
	w.wantReason("battery_level 0.18 < min_level 0.2")
}

func TestASilentBatteryIsUnknownWithinTenSeconds(t *testing.T) {
	w := newWorld(t)
	w.wait(30 * time.Millisecond) // off the grid of ticks
	m := w.connect(`<IsBatteryOK/>`)
	w.battery(0.9)
	w.wait(30 * time.Millisecond)
	w.takeOver(m)
	w.wait(9470 * time.Millisecond)
	w.want(bt.Success)
	w.wait(time.Millisecond)
	w.want(bt.Failure)
	w.wantReason("battery_level is unknown: no message on /battery_state for 9.5s")
	w.wait(time.Minute)
	if n := strings.Count(w.log(), "unknown"); n != 1 || len(w.leaves.Problems()) != 1 {
		t.Errorf("problems: %v, log:\n%s", w.leaves.Problems(), w.log())
	}
	w.battery(0.9)
	w.want(bt.Success)
	wantText(t, w.log(), "input battery_level is 0.9")
}

func TestBadBatteryLevelsAreUnknown(t *testing.T) {
	for _, level := range []float64{55, -0.01, math.NaN(), math.Inf(1)} {
		w := newWorld(t)
		w.runWithBattery(level, `<IsBatteryOK/>`)
		w.want(bt.Failure)
		w.wantReason("battery_level is unknown")
	}
}

func TestTheAdviceForAPercentBatteryWorks(t *testing.T) {
	w := newWorld(t)
	w.runWithBattery(55, `<IsBatteryOK/>`)
	_, advice, _ := strings.Cut(strings.TrimSpace(w.log()), "leaves_files: ")
	w = newWorld(t, advice)
	w.runWithBattery(55, `<IsBatteryOK min_level="0.55"/>`)
	w.want(bt.Success)
	w.battery(54)
	w.want(bt.Failure)
}

func TestAFlickeringInputDoesNotFloodTheLog(t *testing.T) {
	w := newWorld(t)
	w.runWithBattery(0.5, `<IsBatteryOK/>`)
	for i := range 3000 {
		w.battery([]float64{math.NaN(), 0.5}[i%2])
		w.wait(time.Millisecond)
	}
	w.wait(2 * time.Second)
	if log := w.log(); strings.Count(log, "\n") > 10 || !strings.HasSuffix(log, "is 0.5\n") {
		t.Errorf("log:\n%s", log)
	}
}

func TestQoSFollowsThePublishers(t *testing.T) {
	all := []ros.QoS{{}, {BestEffort: true}, {Latched: true}, {BestEffort: true, Latched: true}}
	for _, first := range all {
		for _, second := range all {
			w := newWorld(t)
			w.run(`<IsBatteryOK/>`) // with no publisher yet
			a, b := w.publisher("battery_state", batteryType, first), w.publisher("battery_state", batteryType, second)
			for _, step := range []struct {
				ros.Publisher
				level  float64
				status bt.Status
			}{{a, 0.9, bt.Success}, {b, 0.1, bt.Failure}, {a, 0.8, bt.Success}, {b, 0.1, bt.Failure}} {
				must(t, step.Publish(ros.Message{"percentage": step.level}))
				w.wait(2 * time.Second)
				w.want(step.status)
			}
			if n := len(w.node.on("battery_state")); first == second && n != 1 {
				t.Errorf("%d subscriptions for publishers that are all %+v", n, first)
			}
		}
	}
}

func TestALatchedSampleIsSeenBeforeTheFirstTick(t *testing.T) {
	w := newWorld(t)
	w.publisher("emergency", boolType, ros.QoS{Latched: true})
	w.send("emergency", boolType, ros.Message{"data": true})
	w.wait(time.Minute)
	w.runOnce(`<EmergencyDetected/>`)
	w.want(bt.Success)
}

func TestALatchedPublisherThatIsDiscoveredLateIsWaitedFor(t *testing.T) {
	w := newSlowWorld(t, time.Second)
	w.loop.After(4*time.Second, func() {
		must(t, w.publisher("emergency", boolType, ros.QoS{Latched: true}).Publish(ros.Message{"data": true}))
	})
	w.runOnce(`<EmergencyDetected/>`)
	w.want(bt.Success)
}

func TestAnInitialValueDoesNotDelayTheStart(t *testing.T) {
	w := newWorld(t)
	w.run(`<EmergencyDetected/>`)
	w.want(bt.Failure)
	if w.loop.Now() != 0 || w.log() != "" || len(w.leaves.Problems()) > 0 {
		t.Errorf("started at %v, log: %s", w.loop.Now(), w.log())
	}
	w.send("emergency", boolType, ros.Message{"data": true})
	w.want(bt.Success)
}

func TestATreeWaitsForItsInputsButNotForEver(t *testing.T) {
	w := newWorld(t)
	m := w.connect(`<Sequence _skipIf="link_quality > 2"><IsBatteryOK/><IsLocalized/></Sequence>`)
	w.battery(1)
	if got := fmt.Sprint(m.Waiting(startupTimeout)); got != "[link_quality localization_covariance map_to_odom]" {
		t.Errorf("waiting for %s", got)
	}
	if w.wait(time.Second); w.log() != "" {
		t.Errorf("an input that is still awaited was reported: %s", w.log())
	}
	w.takeOver(m)
	if w.loop.Now() != startupTimeout {
		t.Errorf("started at %v", w.loop.Now())
	}
	wantText(t, w.log(), "input link_quality is unknown: no message on /link_quality yet", "no transform from map to odom")
}

func TestMismatchesAreNamed(t *testing.T) {
	w := newWorld(t, `inputs: {battery_level: {qos: {reliability: reliable}}}`)
	w.publisher("battery_state", batteryType, ros.QoS{BestEffort: true})
	w.publisher("link_quality", "std_msgs/msg/Float64", ros.QoS{})
	w.run(`<Fallback><IsCommActive/><IsBatteryOK/></Fallback>`)
	w.wantReason("QoS is best_effort and volatile, which the qos set here, reliable and volatile, cannot hear")
	wantText(t, fmt.Sprint(w.leaves.Problems()), "sends std_msgs/msg/Float64, but the type here is std_msgs/msg/Float32", "best_effort")
}

func TestValuesOutliveHaltsAndSwaps(t *testing.T) {
	w := newWorld(t)
	w.runWithBattery(0.5, `<IsBatteryOK/>`)
	w.halt()
	w.resume()
	w.want(bt.Success)
	w.run(`<ScriptCondition code="battery_level == 0.5"/>`)
	w.want(bt.Success)
	if w.loop.Now() != 0 {
		t.Errorf("the swap waited until %v", w.loop.Now())
	}
}

func TestOnlyWhatATreeReadsIsSubscribed(t *testing.T) {
	w := newWorld(t)
	w.runWithBattery(0.5, `<IsBatteryOK/>`)
	if len(w.node.on("scan"))+len(w.node.on("/tf")) > 0 || !slices.Equal(w.node.on("battery_state")[0].Fields, []string{"percentage"}) {
		t.Errorf("subscriptions: %v", w.node.subscriptions)
	}
	w.run(`<IsLocalized/>`)
	w.run(`<AlwaysSuccess/>`)
	if len(w.node.on("battery_state"))+len(w.node.on("/tf"))+len(w.node.on("amcl_pose")) > 0 || len(w.leaves.Inputs()) > 0 {
		t.Error("an input is still subscribed")
	}
}

func TestAValueThatWasNotWatchedDoesNotPassForFresh(t *testing.T) {
	const reader = `<Sequence><ScriptCondition code="door_open"/><IsBatteryOK/></Sequence>`
	w := newWorld(t, `inputs: {door_open: {topic: door, type: std_msgs/Bool, value: msg.data}}`)
	m := w.connect(reader)
	w.send("door", boolType, ros.Message{"data": true})
	w.battery(0.5)
	w.takeOver(m)
	w.want(bt.Success)
	w.run(`<AlwaysSuccess/>`)
	w.wait(time.Minute)
	m = w.connect(reader)
	if got := fmt.Sprint(m.Waiting(startupTimeout)); got != "[battery_level door_open]" {
		t.Errorf("waiting for %s", got)
	}
	for _, in := range w.leaves.Inputs() {
		if in.Unknown == "" {
			t.Errorf("%s is still %v", in.Name, in.Value)
		}
	}
	w.send("door", boolType, ros.Message{"data": true})
	w.battery(0.5)
	w.takeOver(m)
	w.want(bt.Success)
}

func TestASwapDoesNotClearAnEmergency(t *testing.T) {
	w := newWorld(t)
	w.run(`<EmergencyDetected/>`)
	w.send("emergency", boolType, ros.Message{"data": true})
	w.run(`<AlwaysSuccess/>`)
	w.wait(time.Minute)
	w.run(`<EmergencyDetected/>`)
	w.want(bt.Success)
}

func TestAMovedBatteryTakesChargingAlong(t *testing.T) {
	w := newWorld(t, "inputs:\n  battery_level:\n    topic: power\n")
	w.repeat("power", batteryType, func() ros.Message {
		return ros.Message{"percentage": 0.5, "power_supply_status": "POWER_SUPPLY_STATUS_CHARGING"}
	})
	w.run(`<Sequence><IsBatteryOK/><IsCharging/></Sequence>`)
	w.want(bt.Success)
}

func transform(parent, child string, x, y, yaw float64) ros.Message {
	return ros.Message{"transforms": []any{ros.Message{
		"header": ros.Message{"frame_id": parent}, "child_frame_id": child,
		"transform": ros.Message{
			"translation": ros.Message{"x": x, "y": y},
			"rotation":    ros.Message{"z": math.Sin(yaw / 2), "w": math.Cos(yaw / 2)},
		},
	}}}
}

func (w *world) amcl(variance float64) {
	const poseWithCovariance = "geometry_msgs/msg/PoseWithCovarianceStamped"
	if w.publishers["amcl_pose"] == nil {
		w.publisher("amcl_pose", poseWithCovariance, ros.QoS{Latched: true})
	}
	m := ros.Message{}
	ros.SetPath(m, "pose.covariance[7]", variance)
	w.send("amcl_pose", poseWithCovariance, m)
}

func TestAParkedRobotIsLocalizedUntilTheLocalizerDies(t *testing.T) {
	w := newWorld(t)
	w.amcl(0.25)
	localizer := w.repeat("/tf", transformsType, func() ros.Message { return transform("map", "odom", 1, 0, 0) })
	w.repeat("/tf", transformsType, func() ros.Message { return transform("odom", "base_link", 0, 0, 0) })
	w.run(`<IsLocalized/>`)
	w.wait(10 * time.Minute)
	w.want(bt.Success)
	w.amcl(2)
	w.want(bt.Failure)
	w.wantReason("localization_covariance[7] 2 > 0.5")
	w.amcl(0.1)
	w.want(bt.Success)
	localizer.Stop()
	w.wait(3100 * time.Millisecond)
	w.want(bt.Failure)
	w.wantReason("no transform from map to odom for 3s")
}

func TestIsGoalReachedUsesTheCurrentPose(t *testing.T) {
	w := newWorld(t)
	w.publisher("/tf_static", transformsType, ros.QoS{Latched: true})
	w.send("/tf_static", transformsType, transform("map", "odom", 1, 0, math.Pi/2))
	x := 0.0
	odometry := w.repeat("/tf", transformsType, func() ros.Message { return transform("odom", "base_link", x, 0, 0) })
	w.run(`<IsGoalReached goal="1;2;0" tolerance="0.1"/>`)
	w.want(bt.Failure)
	x = 1.95
	w.wait(time.Minute)
	w.want(bt.Success)
	odometry.Stop()
	w.wait(4 * time.Second)
	w.want(bt.Failure)
}

// A tracker of objects may give each a frame, and never use a name twice.
func TestFramesThatFellSilentAreForgotten(t *testing.T) {
	w := newWorld(t, `
inputs:
  dock: {tf: {parent: shed, child: dock}}
  lid: {tf: {parent: dock, child: lid}}`)
	w.publisher("/tf_static", transformsType, ros.QoS{Latched: true})
	w.send("/tf_static", transformsType, transform("dock", "lid", 4, 0, 0))
	w.run(`<ScriptCondition code="dock.pose.position.x == 2"/>`)
	w.send("/tf", transformsType, transform("map", "shed", 1, 0, 0))
	w.send("/tf", transformsType, transform("map", "yard", 3, 0, 0))
	w.send("/tf", transformsType, transform("yard", "dock", 1, 0, 0))

	objects := 0
	heapAfter := func(n int) int {
		for range n {
			objects++
			w.publish("/tf", transformsType, transform("map", fmt.Sprint("object_", objects), 0, 0, 0))
			w.wait(time.Second)
		}
		return liveheap.Bytes()
	}
	before := heapAfter(2000)
	if growth := heapAfter(20_000) - before; growth > 512<<10 {
		t.Errorf("20,000 frames kept %d bytes", growth)
	}

	// Static frames stay, as do those that an input depends on.
	w.send("/tf", transformsType, transform("yard", "dock", 0, 0, 0))
	w.want(bt.Success)
	w.run(`<ScriptCondition code="lid.pose.position.x == 4"/>`)
	w.want(bt.Success)
}

func TestIsPathClear(t *testing.T) {
	inf, nan := float32(math.Inf(1)), float32(math.NaN())
	for _, c := range []struct {
		name   string
		ranges []float32 // at 0, 20, 180 and 340 degrees
		want   bt.Status
	}{
		{"far", []float32{2, 2, 2, 2}, bt.Success},
		{"nothing in range", []float32{inf, inf, inf, inf}, bt.Success},
		{"near behind", []float32{2, 2, 0.2, 2}, bt.Success},
		{"some invalid", []float32{nan, 0, 2, 2}, bt.Success},
		{"near on the right", []float32{2, 2, 2, 0.4}, bt.Failure},
		{"too close to measure", []float32{2, -inf, 2, 2}, bt.Failure},
		{"none usable", []float32{nan, 0.01, 2, 99}, bt.Failure},
	} {
		t.Run(c.name, func(t *testing.T) {
			ranges := slices.Repeat([]float32{nan}, 18)
			ranges[0], ranges[1], ranges[9], ranges[17] = c.ranges[0], c.ranges[1], c.ranges[2], c.ranges[3]
			w := newWorld(t)
			w.repeat("scan", "sensor_msgs/msg/LaserScan", func() ros.Message {
				return ros.Message{"angle_increment": math.Pi / 9, "range_min": 0.1, "range_max": 10, "ranges": ranges}
			})
			w.run(`<IsPathClear/>`)
			w.want(c.want)
		})
	}
}

func TestAWholeMessageCostsOnlyTheFieldsThatAreRead(t *testing.T) {
	w := newWorld(t, `
inputs:
  laser: {topic: scan, type: sensor_msgs/msg/LaserScan, valid: value.range_max > 0, max_age: 1s}
conditions:
  IsFront: {when: laser.header.frame_id == "front", when_unknown: failure}
publishers:
  Relay: {topic: copy, type: sensor_msgs/msg/LaserScan, ports: {scan: sensor_msgs/msg/LaserScan}, message: {ranges: scan.ranges}}`)
	w.repeat("scan", "sensor_msgs/msg/LaserScan", func() ros.Message {
		return ros.Message{"header": ros.Message{"frame_id": "front"}, "range_max": 5, "ranges": []float32{1, 2}}
	})
	w.run(`<IsFront/>`)
	w.want(bt.Success)
	if on := w.node.on("scan"); len(on) != 1 || fmt.Sprint(on[0].Fields) != "[header.frame_id range_max]" {
		t.Errorf("subscriptions: %v", on)
	}
	copies := w.listen("copy", "sensor_msgs/msg/LaserScan")
	w.runOnce(`<Sequence><IsFront/><Relay scan="{laser}"/></Sequence>`)
	w.want(bt.Success)
	wantField(t, (*copies)[0], "ranges[1]", float32(2))
}

func TestABatteryThatHasShownTheWrongScaleStaysUnknown(t *testing.T) {
	w := newWorld(t)
	w.runWithBattery(0.9, `<IsBatteryOK/>`)
	for _, level := range []float64{math.NaN(), 2, 1} {
		w.battery(level)
		w.wait(time.Second)
		w.want(bt.Failure)
	}
	wantText(t, w.log(), "2 is not valid", "msg.percentage / 100")

	w.run(`<AlwaysSuccess/>`)
	w.wait(time.Minute)
	w.runWithBattery(0.9, `<AlwaysSuccess _failureIf="battery_level < 0.1"/>`)
	w.want(bt.Failure)
	wantText(t, fmt.Sprint(w.leaves.Problems()), "wrong scale", "msg.percentage / 100")
}

func TestAGlitchDoesNotLockTheBatteryOut(t *testing.T) {
	w := newWorld(t)
	w.runWithBattery(0.9, `<IsBatteryOK/>`)
	for _, glitch := range []float64{1.02, 1.1, math.NaN(), -0.01, -1, 255, math.Inf(1)} {
		w.battery(glitch)
		w.want(bt.Failure)
		w.battery(0.9)
		w.want(bt.Success)
	}
}

func TestAScaleOfTheUsersOwnIsNotWrong(t *testing.T) {
	for _, keys := range []string{`valid: value >= 20 && value <= 100`, `valid: null`, `value: msg.voltage, valid: value > 20`} {
		w := newWorld(t, `inputs: {battery_level: {`+keys+`}}`)
		w.run(`<IsBatteryOK/>`)
		w.send("battery_state", batteryType, ros.Message{"percentage": 50, "voltage": 12})
		w.send("battery_state", batteryType, ros.Message{"percentage": 50, "voltage": 24})
		w.want(bt.Success)
	}
}
