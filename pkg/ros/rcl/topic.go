//go:build ros

package rcl

// #include "shim.h"
import "C"

import (
	"runtime"
	"sync"
	"time"
	"unsafe"

	"github.com/tiiuae/rclgo/pkg/rclgo"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

const (
	// leaseTime is a little more than DDS takes to give up on a dead peer.
	leaseTime = 25 * time.Second
	// ackWait is how long a closing node waits to hear that its last messages arrived.
	ackWait = 100 * time.Millisecond
	// slowPeek is the longest that a topic's messages may keep all others waiting. A small one can take half that on a cold core.
	slowPeek = 500 * time.Microsecond
)

type publisher struct {
	*endpoint
	layout *layout
	made   *rclgo.Publisher
	handle *C.rcl_publisher_t
}

// Publisher implements ros.Transport.
func (n *Node) Publisher(topic string, t *ros.MessageType, qos ros.QoS) (ros.Publisher, error) {
	l, support, err := installed.topic(t.Name)
	if err != nil {
		return nil, err
	}
	p := &publisher{layout: l}
	if p.endpoint, err = n.newEndpoint(address{name: topic}, l.Name); err != nil {
		return nil, err
	}
	p.made, err = p.create(func() (*rclgo.Publisher, error) {
		return n.node.NewPublisher(topic, support, &rclgo.PublisherOptions{Qos: profile(qos)})
	})
	if err != nil {
		return nil, err
	}
	p.handle = handleOf[C.rcl_publisher_t](p.made, "rcl_publisher_t")
	p.opened(p.leave)
	return p, nil
}

func (p *publisher) Publish(m ros.Message) error {
	if p.closed {
		return errClosed
	}
	message, err := p.layout.encode(m)
	if err != nil {
		return err
	}
	defer p.layout.free(message)
	p.lastSent = time.Now()
	return p.send(message)
}

func (p *publisher) send(message unsafe.Pointer) error {
	return try(func() C.rcl_ret_t { return C.rcl_publish(p.handle, message, nil) })
}

func (p *publisher) Subscribers() (count int) {
	if !p.closed {
		_ = tryGo(func() (err error) { // a count that cannot be read is 0
			count, err = p.made.GetSubscriptionCount()
			return err
		})
	}
	return count
}

// leave lets the last messages arrive first, off the loop. Ending the publisher
// sooner would lose them on Fast DDS, and block on Cyclone.
func (p *publisher) leave() {
	n := p.node
	if p.graceLeft() <= 0 && p.acknowledged(0) {
		n.dispose(p.made)
		return
	}
	n.farewells.Go(func() {
		for range leaseTime / ackWait {
			last := n.closed.Load()
			if p.acknowledged(ackWait) || last {
				break
			}
		}
		time.Sleep(p.graceLeft())
		n.destroy(p.made)
	})
}

func (p *publisher) acknowledged(wait time.Duration) bool {
	return try(func() C.rcl_ret_t {
		return C.rcl_publisher_wait_for_all_acked(p.handle, C.rcl_duration_value_t(wait))
	}) == nil
}

type subscription struct {
	*endpoint
	inbox inbox
	info  *C.rmw_message_info_t // of the message in the inbox

	taking sync.Mutex
	handle *C.rcl_subscription_t // nil once closed
}

// Subscribe implements ros.Transport. Each Peek has a goroutine of its own, so
// that a large message holds up no other.
func (n *Node) Subscribe(config ros.Subscription) (ros.Closer, error) {
	l, support, err := installed.topic(config.Type.Name)
	if err != nil {
		return nil, err
	}
	projection, err := l.Project(config.Fields)
	if err != nil {
		return nil, err
	}
	s := &subscription{info: new(C.rmw_message_info_t)}
	if s.endpoint, err = n.newEndpoint(address{name: config.Topic}, l.Name); err != nil {
		return nil, err
	}
	made, err := s.create(func() (*rclgo.Subscription, error) {
		return n.node.NewSubscription(config.Topic, support, &rclgo.SubscriptionOptions{Qos: profile(config.QoS)}, nil)
	})
	if err != nil {
		return nil, err
	}
	s.handle = handleOf[C.rcl_subscription_t](made, "rcl_subscription_t")
	bell, err := newBell(func(b *C.bt_bell) C.rcl_ret_t { return C.bt_watch_subscription(s.handle, b) })
	if err != nil {
		n.destroy(made)
		return nil, err
	}
	s.inbox = newInbox(l.project(projection))
	s.opened(func() {
		bell.close()
		s.taking.Lock()
		s.handle = nil
		s.taking.Unlock()
		n.dispose(made)
		if config.Peek == nil {
			s.inbox.close()
		}
	})
	if config.Peek != nil {
		go s.peek(bell, config.QoS.HistoryDepth(), config.Peek)
		return s, nil
	}
	bell.serve(n.loop, s.endpoint, func() bool {
		taken := s.take()
		if taken {
			config.Receive(s.inbox.empty())
		}
		return taken
	})
	return s, nil
}

func (s *subscription) take() bool {
	s.taking.Lock()
	defer s.taking.Unlock()
	return s.handle != nil && s.inbox.fill(func() C.rcl_ret_t { return C.rcl_take(s.handle, s.inbox.message, s.info, nil) })
}

func (s *subscription) origin() ros.Origin {
	return ros.Origin{Publisher: *(*ros.PublisherID)(unsafe.Pointer(&s.info.publisher_gid.data)), Sent: int64(s.info.source_timestamp)}
}

func (s *subscription) peek(bell *bell, depth int, look func(ros.Message, ros.Origin)) {
	defer s.inbox.close()
	view := ros.Message{}
	for slow := true; bell.wait() > 0; {
		// The thread that woke for this message was the one that watched for ticks and all
		// other messages. Yielding starts another, which costs more than a small message does.
		if slow {
			runtime.Gosched()
		}
		began := time.Now()
		// DDS holds no more than depth messages, and one that comes meanwhile rings again.
		for taken := 0; taken < depth && s.take(); taken++ {
			look(s.inbox.read(s.inbox.message, view, true), s.origin())
			s.inbox.clear()
		}
		slow = time.Since(began) > slowPeek
	}
}
