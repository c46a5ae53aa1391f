package input

import (
	"fmt"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
)

// evaluate returns the value for the variables in env, or formula.Unknown.
// Any goroutine may call it, with an env of its own.
func (in *Input) evaluate(env *formula.Env) any {
	if discredited := in.discredited.Load(); discredited != nil {
		return *discredited
	}
	value := env.Get(MessageVariable)
	if in.Value != nil {
		value = in.Value.Eval(env)
	}
	if _, unknown := value.(formula.Unknown); unknown || in.Valid == nil {
		return value
	}
	env.Set(ValueVariable, value)
	defer env.Set(ValueVariable, nil)
	valid, unknown := in.Valid.Test(env)
	if unknown != nil {
		return *unknown
	}
	if valid {
		return value
	}
	reason := fmt.Sprintf("%s is not valid (%s)", journal.Brief(value), in.Valid.Source)
	if !in.showsWrongScale(env) {
		return in.withHint(reason)
	}
	discredited := in.withHint(reason + " and shows a wrong scale, so no value counts until the node restarts")
	in.discredited.Store(&discredited)
	return discredited
}

func (d *Definition) showsWrongScale(env *formula.Env) bool {
	if d.WrongScale == nil {
		return false
	}
	holds, _ := d.WrongScale.Test(env)
	return holds
}

func (d *Definition) withHint(reason string) formula.Unknown {
	if d.Hint != "" {
		reason += "; " + d.Hint
	}
	return formula.Unknown{Reason: reason}
}
