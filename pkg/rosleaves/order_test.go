package rosleaves

import (
	"fmt"
	"math/rand/v2"
	"slices"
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

func TestAStoredMessageDoesNotUndoANewerOne(t *testing.T) {
	for _, yaml := range []string{modeInput, `inputs: {mode: {topic: mode, type: std_msgs/msg/Int32, value: msg.data, max_age: 1m}}`} {
		w := newWorld(t, yaml)
		w.run(readsMode)
		w.modeSender(ros.QoS{Latched: true}).say(1, 2)
		w.modeSender(ros.QoS{BestEffort: true}).say(3)
		w.wantMode(3)
	}
}

func TestTheNewestOfSeveralStoredMessagesCounts(t *testing.T) {
	for _, order := range [][]int{{0, 1, 2}, {2, 1, 0}, {0, 2, 1}} {
		w := newWorld(t, modeInput)
		senders := []modeSender{w.modeSender(latched), w.modeSender(latched), w.modeSender(latched)}
		for i, sender := range order {
			senders[sender].say(int64(i + 1))
		}
		w.run(readsMode)
		w.wantMode(3)
	}
}

func TestAStoredMessageThatIsFoundLateDoesNotUndoANewerOne(t *testing.T) {
	w := newWorld(t, modeInput)
	w.modeSender(latched).say(1)
	w.network.Fault = func(loopback.Packet) (time.Duration, bool) { return 2 * time.Second, false }
	w.run(readsMode)
	w.network.Fault = nil
	w.modeSender(ros.QoS{}).say(2)
	w.wantMode(2)
}

func TestPublishersThatAreLaunchedAgainKeepTheirOrder(t *testing.T) {
	w := newWorld(t, modeInput)
	old := w.modeSender(ros.QoS{})
	w.run(readsMode)
	old.say(1).Close()
	w.wait(time.Minute)
	w.modeSender(latched).store(2, false)
	w.modeSender(ros.QoS{}).say(3)
	w.wantMode(3)
}

func TestASwapDoesNotBringBackAStoredMessage(t *testing.T) {
	w := newWorld(t, modeInput)
	keeper := w.modeSender(ros.QoS{Latched: true}).say(1, 2)
	w.run(readsMode)
	w.modeSender(ros.QoS{}).say(3).Close()
	w.run(`<AlwaysSuccess/>`)
	w.wait(time.Minute)
	before := w.loop.Now()
	if w.run(readsMode); w.loop.Now() != before {
		t.Errorf("the swap waited for %v", w.loop.Now()-before)
	}
	w.wantMode(3)

	w.run(`<AlwaysSuccess/>`)
	keeper.say(4)
	w.run(readsMode)
	w.wantMode(4)
}

func TestASwapAmidTheStoredMessagesChangesNothing(t *testing.T) {
	w := newWorld(t, modeInput)
	w.modeSender(ros.QoS{Latched: true}).say(1, 2)
	w.run(readsMode)
	w.run(`<AlwaysSuccess/>`)
	packets := 0
	w.network.Fault = func(loopback.Packet) (time.Duration, bool) { packets++; return 0, packets > 1 }
	w.run(readsMode)
	w.run(`<AlwaysSuccess/>`)
	w.wait(5 * time.Second)
	w.run(readsMode)
	w.wantMode(2)
}

func TestASlowSubscriptionDoesNotUndoAFastOne(t *testing.T) {
	w := newWorld(t, modeInput)
	sender := w.modeSender(latched)
	w.run(readsMode)
	sender.say(1)
	w.wait(time.Minute)
	sender.saySlowly(2, 0, 2*time.Second)
	sender.saySlowly(3, 0, lost)
	w.wantMode(3)
}

func TestARepeatedMessageIsNoYounger(t *testing.T) {
	w := newWorld(t)
	w.run(`<IsBatteryOK/>`)
	w.publisher("battery_state", batteryType, latched)
	w.battery(0.9)
	w.wait(5 * time.Second)
	if age := w.leaves.Inputs()[0].Age; age != 5*time.Second {
		t.Errorf("the age is %v", age)
	}
}

func TestMessagesCloseTogetherKeepTheirOrder(t *testing.T) {
	for firstQoS, lags := range map[ros.QoS][]time.Duration{latched: {0, 5 * time.Millisecond, 3 * time.Second}, {}: {0, 5 * time.Millisecond}} {
		for _, lag := range lags {
			w := newWorld(t, modeInput)
			first, second := w.modeSender(firstQoS), w.modeSender(latched)
			w.run(readsMode)
			first.say(1)
			second.say(2)
			w.wait(time.Minute)
			if lag == 0 {
				must(t, first.Publish(ros.Message{"data": 3}))
				second.say(4)
			} else {
				first.saySlowly(3, 0, lag)
				second.saySlowly(4, 0, min(lag, 5*time.Millisecond))
			}
			w.wantModeAtLast(4)
		}
	}
}

func TestARefusedMessageStaysRefused(t *testing.T) {
	w := newWorld(t, modeInput)
	first, second := w.modeSender(latched), w.modeSender(latched)
	second.say(1)
	first.say(2)
	w.run(readsMode)
	third := w.modeSender(latched)
	w.skew(-time.Hour)
	w.wait(time.Minute)
	third.say(3).w.wait(time.Minute)
	w.run(`<AlwaysSuccess/>`)
	w.run(readsMode)
	w.wantMode(3)
}

// Cyclone sends the stored messages again, under a new ID.
func TestAPublisherThatWasOutOfReachBringsNoNews(t *testing.T) {
	onBothVendors(t, func(w *world, cyclone bool) {
		remote := w.modeSender(latched)
		w.run(readsMode)
		w.wait(time.Second)
		began := w.loop.Now()
		remote.say(1, 2).Close()
		w.wait(time.Minute)
		w.modeSender(latched).sayAndLeave(3)
		w.wait(time.Minute)
		remote = w.modeSender(latched)
		w.skew(began - w.loop.Now())
		remote.store(1, cyclone)
		remote.store(2, cyclone)
		w.wantMode(3)
		if w.wait(time.Minute); w.log() != "" {
			w.Errorf("log: %s", w.log())
		}
	})
}

func TestAPublisherThatComesIntoReachBringsNoOldNews(t *testing.T) {
	onBothVendors(t, func(w *world, cyclone bool) {
		w.run(readsMode)
		w.modeSender(latched).sayAndLeave(2)
		w.wait(time.Minute)
		remote := w.modeSender(latched)
		w.skew(-time.Hour)
		remote.store(1, cyclone)
		w.wantModeAtLast(2)
		wantText(w, w.log(), "topic /mode", "ignored a stored message that is dated 58m59.399s before the present value")
	})
}

func TestAHistoryThatStallsIsNoNews(t *testing.T) {
	w := newWorld(t, modeInput)
	keeper := w.modeSender(ros.QoS{Latched: true})
	w.run(readsMode)
	keeper.say(1, 2)
	w.wait(time.Minute)
	w.modeSender(latched).say(3) // for which a deeper subscription is made
	packets := 0
	w.network.Fault = func(loopback.Packet) (time.Duration, bool) {
		packets++
		return map[int]time.Duration{2: 3 * time.Second}[packets], false
	}
	w.wantModeAtLast(3)
}

func TestAClockThatIsSetBackLosesNoMessage(t *testing.T) {
	for name, speak := range map[string]func(*world, modeSender){
		"heard by all":         func(_ *world, s modeSender) { s.say(3) },
		"heard by the latched": func(_ *world, s modeSender) { s.saySlowly(3, 0, lost) },
		"heard by the others":  func(_ *world, s modeSender) { s.saySlowly(3, lost, 0) },
		"while no tree reads":  func(w *world, s modeSender) { w.run(`<AlwaysSuccess/>`); s.say(3); w.run(readsMode) },
		"live on a new subscription": func(w *world, s modeSender) {
			w.run(`<AlwaysSuccess/>`)
			w.run(readsMode)
			s.saySlowly(3, lost, 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, modeInput)
			sender := w.modeSender(latched).say(1)
			w.run(readsMode)
			sender.say(2)
			w.wait(time.Minute)
			w.setClocksBack()
			speak(w, sender)
			w.wait(1500 * time.Millisecond)
			w.wantMode(3)
		})
	}
}

func TestAStreamGoesOnAfterItsClockWasSetBackDuringASwap(t *testing.T) {
	w := newWorld(t, modeInput)
	sender := w.modeSender(latched).say(1)
	w.run(readsMode)
	w.run(`<AlwaysSuccess/>`)
	w.setClocksBack()
	sender.say(2)
	w.run(readsMode)
	w.loop.Every(100*time.Millisecond, func() { must(t, sender.Publish(ros.Message{"data": 2})) })
	w.wait(1500 * time.Millisecond)
	w.wantMode(2)
}

func TestALiveMessageCountsWhateverItsDate(t *testing.T) {
	for _, keys := range []string{"initial: 0", "max_age: 10m", "initial: 0, qos: {durability: transient_local}"} {
		w := newWorld(t, `inputs: {mode: {topic: mode, type: std_msgs/msg/Int32, value: msg.data, `+keys+`}}`)
		first, second := w.modeSender(latched), w.modeSender(latched)
		w.skew(-time.Hour)
		w.run(readsMode)
		first.say(1).w.wait(time.Minute)
		second.say(2).w.wait(1500 * time.Millisecond) // its first, which could have been stored
		w.wantMode(2)
		first.say(3)
		second.say(4)
		w.wantMode(4)

		first.say(5)
		visitor := w.modeSender(latched)
		w.skew(-time.Hour)
		visitor.sayAndLeave(6)
		w.wait(time.Second)
		w.wantMode(6)
	}
}

func TestAStoredMessageCountsIfTheOtherClockIsPlainlyWrong(t *testing.T) {
	for name, skews := range map[string][2]time.Duration{"ahead of ours": {time.Hour, 0}, "never set": {0, -20 * 365 * 24 * time.Hour}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, modeInput)
			first := w.modeSender(latched)
			w.skew(skews[0])
			w.run(readsMode)
			first.say(1).w.wait(time.Minute)
			second := w.modeSender(latched)
			if skews[1] != 0 {
				w.skew(skews[1])
			}
			second.store(2, false)
			w.wantMode(2)
		})
	}
}

func TestAPublisherThatRebootsWithAnEarlyClockIsHeard(t *testing.T) {
	for _, away := range []time.Duration{8 * time.Second, time.Minute} { // the dead one stays listed for 20 s
		for _, besides := range []string{"nothing", "a bystander", "a swap", "a swap just then"} {
			onBothVendors(t, func(w *world, cyclone bool) {
				box := w.network.Node("/box", nil)
				old := w.modeSenderIn(box, latched)
				if besides == "a bystander" {
					w.modeSender(ros.QoS{})
				}
				w.run(readsMode)
				old.say(1).w.wait(time.Minute)
				box.Kill(20 * time.Second)
				if besides == "a swap" {
					w.run(`<AlwaysSuccess/>`)
				}
				w.wait(away)
				rebooted := w.modeSenderIn(w.network.Node("/box", nil), ros.QoS{Latched: true})
				w.skew(-time.Hour)
				rebooted.store(2, cyclone)
				rebooted.store(3, cyclone)
				if besides == "a swap just then" {
					w.run(`<AlwaysSuccess/>`)
				}
				w.run(readsMode)
				w.wait(2 * time.Second)
				w.wantMode(3)
			})
		}
	}
}

// Publishers of every kind come, speak and go, and trees are swapped. The modes only rise.
func TestTheLastMessageCounts(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := newWorld(t, modeInput)
		w.run(readsMode)
		w.network.Fault = func(loopback.Packet) (time.Duration, bool) {
			return time.Duration(random.IntN(20)) * time.Millisecond, false
		}
		senders := []modeSender{w.modeSender(ros.QoS{BestEffort: true})}
		var said int64
		for step := range 60 {
			switch i := random.IntN(len(senders)); random.IntN(6) {
			case 0:
				qos := ros.QoS{BestEffort: random.IntN(3) == 0, Latched: random.IntN(3) > 0, Depth: 1 + 4*random.IntN(2)}
				senders = append(senders, w.modeSender(qos))
			case 1:
				if i > 0 {
					senders[i].Close()
					senders = slices.Delete(senders, i, i+1)
				}
			case 2:
				w.run(`<AlwaysSuccess/>`)
				w.wait(time.Duration(random.IntN(3000)) * time.Millisecond)
				w.run(readsMode)
			default:
				said++
				senders[i].say(said)
			}
			w.wait(time.Duration(25+random.IntN(700)) * time.Millisecond)
			if got := w.mode(); got != said {
				t.Fatalf("seed %d, step %d: the mode is %d, want %d", seed, step, got, said)
			}
		}
	}
}
