package main

import (
	"fmt"
	"strings"
	"time"
)

const (
	// loadedRate is fast, so that the gaps between ticks show what held them up.
	loadedRate  = 1000
	swaps       = 3
	loadCPUTime = 4 * time.Second
)

// figure is one result of a job that is run at two sizes.
type figure struct {
	name  string
	unit  unit
	value float64
}

// atTwoSizes prints the figures of a job at a size and at ten times that.
func atTwoSizes(job string, size int, measure func(size int) []figure) {
	small, large := measure(size), measure(10*size)
	for i, f := range small {
		ratioRow(fmt.Sprintf(job, size, 10*size)+": "+f.name, f.unit, f.value, large[i].value)
	}
}

func measureLoads() {
	heading("Load on the node", "Small", "Ten times that", "Growth")
	if wanted("swap") {
		atTwoSizes("Swap to %d and %d nodes", 1000, measureSwap)
	}
	if wanted("inputs") {
		atTwoSizes("%d and %d inputs at 10 Hz", 20, measureInputs)
	}
	if wanted("cloud") {
		atTwoSizes("Clouds of %d and %d kB at 10 Hz", 400, measureCloud)
	}
	rosFootnote()
}

// swap returns the time until the new tree's goal arrived, and the longest gap between ticks until then.
func (d drive) swap(tree string) (taken, gap float64) {
	stamps := d.node.ticksDuring(func() {
		start := time.Now()
		d.robot.say("swap", tree)
		d.robot.expect("swapped")
		d.robot.expect("goal")
		taken = float64(time.Since(start))
	})
	return taken, longestGap(stamps)
}

func longestGap(stamps []int64) (gap float64) {
	for i := range stamps[1:] {
		gap = max(gap, float64(stamps[i+1]-stamps[i]))
	}
	return gap
}

func withStampedDrive(leaves string, measure func(drive)) {
	withDrive(setting{stampedNode, loadedRate, fastBattery}, driveTree("stamped.xml", "<Stamp/>"), measure, "leaves_files:=["+write("leaves.yaml", leaves)+"]")
}

func measureSwap(nodes int) (figures []figure) {
	// The first tick visits every branch, and every node's first answer is recorded.
	const branch = `<Fallback><Inverter><IsBatteryOK min_level="0.05"/></Inverter><AlwaysSuccess/></Fallback>` + "\n"
	tree := driveTree("large.xml", "<Stamp/>"+strings.Repeat(branch, nodes/4))
	withStampedDrive("{}", func(d drive) {
		var taken, gaps []float64
		for range swaps {
			time.Sleep(settleTime / 2)
			t, gap := d.swap(tree)
			taken, gaps = append(taken, t), append(gaps, gap)
		}
		figures = []figure{
			{"until its goal arrives", milliseconds, quantile(taken, 0.5)},
			{"longest gap between ticks", milliseconds, quantile(gaps, 0.5)},
			{"resident memory", mebibytes, d.node.residentBytes()},
		}
		time.Sleep(settleTime)
		figures = append(figures, figure{"resident memory 2 s later", mebibytes, d.node.residentBytes()})
	})
	return figures
}

// measureTraffic has the robot publish, and swaps to a tree that drives only while the guards hear it.
func measureTraffic(leaves, guards string, order ...any) (figures []figure) {
	tree := driveTree("listening.xml", "<Stamp/>"+guards)
	withStampedDrive(leaves, func(d drive) {
		d.robot.say(order...)
		time.Sleep(settleTime)
		taken, gap := d.swap(tree)
		time.Sleep(settleTime)
		var cpu float64
		late := d.ourLateness(loadedRate, func() { cpu = d.node.cpuShare(loadCPUTime) })
		figures = []figure{
			{"until all are heard", milliseconds, taken},
			{"longest gap between ticks while connecting", milliseconds, gap},
			{"tick lateness afterwards, p99", microseconds, quantile(late, 0.99)},
			{"CPU", percent, cpu},
			{"resident memory", mebibytes, d.node.residentBytes()},
		}
	})
	return figures
}

func measureInputs(count int) []figure {
	var leaves, guards strings.Builder
	for i := range count {
		fmt.Fprintf(&leaves, "  sensor_%d: {topic: sensor_%[1]d, type: std_msgs/msg/Float32, value: msg.data, max_age: 5s}\n", i)
		fmt.Fprintf(&guards, `<AlwaysSuccess _failureIf="sensor_%d < 1"/>`, i)
	}
	return measureTraffic("inputs:\n"+leaves.String(), guards.String(), "sensors", count)
}

func measureCloud(kilobytes int) []figure {
	return measureTraffic("inputs: {points: {topic: cloud, type: sensor_msgs/msg/PointCloud2, value: msg.width, max_age: 5s}}",
		`<AlwaysSuccess _failureIf="points == 0"/>`, "cloud", kilobytes*1000)
}
