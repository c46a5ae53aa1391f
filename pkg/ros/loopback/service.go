package loopback

import (
	"fmt"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

type client struct {
	endpoint
	requestType *ros.MessageType
}

type call struct {
	request ros.Message
	reply   func(ros.Message) // nil once answered or forgotten
}

// Client implements ros.Transport.
func (n *Node) Client(service string, t *ros.ServiceType) (ros.Client, error) {
	c := &client{requestType: t.Request}
	c.address, c.Type, c.writer = address{name: service, service: true}, t.Name, true
	if err := n.join(&c.endpoint); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *client) Available() bool { return len(c.links) > 0 }

// Call reaches every server of the name, as on DDS, and the first reply counts.
func (c *client) Call(request ros.Message, reply func(ros.Message)) (func(), error) {
	request, err := c.prepare(c.requestType, request)
	if err != nil {
		return nil, err
	}
	pending := &call{request: request, reply: reply}
	for _, l := range c.links {
		l.post(Request, l.reader, func() { l.reader.serve(l, pending) })
	}
	return func() { pending.reply = nil }, nil
}

// Serve implements ros.Transport. A reply that does not fit its type is a bug,
// and has nowhere to be reported, so it panics.
func (n *Node) Serve(service string, t *ros.ServiceType, handle func(ros.Message, func(ros.Message))) (ros.Closer, error) {
	server := &endpoint{name: service, service: true}
	server.Type = t.Name
	server.serve = func(l *link, c *call) {
		handle(c.request, func(response ros.Message) {
			response, err := t.Response.Complete(response)
			if err != nil {
				panic(fmt.Sprintf("reply of %s: %v", server.name, err))
			}
			l.post(Reply, l.writer, func() {
				if reply := c.reply; reply != nil {
					c.reply = nil
					reply(response)
				}
			})
		})
	}
	if err := n.join(server); err != nil {
		return nil, err
	}
	return server, nil
}

// post sends a packet whose arrival runs deliver on the loop, if to is still listening.
func (l *link) post(kind PacketKind, to *endpoint, deliver func()) {
	network := to.node.network
	network.send(l, kind, func() {
		network.loop.Post(func() {
			if !to.silent() {
				deliver()
			}
		})
	})
}
