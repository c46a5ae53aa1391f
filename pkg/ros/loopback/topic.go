package loopback

import (
	"slices"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

type publisher struct {
	endpoint
	messageType *ros.MessageType
	id          ros.PublisherID
}

type sample struct {
	ros.Message
	ros.Origin
}

// Publisher implements ros.Transport.
func (n *Node) Publisher(topic string, t *ros.MessageType, qos ros.QoS) (ros.Publisher, error) {
	qos.Depth = qos.HistoryDepth()
	p := &publisher{messageType: t}
	p.name, p.Type, p.QoS, p.writer = topic, t.Name, qos, true
	if err := n.join(&p.endpoint); err != nil {
		return nil, err
	}
	copy(p.id[:], p.ID)
	return p, nil
}

func (p *publisher) Subscribers() int { return len(p.links) }

func (p *publisher) Publish(m ros.Message) error {
	m, err := p.prepare(p.messageType, m)
	if err != nil {
		return err
	}
	network := p.node.network
	network.lastSent = max(network.lastSent+1, network.loop.Date().UnixNano())
	sent := sample{m, ros.Origin{Publisher: p.id, Sent: network.lastSent}}
	if p.QoS.Latched {
		p.history = keepLast(p.history, sent, p.QoS.Depth)
	}
	for _, l := range p.links {
		l.publish(sent)
	}
	return nil
}

// publish shares m among its readers, who may not change it.
func (l *link) publish(m sample) {
	l.writer.node.network.send(l, Publication, func() { l.reader.receive(m) })
}

func keepLast(queue []sample, m sample, depth int) []sample {
	if len(queue) == depth {
		queue = slices.Delete(queue, 0, 1)
	}
	return append(queue, m)
}

type subscription struct {
	endpoint
	whole, projection *ros.MessageType // the same for the whole message
	callback          func(ros.Message, ros.Origin)
	queue             []sample
}

// Subscribe implements ros.Transport. Peek runs on the loop, as Receive does.
func (n *Node) Subscribe(config ros.Subscription) (ros.Closer, error) {
	projection, err := config.Type.Project(config.Fields)
	if err != nil {
		return nil, err
	}
	s := &subscription{whole: config.Type, projection: projection, callback: config.Peek}
	if config.Peek == nil {
		s.callback = func(m ros.Message, _ ros.Origin) { config.Receive(m) }
	}
	s.name, s.Type, s.QoS = config.Topic, config.Type.Name, config.QoS
	deliver := s.deliver
	s.receive = func(m sample) {
		if len(s.queue) < s.QoS.HistoryDepth() {
			n.Loop().Post(deliver)
		}
		s.queue = keepLast(s.queue, m, s.QoS.HistoryDepth())
	}
	if err := n.join(&s.endpoint); err != nil {
		return nil, err
	}
	// DDS sends a publisher's history only over a reliable link.
	if s.QoS.Latched && !s.QoS.BestEffort {
		for _, l := range s.links {
			for _, m := range l.writer.history {
				l.publish(m)
			}
		}
	}
	return s, nil
}

func (s *subscription) deliver() {
	m := s.queue[0]
	s.queue = slices.Delete(s.queue, 0, 1)
	if s.silent() {
		return
	}
	s.callback(project(s.projection, s.whole, m.Message), m.Origin)
}

// project returns the fields of m, which is a whole, that part has. It copies only what is cut down.
func project(part, whole *ros.MessageType, m ros.Message) ros.Message {
	if part == whole {
		return m
	}
	projected, all := make(ros.Message, len(part.Fields)), whole.Fields
	for i := range part.Fields {
		f := &part.Fields[i]
		for all[0].Name != f.Name { // a projection keeps the order
			all = all[1:]
		}
		switch v := m[f.Name].(type) {
		case ros.Message:
			projected[f.Name] = project(f.Message, all[0].Message, v)
		case []any:
			items := make([]any, len(v))
			for i, item := range v {
				items[i] = project(f.Message, all[0].Message, item.(ros.Message))
			}
			projected[f.Name] = items
		default:
			projected[f.Name] = v
		}
	}
	return projected
}
