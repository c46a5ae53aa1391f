package rosleaves

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
)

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
	for _, c := range []struct {
		firstQoS    ros.QoS
		secondSpoke bool
		lags        []time.Duration
	}{
		{latched, true, []time.Duration{0, 5 * time.Millisecond, 3 * time.Second}},
		{ros.QoS{}, true, []time.Duration{0, 5 * time.Millisecond}},
		{ros.QoS{}, false, []time.Duration{0, 5 * time.Millisecond}},
	} {
		for _, lag := range c.lags {
			w := newWorld(t, modeInput)
			first, second := w.modeSender(c.firstQoS), w.modeSender(latched)
			w.run(readsMode)
			first.say(1)
			if c.secondSpoke {
				second.say(2)
			}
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

func TestOthersComingAndGoingLetNoOldMessageIn(t *testing.T) {
	for _, event := range []string{"a bystander has restarted", "it leaves at once"} {
		t.Run(event, func(t *testing.T) {
			w := newWorld(t, modeInput)
			onboard, bystander := w.modeSender(ros.QoS{}), w.modeSenderIn(w.network.Node("/bystander", nil), latched)
			w.run(readsMode)
			onboard.say(2).w.wait(time.Minute)
			if event == "a bystander has restarted" {
				bystander.Close()
				w.modeSenderIn(w.network.Node("/bystander", nil), latched)
			}
			w.wait(time.Minute)
			remote := w.modeSender(latched)
			w.skew(-time.Hour)
			remote.store(1, false)
			if event == "it leaves at once" {
				w.loop.After(2*time.Second, remote.Close)
			}
			w.wantModeAtLast(2)
		})
	}
}

func TestAHistoryThatStallsAfterASwapIsNoNews(t *testing.T) {
	for _, stall := range []time.Duration{2 * time.Second, 8 * time.Second} {
		w := newWorld(t, modeInput)
		keeper, other := w.modeSender(ros.QoS{Latched: true}), w.modeSender(ros.QoS{})
		w.run(readsMode)
		keeper.say(1, 2, 3)
		other.say(4)
		w.run(`<AlwaysSuccess/>`)
		w.wait(time.Minute)
		w.stallSecondPacket(stall)
		w.run(readsMode)
		w.wantModeAtLast(4)
	}
}

func TestOnlyItsOwnMessageBringsBackAValueThatLapsed(t *testing.T) {
	for _, keys := range []string{"", ", max_age: 10s"} {
		w := newWorld(t, `inputs: {mode: {topic: mode, type: std_msgs/msg/Int32, value: msg.data`+keys+`}}`)
		swapAwayAndBack := func() {
			w.run(`<AlwaysSuccess/>`)
			w.wait(time.Minute)
			w.run(readsMode)
		}
		w.modeSender(ros.QoS{Latched: true}).say(1, 2)
		other := w.modeSender(ros.QoS{})
		w.run(readsMode)
		swapAwayAndBack()
		w.wantMode(2)
		other.say(3)
		swapAwayAndBack()
		if in := w.leaves.Inputs()[0]; in.Unknown == "" {
			t.Errorf("the mode is %v", in.Value)
		}
	}
}

func TestAHistoryThatStallsIsNoNews(t *testing.T) {
	w := newWorld(t, modeInput)
	keeper := w.modeSender(ros.QoS{Latched: true})
	w.run(readsMode)
	keeper.say(1, 2)
	w.wait(time.Minute)
	w.modeSender(latched).say(3) // for which a deeper subscription is made
	w.stallSecondPacket(3 * time.Second)
	w.wantModeAtLast(3)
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
