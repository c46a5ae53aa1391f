package ros

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
)

var integerRanges = [...]struct {
	low  int64
	high uint64
}{
	Int8: {math.MinInt8, math.MaxInt8}, Uint8: {0, math.MaxUint8},
	Int16: {math.MinInt16, math.MaxInt16}, Uint16: {0, math.MaxUint16},
	Int32: {math.MinInt32, math.MaxInt32}, Uint32: {0, math.MaxUint32},
	Int64: {math.MinInt64, math.MaxInt64}, Uint64: {0, math.MaxUint64},
}

func toInteger[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64](f *Field, v any) (T, error) {
	n, err := f.number(v)
	if err != nil {
		return 0, err
	}
	limits := integerRanges[f.Kind]
	switch {
	case n.CanInt():
		if x := n.Int(); x >= limits.low && (x < 0 || uint64(x) <= limits.high) {
			return T(x), nil
		}
	case n.CanUint():
		if x := n.Uint(); x <= limits.high {
			return T(x), nil
		}
	default:
		x := n.Float()
		if x != math.Trunc(x) {
			return 0, fmt.Errorf("expected a whole number for %s, got %v", f.Kind, x)
		}
		// high+1 is a power of two, which a float holds exactly; high may not be.
		if x >= float64(limits.low) && x < float64(limits.high)+1 {
			return T(x), nil
		}
	}
	return 0, fmt.Errorf("%v is out of range for %s (%d to %d)", v, f.Kind, limits.low, limits.high)
}

func toFloat[T float32 | float64](f *Field, v any) (T, error) {
	n, err := f.number(v)
	switch {
	case err != nil:
		return 0, err
	case n.CanInt():
		return T(n.Int()), nil
	case n.CanUint():
		return T(n.Uint()), nil
	}
	x := T(n.Float())
	if math.IsInf(float64(x), 0) && !math.IsInf(n.Float(), 0) {
		return 0, fmt.Errorf("%v is out of range for %s", v, f.Kind)
	}
	return x, nil
}

// number returns v, or the constant that it names, as a value of some numeric kind.
func (f *Field) number(v any) (reflect.Value, error) {
	switch given := v.(type) {
	case nil:
		v = 0
	case time.Duration:
		v = given.Seconds()
	case string:
		if constant, ok := f.constants[given]; ok {
			v = constant
		} else if len(f.constants) > 0 {
			names := strings.Join(slices.Sorted(maps.Keys(f.constants)), ", ")
			return reflect.Value{}, fmt.Errorf("expected a number or one of %s, got %s", names, describe(v))
		}
	}
	n := reflect.ValueOf(v)
	if !n.CanInt() && !n.CanUint() && !n.CanFloat() {
		return n, fmt.Errorf("expected a number for %s, got %s", f.Kind, describe(v))
	}
	return n, nil
}

func (*Field) boolean(v any) (bool, error) {
	b, ok := v.(bool)
	if !ok && v != nil {
		return false, fmt.Errorf("expected true or false, got %s", describe(v))
	}
	return b, nil
}

func (f *Field) text(v any) (string, error) {
	s, ok := v.(string)
	if !ok && v != nil {
		return "", fmt.Errorf("expected a string, got %s", describe(v))
	}
	// On the wire a NUL would end the string, and the rest would vanish unseen.
	s = strings.ReplaceAll(s, "\x00", "\uFFFD")
	if f.StringBound == 0 {
		return s, nil
	}
	length := len(s)
	if f.Kind == WString {
		length = len(utf16.Encode([]rune(s)))
	}
	if length > f.StringBound {
		return "", fmt.Errorf("%s<=%d cannot hold a string of length %d", f.Kind, f.StringBound, length)
	}
	return s, nil
}

// timeFields spells out the short forms of a Duration or a Time.
func (f *Field) timeFields(v any) (Message, error) {
	t := f.Message
	if t.Name != "builtin_interfaces/msg/Duration" && t.Name != "builtin_interfaces/msg/Time" {
		return nil, fmt.Errorf("expected a %s (%s), got %s", t.Name, t.fieldNames(), describe(v))
	}
	switch v := v.(type) {
	case time.Time:
		return TimeMessage(v), nil
	case time.Duration:
		return TimeMessage(time.Unix(0, int64(v))), nil
	}
	seconds, err := toFloat[float64](&Field{Kind: Float64}, v)
	if err != nil || !(seconds >= math.MinInt32 && seconds <= math.MaxInt32) {
		return nil, fmt.Errorf("expected seconds (at most %d) or a %s, got %s", math.MaxInt32, t.Name, describe(v))
	}
	whole, fraction := math.Modf(seconds)
	return TimeMessage(time.Unix(int64(whole), int64(math.Round(fraction*1e9)))), nil
}

func describe(v any) string {
	switch reflect.ValueOf(v).Kind() {
	case reflect.String:
		return fmt.Sprintf("%.40q", v)
	case reflect.Map:
		return "a message"
	case reflect.Slice, reflect.Array:
		return "a list"
	default:
		return fmt.Sprint(v)
	}
}
