package ros

import "time"

// Clock is the time that the mission lives in: it drives ticks, tree timers and
// the age of data. It follows the Loop's steady time, or a simulator's /clock.
// It never runs backwards. Use it only on the Loop.
//
// Deadlines on the network belong on the Loop's own time, so that a paused
// simulator cannot hang them.
type Clock struct {
	loop   *Loop
	timers timerQueue
	alarm  *Timer // on the loop, for the earliest of timers

	offset time.Duration // from the loop's time, while not simulated

	simulator Closer // the /clock subscription, or nil
	simNow    time.Duration
	simStamp  time.Time // the last /clock message; zero before the first
}

// NewClock returns a clock that follows the loop's steady time.
func NewClock(loop *Loop) *Clock {
	c := &Clock{loop: loop}
	c.timers = timerQueue{now: c.Now, onSet: c.setAlarm}
	c.alarm = loop.NewTimer(func() {
		c.timers.fireOne()
		c.setAlarm()
	})
	return c
}

// Now is the time that has passed on this clock.
func (c *Clock) Now() time.Duration {
	if c.simulator != nil {
		return c.simNow
	}
	return c.loop.Now() + c.offset
}

// Stamp is ROS time, for the headers of messages. It can jump.
func (c *Clock) Stamp() time.Time {
	switch {
	case c.simulator == nil:
		return c.loop.Date()
	case c.simStamp.IsZero():
		return time.Unix(0, 0)
	default:
		return c.simStamp
	}
}

// AwaitsSimulator reports whether the clock follows /clock and has heard nothing there.
func (c *Clock) AwaitsSimulator() bool { return c.simulator != nil && c.simStamp.IsZero() }

// NewTimer returns a timer on this clock that is not yet set.
func (c *Clock) NewTimer(fire func()) *Timer { return c.timers.newTimer(fire) }

// FollowSimulator makes the clock advance only as the /clock topic does.
func (c *Clock) FollowSimulator(transport Transport) error {
	if c.simulator != nil {
		return nil
	}
	clockType, err := transport.Types().Message("rosgraph_msgs/msg/Clock")
	if err != nil {
		return err
	}
	subscription, err := transport.Subscribe(Subscription{
		Topic:   "/clock",
		Type:    clockType,
		QoS:     QoS{BestEffort: true, Depth: 1},
		Receive: c.advance,
	})
	if err != nil {
		return err
	}
	c.simNow, c.simStamp, c.simulator = c.Now(), time.Time{}, subscription
	c.setAlarm()
	return nil
}

// FollowLoop returns the clock to steady time, from where it stands.
func (c *Clock) FollowLoop() {
	if c.simulator == nil {
		return
	}
	c.simulator.Close()
	c.offset, c.simulator = c.simNow-c.loop.Now(), nil
	c.setAlarm()
}

// advance counts only steps forward. When the simulator is reset, timers keep
// what they had left and data keeps its age.
func (c *Clock) advance(m Message) {
	fields := m["clock"].(Message)
	stamp := time.Unix(fields["sec"].(int64), fields["nanosec"].(int64))
	if !c.simStamp.IsZero() {
		c.simNow += max(stamp.Sub(c.simStamp), 0)
	}
	c.simStamp = stamp
	c.setAlarm()
}

func (c *Clock) setAlarm() {
	when, ok := c.timers.next()
	switch {
	case ok && c.simulator == nil:
		c.alarm.At(when - c.offset)
	case ok && when <= c.simNow:
		c.alarm.After(0)
	default:
		c.alarm.Stop()
	}
}
