//go:build ros

package ros

import (
	"fmt"
	"syscall"
	"testing"
	"time"
)

func TestBatteryOfAnyQoS(t *testing.T) {
	t.Parallel()
	for _, qos := range []string{"best_effort", "latched"} {
		t.Run(qos, func(t *testing.T) {
			w := newWorld(t)
			robot := w.robot("battery " + qos + " 0.9")
			w.run(patrol())
			robot.starts(toA)
			robot.tell("battery " + qos + " 0.1")
			robot.handsOver(toA, toBase)
		})
	}
}

func TestLateAndMixedPublishers(t *testing.T) {
	w := newWorld(t)
	robot := w.robot()
	executor := w.run(patrol())
	executor.awaitMetric(`input_known{input="link_quality"}`, 1)
	executor.logged("starts once it has heard from .*battery")
	robot.goals.nothingNew()

	// Each publisher in turn is the only one to say something new, while the others stay.
	robot.tell("battery latched 0.9")
	robot.starts(toA)
	robot.tell("battery best_effort 0.1")
	robot.handsOver(toA, toBase)
	robot.tell("battery best_effort silent", charged)
	robot.handsOver(toBase, toA)
	robot.tell("battery reliable silent")
	executor.awaitMetric(`input_age_seconds{input="battery_level"}`, 0.5)
	robot.tell("battery latched 0.12")
	robot.handsOver(toA, toBase)
	executor.logged("battery_level 0.12 < min_level")
}

const actOnEmergency = `<IfThenElse><EmergencyDetected/><ReturnToBase/><NavigateToWaypoint waypoint="4;0;0"/></IfThenElse>`

// On a busy computer, Fast DDS can take 4 s to bring a latched message.
func TestEmergencyRaisedBeforeTheStartCountsAtTheFirstTick(t *testing.T) {
	w := newWorld(t)
	robot := w.robot("emergency true")
	w.run("tree_file:=" + w.tree("Once", actOnEmergency))
	robot.starts(toBase)
}

func TestAPublisherThatComesIntoReachDoesNotClearAnEmergency(t *testing.T) {
	w := newWorld(t)
	robot := w.robot() // which has stored that there is none
	robot.signal(syscall.SIGSTOP)
	defer robot.signal(syscall.SIGCONT)
	executor := w.run("tree_file:=" + w.tree("Watch", `<KeepRunningUntilFailure><ForceSuccess><EmergencyDetected/></ForceSuccess></KeepRunningUntilFailure>`))
	w.shell("ros2", "topic", "pub", "--times", "3", "--rate", "5", "emergency", "std_msgs/msg/Bool", "{data: true}")
	executor.awaitMetric(`input_age_seconds{input="emergency"}`, 1.5)

	robot.signal(syscall.SIGCONT)
	executor.logged("emergency: ignored a stored message")
	robot.set("tree_file", w.tree("Once", actOnEmergency))
	robot.starts(toBase)
}

func TestSilentBatteryStopsThePatrol(t *testing.T) {
	w := newWorld(t)
	robot := w.robot(charged)
	executor := w.run(patrol())
	robot.starts(toA)
	robot.tell("battery reliable silent")
	robot.handsOver(toA, toBase)
	executor.logged(`\[WARN\].*battery_level is unknown.*9.5`)
	robot.tell(charged)
	robot.handsOver(toBase, toA)
}

func TestPercentBatteryIsFixedAsItsMessageSays(t *testing.T) {
	w := newWorld(t)
	robot := w.robot("battery reliable 87")
	executor := w.run(patrol())
	robot.starts(toBase)
	fix := executor.logged(`battery_level is unknown.*87.*leaves_files: (inputs: \{.*\})`)[1]
	executor.end()
	robot.stops(toBase)

	w.run(patrol(), "leaves_files:=["+w.write("percent.yaml", fix)+"]")
	robot.starts(toA)
}

func TestParkedRobotStaysLocalizedUntilItsLocalizerDies(t *testing.T) {
	w := newWorld(t)
	robot := w.robot(charged)
	executor := w.run(patrol())
	robot.starts(toA)
	executor.awaitMetric(`input_age_seconds{input="localization_covariance"}`, 5)
	robot.goals.nothingNew()

	robot.tell("localizer dead")
	robot.stops(toA)
	executor.logged("IsLocalized failed")
	executor.ticksOn(10)
	robot.goals.nothingNew()
	robot.tell("localizer alive")
	robot.starts(toA)
}

func TestPauseKeepsThePlace(t *testing.T) {
	w := newWorld(t)
	robot := w.robot(charged)
	executor := w.run("tree_file:=" + w.tree("Two", `<Sequence><ReturnToBase/><NavigateToWaypoint waypoint="4;3;0"/></Sequence>`))
	robot.starts(toBase)
	robot.finishes(toBase)
	robot.starts(toB)

	robot.set("paused", "true")
	robot.stops(toB)
	robot.set("paused", "false")
	robot.starts(toB)

	robot.set("paused", "true")
	robot.stops(toB)
	robot.set("tree_file", shipped("trees/patrol.xml"))
	executor.logged("tree Patrol paused")
	robot.goals.nothingNew()
	robot.set("paused", "false")
	robot.starts(toA)
}

func TestSimulatedTime(t *testing.T) {
	w := newWorld(t)
	robot := w.robot("clock 1000")
	executor := w.run("use_sim_time:=true", "tree_file:="+w.tree("Timed", `
<Fallback>
  <Timeout msec="2000"><NavigateToWaypoint waypoint="4;0;0"/></Timeout>
  <Timeout msec="60000"><NavigateToWaypoint waypoint="4;3;0"/></Timeout>
  <ReturnToBase/>
</Fallback>`))
	robot.starts(toA)

	// Only waiting can show that real time does not count while the simulator is paused.
	ticks := executor.metrics()[scheduledTicks]
	time.Sleep(3 * time.Second)
	robot.goals.nothingNew()
	if now := executor.metrics()[scheduledTicks]; now != ticks {
		t.Errorf("the ticks went from %v to %v on a paused clock", ticks, now)
	}
	robot.tell("clock 1003")
	robot.handsOver(toA, toB)

	// After a reset, the minute goes on from the new time.
	// Only a tick shows that the node has heard of it, so the clock creeps on until there is one.
	ticks = executor.metrics()[scheduledTicks]
	latest := 9.9
	until(t, "a tick after the reset", func() bool {
		latest += 0.1
		robot.tell(fmt.Sprint("clock ", latest))
		return executor.metrics()[scheduledTicks] > ticks
	})
	dropped := executor.metrics()["ticks_dropped_total"]
	robot.tell("clock 69")
	executor.awaitMetric("ticks_dropped_total", dropped+100) // which only the jump can do
	robot.goals.nothingNew()
	robot.tell(fmt.Sprint("clock ", latest+61))
	robot.handsOver(toB, toBase)

	executor.end()
	executor.exitsWith(0)
	robot.stops(toBase)
}

func TestInputsAgeInSimulatedTime(t *testing.T) {
	w := newWorld(t)
	robot := w.robot(charged, "clock 1000")
	executor := w.run(patrol(), "use_sim_time:=true")
	robot.starts(toA)
	robot.tell("localizer dead")
	time.Sleep(4 * time.Second) // longer than the transform's max_age
	robot.goals.nothingNew()
	robot.tell("clock 1010")
	robot.stops(toA)
	executor.logged("IsLocalized failed")
}
