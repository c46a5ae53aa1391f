package rosleaves

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/bt-executor/bt_executor/internal/plain"
	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/geometry"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/spec"
)

// port is an input port of a leaf.
type port struct {
	bt.Port
	at       spec.Pos
	kind     *portType
	optional bool
}

// portType says how a port's value becomes a variable of an expression.
type portType struct {
	tree        bt.Type
	formulaType func() (formula.Type, error)
	// convert takes text or plain data. It accepts its own results.
	convert func(any) (any, error)
}

var portTypeNames = []string{
	"bool", "int", "float", "string", "duration", "pose", "bools", "ints", "floats", "strings", "poses", "any",
}

func (k *checker) port(entry *spec.Entry[spec.Port]) *port {
	declared, key := entry.Value, "ports."+entry.Name
	typeName := declared.Type.Value
	if typeName == "" {
		typeName = typeOfDefault(declared.Default)
	}
	kind, err := k.portType(typeName)
	if err != nil {
		kind, _ = k.portType("any")
		if !entry.Flawed {
			k.fail(entry.Pos, key, "%w", err)
		}
	}
	p := &port{at: entry.Pos, kind: kind, optional: declared.Optional, Port: bt.Port{
		Name: entry.Name, Description: declared.Description.Value, Type: kind.tree, Required: !declared.Optional,
	}}
	if !declared.Default.Given() {
		return p
	}
	text := asAttribute(declared.Default)
	if !isKey(text) {
		if _, err := kind.convert(text); err != nil {
			k.fail(declared.Default.Pos, key+".default", "%w", err)
			p.Required = false
			return p
		}
	}
	p.Default = &text
	return p
}

func typeOfDefault(value spec.Data) string {
	switch v := value.Value.(type) {
	case bool:
		return "bool"
	case int64:
		return "int"
	case float64:
		return "float"
	case string:
		if !isKey(v) {
			return "string"
		}
	}
	return ""
}

// asAttribute writes a value as it would stand in XML.
func asAttribute(value spec.Data) string {
	switch v := value.Value.(type) {
	case []any, map[string]any:
		// Only a NaN cannot be written, and what is left is then refused as bad JSON.
		text, _ := json.Marshal(v)
		return "json:" + string(text)
	}
	return value.Text
}

func isKey(text string) bool {
	_, isKey := bt.KeyIn("", text)
	return isKey
}

// portType returns one value for each name, so that bt sees two ports of a type as alike.
func (c *catalog) portType(name string) (kind *portType, err error) {
	if c.portTypes[name] == nil {
		if c.portTypes[name], err = c.newPortType(name); err != nil {
			return nil, err
		}
	}
	return c.portTypes[name], nil
}

func (c *catalog) newPortType(name string) (*portType, error) {
	if _, err := strconv.ParseFloat(name, 64); err == nil || name == "true" || name == "false" {
		return nil, fmt.Errorf("a value alone is taken for the port's type; write {default: %s}", name)
	}
	switch name {
	case "bool":
		return scalarPort(bt.TypeBool, formula.Bool), nil
	case "int", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64":
		return scalarPort(bt.TypeInt, formula.Int), nil
	case "float", "double", "float32", "float64":
		return scalarPort(bt.TypeReal, formula.Float), nil
	case "string":
		return scalarPort(bt.TypeText, formula.String), nil
	case "any":
		return &portType{bt.TypeAny, fixedType(formula.Any), geometry.FromJSON}, nil
	case "duration":
		return customPort(name, fixedType(formula.Float), asSeconds), nil
	case "pose":
		return customPort(name, c.lazyMessageType(poseType), func(v any) (any, error) { return c.atlas.Pose(v) }), nil
	case "poses":
		return customPort(name, listType(c.lazyMessageType(poseType)), func(v any) (any, error) { return c.atlas.Poses(v) }), nil
	case "bools", "ints", "floats", "strings":
		return c.listPort(name, strings.TrimSuffix(name, "s"))
	case "":
		return nil, errors.New("the port needs a type")
	}
	if item, isList := strings.CutSuffix(name, "[]"); isList {
		return c.listPort(name, item)
	}
	parsed, err := ros.ParseTypeName(name, "msg")
	if err != nil || parsed.Folder != "msg" {
		return nil, fmt.Errorf("unknown type %q (there are %s, and messages such as nav_msgs/msg/Path)%s",
			name, strings.Join(portTypeNames, ", "), suggest.DidYouMean(name, portTypeNames))
	}
	return customPort(parsed.String(), c.lazyMessageType(parsed.String()), func(value any) (any, error) {
		t, err := c.types.Message(parsed.String())
		if err != nil {
			return nil, err
		}
		return c.asMessage(t, value)
	}), nil
}

func scalarPort(tree bt.Type, kind formula.Kind) *portType {
	return &portType{tree, fixedType(kind), func(value any) (any, error) {
		converted, err := tree.Convert(bt.ValueOf(value))
		return converted.Any(), err
	}}
}

func customPort(name string, formulaType func() (formula.Type, error), convert func(any) (any, error)) *portType {
	return &portType{formulaType: formulaType, convert: convert, tree: bt.CustomType(name, func(text string) (bt.Value, error) {
		if text == "" {
			return bt.Text(""), nil // which an optional port takes for no value
		}
		value, err := convert(text)
		return bt.ValueOf(value), err
	})}
}

// listPort takes a list, "json:[…]", or text with ";" between the items.
func (c *catalog) listPort(name, itemName string) (*portType, error) {
	item, err := c.portType(itemName)
	if err != nil {
		return nil, err
	}
	return customPort(name, listType(item.formulaType), func(value any) (any, error) {
		value, err := geometry.FromJSON(value)
		if err != nil {
			return nil, err
		}
		if text, ok := value.(string); ok {
			value = geometry.SplitList(text)
		}
		items, ok := plain.Items(value)
		if !ok {
			items = []any{value}
		}
		list := make([]any, len(items))
		for i := range items {
			if list[i], err = item.convert(items[i]); err != nil {
				return nil, fmt.Errorf("item %d: %w", i+1, err)
			}
		}
		return list, nil
	}), nil
}

func fixedType(kind formula.Kind) func() (formula.Type, error) {
	return func() (formula.Type, error) { return formula.Type{Kind: kind}, nil }
}

func listType(item func() (formula.Type, error)) func() (formula.Type, error) {
	return func() (formula.Type, error) {
		t, err := item()
		return formula.ListOf(t), err
	}
}

func (c *catalog) lazyMessageType(name string) func() (formula.Type, error) {
	return func() (formula.Type, error) {
		t, err := c.types.Message(name)
		if err != nil {
			return formula.Type{}, err
		}
		return formula.MessageOf(t), nil
	}
}

func asSeconds(value any) (any, error) {
	if message, ok := value.(ros.Message); ok {
		return formula.Seconds(message)
	}
	duration, err := spec.ParseDuration(fmt.Sprint(value))
	return duration.Seconds(), err
}

// asMessage makes a whole message from plain data or "json:{…}".
func (c *catalog) asMessage(t *ros.MessageType, value any) (any, error) {
	value, err := geometry.FromJSON(value)
	if err != nil {
		return nil, err
	}
	field := ros.Field{Kind: ros.Nested, Message: t}
	if value, err = c.fitPoses(field, value); err != nil {
		return nil, err
	}
	return field.Convert(value)
}
