package ros_test

import (
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
)

func TestAClockGoesOnFromWhereItStandsWhenItChangesSource(t *testing.T) {
	loop := ros.NewVirtualLoop()
	clock := ros.NewClock(loop)
	var firedAt time.Duration
	clock.NewTimer(func() { firedAt = loop.Now() }).At(3 * time.Second)
	loop.RunFor(time.Second)

	if err := clock.FollowSimulator(loopback.New(loop, msgdef.Embedded()).Node("/n", nil)); err != nil {
		t.Fatal(err)
	}
	loop.RunFor(time.Minute)
	if clock.Now() != time.Second || !clock.AwaitsSimulator() {
		t.Fatalf("with a silent simulator the clock reads %v", clock.Now())
	}
	clock.FollowLoop()
	loop.RunFor(time.Minute)
	if firedAt != 63*time.Second {
		t.Errorf("the timer fired at %v, want 1m3s", firedAt)
	}
}
