package input

import (
	"reflect"
	"sync"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
)

// mailbox carries a topic's latest value to the loop. The value is worked out
// on the transport's goroutine, so a large message never leaves it, and however
// fast messages come, one delivery at most is waiting.
type mailbox struct {
	input     *Input
	onTheLoop func()

	mu      sync.Mutex
	env     formula.Env
	order   order
	value   any
	doubted any  // of the message that order has in doubt
	arrived bool // since the last delivery, and not only old messages
	differs bool // from the value delivered last
	posted  bool
}

func newMailbox(in *Input) *mailbox {
	m := &mailbox{input: in}
	m.onTheLoop = m.deliver
	return m
}

func (m *mailbox) peek(message ros.Message, a arrival) {
	if m.put(message, a) {
		m.input.store.loop.Deliver(m.onTheLoop)
	}
}

// put reports whether a delivery is needed.
func (m *mailbox) put(message ros.Message, a arrival) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if verdict := m.order.admit(a); verdict != repeat {
		m.env.Set(MessageVariable, message)
		if value := m.input.evaluate(&m.env); verdict == news {
			m.accept(value)
		} else {
			m.doubted = ros.Clone(value)
		}
	}
	needed := !m.posted
	m.posted = true
	return needed
}

func (m *mailbox) accept(value any) {
	m.arrived, m.doubted = true, nil
	if !reflect.DeepEqual(value, m.value) {
		m.value, m.differs = ros.Clone(value), true
	}
}

func (m *mailbox) deliver() {
	m.mu.Lock()
	value, arrived, differs := m.value, m.arrived, m.differs
	m.arrived, m.differs, m.posted = false, false, false
	m.mu.Unlock()
	switch in := m.input; {
	case arrived:
		in.receive(value, differs, in.store.Clock.Now())
	case in.sample != nil:
		// An old message shows that the sample is the latest, and makes it no younger.
		in.receive(in.sample, false, in.received)
	}
}

// review delivers the message in doubt, once the publishers show that it counts.
func (m *mailbox) review(publishers []ros.Endpoint) {
	m.mu.Lock()
	counts := m.order.review(publishers, m.input.store.loop.Now())
	if counts {
		m.accept(m.doubted)
	}
	m.mu.Unlock()
	if counts {
		m.deliver()
	}
}

// reopen is for a new feed. Unless the last value still holds, any message is news.
func (m *mailbox) reopen(holds bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !holds {
		m.order = order{}
	}
	// The old feed may have closed before the end of a publisher's stored messages.
	if m.order.doubt == behind {
		m.order.doubt = news
	}
}
