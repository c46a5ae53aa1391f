package scenario

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

const rampPeriod = 100 * time.Millisecond

// topicPlan describes a publisher. All are there from the start, so that a first message is not lost.
type topicPlan struct {
	messageType *ros.MessageType
	qos         ros.QoS
}

// topic publishes a message that moves from one value to another, and then stays there.
type topic struct {
	world     *world
	name      string
	publisher ros.Publisher
	timer     *ros.Timer
	period    time.Duration // zero while it does not repeat

	from, to    ros.Message
	began, over time.Duration
}

func (c *compiler) planTopic(subject *yaml.Node, f fields) (string, *topicPlan) {
	e, typeName := c.endpoint(subject, f["type"], inputTopic)
	if c.published[e.name] == nil {
		c.published[e.name] = &topicPlan{
			messageType: c.interfaceTypes(subject, e, typeName).sent,
			qos:         ros.QoS{Latched: e.name == "/tf_static"},
		}
	}
	return e.name, c.published[e.name]
}

func (c *compiler) publish(subject *yaml.Node, f fields) func(*world) {
	name, plan := c.planTopic(subject, f)
	plan.qos.Latched = c.flag(f["latched"]) || plan.qos.Latched
	plan.qos.BestEffort = c.flag(f["best effort"]) || plan.qos.BestEffort
	c.needs(f, "ramp to", "over")
	c.needs(f, "ramp to", "with")
	c.needs(f, "over", "ramp to")
	from := c.message(plan.messageType, f["with"])
	to := c.messageOver(plan.messageType, from, f["ramp to"])
	period, over := c.period(f["every"]), c.period(f["over"])
	if period > 0 {
		c.periods[name] = period
	}

	return func(w *world) {
		t := w.topics[name]
		t.takeFromRobot()
		t.from, t.to, t.began, t.over = from, to, w.loop.Now(), over
		if t.period = cmp.Or(period, t.period); over > 0 {
			t.period = cmp.Or(t.period, rampPeriod)
		}
		t.send()
	}
}

func (c *compiler) silence(subject *yaml.Node, f fields) func(*world) {
	name, _ := c.planTopic(subject, f)
	delete(c.periods, name)
	return func(w *world) {
		t := w.topics[name]
		t.takeFromRobot()
		t.timer.Stop()
	}
}

func (w *world) openTopics() error {
	node := w.network.Node("/scenario", nil)
	for _, name := range slices.Sorted(maps.Keys(w.published)) {
		plan := w.published[name]
		publisher, err := node.Publisher(name, plan.messageType, plan.qos)
		if err != nil {
			return err
		}
		t := &topic{world: w, name: name, publisher: publisher}
		t.timer = w.loop.NewTimer(t.send)
		w.topics[name] = t
	}
	listener := w.network.Node("/listener", nil)
	for _, name := range slices.Sorted(maps.Keys(w.overheard)) {
		if _, err := listener.Subscribe(ros.Subscription{
			Topic: name, Type: w.overheard[name],
			// Best effort hears every publisher, and the loopback loses nothing.
			QoS:     ros.QoS{BestEffort: true, Depth: mostWork},
			Receive: func(m ros.Message) { w.see(sighting{stream: messages, name: name, value: m}) },
		}); err != nil {
			return err
		}
	}
	return nil
}

// takeFromRobot makes the scenario the topic's only publisher, at the robot's rate.
func (t *topic) takeFromRobot() {
	if t.world.robot == nil {
		return
	}
	for _, own := range t.world.robot.Topics() {
		if absolute(own.Name) == t.name {
			t.world.robot.Mute(own.Name)
			t.period = cmp.Or(t.period, own.Period)
		}
	}
}

func (t *topic) send() {
	w, share := t.world, 1.0
	if t.over > 0 {
		share = float64(w.loop.Now()-t.began) / float64(t.over)
	}
	w.check(t.publisher.Publish(blend(t.from, t.to, share, w.loop.Date()).(ros.Message)))
	w.work()
	if t.period > 0 {
		t.timer.After(t.period)
	}
}
