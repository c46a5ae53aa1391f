package bt

import (
	"fmt"
	"math"
	"time"
)

// durationPort is a port that holds a length of time.
type durationPort struct {
	name   string
	reader PortReader[float64]
	unit   time.Duration // 0 for a frequency in hertz
}

func newDurationPort(s *Setup, port string, unit time.Duration) durationPort {
	p := durationPort{s.binding(port).port.Name, Reader[float64](s, port), unit}
	if _, isFixed := s.Literal(port); isFixed {
		amount, _ := p.reader.Get()
		if _, err := p.duration(amount); err != nil {
			s.failEach(err)
		}
	}
	return p
}

func (p *durationPort) duration(amount float64) (time.Duration, error) {
	nanoseconds := amount * float64(p.unit)
	if p.unit == 0 {
		nanoseconds = float64(time.Second) / amount
	}
	if !(amount >= 0) {
		return 0, fmt.Errorf("%s cannot be %v", p.name, amount)
	}
	if nanoseconds >= math.MaxInt64 {
		return math.MaxInt64, nil
	}
	return time.Duration(nanoseconds + 0.5), nil
}

func (p *durationPort) read(n *node) time.Duration {
	d, err := p.duration(need(n, p.reader))
	if err != nil {
		panic(n.fault(err))
	}
	return d
}

// timed is what the nodes that wait have in common.
type timed struct {
	plain
	length durationPort
	timer  timer
}

func newTimed(s *Setup, port string, unit time.Duration) timed {
	return timed{length: newDurationPort(s, port, unit), timer: timer{node: s.node}}
}

type sleep struct{ timed }

func (s *sleep) tick(n *node) Status {
	if !n.running {
		s.timer.setIn(s.length.read(n))
	}
	if s.timer.due() {
		return n.answer(Success)
	}
	return n.answer(Running)
}

type delay struct{ timed }

func (d *delay) tick(n *node) Status {
	if !n.running {
		d.timer.setIn(d.length.read(n))
	} else if child := n.children[0]; child.running || d.timer.due() {
		return n.answer(child.tick())
	}
	return n.answer(Running)
}

type timeout struct {
	timed
	limit   time.Duration
	expired bool
}

func newTimeout(s *Setup) behavior {
	t := &timeout{timed: newTimed(s, "msec", time.Millisecond)}
	t.timer.fire = func(n *node) {
		t.expired = true
		n.haltChildren(n.blame("timed out"))
	}
	return t
}

func (t *timeout) tick(n *node) Status {
	if !n.running {
		t.limit, t.expired = t.length.read(n), false
		if t.limit > 0 {
			t.timer.setIn(t.limit)
		} else {
			t.timer.cancel()
		}
	}
	if t.expired {
		return n.answer(Failure)
	}
	return n.answer(n.children[0].tick())
}

func (t *timeout) explain(*node) string {
	if t.expired {
		return fmt.Sprint("timed out after ", t.limit)
	}
	return ""
}

// throttle lets its child start at most once in a period, counted from the child's last success.
type throttle struct {
	timed
	waitFirst PortReader[bool]
	otherwise statusPort
	counting  bool
	since     time.Duration
}

func newThrottle(s *Setup) behavior {
	return &throttle{timed: newTimed(s, "period", time.Second), waitFirst: Reader[bool](s, "wait_first"), otherwise: newStatusPort(s, "else")}
}

func (t *throttle) tick(n *node) Status {
	now, child := n.tree.now, n.children[0]
	if !t.counting && need(n, t.waitFirst) {
		t.counting, t.since = true, n.tree.firstTick
	}
	if t.counting && !child.running {
		if left := t.length.read(n) - max(now-t.since, 0); left > 0 {
			t.timer.setIn(left)
			return n.answer(t.otherwise.read(n))
		}
	}
	s := child.tick()
	if s == Success {
		t.counting, t.since = true, now
	}
	return n.answer(s)
}
