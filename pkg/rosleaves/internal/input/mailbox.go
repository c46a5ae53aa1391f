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
	value   any
	differs bool // from the value delivered last
	posted  bool
}

func newMailbox(in *Input) *mailbox {
	m := &mailbox{input: in}
	m.onTheLoop = m.deliver
	return m
}

func (m *mailbox) peek(message ros.Message) {
	if m.put(message) {
		m.input.store.loop.Deliver(m.onTheLoop)
	}
}

// put reports whether a delivery is needed.
func (m *mailbox) put(message ros.Message) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.env.Set(MessageVariable, message)
	if value := m.input.evaluate(&m.env); !reflect.DeepEqual(value, m.value) {
		m.value, m.differs = ros.Clone(value), true
	}
	needed := !m.posted
	m.posted = true
	return needed
}

func (m *mailbox) deliver() {
	m.mu.Lock()
	value, differs := m.value, m.differs
	m.differs, m.posted = false, false
	m.mu.Unlock()
	if in := m.input; in.users > 0 {
		in.receive(value, differs, in.store.Clock.Now())
	}
}
