package input

import (
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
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

// review settles the message in doubt, once the publishers show what it is.
func (m *mailbox) review(publishers []ros.Endpoint) {
	in := m.input
	if !m.mu.TryLock() {
		return // the loop must not wait for a large message, and another review will come
	}
	counts, refused := m.order.review(publishers, in.store.loop.Now())
	old, present := m.order.doubted, m.order.present
	if counts {
		m.accept(m.doubted)
	}
	m.mu.Unlock()
	if counts {
		m.deliver()
	}
	if refused {
		reason := fmt.Sprintf("ignored a stored message that is dated %v before the present value; if it is new, its sender's clock is behind",
			time.Duration(present.Sent-old.Sent).Round(time.Millisecond))
		in.store.Emit(journal.Event{Kind: journal.KindNotice, Level: journal.Warning, Name: "topic " + in.origin, Reason: reason})
	}
}

// lapse lets the message that gave the last value count once more.
func (m *mailbox) lapse() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.order.lapsed = true
}
