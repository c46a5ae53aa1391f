package outbox

import (
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// Endpoint is a publisher or a service client, shared by all who use its name in the same way.
type Endpoint struct {
	outbox *Outbox
	identity
	publisher ros.Publisher
	client    ros.Client

	users    int
	openedAt time.Duration
	linger   *ros.Timer
}

type identity struct {
	name, typeName string
	qos            ros.QoS
}

// Publisher returns an endpoint for a topic. Release it after use.
func (o *Outbox) Publisher(topic string, t *ros.MessageType, qos ros.QoS) (*Endpoint, error) {
	return o.endpoint(identity{topic, t.Name, qos}, func(e *Endpoint) (err error) {
		e.publisher, err = o.transport.Publisher(topic, t, qos)
		return err
	})
}

// Client returns an endpoint for a service. Release it after use.
func (o *Outbox) Client(service string, t *ros.ServiceType) (*Endpoint, error) {
	return o.endpoint(identity{name: service, typeName: t.Name}, func(e *Endpoint) (err error) {
		e.client, err = o.transport.Client(service, t)
		return err
	})
}

func (o *Outbox) endpoint(id identity, open func(*Endpoint) error) (_ *Endpoint, err error) {
	if id.name, err = o.transport.Resolve(id.name); err != nil {
		return nil, err
	}
	for _, e := range o.endpoints {
		if e.identity == id {
			e.users++
			e.linger.Stop()
			return e, nil
		}
	}
	e := &Endpoint{outbox: o, identity: id, users: 1, openedAt: o.loop.Now()}
	if err := open(e); err != nil {
		return nil, err
	}
	e.linger = o.loop.NewTimer(e.close)
	o.endpoints = append(o.endpoints, e)
	return e, nil
}

// Release gives the endpoint up. It stays open for a moment, for the sake of
// a last message that has to be sent again.
func (e *Endpoint) Release() {
	if e.users--; e.users == 0 {
		e.linger.After(e.outbox.discovery)
	}
}

func (e *Endpoint) close() {
	e.linger.Stop()
	if e.publisher != nil {
		e.publisher.Close()
	} else {
		e.client.Close()
	}
	e.outbox.endpoints = slices.DeleteFunc(e.outbox.endpoints, func(other *Endpoint) bool { return other == e })
}

// ready reports whether to send now. A new publisher first gives its subscribers time to find it.
func (e *Endpoint) ready() bool {
	if e.client != nil {
		return e.client.Available()
	}
	return e.qos.Latched || e.outbox.loop.Now() >= e.openedAt+e.outbox.discovery || e.publisher.Subscribers() > 0
}
