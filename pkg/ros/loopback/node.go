package loopback

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

var errClosed = errors.New("already closed")

type nodeState uint8

const (
	alive nodeState = iota
	killed
	closed
)

// Node is one node's ros.Transport.
type Node struct {
	network   *Network
	name      string
	overrides map[string]any
	state     nodeState
	endpoints []*endpoint
	// resolved spares a poll the check of a name. Names need never repeat, so it is emptied when an endpoint closes.
	resolved map[string]string
}

var _ ros.Transport = (*Node)(nil)

// Node adds a node with a full name such as /robot1/bt_executor.
func (n *Network) Node(fullName string, overrides map[string]any) *Node {
	return &Node{network: n, name: path.Join("/", fullName), overrides: overrides, resolved: map[string]string{}}
}

// Close leaves the graph at once. What has been sent still arrives.
func (n *Node) Close() {
	if n.state == alive {
		n.state = closed
		n.leave()
	}
}

// Kill ends the node as a crash does: it goes silent at once, and the others
// see it in the graph for linger more.
func (n *Node) Kill(linger time.Duration) {
	if n.state == alive {
		n.state = killed
		n.network.loop.After(linger, n.leave)
	}
}

func (n *Node) leave() {
	for _, e := range n.endpoints {
		n.network.remove(e)
	}
}

// Loop implements ros.Transport.
func (n *Node) Loop() *ros.Loop { return n.network.loop }

// Name implements ros.Transport.
func (n *Node) Name() string { return n.name }

// Types implements ros.Transport.
func (n *Node) Types() ros.Types { return n.network.types }

// Overrides implements ros.Transport.
func (n *Node) Overrides() map[string]any { return n.overrides }

var absoluteName = regexp.MustCompile(`^(/[A-Za-z_]\w*)+$`)

// Resolve implements ros.Transport. There are no remaps.
func (n *Node) Resolve(name string) (string, error) {
	if full, ok := n.resolved[name]; ok {
		return full, nil
	}
	full := name
	switch {
	case name == "~" || strings.HasPrefix(name, "~/"):
		full = n.name + name[1:]
	case !strings.HasPrefix(name, "/"):
		full = n.name[:strings.LastIndex(n.name, "/")+1] + name
	}
	if !absoluteName.MatchString(full) {
		return "", &ros.NameError{Name: name}
	}
	n.resolved[name] = full
	return full, nil
}

// Publishers implements ros.Transport.
func (n *Node) Publishers(topic string) []ros.Endpoint {
	name, err := n.Resolve(topic)
	if err != nil {
		return nil
	}
	var publishers []ros.Endpoint
	for _, e := range n.network.endpoints[address{name: name}] {
		if e.writer {
			publishers = append(publishers, e.Endpoint)
		}
	}
	return publishers
}

// DiscoveryTime implements ros.Transport.
func (n *Node) DiscoveryTime() time.Duration { return 0 }

// SlowestDiscovery implements ros.Transport.
func (n *Node) SlowestDiscovery() time.Duration { return 0 }

// Topics implements ros.Transport.
func (n *Node) Topics() []string {
	var names []string
	for a := range n.network.endpoints {
		if !a.service {
			names = append(names, a.name)
		}
	}
	slices.Sort(names)
	return names
}

// join resolves the endpoint's name and adds it to the graph.
func (n *Node) join(e *endpoint) (err error) {
	if n.state == closed {
		return errClosed
	}
	if e.name, err = n.Resolve(e.name); err != nil {
		return err
	}
	for _, other := range n.network.endpoints[e.address] {
		if other.node == n && other.Type != e.Type {
			return &ros.TypeConflictError{Name: e.name, Open: other.Type, Wanted: e.Type}
		}
	}
	n.network.serial++
	e.node, e.Node, e.ID = n, n.name, strconv.Itoa(n.network.serial)
	if n.state == alive {
		n.network.add(e)
	}
	return nil
}

// prepare returns m as it is to be sent. A killed node is not told that it is dead.
func (e *endpoint) prepare(t *ros.MessageType, m ros.Message) (ros.Message, error) {
	if e.closed || e.node.state == closed {
		return nil, errClosed
	}
	return t.Complete(m)
}
