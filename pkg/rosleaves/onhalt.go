package rosleaves

import (
	"fmt"
	"slices"

	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/input"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/spec"
)

// haltStepPlan is one publisher or service of an action's on_halt.
type haltStepPlan struct {
	name   string
	target *sendPlan
	// arguments has one entry for each of the target's ports; nil means its default.
	arguments []*formula.Formula
}

func (k *checker) haltSteps(steps spec.Steps) []haltStepPlan {
	var plans []haltStepPlan
	for _, step := range steps {
		target := k.haltTarget(step)
		if target == nil {
			continue
		}
		key := "on_halt." + step.Name
		p := haltStepPlan{name: step.Name, target: target}
		var names []string
		for _, port := range target.ports {
			names = append(names, port.Name)
			p.arguments = append(p.arguments, k.haltArgument(key, step, port))
		}
		for _, given := range step.Value {
			if !slices.Contains(names, given.Name) {
				k.fail(given.Pos, key, "there is no port %q%s", given.Name, suggest.DidYouMean(given.Name, names))
			}
		}
		plans = append(plans, p)
	}
	return plans
}

func (k *checker) haltTarget(step *spec.Entry[spec.Map[spec.Expression]]) *sendPlan {
	candidates := append(k.file.Publishers.Names(), k.file.Services.Names()...)
	if !slices.Contains(candidates, step.Name) {
		k.fail(step.Pos, "on_halt", "%s is not one of the publishers or services%s", step.Name, suggest.DidYouMean(step.Name, candidates))
		return nil
	}
	declared := k.leaves[slices.IndexFunc(k.leaves, func(l *declaredLeaf) bool { return l.model.ID == step.Name })]
	p, errs := declared.plan()
	if len(errs) > 0 {
		k.fail(step.Pos, "on_halt", "%w", passOn(declared.at, errs))
	}
	target, _ := p.(*sendPlan)
	return target
}

func (k *checker) haltArgument(key string, step *spec.Entry[spec.Map[spec.Expression]], port *port) *formula.Formula {
	given := step.Value.Get(port.Name)
	if given == nil {
		if port.Default == nil && !port.optional || port.Default != nil && isKey(*port.Default) {
			k.fail(step.Pos, key, "the port %s needs a value, as in on_halt: {%s: {%[1]s: …}}", port.Name, step.Name)
		}
		return nil
	}
	f := k.expression(key+"."+port.Name, given.Value, k.scope(nil))
	if f != nil && len(f.Reads) == 0 {
		if _, err := haltValue(port, f, &formula.Env{}); err != nil {
			k.fail(given.Pos, key, "%w", err)
		}
	}
	return f
}

// haltValue returns the value of one of the target's ports, from the action's own in env.
func haltValue(p *port, argument *formula.Formula, env *formula.Env) (any, error) {
	var value any = formula.Unknown{Reason: "port " + p.Name + " has no value", Unset: true}
	if argument != nil {
		value = argument.Eval(env)
	} else if p.Default != nil {
		value = *p.Default
	}
	if _, unknown := value.(formula.Unknown); unknown {
		return value, nil
	}
	value, err := p.kind.convert(value)
	if err != nil {
		return nil, &conversionError{p.Name, err}
	}
	return value, nil
}

// haltStep sends a haltStepPlan's message for one action leaf.
type haltStep struct {
	*haltStepPlan
	action *leaf
	sender *sender
	env    formula.Env
	inputs []input.Reading
}

func (p *haltStepPlan) instantiate(l *leaf) (_ *haltStep, err error) {
	s := &haltStep{haltStepPlan: p, action: l}
	var fixed []string
	for i, port := range p.target.ports {
		if argument := p.arguments[i]; argument == nil || all(argument.Reads, l.isFixed) {
			if err := s.setPort(i); err != nil {
				return nil, s.fault(err)
			}
			fixed = append(fixed, port.Name)
		}
	}
	l.acquireOnConnect(p.target.reads, &s.inputs)
	if s.sender, err = p.target.newSender(l, &s.env, func(name string) bool { return slices.Contains(fixed, name) }); err != nil {
		return nil, s.fault(err)
	}
	return s, nil
}

func (s *haltStep) fault(err error) error { return fmt.Errorf("on_halt %s: %w", s.name, err) }

func (s *haltStep) setPort(i int) error {
	port := s.target.ports[i]
	value, err := haltValue(port, s.arguments[i], &s.action.env)
	s.env.Set(port.Name, value)
	return err
}

// run queues the message. The action's ports have the values that its goal was made from.
func (s *haltStep) run() {
	l := s.action.mission.leaves
	s.action.refreshValues()
	for i := range s.target.ports {
		if err := s.setPort(i); err != nil {
			s.report(err)
			return
		}
	}
	input.Load(&s.env, s.inputs)
	s.env.SetNow(l.host.Clock.Stamp())
	item, err := s.sender.item(s.action.info.Name+" on_halt "+s.name, &s.env)
	if err != nil {
		s.report(err)
		return
	}
	item.Urgent = true
	item.Done = func(response ros.Message, err error) {
		// The outbox has logged a call that failed.
		if err == nil {
			s.report(s.target.judge(&s.env, response))
		}
	}
	l.outbox.Add(item)
}

func (s *haltStep) report(err error) {
	if err != nil {
		s.action.mission.leaves.host.Emit(journal.Event{
			Kind: journal.KindNotice, Level: journal.Error, Name: s.action.info.Name, Reason: s.fault(err).Error(),
		})
	}
}
