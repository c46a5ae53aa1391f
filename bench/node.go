package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"time"
)

const (
	// settleTime lets discovery end before anything is measured.
	settleTime  = 2 * time.Second
	cpuTime     = 8 * time.Second
	drains      = 51
	starts      = 3
	fastBattery = 10
)

// Every message costs a wake-up in DDS and another in the node, so the battery's rate matters.
var batteryRates = []int{1, 5, fastBattery}

// The programs of the ROS build.
const (
	ourNode     = "bt_executor"
	stampedNode = "stamped"
	peerNode    = "node"
)

// driveTree drives while the battery lasts. Each tick begins with the nodes in first.
func driveTree(name, first string) string {
	return write(name, `<root BTCPP_format="4"><BehaviorTree ID="Drive"><ReactiveSequence>`+first+`
  <ReactiveFallback>
    <ReactiveSequence><IsBatteryOK min_level="0.2"/><NavigateToWaypoint waypoint="3;4;0"/></ReactiveSequence>
    <KeepRunningUntilFailure><AlwaysSuccess/></KeepRunningUntilFailure>
  </ReactiveFallback>
</ReactiveSequence></BehaviorTree></root>`)
}

// drive is a node and the robot to which it has sent a goal.
type drive struct {
	node, robot *process
	// firstGoal is the time from the node's start to its goal's arrival.
	firstGoal time.Duration
}

// setting is a program, its tick rate and the battery's, in hertz.
type setting struct {
	program               string
	tickRate, batteryRate int
}

var lastDomain int

// withDrive gives each drive a domain of its own, so that it meets nothing left by the last.
func withDrive(s setting, tree string, measure func(drive), parameters ...string) {
	lastDomain++
	robot := startNode("robot", lastDomain, fmt.Sprint("battery_rate:=", s.batteryRate), fmt.Sprint("feedback_rate:=", *feedbackRate))
	defer robot.stop()
	robot.expect("ready")
	node := startNode(s.program, lastDomain, append(parameters, "tree_file:="+tree, fmt.Sprint("tick_rate:=", s.tickRate))...)
	defer node.stop()
	robot.expect("goal")
	measure(drive{node, robot, time.Since(node.started)})
}

// reactions drains the battery at random phases of the tick, and returns how long each cancel took to arrive.
func (d drive) reactions(rate int) []float64 {
	var taken []float64
	for range drains {
		// BehaviorTree.ROS2 aborts if it is halted before a tick has seen that its goal was accepted.
		time.Sleep(50*time.Millisecond + 2*time.Second/time.Duration(rate) + rand.N(100*time.Millisecond))
		d.robot.say("drain")
		taken = append(taken, float64(d.robot.expectNumber("cancel")))
		d.robot.expect("goal")
	}
	return taken
}

// driveCost is one setting's CPU share and resident bytes.
type driveCost struct{ cpu, memory float64 }

// measureDrives takes the settings in turn, and gives each one's medians.
func measureDrives(settings []setting) map[setting]driveCost {
	cpu, memory := make([][]float64, len(settings)), make([][]float64, len(settings))
	for range *rounds {
		for i, s := range settings {
			withDrive(s, driveTree("drive.xml", ""), func(d drive) {
				time.Sleep(3 * settleTime)
				cpu[i], memory[i] = append(cpu[i], d.node.cpuShare(cpuTime)), append(memory[i], d.node.residentBytes())
			})
		}
	}
	costs := map[setting]driveCost{}
	for i, s := range settings {
		costs[s] = driveCost{quantile(cpu[i], 0.5), quantile(memory[i], 0.5)}
	}
	return costs
}

func measureReaction(program string, rate int) (median float64) {
	withDrive(setting{program, rate, fastBattery}, driveTree("drive.xml", ""), func(d drive) {
		time.Sleep(settleTime)
		median = quantile(d.reactions(rate), 0.5)
	})
	return median
}

// measureStart returns the time to the first tick that could drive, and to that goal's arrival.
func measureStart(program string) (firstTick, firstGoal float64) {
	var ticks, goals []float64
	for range starts {
		withDrive(setting{program, 100, fastBattery}, driveTree("stamped.xml", `<ForceSuccess><Sequence><IsBatteryOK min_level="0"/><Stamp/></Sequence></ForceSuccess>`), func(d drive) {
			ticks = append(ticks, float64(d.node.expectNumber("")-d.node.started.UnixNano()))
			goals = append(goals, float64(d.firstGoal))
		})
	}
	return quantile(ticks, 0.5), quantile(goals, 0.5)
}

func compareDrives() {
	settings := []setting{{peerNode, 10, fastBattery}, {ourNode, 100, fastBattery}}
	for _, battery := range batteryRates {
		settings = append(settings, setting{ourNode, 10, battery}, setting{peerNode, 100, battery})
	}
	costs := measureDrives(settings)
	for _, battery := range batteryRates {
		measure := fmt.Sprintf("CPU, ours at 10 Hz and theirs at 100 Hz, battery at %d Hz", battery)
		ratioRow(measure, percent, costs[setting{ourNode, 10, battery}].cpu, costs[setting{peerNode, 100, battery}].cpu)
	}
	both := func(rate int) (ours, theirs driveCost) {
		return costs[setting{ourNode, rate, fastBattery}], costs[setting{peerNode, rate, fastBattery}]
	}
	for _, rate := range []int{10, 100} {
		ours, theirs := both(rate)
		ratioRow(fmt.Sprintf("CPU, both at %d Hz", rate), percent, ours.cpu, theirs.cpu)
	}
	ours, theirs := both(100)
	ratioRow("Resident memory, 100 Hz", mebibytes, ours.memory, theirs.memory)
}

func compareNodes() {
	heading("Measure", "bt_executor", "BehaviorTree.ROS2", "Theirs over ours")
	if wanted("reaction") {
		for _, rate := range []int{10, 100} {
			ratioRow(fmt.Sprintf("Low battery to cancel, median, %d Hz", rate), milliseconds, measureReaction(ourNode, rate), measureReaction(peerNode, rate))
		}
	}
	if wanted("drive") {
		compareDrives()
	}
	compareLateness()
	if wanted("start") {
		ourTick, ourGoal := measureStart(stampedNode)
		theirTick, theirGoal := measureStart(peerNode)
		ratioRow("Start to the first tick that knows the battery", milliseconds, ourTick, theirTick)
		ratioRow("Start to the first goal's arrival", milliseconds, ourGoal, theirGoal)
	}
	rosFootnote()
}

func rosFootnote() {
	footnote("ROS 2 %s on %s; battery at %d Hz, feedback at %d Hz.",
		os.Getenv("ROS_DISTRO"), cmp.Or(os.Getenv("RMW_IMPLEMENTATION"), "its default vendor"), fastBattery, *feedbackRate)
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1))]
}
