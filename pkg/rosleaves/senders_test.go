package rosleaves

import (
	"fmt"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
)

const (
	// modeInput is sent on change, as emergency is, but each of its values can be told from the others.
	modeInput = `inputs: {mode: {topic: mode, type: std_msgs/msg/Int32, value: msg.data, initial: 0}}`
	readsMode = `<ScriptCondition code="mode >= 0"/>`
)

var latched = ros.QoS{Latched: true, Depth: 1}

type modeSender struct {
	ros.Publisher
	qos ros.QoS
	w   *world
}

// modeSender starts a node with a name of its own.
func (w *world) modeSender(qos ros.QoS) modeSender {
	w.senders++
	return w.modeSenderIn(w.network.Node(fmt.Sprint("/sender", w.senders), nil), qos)
}

func (w *world) modeSenderIn(node *loopback.Node, qos ros.QoS) modeSender {
	p, err := node.Publisher("mode", w.messageType("std_msgs/msg/Int32"), qos)
	must(w, err)
	return modeSender{p, qos, w}
}

// sayAndLeave is `ros2 topic pub --once`, which is latched on Humble.
func (s modeSender) sayAndLeave(mode int64) {
	s.say(mode).w.wait(600 * time.Millisecond)
	s.Close()
}

func (s modeSender) say(modes ...int64) modeSender {
	for _, mode := range modes {
		must(s.w, s.Publish(ros.Message{"data": mode}))
		s.w.wait(time.Millisecond)
	}
	return s
}

func (w *world) mode() int64 {
	w.leaves.Refresh()
	return w.leaves.Inputs()[0].Value.(int64)
}

// wantMode checks that the mode is so now, and stays so.
func (w *world) wantMode(want int64) {
	w.Helper()
	for range 300 {
		if got := w.mode(); got != want {
			w.Fatalf("at %v the mode is %d, want %d", w.loop.Now(), got, want)
		}
		w.wait(10 * time.Millisecond)
	}
}

// setClocksBack makes all that is sent from now on look an hour older.
func (w *world) setClocksBack() {
	w.wait(time.Millisecond)
	step := w.loop.Date().UnixNano()
	w.node.forge = func(o *ros.Origin) {
		if o.Sent >= step {
			o.Sent -= int64(time.Hour)
		}
	}
}

// skew shifts the clock of the publisher that was made last.
func (w *world) skew(by time.Duration) {
	all := w.node.Publishers("mode")
	var id ros.PublisherID
	copy(id[:], all[len(all)-1].ID)
	w.node.forge = func(o *ros.Origin) {
		if o.Publisher == id {
			o.Sent += int64(by)
		}
	}
}

func (w *world) stallSecondPacket(delay time.Duration) {
	packets := 0
	w.network.Fault = func(loopback.Packet) (time.Duration, bool) {
		packets++
		return map[int]time.Duration{2: delay}[packets], false
	}
}

const lost = -1

// saySlowly sends a message that takes so long to the latched subscriptions, and to the others.
func (s modeSender) saySlowly(mode int64, toLatched, toOthers time.Duration) {
	var delays []time.Duration
	for _, subscription := range s.w.node.on("mode") {
		if subscription.QoS.Hears(s.qos) {
			delays = append(delays, map[bool]time.Duration{true: toLatched, false: toOthers}[subscription.QoS.Latched])
		}
	}
	s.w.network.Fault = func(loopback.Packet) (time.Duration, bool) {
		delay := delays[0]
		delays = delays[1:]
		return delay, delay == lost
	}
	must(s.w, s.Publish(ros.Message{"data": mode}))
	s.w.network.Fault = nil
	s.w.wait(time.Millisecond)
}

// store sends a message before any subscription has matched. Cyclone may bring it to the volatile ones too, and first.
func (s modeSender) store(mode int64, cyclone bool) {
	if cyclone {
		s.saySlowly(mode, time.Millisecond, 0)
	} else {
		s.saySlowly(mode, 0, lost)
	}
}

func onBothVendors(t *testing.T, test func(w *world, cyclone bool)) {
	t.Run("Fast DDS", func(t *testing.T) { test(newWorld(t, modeInput), false) })
	t.Run("Cyclone", func(t *testing.T) { test(newWorld(t, modeInput), true) })
}

func (w *world) wantModeAtLast(want int64) {
	w.Helper()
	w.wait(time.Minute)
	w.wantMode(want)
}
