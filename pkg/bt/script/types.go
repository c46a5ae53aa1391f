package script

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Type is the type of a port or an entry. The zero Type takes any value. Types compare with ==.
type Type struct{ spec *typeSpec }

type typeSpec struct {
	name  string
	kind  Kind // KindObject for a custom type
	parse func(text string) (Value, error)
}

// The built-in types.
var (
	TypeAny  = Type{}
	TypeBool = Type{&typeSpec{"bool", KindBool, parseBool}}
	TypeInt  = Type{&typeSpec{"int", KindInt, parseInt}}
	TypeReal = Type{&typeSpec{"double", KindReal, parseReal}}
	TypeText = Type{&typeSpec{"string", KindText, nil}}
)

// CustomType returns a type whose text is read by parse, or kept if parse is nil.
// Values other than text pass as they are.
func CustomType(name string, parse func(text string) (Value, error)) Type {
	return Type{&typeSpec{name, KindObject, parse}}
}

// String returns the type's name as a TreeNodesModel gives it, which is empty for TypeAny.
func (t Type) String() string {
	if t.spec == nil {
		return ""
	}
	return t.spec.name
}

// Convert returns v as a t, or an error if that would lose something. Unset and Unknown pass.
func (t Type) Convert(v Value) (Value, error) {
	switch {
	case t.spec == nil || !v.IsSet() || v.IsUnknown():
		return v, nil
	case v.tag == &textTag && t.spec.parse != nil:
		return t.spec.parse(v.text)
	case t.spec.kind == KindObject || t.spec.kind == v.Kind():
		return v, nil
	case t.spec.kind == KindBool:
		b, err := toBool(v)
		return Bool(b), err
	case t.spec.kind == KindInt:
		i, err := toInt(v)
		return Int(i), err
	case t.spec.kind == KindReal:
		f, err := toReal(v)
		return Real(f), err
	default:
		s, err := toText(v)
		return Text(s), err
	}
}

// typeOf returns the type that an entry takes from its first value. Text commits it to none.
func typeOf(v Value) Type {
	switch v.Kind() {
	case KindBool:
		return TypeBool
	case KindInt:
		return TypeInt
	case KindReal:
		return TypeReal
	default:
		return TypeAny
	}
}

func parseBool(text string) (Value, error) {
	switch strings.TrimSpace(text) {
	case "true", "True", "TRUE", "1":
		return Bool(true), nil
	case "false", "False", "FALSE", "0":
		return Bool(false), nil
	}
	return Value{}, fmt.Errorf("%s is not true or false", Text(text).brief())
}

func parseInt(text string) (Value, error) {
	whole, fraction, _ := strings.Cut(strings.TrimSpace(text), ".")
	i, err := strconv.ParseInt(whole, 10, 64)
	if err != nil || strings.Trim(fraction, "0") != "" {
		return Value{}, fmt.Errorf("%s is not a whole number", Text(text).brief())
	}
	return Int(i), nil
}

func parseReal(text string) (Value, error) {
	f, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || strings.Contains(text, "_") {
		return Value{}, fmt.Errorf("%s is not a number", Text(text).brief())
	}
	return Real(f), nil
}

// toBool follows BehaviorTree.CPP: of the integers only 0 and 1 are truth values, of the reals all but the negative.
func toBool(v Value) (bool, error) {
	if v.isInteger() && v.bits <= 1 {
		return v.bits == 1, nil
	}
	if f, ok := v.AsReal(); ok && f >= 0 {
		return f != 0, nil
	}
	return false, fmt.Errorf("%s is not true or false; compare it with something", v.brief())
}

func toInt(v Value) (int64, error) {
	if v.isInteger() {
		return int64(v.bits), nil
	}
	if f, ok := v.AsReal(); ok && isWhole(f) {
		return int64(f), nil
	}
	return 0, fmt.Errorf("%s is not a whole number", v.brief())
}

func isWhole(f float64) bool {
	return f >= math.MinInt64 && f < math.MaxInt64 && f == float64(int64(f))
}

func toReal(v Value) (float64, error) {
	f, ok := v.Number()
	switch {
	case ok:
		return f, nil
	case v.isInteger():
		return 0, fmt.Errorf("%s is too large to compute with exactly", v)
	default:
		return 0, fmt.Errorf("%s is not a number", v.brief())
	}
}

// toText follows BehaviorTree.CPP: a real has six decimals and a bool is 0 or 1.
func toText(v Value) (string, error) {
	switch v.Kind() {
	case KindText:
		return v.text, nil
	case KindBool, KindInt:
		return strconv.FormatInt(int64(v.bits), 10), nil
	case KindReal:
		text := strconv.FormatFloat(math.Float64frombits(v.bits), 'f', 6, 64)
		return strings.ToLower(strings.TrimPrefix(text, "+")), nil
	default:
		return "", fmt.Errorf("%s is not text", v.brief())
	}
}
