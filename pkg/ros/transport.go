// Package ros is the narrow view of ROS 2 that the executor needs: an event
// loop, a clock, messages whose types are found by name, and a Transport.
//
// Package rcl implements the Transport on real DDS, and package loopback in one
// process. Everything above it runs on the Loop and takes no locks.
package ros

import "time"

// Transport is one node's connection to a ROS graph.
//
// Call its methods, and those of what it returns, on its Loop. None of them
// waits for the network. Callbacks run on the Loop too, never inside the call
// that caused them, and never after Close. Topic and service names may be
// relative or private (~/), and are remapped.
type Transport interface {
	Loop() *Loop
	// Name is the node's full name, such as /robot1/bt_executor.
	Name() string
	Types() Types
	// Overrides holds the parameters given to this node by -p and --params-file.
	// Values are bool, int64, float64, string, []byte, or a slice of one of the first four.
	Overrides() map[string]any
	// Resolve returns the absolute, remapped form of a topic's or an action's name.
	Resolve(name string) (string, error)

	Publisher(topic string, t *MessageType, qos QoS) (Publisher, error)
	Subscribe(Subscription) (Closer, error)
	Client(service string, t *ServiceType) (Client, error)
	// Serve answers a service. The handler calls reply at most once, now or later.
	Serve(service string, t *ServiceType, handle func(request Message, reply func(Message))) (Closer, error)

	// Publishers lists a topic's publishers. It is cheap enough to poll.
	Publishers(topic string) []Endpoint
	// Topics lists the absolute names of all topics in the graph, hidden ones too.
	Topics() []string
	// DiscoveryTime is how long after a node or an endpoint is made its peers
	// may still be unknown to it, as a rule.
	DiscoveryTime() time.Duration
	// SlowestDiscovery is the same for a new node on a computer that is as busy as at boot.
	SlowestDiscovery() time.Duration
}

// Closer releases a subscription, publisher, client or service. Closing twice is harmless.
type Closer interface {
	Close()
}

// Publisher sends messages on one topic.
type Publisher interface {
	// Publish sends m, with defaults for the fields it leaves out. It keeps no part of m.
	Publish(m Message) error
	// Subscribers counts the subscriptions that have matched.
	Subscribers() int
	Closer
}

// Client calls one service.
type Client interface {
	Available() bool
	// Call sends request, with defaults for the fields it leaves out. Requests
	// leave in the order of the calls. A reply may never come: after forget,
	// none is delivered and nothing is kept.
	Call(request Message, reply func(Message)) (forget func(), err error)
	Closer
}

// Subscription describes what to listen to. Set one of Receive and Peek.
type Subscription struct {
	Topic string
	Type  *MessageType
	QoS   QoS
	// Fields lists the dotted paths that will be read, so that the transport
	// need not convert the rest. Nil means all; empty means none.
	Fields []string
	// Receive runs on the Loop and may keep the message, but not change it.
	Receive func(Message)
	// Peek runs on the transport's own goroutine, which keeps large messages off
	// the Loop and the heap. The message and its slices are valid only until
	// Peek returns. One call may still be under way when Close returns.
	Peek func(Message, Origin)
}

// Origin says who sent a message, and when. It is the same on each subscription that hears it.
type Origin struct {
	Publisher PublisherID
	// Sent is the sender's wall clock in Unix nanoseconds, or 0 if the vendor does not tell.
	Sent int64
}

// PublisherID tells the senders of messages apart. It cannot be compared with an Endpoint's ID.
type PublisherID [16]byte

// QoS is the part of a quality-of-service profile that decides who hears whom.
// The zero value is reliable and volatile, with a depth of 10.
type QoS struct {
	BestEffort bool
	// Latched is transient-local durability: late subscribers get the last messages.
	Latched bool
	Depth   int
}

// Endpoint is a publisher as the graph reports it.
type Endpoint struct {
	// ID differs between two publishers, and between two runs of one node.
	ID string
	// Node is the full name of its node, or empty while that is unknown.
	Node string
	Type string
	QoS  QoS
}

// TimeMessage returns t as a builtin_interfaces/msg/Time.
func TimeMessage(t time.Time) Message {
	return Message{"sec": t.Unix(), "nanosec": int64(t.Nanosecond())}
}
