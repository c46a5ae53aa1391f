// Package loopback is a ros.Transport within one process, on a real or a virtual
// loop. It matches, latches and queues as DDS does, and can delay and drop packets.
// Discovery takes no time.
package loopback

import (
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// Network is a ROS graph. Use it only on its loop.
type Network struct {
	// Fault, if set, decides the fate of each packet. Packets from one writer to
	// one reader keep their order, so a delay also holds up those behind it.
	Fault func(Packet) (delay time.Duration, drop bool)

	loop      *ros.Loop
	types     ros.Types
	endpoints map[address][]*endpoint
	serial    int   // of the latest endpoint
	lastSent  int64 // of the latest message, since no two share a date, even in virtual time
}

// Packet describes one message on its way to one receiver.
type Packet struct {
	Kind PacketKind
	// Name is the absolute name of the topic or service.
	Name string
	// From and To are the full names of nodes.
	From, To string
}

// PacketKind says what a packet carries.
type PacketKind uint8

// The kinds of a packet.
const (
	Publication PacketKind = iota
	Request
	Reply
)

// New returns a network with no nodes.
func New(loop *ros.Loop, types ros.Types) *Network {
	return &Network{loop: loop, types: types, endpoints: map[address][]*endpoint{}}
}

// address keeps topics and services apart, since they may share a name.
type address struct {
	name    string
	service bool
}

// endpoint is a writer (a publisher or client) or a reader (a subscription or server).
type endpoint struct {
	ros.Endpoint
	address
	node   *Node
	writer bool
	closed bool
	links  []*link

	history []sample           // a latched publisher's last messages
	receive func(sample)       // a subscription's
	serve   func(*link, *call) // a server's
}

// link joins a writer to a reader that matches it.
type link struct {
	writer, reader *endpoint
	forth, back    lane
}

// lane is one direction of a link.
type lane struct {
	delayed     int // packets that are on their way
	lastArrival time.Duration
}

// silent reports whether the endpoint has stopped sending and receiving.
func (e *endpoint) silent() bool { return e.closed || e.node.state != alive }

// Close leaves the graph. A killed node can tell no one, so its endpoints stay.
func (e *endpoint) Close() {
	if !e.silent() {
		e.node.network.remove(e)
	}
	e.closed = true
}

func (n *Network) add(e *endpoint) {
	for _, other := range n.endpoints[e.address] {
		l := &link{writer: e, reader: other}
		if other.writer {
			l = &link{writer: other, reader: e}
		}
		if e.writer != other.writer && e.Type == other.Type && l.reader.QoS.Hears(l.writer.QoS) {
			e.links, other.links = append(e.links, l), append(other.links, l)
		}
	}
	n.endpoints[e.address] = append(n.endpoints[e.address], e)
	e.node.endpoints = append(e.node.endpoints, e)
}

func (n *Network) remove(e *endpoint) {
	for _, l := range e.links {
		other := l.writer
		if e.writer {
			other = l.reader
		}
		other.links = without(other.links, l)
	}
	e.links, e.history = nil, nil
	e.node.endpoints = without(e.node.endpoints, e)
	clear(e.node.resolved)
	if n.endpoints[e.address] = without(n.endpoints[e.address], e); len(n.endpoints[e.address]) == 0 {
		delete(n.endpoints, e.address)
	}
}

// without returns a copy, so that a loop over the list survives a Close from inside it.
func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(other T) bool { return other == item })
}

// send passes a packet along the link, and calls arrive, at once or later, unless it is lost.
func (n *Network) send(l *link, kind PacketKind, arrive func()) {
	from, to, lane := l.writer, l.reader, &l.forth
	if kind == Reply {
		from, to, lane = to, from, &l.back
	}
	if from.silent() || to.silent() {
		return
	}
	var delay time.Duration
	if n.Fault != nil {
		var drop bool
		if delay, drop = n.Fault(Packet{Kind: kind, Name: from.name, From: from.node.name, To: to.node.name}); drop {
			return
		}
	}
	if delay <= 0 && lane.delayed == 0 {
		arrive()
		return
	}
	lane.delayed++
	lane.lastArrival = max(lane.lastArrival, n.loop.Now()+delay)
	n.loop.NewTimer(func() {
		lane.delayed--
		arrive()
	}).At(lane.lastArrival)
}
