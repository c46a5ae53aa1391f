package formula

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/vm/runtime"

	"github.com/bt-executor/bt_executor/internal/plain"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/geometry"
)

// function is one that we add to expr's own.
type function struct {
	parameters []Kind
	// optional counts the parameters at the end that may be left out.
	optional int
	result   Kind
	// fields lists what is read of the first argument, if not all of it.
	fields []string
	// call is nil for the functions that are terms of their own.
	call func(args ...any) (any, error)
}

var functions = map[string]function{
	"known":    {parameters: []Kind{Any}, result: Bool},
	"changed":  {parameters: []Kind{Any}, result: Bool},
	"entering": {result: Bool},
	"now":      {result: Float},

	"sqrt":  ofOneNumber(math.Sqrt),
	"sin":   ofOneNumber(math.Sin),
	"cos":   ofOneNumber(math.Cos),
	"hypot": ofTwoNumbers(math.Hypot),
	"atan2": ofTwoNumbers(math.Atan2),

	"seconds":       {parameters: []Kind{Message}, result: Float, call: seconds},
	"pose":          {parameters: []Kind{Float, Float, Float, String}, optional: 1, result: Message, call: pose},
	"yaw":           {parameters: []Kind{Message}, result: Float, call: yaw},
	"distance":      {parameters: []Kind{Message, Message}, result: Float, call: distance},
	"nearest_ahead": {parameters: []Kind{Message, Float}, result: Float, fields: geometry.ScanFields, call: nearestAhead},
}

// checkedSuffix keeps a function apart, for the checker, from a variable of its
// name, as in distance(a, b) < distance.
const checkedSuffix = "()"

func newConfig() *conf.Config {
	config := conf.CreateNew()
	config.Optimize = false
	config.Disabled["$env"] = true
	for name, fn := range functions {
		call := fn.call
		if call == nil {
			call = func(...any) (any, error) { return nil, fmt.Errorf("%s() does not work inside a predicate", name) }
		}
		config.Functions[name] = &builtin.Function{Name: name, Func: call}
		config.Functions[name+checkedSuffix] = &builtin.Function{
			Name: name, Validate: func(args []reflect.Type) (reflect.Type, error) { return fn.validate(name, args) },
		}
	}
	return config
}

func (fn function) validate(name string, args []reflect.Type) (reflect.Type, error) {
	if len(args) > len(fn.parameters) || len(args) < len(fn.parameters)-fn.optional {
		return nil, fmt.Errorf("%s() takes %d arguments, not %d", name, len(fn.parameters), len(args))
	}
	for i, arg := range args {
		want, got := fn.parameters[i], kindOf(arg)
		if want != got && want != Any && got != Any && (want != Float || got != Int) {
			return nil, fmt.Errorf("argument %d of %s() must be %v", i+1, name, Type{Kind: want})
		}
	}
	return goTypes[fn.result], nil
}

func ofOneNumber(f func(float64) float64) function {
	return function{parameters: []Kind{Float}, result: Float, call: func(args ...any) (any, error) {
		return f(runtime.ToFloat64(args[0])), nil
	}}
}

func ofTwoNumbers(f func(a, b float64) float64) function {
	return function{parameters: []Kind{Float, Float}, result: Float, call: func(args ...any) (any, error) {
		return f(runtime.ToFloat64(args[0]), runtime.ToFloat64(args[1])), nil
	}}
}

func seconds(args ...any) (any, error) {
	message, _ := args[0].(ros.Message)
	return Seconds(message)
}

// Seconds reads a Time or a Duration.
func Seconds(message ros.Message) (float64, error) {
	whole, ok := plain.Number(message["sec"])
	if !ok {
		return 0, errors.New("the message is neither a Time nor a Duration")
	}
	fraction, _ := plain.Number(message["nanosec"])
	return whole + fraction/1e9, nil
}

func pose(args ...any) (any, error) {
	p := geometry.Planar(runtime.ToFloat64(args[0]), runtime.ToFloat64(args[1]), runtime.ToFloat64(args[2]))
	if len(args) > 3 {
		p.Frame = fmt.Sprint(args[3])
	}
	return p.Message(), nil
}

func poseOf(value any) (geometry.Pose, error) {
	message, _ := value.(ros.Message)
	if _, isQuaternion := message["w"]; isQuaternion {
		message = ros.Message{"position": ros.Message{}, "orientation": message}
	}
	p, err := geometry.FromMessage(message)
	if err != nil {
		return p, fmt.Errorf("not a pose: %w", err)
	}
	return p, nil
}

func yaw(args ...any) (any, error) {
	p, err := poseOf(args[0])
	return p.Yaw(), err
}

func distance(args ...any) (any, error) {
	a, err := poseOf(args[0])
	if err != nil {
		return nil, err
	}
	b, err := poseOf(args[1])
	if err != nil {
		return nil, err
	}
	return geometry.Distance(a, b)
}

func nearestAhead(args ...any) (any, error) {
	scan, _ := args[0].(ros.Message)
	nearest, err := geometry.NearestAhead(scan, runtime.ToFloat64(args[1]))
	return decimal(nearest), err
}
