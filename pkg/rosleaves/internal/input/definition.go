// Package input keeps the latest values of topics and transforms, and of
// expressions over them, and knows when and why each is unknown.
package input

import (
	"slices"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
)

// The variables of an input's own expressions.
const (
	MessageVariable = "msg"
	ValueVariable   = "value"
)

// Definition says where an input's value comes from: a topic, a transform, or
// other inputs. It does not change once it is in use.
type Definition struct {
	// Name is empty for the topic that a condition reads by itself.
	Name string

	Topic string
	// Type is that of the topic or, for a transform, TFMessage.
	Type *ros.MessageType
	// Fields is as in ros.Subscription.
	Fields []string
	QoS    QoS

	Parent, Child string

	Sources []*Definition

	// Value is nil for the message itself, and Valid if every value is.
	Value, Valid *formula.Formula
	// WrongScale, if not nil, picks the invalid values that discredit all later ones.
	WrongScale *formula.Formula
	Hint       string
	// MaxAge is zero for a value that lasts.
	MaxAge time.Duration
	// Initial, if not nil, is the value until the first message.
	Initial any
	// Optional is set when a tree does well without any message, so that it need not wait for one.
	Optional bool
}

// QoS overrides what the publishers would suggest. Nil leaves a policy to them.
type QoS struct {
	BestEffort, Latched *bool
	Depth               int
}

// Apply returns q with the overrides in place.
func (o QoS) Apply(q ros.QoS) ros.QoS {
	if o.BestEffort != nil {
		q.BestEffort = *o.BestEffort
	}
	if o.Latched != nil {
		q.Latched = *o.Latched
	}
	if o.Depth > 0 {
		q.Depth = o.Depth
	}
	return q
}

// isDerived reports whether the value comes from other inputs.
func (d *Definition) isDerived() bool { return d.Type == nil }

// isTransform reports whether the value comes from TF.
func (d *Definition) isTransform() bool { return d.Child != "" }

// MayBeUnknown reports whether the input can be without a value.
func (d *Definition) MayBeUnknown() bool {
	switch {
	case d.Valid != nil:
		return true
	case d.isDerived():
		return d.Value.MayBeUnknown(func(name string) bool {
			return slices.ContainsFunc(d.Sources, func(s *Definition) bool { return s.Name == name && s.MayBeUnknown() })
		})
	}
	// A number can be NaN.
	return d.Initial == nil || d.MaxAge > 0 || d.Value != nil && d.Value.Type.Kind == formula.Float
}
