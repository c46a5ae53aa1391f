package bt

import (
	"math"
	"slices"
	"strconv"

	"github.com/bt-executor/bt_executor/pkg/bt/script"
)

// switchNode ticks the child whose case matches its variable, or else the last.
type switchNode struct {
	plain
	variable  operand
	cases     []operand
	constants script.Constants
	hasInput  bool
	chosen    int
}

// operand is a value that a Switch compares, with the number that it spells, if any.
type operand struct {
	entry    *entry // nil for a literal
	value    Value
	number   float64
	isNumber bool
}

func newSwitch(s *Setup) behavior {
	w := &switchNode{constants: s.node.tree.registry.constants}
	operandOf := func(port string) operand {
		b := s.binding(port)
		o := operand{entry: b.entry}
		o.set(b.literal, w.constants)
		w.hasInput = w.hasInput || b.entry != nil && b.entry.isInput
		return o
	}
	w.variable = operandOf("variable")
	for i := 1; i < len(s.node.children); i++ {
		w.cases = append(w.cases, operandOf("case_"+strconv.Itoa(i)))
	}
	return w
}

func (o *operand) set(v Value, constants script.Constants) {
	o.value = v
	if text, isText := v.AsText(); isText {
		if constant, ok := constants[text]; ok {
			v = constant
		} else if startsLikeNumber(text) {
			v, _ = TypeReal.Convert(v)
		}
	}
	o.number, o.isNumber = v.Number()
}

func (o *operand) refresh(constants script.Constants) {
	if o.entry != nil && o.entry.Get() != o.value {
		o.set(o.entry.Get(), constants)
	}
}

func (w *switchNode) choose() int {
	v := &w.variable
	if v.refresh(w.constants); !v.value.IsSet() || v.value.IsUnknown() {
		return len(w.cases)
	}
	for i := range w.cases {
		c := &w.cases[i]
		if c.refresh(w.constants); v.matches(c) {
			return i
		}
	}
	return len(w.cases)
}

func (o *operand) matches(c *operand) bool {
	if o.isNumber && c.isNumber {
		return math.Abs(c.number-o.number) <= script.Tolerance
	}
	// BehaviorTree.CPP knows a bool only as 0 or 1, but it has no inputs whose meaning would change.
	if on, isBool := o.value.AsBool(); isBool && o.followsInput() {
		return c.value == Text(strconv.FormatBool(on))
	}
	return c.value == o.value
}

func (o *operand) followsInput() bool { return o.entry != nil && o.entry.followsInput() }

func (w *switchNode) tick(n *node) Status {
	chosen := w.choose()
	if old := n.children[w.chosen]; chosen != w.chosen && old.running {
		old.halt(n.blame("chose another case"))
	}
	if w.chosen = chosen; w.hasInput {
		n.tree.watched = append(n.tree.watched, w)
	}
	return n.answer(n.children[chosen].tick())
}

func (w *switchNode) differs() bool {
	readsInput := w.variable.followsInput() || slices.ContainsFunc(w.cases, func(c operand) bool { return c.followsInput() })
	return readsInput && w.choose() != w.chosen
}
