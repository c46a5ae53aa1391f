//go:build !linux

package ros

import "time"

// sleeper blocks the loop's goroutine until a deadline or a wake-up.
type sleeper struct {
	timer *time.Timer
	woken chan struct{}
}

func newSleeper() *sleeper {
	return &sleeper{timer: time.NewTimer(forever), woken: make(chan struct{}, 1)}
}

// sleep returns after d, or sooner if wake was called since the last sleep.
func (s *sleeper) sleep(d time.Duration) {
	s.timer.Reset(d)
	select {
	case <-s.timer.C:
	case <-s.woken:
	}
}

func (s *sleeper) wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}
