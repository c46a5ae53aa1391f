package rosleaves

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/outbox"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/spec"
)

const (
	responseVariable = "response"
	successField     = "success"
	serviceTimeout   = 10 * time.Second
)

// sendPlan is the plan of a publisher or, if service is set, of a service leaf.
type sendPlan struct {
	basics
	name    graphName
	message template
	qos     ros.QoS

	service *ros.ServiceType
	timeout time.Duration
	success *formula.Formula
	outputs []output
}

func (k *checker) publisher(declared *spec.Publisher) plan {
	p := &sendPlan{name: k.graphName("topic", declared.Topic), qos: qosOverride(declared.QoS).Apply(ros.QoS{})}
	if t := k.messageType(declared.Type); t != nil {
		p.message = k.template("message", declared.Message, t)
	}
	return p
}

func (k *checker) service(declared *spec.Service) plan {
	p := &sendPlan{name: k.graphName("service", declared.Service), timeout: cmp.Or(declared.Timeout.Value, serviceTimeout)}
	if p.service = k.find(declared.Type, "srv", k.types.Service); p.service != nil {
		p.message = k.template("request", declared.Request, p.service.Request)
		scope := k.scope(messages{responseVariable: p.service.Response})
		scope.Clock = true
		p.outputs = k.outputs(declared.Outputs, scope)
		p.success = k.successTest(declared.Success, responseVariable, p.outputs, scope)
	}
	return p
}

// successTest compiles the test of a response or a result. Without one, an answer that says
// whether it worked, as a Trigger's does, is believed, unless an output leaves that to the tree.
func (k *checker) successTest(written spec.Expression, answer string, outputs []output, scope *formula.Scope) *formula.Formula {
	if written.Given() {
		return k.test("success", written, scope)
	}
	field, err := scope.Variables[answer].Type.Message.Lookup(successField)
	passedOn := formula.Fields(answer, formulasOf(outputs)...)
	if err != nil || formula.FieldType(field).Kind != formula.Bool || passedOn == nil || slices.Contains(passedOn, successField) {
		return nil
	}
	return k.test("success", spec.Expression{Value: answer + "." + successField, Pos: k.at}, scope)
}

// sender makes the items of a sendPlan, for a leaf of its own or for an action's on_halt.
type sender struct {
	plan *sendPlan
	link link[*outbox.Endpoint]
}

// newSender checks what the XML settles. isFixed says which of env's variables those are.
func (p *sendPlan) newSender(l *leaf, env *formula.Env, isFixed func(string) bool) (*sender, error) {
	s := &sender{plan: p}
	s.link = link[*outbox.Endpoint]{name: p.name, close: (*outbox.Endpoint).Release, open: func(name string) (*outbox.Endpoint, error) {
		if p.service != nil {
			return l.mission.leaves.outbox.Client(name, p.service)
		}
		return l.mission.leaves.outbox.Publisher(name, p.message.typ, p.qos)
	}}
	return s, cmp.Or(s.link.attach(l, env, isFixed), p.message.tryFixed(env, isFixed))
}

func (s *sender) item(leafName string, env *formula.Env) (*outbox.Item, error) {
	message, err := s.plan.message.complete(env)
	if err != nil {
		return nil, err
	}
	endpoint, err := s.link.get(env)
	return &outbox.Item{To: endpoint, Leaf: leafName, Message: message, Timeout: s.plan.timeout}, err
}

// judge returns why a response is not a success, or nil.
func (p *sendPlan) judge(env *formula.Env, response ros.Message) error {
	env.Set(responseVariable, response)
	if p.success == nil {
		return nil
	}
	if passed, _ := p.success.Test(env); passed {
		return nil
	}
	return fmt.Errorf("%s, in the response %s", p.success.Explain(env), journal.Brief(response))
}

func (p *sendPlan) instantiate(l *leaf, s *bt.Setup) (bt.Node, error) {
	sender, err := p.newSender(l, &l.env, l.isFixed)
	if p.service == nil {
		return &publisherLeaf{l, sender}, err
	}
	return &serviceLeaf{leaf: l, sender: sender, outputs: bindOutputs(p.outputs, s)}, err
}

// publisherLeaf succeeds as soon as its message is queued.
type publisherLeaf struct {
	*leaf
	sender *sender
}

func (p *publisherLeaf) Tick() (bt.Status, error) {
	if err := p.begin(); err != nil {
		return bt.Failure, err
	}
	item, err := p.sender.item(p.info.Name, &p.env)
	if err != nil {
		return p.fail(err.Error())
	}
	p.mission.leaves.outbox.Add(item)
	return bt.Success, nil
}

// serviceLeaf runs until the response comes.
type serviceLeaf struct {
	*leaf
	sender  *sender
	outputs []output

	// call is the request under way. It is nil after a pause that came before it could leave.
	call     *outbox.Item
	answered bool
	response ros.Message
	err      error
}

func (s *serviceLeaf) Start() (bt.Status, error) {
	if err := s.begin(); err != nil {
		return bt.Failure, err
	}
	call, err := s.sender.item(s.info.Name, &s.env)
	if err != nil {
		return s.fail(err.Error())
	}
	call.Done = func(response ros.Message, err error) {
		if s.call == call {
			s.answered, s.response, s.err = true, response, err
			s.mission.leaves.noteEnd()
		}
	}
	s.call, s.answered = call, false
	s.mission.leaves.outbox.Add(call)
	return bt.Running, nil
}

func (s *serviceLeaf) Tick() (bt.Status, error) {
	switch {
	case s.call == nil:
		return s.Start()
	case !s.answered:
		return bt.Running, nil
	}
	if s.call = nil; s.err != nil {
		return s.fail(s.err.Error())
	}
	s.refreshValues()
	refusal := s.sender.plan.judge(&s.env, s.response)
	if err := s.writeOutputs(s.outputs); err != nil {
		return bt.Failure, err
	}
	if refusal != nil {
		return s.fail(s.sender.link.openName + ": " + refusal.Error())
	}
	return bt.Success, nil
}

// Pause lets a request that has left run on, so that it is not sent twice.
func (s *serviceLeaf) Pause() {
	if s.call != nil && s.mission.leaves.outbox.Withdraw(s.call) {
		s.call = nil
	}
}

func (s *serviceLeaf) Halt() {
	s.Pause()
	s.call = nil
}
