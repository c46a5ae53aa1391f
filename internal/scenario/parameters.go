package scenario

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/internal/plain"
)

const blackboardPrefix = "blackboard."

// ParseAssignment reads name=value or, as ROS writes it, name:=value. The value is YAML.
func ParseAssignment(text string) (name string, value any, err error) {
	name, source, ok := strings.Cut(text, "=")
	name = strings.TrimSpace(strings.TrimSuffix(name, ":"))
	if !ok || name == "" {
		return "", nil, fmt.Errorf("expected name=value, but found %q", text)
	}
	var document yaml.Node
	if yaml.Unmarshal([]byte(source), &document) == nil && len(document.Content) == 1 {
		e := expander{reader: &reader{}}
		if value, ok := parameterValue(e.expand(document.Content[0], nil, 0)); ok && e.err() == nil {
			return name, value, nil
		}
	}
	return name, source, nil
}

func (c *compiler) parameterValues(n *yaml.Node, prefix string) map[string]any {
	values := map[string]any{}
	for _, p := range c.pairs(n) {
		name := prefix + p.key.Value
		value, ok := parameterValue(p.value)
		if !ok {
			c.errorf(p.value, "%s must be a number, a text, true or false, or a list of one of these; write a pose as x;y;yaw", p.key.Value)
		}
		if name == "tree_file" && value != "" {
			value = c.path(p.value)
		}
		if key, ok := strings.CutPrefix(name, blackboardPrefix); ok {
			c.claimKey(p.key, key)
		}
		values[name] = value
	}
	return values
}

// parameterValue returns a node as one of the types that a ROS parameter can have.
func parameterValue(n *yaml.Node) (any, bool) {
	value := dataOf(n)
	list, isList := value.([]any)
	if !isList {
		return value, n.Kind == yaml.ScalarNode
	}
	if texts, ok := listOf[string](list); ok {
		return texts, true
	}
	if flags, ok := listOf[bool](list); ok {
		return flags, true
	}
	if integers, ok := listOf[int64](list); ok {
		return integers, true
	}
	for i, item := range list {
		if x, ok := plain.Number(item); ok {
			list[i] = x
		}
	}
	return listOf[float64](list)
}

func listOf[T any](list []any) ([]T, bool) {
	typed := make([]T, len(list))
	for i, item := range list {
		var ok bool
		if typed[i], ok = item.(T); !ok {
			return nil, false
		}
	}
	return typed, true
}
