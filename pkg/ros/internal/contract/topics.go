package contract

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

func names(p *pair) {
	p.equal("name", p.a.Name(), "/names/a")
	for name, want := range map[string]string{"x/y": "/names/x/y", "/x": "/x", "~/x": "/names/a/x", "~": "/names/a"} {
		p.equal(name, Must(p.a.Resolve(name)), want)
	}
	for _, name := range []string{"", "/", "a b", "x//y", "x/", "1x", "x/1", "x-y", "é", "x\x00y"} {
		_, err := p.a.Publisher(name, p.message("std_msgs/msg/Empty"), ros.QoS{})
		if _, ok := errors.AsType[*ros.NameError](err); !ok {
			p.Errorf("topic %q: got %v, want a NameError", name, err)
		}
	}
}

func types(p *pair) {
	found := p.a.Types()
	p.equal("constant", p.message("sensor_msgs/msg/Range").Constants["INFRARED"], int64(1))
	p.equal("default", Must(p.message("geometry_msgs/Pose").Lookup("orientation.w")).Default, 1.0)
	p.equal("no fields", len(p.message("std_msgs/msg/Empty").Fields), 0)
	spin := Must(ros.FindAction(found, "nav2_msgs/action/Spin"))
	p.equal("goal id", Must(spin.SendGoal.Request.Lookup("goal_id.uuid")).TypeName(), "uint8[16]")
	p.equal("goal", Must(spin.SendGoal.Request.Lookup("goal")).Message, spin.Goal)

	_, noPackage := found.Message("nowhere_msgs/msg/Bool")
	_, noMessage := found.Message("std_msgs/msg/Nothing")
	_, noService := found.Service("std_srvs/srv/Nothing")
	_, noAction := ros.FindAction(found, "nav2_msgs/action/Nothing")
	for _, err := range []error{noPackage, noMessage, noService, noAction} {
		if !errors.Is(err, ros.ErrNotInstalled) {
			p.Errorf("got %v, want ErrNotInstalled", err)
		}
	}
}

// exchange sends one message from a to a subscription on b, and runs the loop until done.
func (p *pair) exchange(s ros.Subscription, m ros.Message, done func() bool) {
	p.Helper()
	publisher := Must(p.a.Publisher(s.Topic, s.Type, ros.QoS{}))
	Must(p.b.Subscribe(s))
	p.matched(s.Topic, publisher, 1)
	p.must(publisher.Publish(m))
	p.await("the message", done)
}

func publish(p *pair) {
	battery := p.message("sensor_msgs/msg/BatteryState")
	publisher := Must(p.a.Publisher("battery", battery, ros.QoS{}))
	var got []ros.Message
	Must(p.b.Subscribe(ros.Subscription{Topic: "/publish/battery", Type: battery, Receive: func(m ros.Message) { got = append(got, m) }}))
	p.matched("battery", publisher, 1)

	cells := []float32{3.5, 4}
	first := ros.Message{"percentage": 0.1, "cell_voltage": cells, "power_supply_status": "POWER_SUPPLY_STATUS_FULL",
		"header": ros.Message{"frame_id": "bäse", "stamp": 1500 * time.Millisecond}}
	want := []ros.Message{Must(battery.Complete(first)), Must(battery.Complete(nil))}
	p.must(publisher.Publish(first))
	cells[0] = 0 // the sender's data is its own again
	if err := publisher.Publish(ros.Message{"percent": 1}); err == nil {
		p.Error("a message with a strange field was sent")
	}
	p.must(publisher.Publish(nil))
	p.equal("messages delivered inside Publish", len(got), 0)
	p.await("two messages", func() bool { return len(got) == 2 })
	p.equal("messages", got, want)
	p.equal("a float32", got[0]["percentage"], float64(float32(0.1)))
}

func fields(p *pair) {
	path := p.message("nav_msgs/msg/Path")
	sent := ros.Message{"header": ros.Message{"frame_id": "map"}}
	ros.SetPath(sent, "poses[1].pose.position.x", 2)
	at := func(x float64) ros.Message { return ros.Message{"pose": ros.Message{"position": ros.Message{"x": x}}} }
	for i, test := range []struct {
		fields []string
		want   ros.Message
	}{
		{[]string{}, ros.Message{}},
		{[]string{"header.frame_id"}, ros.Message{"header": ros.Message{"frame_id": "map"}}},
		{[]string{"poses[0].pose.position.x"}, ros.Message{"poses": []any{at(0), at(2)}}},
	} {
		var got ros.Message
		s := ros.Subscription{Topic: fmt.Sprint("path", i), Type: path, Fields: test.fields, Receive: func(m ros.Message) { got = m }}
		p.exchange(s, sent, func() bool { return got != nil })
		p.equal(fmt.Sprint(test.fields), got, test.want)
	}
	if _, err := p.b.Subscribe(ros.Subscription{Topic: "path", Type: path, Fields: []string{"header.frame"}, Receive: func(ros.Message) {}}); err == nil {
		p.Error("subscribed to a field that does not exist")
	}
}

func peek(p *pair) {
	scan := p.message("sensor_msgs/msg/LaserScan")
	publisher := Must(p.a.Publisher("scan", scan, ros.QoS{}))
	var got []any
	Must(p.b.Subscribe(ros.Subscription{Topic: "scan", Type: scan, Fields: []string{"ranges", "header.frame_id"}, Peek: func(m ros.Message, _ ros.Origin) {
		kept := ros.Clone(m)
		p.loop.Post(func() { got = append(got, kept) })
	}}))
	p.matched("scan", publisher, 1)
	var want []any
	for i, ranges := range [][]float32{{1, 2, 3}, {}, {4}} {
		m := ros.Message{"ranges": ranges, "header": ros.Message{"frame_id": fmt.Sprint("laser", i/2)}}
		want = append(want, m)
		p.must(publisher.Publish(m))
	}
	p.await("three scans", func() bool { return len(got) == 3 })
	p.equal("scans", got, want)
}

// A stored message has the origin that it had when it was new.
func origins(p *pair) {
	first, second := p.counter("n", ros.QoS{Latched: true}), p.counter("n", ros.QoS{Latched: true})
	watch := func(qos ros.QoS) map[int64]ros.Origin {
		heard := map[int64]ros.Origin{}
		Must(p.b.Subscribe(ros.Subscription{Topic: "n", Type: p.message("std_msgs/msg/Int32"), QoS: qos, Peek: func(m ros.Message, from ros.Origin) {
			n := m["data"].(int64)
			p.loop.Post(func() { heard[n] = from })
		}}))
		return heard
	}
	live := watch(ros.QoS{})
	p.matched("n", first, 1)
	p.matched("n", second, 1)
	began := p.loop.Date().Add(-time.Microsecond).UnixNano() // DDS rounds
	p.count(first, 1, 2)
	p.count(second, 3, 3)
	p.await("three messages", func() bool { return len(live) == 3 })
	p.equal("one sender", live[1].Publisher, live[2].Publisher)
	p.equal("two senders are alike", live[2].Publisher == live[3].Publisher, false)
	p.equal("dates rise", began < live[1].Sent && live[1].Sent < live[2].Sent && live[2].Sent < live[3].Sent, true)

	stored := watch(ros.QoS{Latched: true})
	p.await("the stored messages", func() bool { return len(stored) == 3 })
	p.equal("origins of the stored messages", stored, live)
}

func qosMatching(p *pair) {
	profiles := []ros.QoS{{BestEffort: true}, {}, {BestEffort: true, Latched: true}, {Latched: true}}
	// For each publisher above, the subscriptions above that hear it.
	for i, want := range [][]int{{0}, {0, 1}, {0, 2}, {0, 1, 2, 3}} {
		topic := fmt.Sprint("topic", i)
		var listeners []*listener
		for _, qos := range profiles {
			listeners = append(listeners, p.listen(topic, qos))
		}
		publisher := p.counter(topic, profiles[i])
		p.matched(topic, publisher, len(want))
		p.await("those who should hear "+topic, func() bool {
			p.must(publisher.Publish(nil)) // again, since best effort may lose one
			return !slices.ContainsFunc(want, func(j int) bool { return len(listeners[j].heard) == 0 })
		})
		p.settle()
		var got []int
		for j, l := range listeners {
			if len(l.heard) > 0 {
				got = append(got, j)
			}
		}
		p.equal(fmt.Sprintf("who hears %+v", profiles[i]), got, want)
	}
}

func (p *pair) count(publisher ros.Publisher, from, to int) {
	p.Helper()
	for i := from; i <= to; i++ {
		p.must(publisher.Publish(ros.Message{"data": i}))
	}
}

func latching(p *pair) {
	publisher := p.counter("n", ros.QoS{Latched: true, Depth: 2})
	p.count(publisher, 1, 3)
	p.settle()
	latched, volatile := p.listen("n", ros.QoS{Latched: true}), p.listen("n", ros.QoS{})
	p.matched("n", publisher, 2)
	p.await("the history", func() bool { return len(latched.heard) >= 2 })
	p.count(publisher, 4, 4)
	p.await("the news", func() bool { return slices.Contains(latched.heard, 4) && len(volatile.heard) > 0 })
	p.equal("latched", latched.heard, []int64{2, 3, 4})
	p.equal("volatile", volatile.heard, []int64{4})
}

func depth(p *pair) {
	publisher := p.counter("n", ros.QoS{Depth: 100})
	shallow, deep := p.listen("n", ros.QoS{Depth: 2}), p.listen("n", ros.QoS{Depth: 100})
	p.matched("n", publisher, 2)
	p.count(publisher, 1, 50)
	time.Sleep(100 * time.Millisecond) // a busy loop, while DDS goes on
	p.await("the burst", func() bool { return len(deep.heard) == 50 && slices.Contains(shallow.heard, 50) })
	p.equal("depth 2", shallow.heard, []int64{49, 50})
	p.equal("in order", slices.IsSorted(deep.heard), true)
}

func typeMismatch(p *pair) {
	text := p.message("std_msgs/msg/String")
	publisher := Must(p.a.Publisher("n", text, ros.QoS{}))
	numbers := p.listen("n", ros.QoS{})
	p.matched("n", publisher, 0)
	p.must(publisher.Publish(ros.Message{"data": "seven"}))
	p.settle()
	p.equal("numbers", len(numbers.heard), 0)
	p.equal("the graph's type", p.b.Publishers("n")[0].Type, text.Name)

	_, err := p.b.Publisher("n", text, ros.QoS{})
	if _, ok := errors.AsType[*ros.TypeConflictError](err); !ok {
		p.Errorf("a second type in one node: got %v", err)
	}
	numbers.Close()
	_, err = p.b.Publisher("n", text, ros.QoS{})
	p.must(err)
}

func graph(p *pair) {
	const topic = "job/_action/status"
	first := p.counter(topic, ros.QoS{Latched: true})
	p.await("one publisher", func() bool { return len(p.b.Publishers(topic)) == 1 })
	p.await("its node's name", func() bool { return p.b.Publishers(topic)[0].Node == p.a.Name() })
	old := p.b.Publishers(topic)[0]
	p.equal("the first's QoS", [2]bool{old.QoS.BestEffort, old.QoS.Latched}, [2]bool{false, true})
	p.equal("listed", slices.Contains(p.b.Topics(), "/graph/"+topic), true)

	p.counter(topic, ros.QoS{BestEffort: true})
	p.await("two publishers", func() bool { return len(p.b.Publishers(topic)) == 2 })
	first.Close()
	first.Close()
	p.await("the first to go", func() bool { return len(p.b.Publishers(topic)) == 1 })
	left := p.b.Publishers(topic)[0]
	p.equal("the second's QoS", [2]bool{left.QoS.BestEffort, left.QoS.Latched}, [2]bool{true, false})
	p.equal("same ID", left.ID == old.ID, false)
	p.equal("a closed publisher sends", first.Publish(nil) == nil, false)

	p.a.Close()
	p.await("the node to go", func() bool { return len(p.b.Publishers(topic)) == 0 })
	p.equal("still listed", slices.Contains(p.b.Topics(), "/graph/"+topic), false)
	if _, err := p.a.Publisher(topic, p.message("std_msgs/msg/Int32"), ros.QoS{}); err == nil {
		p.Error("a closed node made a publisher")
	}
}

func closedSubscription(p *pair) {
	publisher := p.counter("n", ros.QoS{})
	calls := 0
	var subscription ros.Closer
	subscription = Must(p.b.Subscribe(ros.Subscription{Topic: "n", Type: p.message("std_msgs/msg/Int32"), Receive: func(ros.Message) {
		calls++
		subscription.Close()
	}}))
	p.matched("n", publisher, 1)
	p.count(publisher, 1, 5)
	p.await("the subscription to go", func() bool { return publisher.Subscribers() == 0 })
	subscription.Close()
	p.equal("calls", calls, 1)
}
