package ros_test

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

func TestTimersFireByTimeThenInTheOrderSet(t *testing.T) {
	loop := ros.NewVirtualLoop()
	var fired []string
	note := func(name string) func() { return func() { fired = append(fired, name+"@"+loop.Now().String()) } }
	loop.After(2*time.Second, note("b"))
	loop.After(2*time.Second, note("c"))
	loop.After(time.Second, note("a"))
	loop.After(time.Second, note("stopped")).Stop()
	loop.After(time.Second, note("moved")).After(3 * time.Second)

	loop.RunFor(2 * time.Second)
	if want := []string{"a@1s", "b@2s", "c@2s"}; !slices.Equal(fired, want) {
		t.Fatalf("fired %v, want %v", fired, want)
	}
	loop.Run()
	if got := fired[len(fired)-1]; got != "moved@3s" {
		t.Errorf("last fired %s, want moved@3s", got)
	}
}

func TestEveryCanStopItself(t *testing.T) {
	loop := ros.NewVirtualLoop()
	count := 0
	var timer *ros.Timer
	timer = loop.Every(time.Second, func() {
		if count++; count == 3 {
			timer.Stop()
		}
	})
	loop.RunFor(time.Minute)
	if count != 3 || loop.Now() != time.Minute {
		t.Errorf("fired %d times by %v, want 3 by 1m", count, loop.Now())
	}
}

func TestAFloodOfPostsDoesNotStarveTimers(t *testing.T) {
	loop := ros.NewVirtualLoop()
	var flood func()
	flood = func() { loop.Post(flood) }
	flood()
	fired := false
	loop.After(0, func() { fired = true; loop.Stop() })
	loop.Run()
	if !fired {
		t.Error("the timer did not fire")
	}
}

// A lost wake-up would leave the loop asleep, and the test would time out.
func TestRealLoopRunsEveryPostFromOtherGoroutines(t *testing.T) {
	const posters, each = 4, 2000
	loop := ros.NewLoop()
	count := 0
	var group sync.WaitGroup
	for range posters {
		group.Go(func() {
			for i := range each {
				ran := make(chan struct{})
				if i%2 == 0 {
					loop.Post(func() { count++; close(ran) })
				} else {
					// The second timer is left for Run, which must hear of it.
					loop.Deliver(func() { loop.After(0, func() { loop.After(0, func() { count++; close(ran) }) }) })
				}
				<-ran
			}
		})
	}
	loop.Background(group.Wait, func() { loop.After(time.Microsecond, loop.Stop) })
	loop.Run()
	if count != posters*each {
		t.Errorf("ran %d posts, want %d", count, posters*each)
	}
}

func TestDeliverWaitsForItsTurn(t *testing.T) {
	loop := ros.NewLoop()
	var order []string
	loop.Deliver(func() {
		loop.Deliver(func() { order = append(order, "inner"); loop.Stop() })
		order = append(order, "outer")
	})
	order = append(order, "before Run")
	loop.Run()
	if want := []string{"before Run", "outer", "inner"}; !slices.Equal(order, want) {
		t.Errorf("ran %v, want %v", order, want)
	}
}
