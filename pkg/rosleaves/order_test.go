package rosleaves

import (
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
	w *world
}

func (w *world) modeSender(qos ros.QoS) modeSender {
	return modeSender{w.publisher("mode", "std_msgs/msg/Int32", qos), w}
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

// delayPackets holds each packet for the next of the delays.
func (w *world) delayPackets(delays ...time.Duration) {
	n := -1
	w.network.Fault = func(loopback.Packet) (time.Duration, bool) {
		n++
		return delays[n%len(delays)], false
	}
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
	w.delayPackets(3*time.Second, 0, 0)
	w.run(readsMode)
	w.modeSender(ros.QoS{}).say(2)
	w.wantMode(2)
}

func TestPublishersThatAreLaunchedAgainKeepTheirOrder(t *testing.T) {
	w := newWorld(t, modeInput)
	old := w.modeSender(ros.QoS{})
	w.run(readsMode)
	old.say(1).Close()
	w.wait(time.Minute)
	w.delayPackets(time.Hour, time.Hour, 0, 0, 0) // the first is sent before any match
	w.modeSender(latched).say(2)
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

func TestASlowSubscriptionDoesNotUndoAFastOne(t *testing.T) {
	w := newWorld(t, modeInput)
	sender := w.modeSender(latched)
	w.run(readsMode)
	sender.say(1)
	w.wait(time.Minute)
	w.delayPackets(0, 100*time.Millisecond)
	sender.say(2)
	w.wait(50 * time.Millisecond)
	sender.say(3)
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

// Cyclone sends the stored messages again, under a new ID.
func TestAPublisherThatWasOutOfReachBringsNoNews(t *testing.T) {
	w := newWorld(t, modeInput)
	remote := w.modeSender(ros.QoS{Latched: true})
	w.run(readsMode)
	began := w.loop.Date().UnixNano()
	remote.say(1, 2)
	w.wait(time.Minute)
	w.node.forge = func(o *ros.Origin) { o.Publisher, o.Sent = ros.PublisherID{0xff}, began }
	for _, s := range w.node.on("mode") {
		if s.QoS.Latched {
			s.Peek(ros.Message{"data": int64(1)}, ros.Origin{})
		}
	}
	w.wait(0)
	w.wantMode(2)
}

func TestClocksThatAreBehindLoseNoMessage(t *testing.T) {
	cases := map[string]func(w *world, first modeSender){
		"the publisher's was set back": func(_ *world, first modeSender) { first.say(2) },
		"and the slower subscription alone hears it": func(w *world, first modeSender) {
			w.delayPackets(time.Hour, 0)
			first.say(2)
		},
		"another publisher's": func(w *world, _ modeSender) {
			second := w.modeSender(latched)
			w.wait(time.Second)
			second.say(2)
		},
		"after a reboot": func(w *world, first modeSender) {
			first.Close()
			w.wait(time.Minute)
			w.run(`<AlwaysSuccess/>`)
			w.modeSender(latched).say(2)
			w.run(readsMode)
		},
		"after a reboot, with the subscription still open": func(w *world, first modeSender) {
			first.Close()
			w.wait(time.Minute)
			// Only the latched subscription gets a message that was sent before the match.
			w.delayPackets(0, time.Hour, time.Hour)
			w.modeSender(latched).say(2)
		},
		"set back while no tree read it": func(w *world, first modeSender) {
			w.run(`<AlwaysSuccess/>`)
			first.say(2)
			w.run(readsMode)
		},
	}
	for name, speak := range cases {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, modeInput)
			first := w.modeSender(latched).say(1)
			w.run(readsMode)
			w.wait(time.Minute)
			w.setClocksBack()
			speak(w, first)
			w.wait(2 * time.Second)
			w.wantMode(2)
		})
	}
}

// Publishers of every kind come, speak and go, and trees are swapped. The modes only rise.
func TestTheLastMessageCounts(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := newWorld(t, modeInput)
		w.run(readsMode)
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
			w.wait(time.Duration(random.IntN(700)) * time.Millisecond)
			if got := w.mode(); got != said {
				t.Fatalf("seed %d, step %d: the mode is %d, want %d", seed, step, got, said)
			}
		}
	}
}
