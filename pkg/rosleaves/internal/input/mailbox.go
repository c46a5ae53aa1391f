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
	if m.order.admit(a) {
		m.arrived = true
		m.env.Set(MessageVariable, message)
		if value := m.input.evaluate(&m.env); !reflect.DeepEqual(value, m.value) {
			m.value, m.differs = ros.Clone(value), true
		}
	}
	needed := !m.posted
	m.posted = true
	return needed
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

// review reports whether the publishers' stored messages are needed again.
func (m *mailbox) review(publishers []ros.Endpoint) (again bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.order.review(publishers, m.input.store.loop.Now())
}

// forget makes any message news.
func (m *mailbox) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.order = order{}
}
