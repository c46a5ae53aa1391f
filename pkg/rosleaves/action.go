package rosleaves

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/spec"
)

const (
	feedbackVariable = "feedback"
	resultVariable   = "result"
)

// actionTarget is the action that a leaf talks to.
type actionTarget struct {
	name  graphName
	typ   *ros.ActionType
	group string
}

// link returns a hold on a client, which is given to opened when it is made.
func (t *actionTarget) link(l *leaf, opened func(*action.Client)) link[*action.Client] {
	return link[*action.Client]{name: t.name, close: (*action.Client).Close, open: func(name string) (*action.Client, error) {
		leaves, group := l.mission.leaves, t.group
		if group == "" {
			group = leaves.groupOf(name)
		}
		client, err := leaves.host.Goals.Client(name, t.typ.Name, group)
		if err == nil && opened != nil {
			opened(client)
		}
		return client, err
	}}
}

// groupOf returns the group that some leaf gives the action, or "". An action
// moves the same thing whichever leaf calls it.
func (l *Leaves) groupOf(action string) string {
	transport := l.host.Transport
	if l.groups == nil {
		l.groups = map[string]string{}
		for _, entry := range l.catalog.file.Actions {
			declared := &entry.Value
			if name, err := transport.Resolve(defaultName(declared.Action.Value, declared.Ports)); err == nil {
				l.groups[name] = cmp.Or(l.groups[name], declared.Group.Value)
			}
		}
	}
	name, _ := transport.Resolve(action) // the client will report a bad name
	return l.groups[name]
}

type actionPlan struct {
	basics
	actionTarget
	declared *spec.Action
	goal     template
	success  *formula.Formula
	outputs  []output
	onHalt   []haltStepPlan
}

func (k *checker) action(declared *spec.Action) plan {
	p := &actionPlan{declared: declared, onHalt: k.haltSteps(declared.OnHalt)}
	p.actionTarget = actionTarget{k.graphName("action", declared.Action), k.actionType(declared.Type), declared.Group.Value}
	if p.typ == nil {
		return nil
	}
	p.goal = k.template("goal", declared.Goal, p.typ.Goal)
	scope := k.scope(messages{resultVariable: p.typ.Result, feedbackVariable: p.typ.Feedback})
	scope.Clock = true
	p.outputs = k.outputs(declared.Outputs, scope)
	p.success = k.successTest(declared.Success, resultVariable, p.outputs, scope)
	return p
}

// actionLeaf runs while its goal does.
type actionLeaf struct {
	*leaf
	plan   *actionPlan
	link   link[*action.Client]
	onHalt []*haltStep

	// feedbackOutputs are written while the goal runs, and resultOutputs when it ends.
	feedbackOutputs, resultOutputs []output
	// readsFeedback and feedbackFields say what to subscribe to.
	readsFeedback  bool
	feedbackFields []string

	// goal is nil while the leaf is idle or paused. sent holds its fields.
	goal    *action.Goal
	sent    ros.Message
	outcome *action.Outcome
	// updated is set once the goal has been replaced in this run.
	updated bool
	// freshFeedback is set while the Env has feedback that the outputs have not.
	freshFeedback bool
}

func (p *actionPlan) instantiate(l *leaf, s *bt.Setup) (bt.Node, error) {
	a := &actionLeaf{leaf: l, plan: p}
	outputs := bindOutputs(p.outputs, s)
	for _, o := range outputs {
		if reads(o.value, feedbackVariable) && !reads(o.value, resultVariable) {
			a.feedbackOutputs = append(a.feedbackOutputs, o)
		} else {
			a.resultOutputs = append(a.resultOutputs, o)
		}
	}
	formulas := append(formulasOf(outputs), p.success)
	a.readsFeedback = slices.ContainsFunc(formulas, func(f *formula.Formula) bool { return reads(f, feedbackVariable) })
	a.feedbackFields = formula.Fields(feedbackVariable, formulas...)
	a.link = p.link(l, func(client *action.Client) {
		if a.readsFeedback {
			client.WantFeedback(a.feedbackFields...)
		}
	})
	err := cmp.Or(a.link.attach(l, &l.env, l.isFixed), p.goal.tryFixed(&l.env, l.isFixed))
	for i := range p.onHalt {
		step, problem := p.onHalt[i].instantiate(l)
		a.onHalt, err = append(a.onHalt, step), cmp.Or(err, problem)
	}
	return a, err
}

func reads(f *formula.Formula, variable string) bool {
	return f != nil && slices.Contains(f.Reads, variable)
}

func (a *actionLeaf) Start() (bt.Status, error) {
	if err := a.begin(); err != nil {
		return bt.Failure, err
	}
	return a.send()
}

func (a *actionLeaf) send() (bt.Status, error) {
	fields, err := a.plan.goal.fill(&a.env)
	if err != nil {
		return a.fail("cannot make the goal: " + err.Error())
	}
	client, err := a.link.get(&a.env)
	if err != nil {
		return a.fail(err.Error())
	}
	declared := a.plan.declared
	request := action.Request{
		Goal: fields, Leaf: a.info.Name, Unrepeatable: declared.Unrepeatable, FeedbackFields: a.feedbackFields,
		ServerTimeout: declared.ServerTimeout.Value, FeedbackTimeout: declared.FeedbackTimeout.Value,
		OnEnd: func(outcome action.Outcome) {
			a.outcome = &outcome
			a.mission.leaves.noteEnd()
		},
	}
	if a.readsFeedback {
		request.OnFeedback = func(feedback ros.Message) {
			a.env.Set(feedbackVariable, feedback)
			a.freshFeedback = true
		}
	}
	a.env.Set(feedbackVariable, formula.Unknown{Reason: "there was no feedback"})
	a.goal, a.sent = client.Send(request), fields
	a.outcome, a.updated, a.freshFeedback = nil, false, false
	return bt.Running, nil
}

func (a *actionLeaf) Tick() (bt.Status, error) {
	if a.goal == nil {
		return a.resume()
	}
	if a.freshFeedback {
		a.freshFeedback = false
		if err := a.writeOutputs(a.feedbackOutputs); err != nil {
			return bt.Failure, err
		}
	}
	switch {
	case a.outcome != nil:
		return a.finish(*a.outcome)
	case a.plan.declared.UpdateGoal:
		return a.updateGoal()
	}
	return bt.Running, nil
}

// resume sends the goal that a pause interrupted.
func (a *actionLeaf) resume() (bt.Status, error) {
	if a.plan.declared.Unrepeatable {
		return a.fail("a pause interrupted the goal, and it is declared unrepeatable")
	}
	if a.plan.declared.UpdateGoal {
		return a.Start()
	}
	a.refreshValues()
	return a.send()
}

func (a *actionLeaf) updateGoal() (bt.Status, error) {
	if changed, err := a.load(); err != nil || !changed {
		return bt.Running, err
	}
	// The time stays as it was until the fields are known to differ, or a stamp would make them.
	fields, err := a.plan.goal.fill(&a.env)
	if err == nil && !reflect.DeepEqual(fields, a.sent) {
		a.setNow()
		if a.sent, err = a.plan.goal.fill(&a.env); err == nil {
			a.goal.Replace(a.sent)
			a.updated = true
		}
	}
	if err != nil {
		a.stop("its fields have become unknown")
		return a.fail("cannot update the goal: " + err.Error())
	}
	return bt.Running, nil
}

func (a *actionLeaf) finish(outcome action.Outcome) (bt.Status, error) {
	a.goal = nil
	if a.wasCutShort(outcome) {
		a.makeSafe()
	}
	a.refreshValues()
	if outcome.Result != nil {
		a.env.Set(resultVariable, outcome.Result)
		if err := a.writeOutputs(a.resultOutputs); err != nil {
			return bt.Failure, err
		}
	}
	name, success := a.link.openName, a.plan.success
	switch {
	case outcome.Status != journal.GoalSucceeded:
		return a.fail(cmp.Or(outcome.Reason, name+": the goal was "+outcome.Status))
	case outcome.Result == nil && (success != nil || len(a.resultOutputs) > 0):
		return a.fail(name + ": the goal succeeded, but its result, which this leaf needs, was lost")
	case success != nil:
		if passed, _ := success.Test(&a.env); !passed {
			return a.fail(fmt.Sprintf("%s: %s, in the result %s", name, success.Explain(&a.env), journal.Brief(outcome.Result)))
		}
	}
	return bt.Success, nil
}

// wasCutShort reports whether the server did not end its work in order, so that the
// hardware may still be on: the goal was lost, or cancelled because its update failed.
func (a *actionLeaf) wasCutShort(outcome action.Outcome) bool {
	neverRan := outcome.Status == journal.GoalRejected || outcome.Status == journal.GoalDropped
	return outcome.Status == journal.GoalLost || a.updated && neverRan
}

// Pause cancels the goal, unless it has ended: then the next tick gives its outcome.
func (a *actionLeaf) Pause() {
	if a.outcome == nil || a.wasCutShort(*a.outcome) {
		a.stop("the tree was paused")
	}
}

func (a *actionLeaf) Halt() { a.stop("the leaf was halted") }

func (a *actionLeaf) stop(reason string) {
	if a.goal != nil {
		a.goal.Cancel(reason)
		a.goal = nil
		a.makeSafe()
	}
}

func (a *actionLeaf) makeSafe() {
	for _, step := range a.onHalt {
		step.run()
	}
}
