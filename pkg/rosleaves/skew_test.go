package rosleaves

import (
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

func TestAClockThatIsSetBackLosesNoMessage(t *testing.T) {
	// On a new subscription, the message could be the start of a history, and is held this much longer.
	const historyWait = 4 * time.Second
	for name, speak := range map[string]func(*world, modeSender){
		"heard by all":         func(_ *world, s modeSender) { s.say(3) },
		"heard by the latched": func(_ *world, s modeSender) { s.saySlowly(3, 0, lost) },
		"heard by the others":  func(_ *world, s modeSender) { s.saySlowly(3, lost, 0) },
		"while no tree reads": func(w *world, s modeSender) {
			w.run(`<AlwaysSuccess/>`)
			s.say(3)
			w.run(readsMode)
			w.wait(historyWait)
		},
		"live on a new subscription": func(w *world, s modeSender) {
			w.run(`<AlwaysSuccess/>`)
			w.run(readsMode)
			s.saySlowly(3, lost, 0)
			w.wait(historyWait)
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
		visitor := w.modeSenderIn(w.network.Node("/_ros2cli_123", nil), latched)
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
