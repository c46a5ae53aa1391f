package scenario

import (
	"cmp"
	"maps"
	"math"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// message reads a complete message of type t from the fields in n. It returns
// nil if t is nil, for which there is already an error.
func (c *compiler) message(t *ros.MessageType, n *yaml.Node) ros.Message {
	return c.messageOver(t, nil, n)
}

// messageOver takes from base the fields that n leaves out.
func (c *compiler) messageOver(t *ros.MessageType, base ros.Message, n *yaml.Node) ros.Message {
	if t == nil {
		return nil
	}
	m := ros.Message{}
	maps.Copy(m, base)
	c.setFields(t, m, "", n)
	complete, err := t.Complete(m)
	if err != nil {
		c.errorf(cmp.Or(n, &yaml.Node{Line: c.Line}), "%v", err)
	}
	return complete
}

func (c *compiler) setFields(t *ros.MessageType, m ros.Message, prefix string, n *yaml.Node) {
	for _, p := range c.pairs(n) {
		path := prefix + p.key.Value
		field, err := t.Lookup(path)
		switch {
		case err != nil:
			c.errorf(p.key, "%v", err)
		case field.Kind == ros.Nested && field.Shape == ros.Single && p.value.Kind == yaml.MappingNode:
			c.setFields(t, m, path+".", p.value)
		default:
			if value, ok := c.fieldValue(t, field, p.value); ok {
				ros.SetPath(m, path, value)
			}
		}
	}
}

// fieldValue reads the value of a field of owner.
func (c *compiler) fieldValue(owner *ros.MessageType, field ros.Field, n *yaml.Node) (any, bool) {
	value, err := field.Convert(c.looseValue(owner, field, n))
	if err != nil {
		c.errorf(n, "%v", err)
	}
	return value, err == nil
}

// looseValue turns a scenario's shorthands into what Field.Convert accepts.
func (c *compiler) looseValue(owner *ros.MessageType, field ros.Field, n *yaml.Node) any {
	switch route := c.route(field, n); {
	case route != nil:
		list := make([]any, len(route))
		for i, stop := range route {
			list[i] = poseTypes[field.Message.Name](stop)
		}
		return list
	case field.Shape != ros.Single && n.Kind == yaml.SequenceNode:
		field.Shape = ros.Single
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			list[i] = c.looseValue(owner, field, item)
		}
		return list
	case field.Kind == ros.Nested && n.Kind == yaml.MappingNode:
		return c.message(field.Message, n)
	case n.Kind != yaml.ScalarNode:
	case field.Kind == ros.String || field.Kind == ros.WString:
		return n.Value
	case isPose(field):
		return poseTypes[field.Message.Name](c.pose(n))
	case field.Kind == ros.Nested:
		if d, err := parseDuration(n.Value); err == nil {
			return d
		}
	case owner.Constants[n.Value] != nil:
		return owner.Constants[n.Value]
	}
	return dataOf(n)
}

// blend returns a copy of a message that lies a share of the way from one to
// another. Headers without a stamp get now.
func blend(from, to any, share float64, now time.Time) any {
	if share >= 1 {
		from = to
	}
	switch a := from.(type) {
	case ros.Message:
		b := to.(ros.Message)
		m := make(ros.Message, len(a))
		for name := range a {
			m[name] = blend(a[name], b[name], share, now)
		}
		if stamp, ok := m["stamp"].(ros.Message); ok && stamp["sec"] == int64(0) && stamp["nanosec"] == int64(0) {
			m["stamp"] = ros.TimeMessage(now)
		}
		return m
	case []any:
		return blendList(a, to, func(x, y any) any { return blend(x, y, share, now) })
	case []float32:
		return blendList(a, to, func(x, y float32) float32 { return between(x, y, share) })
	case []float64:
		return blendList(a, to, func(x, y float64) float64 { return between(x, y, share) })
	case float64:
		return between(a, to.(float64), share)
	case int64:
		return a + int64(math.Round(float64(to.(int64)-a)*share))
	}
	return from
}

func blendList[T any](from []T, to any, mix func(x, y T) T) []T {
	target := to.([]T)
	if len(target) != len(from) {
		target = from
	}
	list := make([]T, len(from))
	for i := range list {
		list[i] = mix(from[i], target[i])
	}
	return list
}

func between[T float32 | float64](from, to T, share float64) T {
	if from == to || share == 0 { // infinities would give NaN
		return from
	}
	return from + (to-from)*T(share)
}
