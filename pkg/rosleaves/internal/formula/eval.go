package formula

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/expr-lang/expr/vm"
	"github.com/expr-lang/expr/vm/runtime"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// Unknown is the value of what cannot be told.
type Unknown struct {
	Reason string
	// Unset means that nobody gave a value, as opposed to a value that is bad or
	// missing. Only ??, ?: and let pass it on: what is computed from it is missing.
	Unset bool
}

// Env holds the values of the variables, and the memory that an evaluation
// needs. The zero value is ready; use it on one goroutine at a time.
type Env struct {
	values  map[string]any
	machine vm.VM
	// Detail, if set, tells why a variable is true or false, or returns "".
	Detail func(variable string) string
}

// Set gives a variable its value: plain data, or Unknown.
func (e *Env) Set(name string, value any) {
	if e.values == nil {
		e.values = map[string]any{}
	}
	e.values[name] = value
}

// Get returns what Set was given.
func (e *Env) Get(name string) any { return e.values[name] }

// SetNow supplies now().
func (e *Env) SetNow(now time.Time) { e.Set("now()", float64(now.UnixNano())/1e9) }

// SetEntering supplies entering().
func (e *Env) SetEntering(entering bool) { e.Set("entering()", entering) }

// SetChanged supplies changed(variable).
func (e *Env) SetChanged(variable string, changed bool) { e.Set("changed("+variable+")", changed) }

// Eval returns plain data or Unknown. NaN, nil and an error at run time are Unknown.
// A map or a slice in the result may be shared with a variable.
func (f *Formula) Eval(env *Env) any { return f.root.eval(env) }

// Test evaluates a formula that is true or false. If it is neither, unknown says why.
func (f *Formula) Test(env *Env) (holds bool, unknown *Unknown) {
	value := truth(f.root, env)
	if unknown, ok := value.(Unknown); ok {
		return false, new(unknown)
	}
	return value == true, nil
}

// term is a part of an expression.
type term interface {
	eval(*Env) any
	// explain says how the term came by its value, with the values of its parts.
	explain(*Env) string
	mayBeUnknown(variable func(string) bool) bool
}

func isUnknown(value any) bool {
	_, unknown := value.(Unknown)
	return unknown
}

// missing is the result of computing with an Unknown.
func missing(operand any) any {
	if unknown := operand.(Unknown); unknown.Unset {
		return Unknown{Reason: unknown.Reason}
	}
	return operand
}

// truth evaluates a term to a bool or Unknown.
func truth(t term, env *Env) any {
	switch value := t.eval(env); value.(type) {
	case bool:
		return value
	case Unknown:
		return missing(value)
	default:
		return Unknown{Reason: fmt.Sprintf("%v is neither true nor false", value)}
	}
}

// settle gives a result one of the types of a message's fields.
func settle(value any, text string) any {
	switch v := value.(type) {
	case nil:
		return Unknown{Reason: text + " has no value"}
	case float64:
		if math.IsNaN(v) {
			return Unknown{Reason: text + " is NaN"}
		}
	case float32:
		return settle(decimal(float64(v)), text)
	case time.Duration:
		return v.Seconds()
	case int, int8, int16, int32:
		return reflect.ValueOf(v).Int()
	case uint8, uint16, uint32:
		return int64(reflect.ValueOf(v).Uint())
	}
	return value
}

// decimal returns the number that a float32 was written as, so that a level
// sent as 0.7 is not below a limit of 0.7.
func decimal(wide float64) float64 {
	if wide == math.Trunc(wide) {
		return wide
	}
	var buffer [32]byte
	number, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], wide, 'g', -1, 32)), 64)
	return number
}

type literal struct{ value any }

func (t *literal) eval(*Env) any                       { return t.value }
func (t *literal) mayBeUnknown(func(string) bool) bool { return isUnknown(t.value) }

// variable is a variable, or a field of one.
type variable struct {
	text, name string
	fields     []string
	single     bool
}

func (t *variable) eval(env *Env) any {
	value := env.values[t.name]
	for _, field := range t.fields {
		if isUnknown(value) {
			return missing(value)
		}
		message, _ := value.(ros.Message)
		if value = message[field]; value == nil {
			return Unknown{Reason: t.text + " does not exist"}
		}
	}
	if wide, ok := value.(float64); ok && t.single {
		value = decimal(wide)
	}
	return settle(value, t.text)
}

func (t *variable) mayBeUnknown(variable func(string) bool) bool { return variable(t.name) }

// supplied is a call whose answer the Env holds.
type supplied struct{ text string }

func (t *supplied) eval(env *Env) any                   { return settle(env.values[t.text], t.text) }
func (t *supplied) mayBeUnknown(func(string) bool) bool { return false }

type isKnown struct{ of term }

func (t *isKnown) eval(env *Env) any                   { return !isUnknown(t.of.eval(env)) }
func (t *isKnown) mayBeUnknown(func(string) bool) bool { return false }

type negation struct{ of term }

func (t *negation) eval(env *Env) any {
	value := truth(t.of, env)
	if isUnknown(value) {
		return value
	}
	return value == false
}

func (t *negation) mayBeUnknown(variable func(string) bool) bool { return t.of.mayBeUnknown(variable) }

// junction is && or ||. One side with the decisive value settles it, whatever the other is.
type junction struct {
	left, right term
	decisive    bool
}

func (t *junction) eval(env *Env) any {
	left := truth(t.left, env)
	if left == t.decisive {
		return left
	}
	right := truth(t.right, env)
	if right != t.decisive && isUnknown(left) {
		return left
	}
	return right
}

func (t *junction) mayBeUnknown(variable func(string) bool) bool {
	return t.left.mayBeUnknown(variable) || t.right.mayBeUnknown(variable)
}

// fallback is ??.
type fallback struct{ first, second term }

func (t *fallback) eval(env *Env) any {
	if value := t.first.eval(env); !isUnknown(value) {
		return value
	}
	return t.second.eval(env)
}

func (t *fallback) mayBeUnknown(variable func(string) bool) bool {
	return t.first.mayBeUnknown(variable) && t.second.mayBeUnknown(variable)
}

// choice is ?:. An unknown test does not matter when both branches agree.
type choice struct{ test, then, otherwise term }

func (t *choice) eval(env *Env) any {
	test := truth(t.test, env)
	switch test {
	case true:
		return t.then.eval(env)
	case false:
		return t.otherwise.eval(env)
	}
	if then := t.then.eval(env); reflect.DeepEqual(then, t.otherwise.eval(env)) {
		return then
	}
	return test
}

func (t *choice) mayBeUnknown(variable func(string) bool) bool {
	return t.test.mayBeUnknown(variable) || t.then.mayBeUnknown(variable) || t.otherwise.mayBeUnknown(variable)
}

// binding is let.
type binding struct {
	name        string
	value, body term
}

func (t *binding) eval(env *Env) any {
	env.Set(t.name, t.value.eval(env))
	return t.body.eval(env)
}

func (t *binding) mayBeUnknown(variable func(string) bool) bool {
	return t.body.mayBeUnknown(func(name string) bool {
		if name == t.name {
			return t.value.mayBeUnknown(variable)
		}
		return variable(name)
	})
}

// operand is a term with its text.
type operand struct {
	text string
	term
}

type comparator struct {
	holds    func(a, b any) bool
	opposite string
}

var comparators = map[string]comparator{
	"==": {runtime.Equal, "!="},
	"!=": {func(a, b any) bool { return !runtime.Equal(a, b) }, "=="},
	"<":  {runtime.Less, ">="},
	"<=": {runtime.LessOrEqual, ">"},
	">":  {runtime.More, "<="},
	">=": {runtime.MoreOrEqual, "<"},
}

type comparison struct {
	comparator
	operator    string
	left, right operand
}

func (t *comparison) eval(env *Env) (result any) {
	left := t.left.eval(env)
	if isUnknown(left) {
		return missing(left)
	}
	right := t.right.eval(env)
	if isUnknown(right) {
		return missing(right)
	}
	// expr's comparisons panic on operands of different kinds, which an untyped port can bring.
	defer func() {
		if problem := recover(); problem != nil {
			result = Unknown{Reason: fmt.Sprint(problem)}
		}
	}()
	return t.holds(left, right)
}

func (t *comparison) mayBeUnknown(variable func(string) bool) bool {
	return t.left.mayBeUnknown(variable) || t.right.mayBeUnknown(variable)
}

// program is a part that expr runs, once all its operands are known.
type program struct {
	text     string
	code     *vm.Program
	operands []operand
	// testsItems is set if it has a predicate, which would take a dead sensor's list for one with nothing bad in it.
	testsItems bool
}

func (t *program) eval(env *Env) any {
	for _, operand := range t.operands {
		value := operand.eval(env)
		if isUnknown(value) {
			return missing(value)
		}
		if t.testsItems && (onlyNaN[float32](value) || onlyNaN[float64](value)) {
			return Unknown{Reason: "every item of " + operand.text + " is NaN"}
		}
		env.Set(operand.text, value)
	}
	value, err := env.machine.Run(t.code, env.values)
	if err != nil {
		return Unknown{Reason: t.text + ": " + message(err)}
	}
	return settle(value, t.text)
}

func onlyNaN[T float32 | float64](value any) bool {
	list, _ := value.([]T)
	return len(list) > 0 && !slices.ContainsFunc(list, func(item T) bool { return !math.IsNaN(float64(item)) })
}

func (t *program) mayBeUnknown(variable func(string) bool) bool {
	return slices.ContainsFunc(t.operands, func(o operand) bool { return o.mayBeUnknown(variable) })
}
