//go:build ros

package rcl

// #include <rcl/graph.h>
// #include "shim.h"
import "C"

import (
	"time"

	"github.com/tiiuae/rclgo/pkg/rclgo"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// serviceQoS is deeper than ROS's 10, so that a burst of calls loses none on our side.
var serviceQoS = profile(ros.QoS{Depth: 256})

// client is rcl's client, which outlives a ros.Client as a spare. Destroying it
// at once could lose its last requests, or block until a dead server
// acknowledges them. And the next tree, which mostly wants the same services,
// need not discover them again.
type client struct {
	*endpoint // lasts as long as rcl's client
	request   *layout
	made      *rclgo.Client
	handle    *C.rcl_client_t
	inbox     inbox
	bell      *bell
	calls     map[C.int64_t]func(ros.Message) // by sequence number
	expiry    *ros.Timer
}

// caller is one ros.Client's use of a client.
type caller struct {
	*endpoint
	client *client
}

// Client implements ros.Transport.
func (n *Node) Client(service string, t *ros.ServiceType) (ros.Client, error) {
	e, err := n.newEndpoint(address{name: service, service: true}, t.Name)
	if err != nil {
		return nil, err
	}
	var c *client
	if spares := n.spares[e.address]; len(spares) > 0 {
		c = spares[0]
		c.leaveSpares()
	} else if c, err = newClient(*e, service); err != nil {
		return nil, err
	}
	e.opened(c.retire)
	return caller{e, c}, nil
}

func newClient(e endpoint, service string) (*client, error) {
	l, err := installed.service(e.typeName)
	if err != nil {
		return nil, err
	}
	n := e.node
	c := &client{endpoint: &e, request: l.request, calls: map[C.int64_t]func(ros.Message){}}
	c.made, err = c.create(func() (*rclgo.Client, error) {
		return n.node.NewClient(service, l.support, &rclgo.ClientOptions{Qos: serviceQoS})
	})
	if err != nil {
		return nil, err
	}
	c.handle = handleOf[C.rcl_client_t](c.made, "rclClient")
	if c.bell, err = newBell(func(b *C.bt_bell) C.rcl_ret_t { return C.bt_watch_client(c.handle, b) }); err != nil {
		n.destroy(c.made)
		return nil, err
	}
	c.inbox, c.expiry = newInbox(l.response), n.loop.NewTimer(c.discard)
	c.bell.serve(n.loop, c.endpoint, c.take)
	return c, nil
}

// retire makes the client a spare.
func (c *client) retire() {
	clear(c.calls)
	c.node.spares[c.address] = append(c.node.spares[c.address], c)
	c.expiry.After(leaseTime)
}

func (c *client) leaveSpares() {
	c.expiry.Stop()
	unlist(c.node.spares, c.address, c)
}

// discard ends a spare.
func (c *client) discard() {
	c.closed = true
	c.leaveSpares()
	c.bell.close()
	c.inbox.close()
	c.node.farewells.Go(func() {
		time.Sleep(c.graceLeft())
		c.node.destroy(c.made)
	})
}

func (c *client) take() bool {
	var id C.rmw_request_id_t
	if !c.inbox.fill(func() C.rcl_ret_t { return C.rcl_take_response(c.handle, &id, c.inbox.message) }) {
		c.inbox.clear() // Cyclone may have left another client's reply there
		return false
	}
	response := c.inbox.empty()
	if reply := c.calls[id.sequence_number]; reply != nil {
		delete(c.calls, id.sequence_number)
		reply(response)
	}
	return true
}

func (c caller) Available() bool {
	var available C.bool
	return !c.closed && try(func() C.rcl_ret_t {
		return C.rcl_service_server_is_available(c.node.handle, c.client.handle, &available)
	}) == nil && bool(available)
}

func (c caller) Call(request ros.Message, reply func(ros.Message)) (func(), error) {
	if c.closed {
		return nil, errClosed
	}
	message, err := c.client.request.encode(request)
	if err != nil {
		return nil, err
	}
	defer c.client.request.free(message)
	c.client.lastSent = time.Now()
	var number C.int64_t
	if err := try(func() C.rcl_ret_t { return C.rcl_send_request(c.client.handle, message, &number) }); err != nil {
		return nil, err
	}
	if reply != nil {
		c.client.calls[number] = reply
	}
	return func() { delete(c.client.calls, number) }, nil
}
