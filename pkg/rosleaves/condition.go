package rosleaves

import (
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/input"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/spec"
)

type conditionPlan struct {
	basics
	when, recover *formula.Formula
	ifUnknown     bool
	debounce      time.Duration
	outputs       []output
	// message is the topic that the condition reads by itself, as msg; nil if there is none.
	message *input.Definition
	topic   graphName
}

// remembers reports whether the answer depends on the past, and so must outlive the tree.
func (p *conditionPlan) remembers() bool { return p.recover != nil || p.debounce > 0 }

func (k *checker) condition(c *spec.Condition) plan {
	p := &conditionPlan{ifUnknown: c.WhenUnknown.Value == "success", debounce: c.Debounce.Value}
	var message messages
	if c.Topic.Topic.Given() || c.Type.Given() {
		p.topic = k.graphName("topic", c.Topic.Topic)
		p.message = &input.Definition{Type: k.messageType(c.Type), MaxAge: c.MaxAge.Value, QoS: qosOverride(c.QoS)}
		if p.message.Type == nil {
			return nil
		}
		message = messages{input.MessageVariable: p.message.Type}
	} else {
		k.refuse(c.MaxAge.Pos, "max_age", "only a condition with a topic has this; give it to the input")
	}
	scope := k.scope(message)
	p.recover = k.test("recover", c.Recover, scope)
	p.outputs = k.outputs(c.Outputs, scope)
	scope.History = !c.Recover.Given() && p.debounce == 0
	k.require(c.When.Pos, "when")
	if p.when = k.test("when", c.When, scope); p.when == nil {
		return nil
	}

	if p.message != nil {
		p.message.Fields = formula.Fields(input.MessageVariable, append(formulasOf(p.outputs), p.when, p.recover)...)
		p.message.Optional = !p.mayBeUnknown(func(name string) bool { return name == input.MessageVariable })
	}
	culprit := "its answer"
	mayBeUnknown := p.mayBeUnknown(func(name string) bool {
		culprit = name
		if port := k.findPort(name); port != nil {
			return port.optional
		}
		v, _ := scope.Lookup(name)
		return !v.IsInput || k.inputs[name].definition.MayBeUnknown()
	})
	if mayBeUnknown && !c.WhenUnknown.Given() {
		k.fail(k.at, "", "%s can be unknown (absent, stale or invalid), so say what the condition answers then: "+
			"when_unknown: failure if success means that all is well, when_unknown: success if it means danger", culprit)
	}
	return p
}

func (p *conditionPlan) mayBeUnknown(variable func(string) bool) bool {
	return p.when.MayBeUnknown(variable) || p.recover != nil && p.recover.MayBeUnknown(variable)
}

// condition is a node that gives its verdict's answer.
type condition struct {
	*leaf
	plan *conditionPlan
	// verdict is the one for the ports' present values; nil until they have been read.
	verdict *verdict
	// portsFollowInputs is set if a port's value can change between two ticks.
	portsFollowInputs bool

	// answer is the last one given, in the tick numbered askedIn.
	answer  bool
	askedIn uint64

	outputs []output
	// values are those of the outputs, as of the verdict's evaluation number valuesOf.
	values   []bt.Value
	valuesOf uint64
}

func (p *conditionPlan) instantiate(l *leaf, s *bt.Setup) (bt.Node, error) {
	c := &condition{leaf: l, plan: p, outputs: bindOutputs(p.outputs, s)}
	c.values = make([]bt.Value, len(c.outputs))
	l.onConnect(c.connect)
	l.mission.onClose = append(l.mission.onClose, func() { c.adopt(nil) })
	if p.message != nil && all(p.topic.ports, l.isFixed) {
		if _, err := p.topic.resolve(&l.env); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *condition) connect() error {
	if len(c.dynamic) > 0 {
		c.portsFollowInputs = slices.ContainsFunc(c.mission.Tree.Nodes()[c.info.Index].Reads, func(use bt.KeyUse) bool {
			return use.Source == bt.FromInput && c.plan.findPort(use.Attribute) != nil
		})
	}
	// The blackboard may hold the ports' values already. If not, the first tick says what is wrong.
	_, err := c.loadPorts()
	if c.plan.message != nil && (err == nil || all(c.plan.topic.ports, c.isFixed)) {
		if topic, err := c.plan.topic.resolve(&c.env); err == nil {
			if _, err := c.mission.acquire(c.plan.message, topic); err != nil {
				return err
			}
		}
	}
	if len(c.dynamic) > 0 {
		return nil
	}
	return c.followPorts()
}

// followPorts finds the verdict for the ports' values.
func (c *condition) followPorts() error {
	changed, err := c.loadPorts()
	if err != nil {
		c.adopt(nil)
	}
	if err != nil || !changed && c.verdict != nil {
		return err
	}
	next := c.verdict
	if c.plan.remembers() {
		next = c.mission.leaves.memory.recall(c.plan, c.mission.leaves, &c.env)
	} else if next == nil {
		next = newVerdict(c.plan, c.mission.leaves)
	}
	if err := next.bind(&c.env); err != nil {
		c.adopt(nil)
		return err
	}
	c.adopt(next)
	return nil
}

func (c *condition) adopt(next *verdict) {
	if next == c.verdict {
		return
	}
	if next != nil {
		next.users++
	}
	if c.verdict != nil {
		c.verdict.release()
	}
	c.verdict, c.valuesOf = next, 0
}

// Tick never answers Running.
func (c *condition) Tick() (bt.Status, error) {
	if c.verdict == nil || len(c.dynamic) > 0 {
		if err := c.followPorts(); err != nil {
			return bt.Failure, err
		}
	}
	l, v := c.mission.leaves, c.verdict
	if c.plan.when.UsesHistory {
		v.advance(c.askedIn == 0 || c.askedIn+1 < l.tick)
	} else {
		v.update()
	}
	if v.answer != c.answer && c.askedIn != 0 {
		v.reportInputs()
	}
	if c.askedIn != l.tick {
		l.asked = append(l.asked, c)
	}
	c.answer, c.askedIn = v.answer, l.tick
	if !c.answer {
		return bt.Failure, nil
	}
	return bt.Success, c.writeOutputs()
}

func (c *condition) writeOutputs() error {
	v := c.verdict
	for i := range c.outputs {
		if c.valuesOf != v.evaluations {
			c.values[i] = c.outputs[i].evaluate(&v.env)
		}
		if err := c.outputs[i].write(c.values[i]); err != nil {
			return err
		}
	}
	c.valuesOf = v.evaluations
	return nil
}

func (c *condition) wouldChange() bool {
	if c.verdict == nil || c.portsFollowInputs && c.followPorts() != nil {
		return true
	}
	c.verdict.update()
	return c.verdict.answer != c.answer
}

// Explain gives the values behind the answer.
func (c *condition) Explain() string {
	if c.verdict == nil {
		return ""
	}
	return c.verdict.explain()
}
