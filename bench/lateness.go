package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	latenessTime = 6 * time.Second
	// metricsURL is the default, which is free on the private network.
	metricsURL = "http://127.0.0.1:8090/metrics"
)

// compareLateness pools the ticks of many short turns, since the host's noise comes and goes.
func compareLateness() {
	for _, cores := range []struct {
		state string
		turn  func(rate int) (ours, theirs []float64)
	}{{"idle", idleTurn}, {"busy", busyTurn}} {
		for _, rate := range []int{100, 1000} {
			measure := fmt.Sprintf("Tick lateness, %d Hz, cores %s", rate, cores.state)
			if !wanted(measure) {
				continue
			}
			var ours, theirs []float64
			for range 2 * *rounds {
				o, t := cores.turn(rate)
				ours, theirs = append(ours, o...), append(theirs, t...)
			}
			ratioRow(measure+", median", microseconds, quantile(ours, 0.5), quantile(theirs, 0.5))
			ratioRow(measure+", p99", microseconds, quantile(ours, 0.99), quantile(theirs, 0.99))
		}
	}
}

// idleTurn runs both nodes at once, so that a stall of the host hits both.
func idleTurn(rate int) (ours, theirs []float64) {
	withTicking(stampedNode, rate, func(measureOurs latenessMeter) {
		withTicking(peerNode, rate, func(measureTheirs latenessMeter) {
			time.Sleep(settleTime)
			ours = measureOurs(func() { theirs = measureTheirs(waitForTicks) })
		})
	})
	return ours, theirs
}

// busyTurn runs one node after the other, since they would take turns on a core from each other.
func busyTurn(rate int) (ours, theirs []float64) {
	alone := func(program string) (late []float64) {
		withTicking(program, rate, func(measure latenessMeter) {
			defer keepCoresBusy()()
			time.Sleep(settleTime / 2)
			late = measure(waitForTicks)
		})
		return late
	}
	return alone(stampedNode), alone(peerNode)
}

func waitForTicks() { time.Sleep(latenessTime) }

// latenessMeter returns how late each of a node's ticks began while work ran.
type latenessMeter func(work func()) []float64

func withTicking(program string, rate int, use func(latenessMeter)) {
	s, tree := setting{program, rate, fastBattery}, driveTree("stamped.xml", "<Stamp/>")
	if program != peerNode {
		withDrive(s, tree, func(d drive) {
			use(func(work func()) []float64 { return d.ourLateness(rate, work) })
		})
		return
	}
	// Our grid begins wherever the tree does, so the peer's gets a phase by chance too.
	period := int64(time.Second) / int64(rate)
	phase := rand.N(period)
	withDrive(s, tree, func(d drive) {
		use(func(work func()) []float64 { return lateness(d.node.ticksDuring(work), period, phase) })
	}, fmt.Sprint("grid_phase:=", phase))
}

// keepCoresBusy starts a spinning process for each core.
func keepCoresBusy() (stop func()) {
	var spinners []*exec.Cmd
	for range runtime.NumCPU() {
		spinner := exec.Command("sh", "-c", "while :; do :; done")
		check(spinner.Start())
		spinners = append(spinners, spinner)
	}
	return func() {
		for _, spinner := range spinners {
			_, _ = spinner.Process.Kill(), spinner.Wait()
		}
	}
}

// ourLateness is our node's latenessMeter. A leaf cannot know when its tick
// was due, so the stamps show only how the ticks differ. The node's own mean gives the rest.
func (d drive) ourLateness(rate int, work func()) []float64 {
	sumBefore, countBefore := latenessTotals()
	stamps, period := d.node.ticksDuring(work), int64(time.Second)/int64(rate)
	sum, count := latenessTotals()
	late := lateness(stamps, period, gridPhase(stamps, period))
	unseen := max(0, (sum-sumBefore)/(count-countBefore)*float64(time.Second)-mean(late))
	for i := range late {
		late[i] += unseen
	}
	return late
}

func latenessTotals() (seconds, ticks float64) {
	answer := must(http.Get(metricsURL))
	defer answer.Body.Close()
	page := string(must(io.ReadAll(answer.Body)))
	read := func(suffix string) float64 {
		_, rest, _ := strings.Cut(page, "\nbt_executor_tick_lateness_seconds_"+suffix+" ")
		number, _, _ := strings.Cut(rest, "\n")
		return must(strconv.ParseFloat(number, 64))
	}
	return read("sum"), read("count")
}

func mean(values []float64) (m float64) {
	for _, v := range values {
		m += v / float64(len(values))
	}
	return m
}

// gridPhase returns the grid that makes the ticks least late in sum, and none of them early.
func gridPhase(stamps []int64, period int64) int64 {
	phases := make([]int64, len(stamps))
	for i, stamp := range stamps {
		phases[i] = stamp % period
	}
	slices.Sort(phases)
	// With the grid at phases[i], the i ticks of lower phase belong to the period before.
	cost := func(i int) int64 { return int64(i)*period - int64(len(phases))*phases[i] }
	best := 0
	for i := range phases {
		if cost(i) < cost(best) {
			best = i
		}
	}
	return phases[best]
}

// lateness returns how long after the first point of the grid that followed the tick before it each tick came.
func lateness(stamps []int64, period, phase int64) (late []float64) {
	for i, previous := range stamps[:len(stamps)-1] {
		due := previous - (previous-phase)%period + period
		late = append(late, float64(stamps[i+1]-due))
	}
	return late
}
