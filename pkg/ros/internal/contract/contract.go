// Package contract tests what every ros.Transport promises. Both transports run
// it, so that the loopback cannot drift from real DDS.
package contract

import (
	"reflect"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// Node is a transport that can leave the graph.
type Node interface {
	ros.Transport
	Close()
}

// Opener starts the node /namespace/name on the loop.
type Opener func(t *testing.T, namespace, name string) Node

// Run runs every test, each on a network from newNetwork.
func Run(t *testing.T, newNetwork func() (*ros.Loop, Opener)) {
	for _, test := range []struct {
		name string
		run  func(*pair)
	}{
		{"names", names},
		{"types", types},
		{"publish", publish},
		{"fields", fields},
		{"peek", peek},
		{"origins", origins},
		{"qos_matching", qosMatching},
		{"latching", latching},
		{"depth", depth},
		{"type_mismatch", typeMismatch},
		{"graph", graph},
		{"closed_subscription", closedSubscription},
		{"calls", calls},
		{"late_replies", lateReplies},
		{"two_clients", twoClients},
		{"closed_service", closedService},
		{"last_words", lastWords},
	} {
		t.Run(test.name, func(t *testing.T) {
			loop, open := newNetwork()
			p := &pair{T: t, loop: loop, namespace: "/" + test.name}
			p.a, p.b = open(t, p.namespace, "a"), open(t, p.namespace, "b")
			defer p.a.Close()
			defer p.b.Close()
			test.run(p)
		})
	}
}

// Await runs the loop until done, and fails the test if that takes too long.
func Await(t testing.TB, loop *ros.Loop, what string, done func() bool) {
	t.Helper()
	for deadline := loop.Now() + 30*time.Second; !done(); loop.RunFor(time.Millisecond) {
		if loop.Now() > deadline {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Must returns v, for a step that is not under test.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// pair is one test's two nodes.
type pair struct {
	*testing.T
	loop      *ros.Loop
	namespace string
	a, b      Node
}

func (p *pair) await(what string, done func() bool) {
	p.Helper()
	Await(p.T, p.loop, what, done)
}

// settle gives what should not happen the time to happen.
func (p *pair) settle() { p.loop.RunFor(100 * time.Millisecond) }

func (p *pair) equal(what string, got, want any) {
	p.Helper()
	if !reflect.DeepEqual(got, want) {
		p.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func (p *pair) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *pair) message(name string) *ros.MessageType { return Must(p.a.Types().Message(name)) }

// counter is a publisher of numbers on a.
func (p *pair) counter(topic string, qos ros.QoS) ros.Publisher {
	return Must(p.a.Publisher(topic, p.message("std_msgs/msg/Int32"), qos))
}

// listener collects a counter's numbers on b.
type listener struct {
	ros.Closer
	heard []int64
}

func (p *pair) listen(topic string, qos ros.QoS) *listener {
	l := &listener{}
	l.Closer = Must(p.b.Subscribe(ros.Subscription{
		Topic: topic, Type: p.message("std_msgs/msg/Int32"), QoS: qos,
		Receive: func(m ros.Message) { l.heard = append(l.heard, m["data"].(int64)) },
	}))
	return l
}

// matched waits until both ends know of each other.
func (p *pair) matched(topic string, publisher ros.Publisher, subscribers int) {
	p.Helper()
	p.await("a match on "+topic, func() bool {
		return publisher.Subscribers() == subscribers && len(p.b.Publishers(topic)) > 0
	})
	p.settle()
}
