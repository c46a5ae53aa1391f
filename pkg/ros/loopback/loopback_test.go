package loopback_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/internal/contract"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
)

var (
	types   = msgdef.Embedded()
	number  = contract.Must(types.Message("std_msgs/msg/Int32"))
	trigger = contract.Must(types.Service("std_srvs/srv/Trigger"))
)

func TestContract(t *testing.T) {
	contract.Run(t, func() (*ros.Loop, contract.Opener) {
		loop := ros.NewVirtualLoop()
		network := loopback.New(loop, types)
		return loop, func(_ *testing.T, namespace, name string) contract.Node {
			return network.Node(namespace+"/"+name, nil)
		}
	})
}

func twoNodes() (loop *ros.Loop, network *loopback.Network, a, b *loopback.Node) {
	loop = ros.NewVirtualLoop()
	network = loopback.New(loop, types)
	return loop, network, network.Node("/a", nil), network.Node("/b", nil)
}

func TestDelayKeepsOrder(t *testing.T) {
	loop, network, a, b := twoNodes()
	delays := []time.Duration{0, 3 * time.Second, -1, time.Second, 0}
	network.Fault = func(loopback.Packet) (time.Duration, bool) {
		delay := delays[0]
		delays = delays[1:]
		return delay, delay < 0
	}
	var got []string
	contract.Must(b.Subscribe(ros.Subscription{Topic: "n", Type: number, Receive: func(m ros.Message) {
		got = append(got, fmt.Sprint(m["data"], " at ", loop.Now()))
	}}))
	publisher := contract.Must(a.Publisher("n", number, ros.QoS{}))
	for i := range len(delays) {
		if err := publisher.Publish(ros.Message{"data": i}); err != nil {
			t.Fatal(err)
		}
	}
	loop.Run()
	if want := []string{"0 at 0s", "1 at 3s", "3 at 3s", "4 at 3s"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFaultSeesBothHalvesOfACall(t *testing.T) {
	loop, network, a, b := twoNodes()
	var got []loopback.Packet
	network.Fault = func(p loopback.Packet) (time.Duration, bool) {
		got = append(got, p)
		return 0, p.Kind == loopback.Reply
	}
	contract.Must(b.Serve("go", trigger, func(_ ros.Message, reply func(ros.Message)) { reply(nil) }))
	contract.Must(contract.Must(a.Client("go", trigger)).Call(nil, func(ros.Message) { t.Error("a dropped reply arrived") }))
	loop.Run()
	want := []loopback.Packet{
		{Kind: loopback.Request, Name: "/go", From: "/a", To: "/b"},
		{Kind: loopback.Reply, Name: "/go", From: "/b", To: "/a"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestKilledNodeIsSilentButLingers(t *testing.T) {
	loop, _, a, b := twoNodes()
	server := contract.Must(b.Serve("go", trigger, func(ros.Message, func(ros.Message)) { t.Error("a dead server was asked") }))
	publisher := contract.Must(b.Publisher("n", number, ros.QoS{Latched: true}))
	client := contract.Must(a.Client("go", trigger))
	if err := publisher.Publish(nil); err != nil {
		t.Fatal(err)
	}

	b.Kill(10 * time.Second)
	server.Close()
	b.Close()
	contract.Must(client.Call(nil, nil))
	contract.Must(a.Subscribe(ros.Subscription{Topic: "n", Type: number, QoS: ros.QoS{Latched: true},
		Receive: func(ros.Message) { t.Error("a dead publisher was heard") }}))
	loop.RunFor(9 * time.Second)
	if !client.Available() || len(a.Publishers("n")) != 1 {
		t.Error("the node left the graph early")
	}
	loop.RunFor(time.Second)
	if client.Available() || len(a.Publishers("n")) != 0 {
		t.Error("the node is still in the graph")
	}
}

func BenchmarkPublishTransform(b *testing.B) {
	loop, _, from, to := twoNodes()
	tf := contract.Must(types.Message("tf2_msgs/msg/TFMessage"))
	contract.Must(to.Subscribe(ros.Subscription{Topic: "tf", Type: tf, Receive: func(ros.Message) {}}))
	publisher := contract.Must(from.Publisher("tf", tf, ros.QoS{}))
	m := ros.Message{"transforms": []any{ros.Message{
		"header":         ros.Message{"frame_id": "map", "stamp": ros.TimeMessage(loop.Date())},
		"child_frame_id": "odom",
		"transform":      ros.Message{"translation": ros.Message{"x": 1.5, "y": 2.5}},
	}}}
	b.ReportAllocs()
	for b.Loop() {
		if err := publisher.Publish(m); err != nil {
			b.Fatal(err)
		}
		loop.Run()
	}
}
