//go:build ros

package rcl

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

var errClosed = errors.New("already closed")

// takeTime is how long a peer gets to read an endpoint's last message. A peer on
// Fast DDS drops what it has received but not yet read when the sender goes.
const takeTime = 250 * time.Millisecond

// address keeps topics and services apart, since they may share a name.
type address struct {
	name    string
	service bool
}

// endpoint is what publishers, subscriptions, clients and servers have in common.
type endpoint struct {
	node *Node
	address
	typeName string
	closed   bool
	lastSent time.Time
	release  func()
}

// newEndpoint resolves a name and checks that the node can use it for the type.
func (n *Node) newEndpoint(a address, typeName string) (_ *endpoint, err error) {
	if a.name, err = n.resolve(a); err != nil {
		return nil, err
	}
	if open := n.endpoints[a]; len(open) > 0 && open[0].typeName != typeName {
		return nil, &ros.TypeConflictError{Name: a.name, Open: open[0].typeName, Wanted: typeName}
	}
	for _, spare := range slices.Clone(n.spares[a]) {
		if spare.typeName != typeName {
			spare.discard()
			n.destroy(spare.made) // it must be gone before the new type is made
		}
	}
	return &endpoint{node: n, address: a, typeName: typeName}, nil
}

// opened lists the endpoint with its node. Its Close will call release, once.
func (e *endpoint) opened(release func()) {
	e.release = release
	e.node.endpoints[e.address] = append(e.node.endpoints[e.address], e)
}

func (e *endpoint) Close() {
	if e.closed {
		return
	}
	e.closed = true
	unlist(e.node.endpoints, e.address, e)
	clear(e.node.resolved)
	e.release()
}

// unlist takes an item off an address's list, and drops the list once it is empty.
func unlist[T comparable](lists map[address][]T, a address, item T) {
	if lists[a] = slices.DeleteFunc(lists[a], func(other T) bool { return other == item }); len(lists[a]) == 0 {
		delete(lists, a)
	}
}

// graceLeft is how much longer a closed endpoint must stay for its last message's sake.
func (e *endpoint) graceLeft() time.Duration { return time.Until(e.lastSent.Add(takeTime)) }

// create makes rclgo's side of an endpoint.
func (e *endpoint) create[T any](construct func() (T, error)) (made T, err error) {
	e.node.lifecycle.Lock()
	defer e.node.lifecycle.Unlock()
	err = tryGo(func() (err error) {
		made, err = construct()
		return err
	})
	if err != nil {
		return made, fmt.Errorf("%s: %w", e.name, err)
	}
	return made, nil
}

// dispose is destroy for the loop, for an endpoint that has nothing left to send.
// It is done at once, so that the name is free for another type, unless that could mean a wait.
func (n *Node) dispose(made io.Closer) {
	if n.closed.Load() || !n.lifecycle.TryLock() {
		n.farewells.Go(func() { n.destroy(made) })
		return
	}
	defer n.lifecycle.Unlock()
	_ = tryGo(made.Close) // nothing more can be done about it
}

// destroy ends what create made. Any goroutine may call it, and more than once.
func (n *Node) destroy(made io.Closer) {
	n.lifecycle.Lock()
	defer n.lifecycle.Unlock()
	_ = tryGo(made.Close) // nothing more can be done about it
}
