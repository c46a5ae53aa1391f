package scenario

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/internal/plain"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// numberTolerance is relative, and lets a number pass through a float32.
const numberTolerance = 1e-6

// pattern reports whether a value is as a scenario describes it.
type pattern func(value any) bool

var comparisons = []string{"above", "below", "contains"}

// messagePattern matches the messages of type t that have the fields in n.
// If t is nil, any field may be named.
func (c *compiler) messagePattern(t *ros.MessageType, n *yaml.Node) pattern {
	var parts []pattern
	for _, p := range c.pairs(n) {
		var inner pattern
		if t == nil {
			inner = c.untypedPattern(p.value)
		} else if field, err := t.Lookup(p.key.Value); err == nil {
			inner = c.fieldPattern(t, field, p.value)
		} else {
			c.errorf(p.key, "%v", err)
		}
		parts = append(parts, func(value any) bool {
			m, _ := value.(ros.Message)
			field, ok := fieldAt(m, p.key.Value)
			return ok && inner(field)
		})
	}
	return all(parts)
}

// fieldAt is ros.GetPath, but a blackboard key may itself have dots.
func fieldAt(m ros.Message, path string) (any, bool) {
	if value, ok := m[path]; ok {
		return value, true
	}
	return ros.GetPath(m, path)
}

// firstName returns the name that a path such as poses[0].header starts with.
func firstName(path string) string {
	name, _, _ := strings.Cut(strings.ReplaceAll(path, "[", "."), ".")
	return name
}

func (c *compiler) fieldPattern(owner *ros.MessageType, field ros.Field, n *yaml.Node) pattern {
	switch route := c.route(field, n); {
	case route != nil:
		return listPattern(route, posePattern)
	case field.Shape != ros.Single && n.Kind == yaml.SequenceNode:
		field.Shape = ros.Single
		return listPattern(n.Content, func(item *yaml.Node) pattern { return c.fieldPattern(owner, field, item) })
	case field.Shape != ros.Single:
		c.errorf(n, "%s is a list: write [...], or name an element as %[1]s[0]", field.Name)
		return nil
	case n.Kind == yaml.MappingNode && field.Kind == ros.Nested:
		return c.messagePattern(field.Message, n)
	case n.Kind == yaml.MappingNode && (field.Kind == ros.String || field.Kind == ros.WString):
		return c.comparison(n, "contains")
	case n.Kind == yaml.MappingNode && field.Kind != ros.Bool:
		return c.comparison(n, "above", "below")
	case isPose(field):
		return posePattern(c.pose(n))
	}
	want, _ := c.fieldValue(owner, field, n)
	return func(value any) bool { return equal(value, want) }
}

// untypedPattern is for the blackboard and for ports, where a value is often
// still the text that the XML gave. Its mistakes are for shapes to find.
func (c *compiler) untypedPattern(n *yaml.Node) pattern {
	switch {
	case n.Kind == yaml.SequenceNode:
		return listPattern(n.Content, c.untypedPattern)
	case isComparison(n):
		return c.comparison(n, comparisons...)
	case n.Kind == yaml.MappingNode:
		return c.messagePattern(nil, n)
	}
	want, catalog := dataOf(n), c.catalog
	if _, isText := want.(string); !isText {
		return func(value any) bool { return value == any(n.Value) || equal(asNumber(value), asNumber(want)) }
	}
	wantedPose, poseError := catalog.parsePose(n.Value)
	return func(value any) bool {
		text, isText := value.(string)
		switch {
		case isText && text == n.Value:
			return true
		case poseError != nil:
			return false
		case isText:
			got, err := catalog.parsePose(text)
			return err == nil && wantedPose.admits(got)
		}
		return posePattern(wantedPose)(value)
	}
}

// isComparison reports whether n is a mapping with a comparison among its keys.
func isComparison(n *yaml.Node) bool {
	for entry := range slices.Chunk(n.Content, 2) {
		if n.Kind == yaml.MappingNode && slices.Contains(comparisons, entry[0].Value) {
			return true
		}
	}
	return false
}

// asNumber is numberInText, and also turns true and false into 1 and 0, as scripts keep them.
func asNumber(value any) any {
	switch value {
	case true:
		return 1
	case false:
		return 0
	}
	return numberInText(value)
}

func (c *compiler) comparison(n *yaml.Node, allowed ...string) pattern {
	f := c.fields(n, "a comparison", allowed...)
	if len(n.Content) == 0 {
		c.errorf(n, "an empty comparison matches anything; it takes %s", listed(allowed))
	}
	var parts []pattern
	bound := func(n *yaml.Node, sign float64) float64 {
		if n == nil {
			return math.Inf(int(-sign))
		}
		limit := c.number(n)
		parts = append(parts, func(value any) bool {
			x, ok := plain.Number(numberInText(value))
			return ok && sign*x > sign*limit
		})
		return limit
	}
	if bound(f["above"], 1) >= bound(f["below"], -1) {
		c.errorf(n, "no number is %s", flow(n))
	}
	if part := c.text(f["contains"]); part != "" {
		parts = append(parts, func(value any) bool {
			text, _ := value.(string)
			return strings.Contains(text, part)
		})
	}
	return all(parts)
}

func listPattern[T any](items []T, element func(T) pattern) pattern {
	parts := []pattern{func(value any) bool {
		list := reflect.ValueOf(value)
		return list.Kind() == reflect.Slice && list.Len() == len(items)
	}}
	for i, item := range items {
		inner := element(item)
		parts = append(parts, func(value any) bool { return inner(reflect.ValueOf(value).Index(i).Interface()) })
	}
	return all(parts)
}

func all(parts []pattern) pattern {
	return func(value any) bool {
		return !slices.ContainsFunc(parts, func(part pattern) bool { return !part(value) })
	}
}

func equal(got, want any) bool {
	x, isNumber := plain.Number(got)
	y, wantsNumber := plain.Number(want)
	switch {
	case !isNumber || !wantsNumber:
		return reflect.DeepEqual(got, want)
	case !reflect.ValueOf(got).CanFloat() || math.IsInf(y, 0):
		return x == y
	case math.IsNaN(y):
		return math.IsNaN(x)
	case y == math.Trunc(y) && math.Abs(y) > 1/numberTolerance:
		return x == y // a count or a stamp, where the tolerance would be more than 1
	default:
		return math.Abs(x-y) <= numberTolerance*max(math.Abs(y), numberTolerance)
	}
}

// numberInText returns the number that a text spells, and any other value as it is.
func numberInText(value any) any {
	if text, ok := value.(string); ok {
		if x, err := strconv.ParseFloat(text, 64); err == nil {
			return x
		}
	}
	return value
}
