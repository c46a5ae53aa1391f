package ros

import (
	"testing"
	"time"
)

func TestALazyTimerFollowsOtherWork(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		name  string
		ticks []time.Duration
		want  time.Duration
	}{
		{"alone, it waits out its slack", nil, 600 * ms},
		{"it is never early", []time.Duration{499 * ms}, 600 * ms},
		{"it follows the last tick in its slack", []time.Duration{450 * ms, 520 * ms, 590 * ms, 660 * ms}, 590 * ms},
	} {
		loop := NewVirtualLoop()
		var firedAt, tickedAt time.Duration
		lazy := loop.NewLazyTimer(func() { firedAt = loop.Now() })
		lazy.slack = lazySlack // as on a real loop
		lazy.At(500 * ms)
		for _, when := range c.ticks {
			loop.After(when, func() {
				if tickedAt = loop.Now(); tickedAt == firedAt {
					t.Errorf("%s: it came ahead of the tick at %v", c.name, tickedAt)
				}
			})
		}
		if loop.Run(); firedAt != c.want {
			t.Errorf("%s: it fired at %v, want %v", c.name, firedAt, c.want)
		}
	}
}
