package input

import (
	"slices"
	"sync"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/geometry"
)

// The topics of TF. They are absolute, as in tf2, and can be remapped.
const (
	TransformsTopic       = "/tf"
	StaticTransformsTopic = "/tf_static"
)

// transformsDepth is tf2's. Each message holds other transforms, so none may be dropped.
const transformsDepth = 100

// Frames' names need never repeat. Among more than manyFrames, those that no input
// depends on are forgotten once they have been silent for frameLifetime.
const (
	manyFrames    = 1000
	frameLifetime = time.Minute
)

// frames listens to TF for all the inputs that look up a transform.
type frames struct {
	store   *Store
	inputs  []*Input
	feeds   []*feed
	latest  geometry.Frames
	deliver func()
	// forgetAt is the earliest time to look for silent frames again.
	forgetAt time.Duration

	mu      sync.Mutex
	arrived []geometry.Link
}

func (f *frames) watch(in *Input) error {
	f.inputs = append(f.inputs, in)
	if len(f.inputs) > 1 {
		f.lookUp(in)
		return nil
	}
	f.latest = geometry.Frames{}
	for _, topic := range []string{TransformsTopic, StaticTransformsTopic} {
		options := feedOptions{topic: topic, typ: in.Type, fields: geometry.LinkFields, depth: transformsDepth}
		feed, err := f.store.openFeed(options, func(m ros.Message, _ arrival) { f.peek(m, topic == StaticTransformsTopic) })
		if err != nil {
			return err
		}
		f.feeds = append(f.feeds, feed)
	}
	return nil
}

func (f *frames) unwatch(in *Input) {
	f.inputs = slices.DeleteFunc(f.inputs, func(other *Input) bool { return other == in })
	if len(f.inputs) == 0 {
		for _, feed := range f.feeds {
			feed.close()
		}
		f.feeds = nil
	}
}

func (f *frames) review() {
	for _, feed := range f.feeds {
		feed.review()
	}
}

func (f *frames) peek(message ros.Message, static bool) {
	f.mu.Lock()
	before := len(f.arrived)
	f.arrived = geometry.ReadLinks(f.arrived, message)
	for i := before; static && i < len(f.arrived); i++ {
		f.arrived[i].Received = geometry.Timeless
	}
	first := before == 0 && len(f.arrived) > 0
	f.mu.Unlock()
	if first {
		f.store.loop.Deliver(f.deliver)
	}
}

func (f *frames) takeIn() {
	now := f.store.Clock.Now()
	f.mu.Lock()
	for _, link := range f.arrived {
		link.Received = max(link.Received, now)
		f.latest[link.Child] = link
	}
	f.arrived = f.arrived[:0]
	f.mu.Unlock()
	if len(f.latest) > manyFrames && now >= f.forgetAt {
		f.forgetSilent(now)
	}
	for _, in := range f.inputs {
		f.lookUp(in)
	}
}

func (f *frames) forgetSilent(now time.Duration) {
	var needed []string
	for _, in := range f.inputs {
		needed = append(needed, in.Parent, in.Child)
	}
	f.latest.Forget(now-frameLifetime, needed)
	f.forgetAt = now + frameLifetime
}

func (f *frames) lookUp(in *Input) {
	pose, received, found := f.latest.Lookup(in.Parent, in.Child)
	if !found {
		return
	}
	sample, moved := in.sample, in.pose == nil || *in.pose != pose
	if moved {
		in.pose = new(pose)
		in.env.Set(MessageVariable, pose.Message())
		sample = in.evaluate(&in.env)
	}
	in.receive(sample, moved, received)
}
