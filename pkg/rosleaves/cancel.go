package rosleaves

import (
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/spec"
)

type cancelPlan struct {
	basics
	actionTarget
}

func (k *checker) cancel(declared *spec.Cancel) plan {
	return &cancelPlan{name: k.graphName("action", declared.Action), typ: k.actionType(declared.Type)}
}

// cancelLeaf asks a server to cancel all its goals, and runs until it answers.
type cancelLeaf struct {
	*leaf
	link     link[*action.Client]
	abandon  func() // nil unless an answer is awaited
	answered bool
	err      error
}

func (p *cancelPlan) instantiate(l *leaf, _ *bt.Setup) (bt.Node, error) {
	c := &cancelLeaf{leaf: l, link: p.link(l, nil)}
	return c, c.link.attach(l, &l.env, l.isFixed)
}

func (c *cancelLeaf) Start() (bt.Status, error) {
	if err := c.begin(); err != nil {
		return bt.Failure, err
	}
	client, err := c.link.get(&c.env)
	if err != nil {
		return c.fail(err.Error())
	}
	c.answered = false
	c.abandon = client.CancelAll(func(err error) {
		c.answered, c.err, c.abandon = true, err, nil
		c.mission.leaves.noteEnd()
	})
	return bt.Running, nil
}

func (c *cancelLeaf) Tick() (bt.Status, error) {
	switch {
	case !c.answered:
		return bt.Running, nil
	case c.err != nil:
		return c.fail(c.err.Error())
	}
	return bt.Success, nil
}

func (c *cancelLeaf) Halt() {
	if c.abandon != nil {
		c.abandon()
		c.abandon = nil
	}
}
