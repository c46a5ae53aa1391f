package rosleaves

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bt-executor/bt_executor/internal/plain"
	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/input"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/spec"
)

const (
	transformsType = "tf2_msgs/msg/TFMessage"
	poseType       = "geometry_msgs/msg/PoseStamped"
)

// declaredInput has either a definition or faults, once it has been checked.
type declaredInput struct {
	// definition serves scripts and ports, and view the files' own expressions.
	// The two differ for a whole message, of which view takes only the fields that readers name.
	definition, view *input.Definition
	readers          []*formula.Formula
	errs             []*spec.Error
}

// narrowViews is called once all that can read an input has been checked.
func (c *catalog) narrowViews() {
	for name, declared := range c.inputs {
		if view := declared.view; view != declared.definition {
			parts := [][]string{
				formula.Fields(name, declared.readers...),
				formula.Fields(input.MessageVariable, view.Valid, view.WrongScale),
				formula.Fields(input.ValueVariable, view.Valid, view.WrongScale),
			}
			if all(parts, func(fields []string) bool { return fields != nil }) {
				view.Fields = append([]string{}, slices.Concat(parts...)...)
			}
		}
	}
	c.complete = true
}

// declareInput checks an input, after those that it is derived from.
func (c *catalog) declareInput(entry *spec.Entry[spec.Input]) {
	if c.inputs[entry.Name] != nil {
		return
	}
	c.claim(entry.Name, entry.Pos)
	declared := &declaredInput{}
	c.inputs[entry.Name] = declared
	c.variables[entry.Name] = formula.Variable{Err: fmt.Errorf("the input %s depends on itself", entry.Name)}

	k := c.checker(entry.Name, entry.Pos)
	var variable formula.Variable
	if entry.Flawed {
		k.errs = append(k.errs, entry.Errorf("%w", errReported))
	} else {
		declared.definition, variable = k.input(&entry.Value)
	}
	if len(k.errs) > 0 {
		declared.definition, declared.errs = nil, k.errs
		variable = formula.Variable{Err: passOn(entry.Pos, k.errs)}
		c.report(entry.Pos, k.errs)
	}
	declared.view = declared.definition
	if d := declared.definition; d != nil && d.Topic != "" && (d.Value == nil || d.Value.Source == input.MessageVariable) {
		declared.view = new(*d)
	}
	c.variables[entry.Name] = variable
}

// topicOf returns an input's topic keys, with those of its same_topic_as where it gives none.
func topicOf(inputs spec.Map[spec.Input], in *spec.Input) spec.Topic {
	if !in.SameTopicAs.Given() {
		return in.Topic
	}
	own, other := in.Topic, inputs.Get(in.SameTopicAs.Value)
	if other == nil {
		return own
	}
	theirs := other.Value.Topic
	if own.Topic.Given() {
		// With a topic of its own, it borrows only what it is sure to need.
		theirs.QoS = spec.QoS{}
	}
	return spec.Topic{
		Topic: cmp.Or(own.Topic, theirs.Topic), Type: cmp.Or(own.Type, theirs.Type),
		MaxAge: cmp.Or(own.MaxAge, theirs.MaxAge), QoS: cmp.Or(own.QoS, theirs.QoS),
	}
}

func (k *checker) input(in *spec.Input) (*input.Definition, formula.Variable) {
	topic := topicOf(k.file.Inputs, in)
	d := &input.Definition{Name: k.name, Hint: in.Hint.Value, MaxAge: topic.MaxAge.Value}
	variable := formula.Variable{IsInput: true}
	var scope *formula.Scope
	switch other := in.SameTopicAs; {
	case in.TF != spec.Transform{}:
		scope = k.transformInput(in, d)
	case topic.Topic.Given():
		scope = k.topicInput(topic, d)
		variable.Origin = d.Type
	case other.Given():
		k.fail(other.Pos, "same_topic_as", "%s is not an input with a topic%s", other.Value, suggest.DidYouMean(other.Value, k.file.Inputs.Names()))
	case topic.Type.Given() || !in.Value.Given():
		k.fail(k.at, "", "an input needs a topic, a tf, or a value made from other inputs")
	default:
		scope = k.derivedInput(in)
	}
	if scope == nil {
		return nil, variable
	}

	variable.Type = scope.Variables[input.MessageVariable].Type
	if d.Value = k.expression("value", in.Value, scope); d.Value != nil {
		variable.Type = d.Value.Type
	} else if in.Value.Given() {
		variable.Type = formula.Type{}
	}
	scope.Variables[input.ValueVariable] = formula.Variable{Type: variable.Type}
	d.Valid = k.test("valid", in.Valid, scope)
	d.WrongScale = k.test("wrong_scale", in.WrongScale, scope)
	if !in.Valid.Given() && !in.WrongScale.Shipped {
		k.refuse(in.WrongScale.Pos, "wrong_scale", "it tests the values that are not valid, so it needs the key valid")
	}
	d.Sources = k.reads
	if d.Value != nil {
		d.Fields = formula.Fields(input.MessageVariable, d.Value, d.Valid, d.WrongScale)
	}
	if in.Initial.Given() {
		var err error
		if d.Initial, err = k.initialValue(in.Initial, variable.Type); err != nil {
			k.fail(in.Initial.Pos, "initial", "%w", err)
		}
		d.Optional = true
	}
	return d, variable
}

func (k *checker) topicInput(topic spec.Topic, d *input.Definition) *formula.Scope {
	d.Topic, d.QoS = k.graphName("topic", topic.Topic).text, qosOverride(topic.QoS)
	if d.Type = k.messageType(topic.Type); d.Type == nil {
		return nil
	}
	return k.scope(messages{input.MessageVariable: d.Type})
}

func (k *checker) transformInput(in *spec.Input, d *input.Definition) *formula.Scope {
	k.refuse(in.Topic.Topic.Pos, "topic", "an input has a topic or a tf, not both")
	k.refuse(in.Type.Pos, "type", "a transform is always a "+poseType)
	k.require(in.TF.Parent.Pos, "tf.parent")
	k.require(in.TF.Child.Pos, "tf.child")
	d.Parent, d.Child = in.TF.Parent.Value, in.TF.Child.Value
	d.Type = k.messageType(spec.Text{Value: transformsType, Pos: k.at})
	pose := k.messageType(spec.Text{Value: poseType, Pos: k.at})
	if d.Type == nil || pose == nil {
		return nil
	}
	return k.scope(messages{input.MessageVariable: pose})
}

func (k *checker) derivedInput(in *spec.Input) *formula.Scope {
	const why = "only an input with a topic or a tf has this; give it to the inputs that this one reads"
	k.refuse(in.MaxAge.Pos, "max_age", why)
	k.refuse(in.Initial.Pos, "initial", why)
	for _, name := range slices.Concat(formula.Names(in.Value.Value), formula.Names(in.Valid.Value), formula.Names(in.WrongScale.Value)) {
		if source := k.inputEntries[name]; source != nil {
			k.declareInput(source)
		}
	}
	k.visibleInputs = k.variables
	return k.scope(nil)
}

func (k *checker) initialValue(initial spec.Data, t formula.Type) (any, error) {
	if t.Message != nil {
		return k.asMessage(t.Message, initial.Value)
	}
	var got formula.Kind
	switch initial.Value.(type) {
	case bool:
		got = formula.Bool
	case int64, uint64:
		got = formula.Int
	case float64:
		got = formula.Float
	case string:
		got = formula.String
	case []any:
		got = formula.List
	default:
		got = formula.Message
	}
	switch {
	case t.Kind == formula.Float && got == formula.Int:
		number, _ := plain.Number(initial.Value)
		return number, nil
	case t.Kind != got && t.Kind != formula.Any:
		return nil, fmt.Errorf("%v is not %v, as the input's value is", initial.Value, t)
	}
	return initial.Value, nil
}
