package rosleaves

import (
	"cmp"
	"slices"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
)

// describeValues tells the tools that check a tree what the inputs give and what the ports take.
func (c *catalog) describeValues(registry *bt.Registry) {
	for name, variable := range c.variables {
		// Whether text suits a port depends on what it says.
		if variable.IsInput && !isText(variable.Type) {
			registry.Input(name).Example = exampleOf(variable.Type, 0)
		}
	}
	for _, leaf := range c.leaves {
		for i, p := range leaf.ports {
			leaf.model.Ports[i].Check = p.check
		}
	}
}

// check refuses what portReading.load does.
func (p *port) check(value bt.Value) error {
	if p.optional && value == bt.Text("") {
		return nil
	}
	_, err := p.kind.convert(value.Any())
	return err
}

func isText(t formula.Type) bool {
	return t.Kind == formula.String || t.Kind == formula.List && isText(*t.Item)
}

// exampleOf returns a value that suits every port which some value of the type suits, or the unset
// Value if too little is known. A list of no given length has three items, since x, y and yaw are a pose.
func exampleOf(t formula.Type, length int) bt.Value {
	switch t.Kind {
	case formula.Bool:
		return bt.Bool(false)
	case formula.Int:
		return bt.Int(0)
	case formula.Float:
		return bt.Real(0)
	case formula.String:
		return bt.Text("")
	case formula.List:
		if item := exampleOf(*t.Item, 0); item.IsSet() {
			return bt.ValueOf(slices.Repeat([]any{item.Any()}, cmp.Or(length, 3)))
		}
	case formula.Message:
		if t.Message != nil {
			message := ros.Message{}
			for _, field := range t.Message.Fields {
				message[field.Name] = exampleOf(formula.FieldType(field), exampleLength(field)).Any()
			}
			return bt.ValueOf(message)
		}
	case formula.Any:
	}
	return bt.Value{}
}

func exampleLength(field ros.Field) int {
	if field.Shape == ros.FixedArray {
		return field.Length
	}
	return 1
}
