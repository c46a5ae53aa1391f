package formula

import (
	"strings"

	"github.com/bt-executor/bt_executor/pkg/journal"
)

// Explain says what decided the result, such as "battery_level 0.18 < min_level 0.2",
// or why the result is unknown.
func (f *Formula) Explain(env *Env) string { return explain(f.root, env) }

func explain(t term, env *Env) string {
	if unknown, ok := t.eval(env).(Unknown); ok {
		return unknown.Reason
	}
	return t.explain(env)
}

func (t *literal) explain(*Env) string { return "" }

func (t *variable) explain(env *Env) string {
	text := t.text + " is " + journal.Brief(t.eval(env))
	if env.Detail != nil && len(t.fields) == 0 {
		if detail := env.Detail(t.name); detail != "" {
			text += " (" + detail + ")"
		}
	}
	return text
}

func (t *supplied) explain(env *Env) string { return t.text + " is " + journal.Brief(t.eval(env)) }
func (t *isKnown) explain(env *Env) string  { return explain(t.of, env) }
func (t *negation) explain(env *Env) string { return explain(t.of, env) }

func (t *junction) explain(env *Env) string {
	for _, side := range []term{t.left, t.right} {
		if side.eval(env) == t.decisive {
			return side.explain(env)
		}
	}
	return both(t.left.explain(env), t.right.explain(env))
}

func (t *fallback) explain(env *Env) string {
	if isUnknown(t.first.eval(env)) {
		return both(explain(t.first, env), t.second.explain(env))
	}
	return t.first.explain(env)
}

func (t *choice) explain(env *Env) string {
	taken := t.then
	if t.test.eval(env) == false {
		taken = t.otherwise
	}
	return both(explain(t.test, env), explain(taken, env))
}

func (t *binding) explain(env *Env) string { return t.body.explain(env) }

func (t *comparison) explain(env *Env) string {
	operator := t.operator
	if t.eval(env) == false {
		operator = t.opposite
	}
	return t.left.withValue(env) + " " + operator + " " + t.right.withValue(env)
}

func (o operand) withValue(env *Env) string {
	value := journal.Brief(o.eval(env))
	if _, plain := o.term.(*literal); plain || value == o.text {
		return value
	}
	return o.text + " " + value
}

func (t *program) explain(env *Env) string {
	values := make([]string, len(t.operands))
	for i, operand := range t.operands {
		values[i] = operand.withValue(env)
	}
	text := t.text + " is " + journal.Brief(t.eval(env))
	if len(values) > 0 {
		text += " with " + strings.Join(values, ", ")
	}
	return text
}

func both(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + " and " + second
}
