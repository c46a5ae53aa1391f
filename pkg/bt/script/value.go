package script

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
)

// Kind says what a Value holds.
type Kind uint8

// The kinds of value.
const (
	KindUnset Kind = iota
	KindUnknown
	KindBool
	KindInt
	KindReal
	KindText
	KindObject
)

// Value is what a blackboard entry holds and a script computes. The zero Value is unset.
// Only Object allocates. Equal compares objects by content, == by identity.
type Value struct {
	// Kind and object share one word, which keeps a Value small enough for the compiler
	// to hold in registers.
	tag  *tag
	bits uint64
	text string
}

type tag struct {
	kind   Kind
	object any
}

var (
	unknownTag = tag{kind: KindUnknown}
	boolTag    = tag{kind: KindBool}
	intTag     = tag{kind: KindInt}
	realTag    = tag{kind: KindReal}
	textTag    = tag{kind: KindText}
)

// Unknown is the value of an input about which nothing reliable is known.
func Unknown() Value { return Value{tag: &unknownTag} }

// Bool returns b as a Value. In arithmetic it is 0 or 1.
func Bool(b bool) Value {
	if b {
		return Value{tag: &boolTag, bits: 1}
	}
	return Value{tag: &boolTag}
}

// Int returns i as a Value.
func Int(i int64) Value { return Value{tag: &intTag, bits: uint64(i)} }

// Real returns f as a Value.
func Real(f float64) Value { return Value{tag: &realTag, bits: math.Float64bits(f)} }

// Text returns s as a Value.
func Text(s string) Value { return Value{tag: &textTag, text: s} }

// Object wraps plain data, such as maps and slices, which nobody may change afterwards.
func Object(data any) Value { return Value{tag: &tag{kind: KindObject, object: data}} }

// ValueOf returns the Value of the kind that suits x. Nil gives the unset Value.
func ValueOf(x any) Value {
	if v, ok := x.(Value); ok {
		return v
	}
	switch r := reflect.ValueOf(x); {
	case !r.IsValid():
		return Value{}
	case r.Kind() == reflect.Bool:
		return Bool(r.Bool())
	case r.Kind() == reflect.String:
		return Text(r.String())
	case r.CanInt():
		return Int(r.Int())
	case r.CanUint() && r.Uint() <= math.MaxInt64:
		return Int(int64(r.Uint()))
	case r.CanUint():
		return Real(float64(r.Uint()))
	case r.CanFloat():
		return Real(r.Float())
	}
	return Object(x)
}

// Kind says what v holds.
func (v Value) Kind() Kind {
	if v.tag == nil {
		return KindUnset
	}
	return v.tag.kind
}

// IsSet reports whether v holds anything, Unknown included.
func (v Value) IsSet() bool { return v.tag != nil }

// IsUnknown reports whether v is Unknown.
func (v Value) IsUnknown() bool { return v.tag == &unknownTag }

// AsBool returns v if it is a Bool. Like the other As methods it converts nothing: see Type.Convert.
func (v Value) AsBool() (b, ok bool) { return v.bits != 0, v.tag == &boolTag }

// AsInt returns v if it is an Int.
func (v Value) AsInt() (int64, bool) { return int64(v.bits), v.tag == &intTag }

// AsReal returns v if it is a Real.
func (v Value) AsReal() (float64, bool) { return math.Float64frombits(v.bits), v.tag == &realTag }

// AsText returns v if it is a Text.
func (v Value) AsText() (string, bool) { return v.text, v.tag == &textTag }

// maxExactInt is the largest integer that a real can tell from its neighbours.
const maxExactInt = 1<<53 - 1

// Number returns a Bool, an Int or a Real as a real, if that is exact.
func (v Value) Number() (float64, bool) {
	if v.tag == &realTag {
		return math.Float64frombits(v.bits), true
	}
	return float64(int64(v.bits)), v.isInteger() && v.bits+maxExactInt <= 2*maxExactInt
}

func (v Value) isInteger() bool { return v.tag == &intTag || v.tag == &boolTag }
func (v Value) isNumber() bool  { return v.tag == &realTag || v.isInteger() }

// Any returns a bool, an int64, a float64, a string or the object; nil if v is unset or unknown.
func (v Value) Any() any {
	switch v.Kind() {
	case KindBool:
		return v.bits != 0
	case KindInt:
		return int64(v.bits)
	case KindReal:
		return math.Float64frombits(v.bits)
	case KindText:
		return v.text
	case KindObject:
		return v.tag.object
	default:
		return nil
	}
}

// Equal reports whether v and w are of one kind and hold the same. NaN equals itself.
func (v Value) Equal(w Value) bool {
	if v == w {
		return true
	}
	return v.Kind() == KindObject && w.Kind() == KindObject && reflect.DeepEqual(v.tag.object, w.tag.object)
}

// String returns v for people to read.
func (v Value) String() string {
	switch v.Kind() {
	case KindUnset:
		return "unset"
	case KindUnknown:
		return "unknown"
	case KindText:
		return v.text
	case KindBool:
		return strconv.FormatBool(v.bits != 0)
	case KindInt:
		return strconv.FormatInt(int64(v.bits), 10)
	case KindReal:
		f := math.Float64frombits(v.bits)
		if isWhole(f) {
			return strconv.FormatInt(int64(f), 10) // a counter reads 1000000, not 1e+06
		}
		return strconv.FormatFloat(f, 'g', -1, 64)
	default:
		return fmt.Sprint(v.tag.object)
	}
}

// brief returns v for a message: text is quoted and cut short, and an object is not spelt out.
func (v Value) brief() string {
	const longest = 60
	switch {
	case v.Kind() == KindObject:
		return "an object"
	case v.Kind() != KindText:
		return v.String()
	case len(v.text) > longest:
		return strconv.Quote(v.text[:longest]) + "..."
	default:
		return strconv.Quote(v.text)
	}
}
