package recording

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The limits of a value and of a text in a record.
const (
	mostItems      = 40  // in one list or map
	mostParts      = 256 // in all
	mostDepth      = 12
	longestInValue = 256 // bytes
	longestText    = 4096
)

// Abridge returns a small copy of any value, made of nil, bool, int64, uint64,
// float64, string, []any and map[string]any. What is too large for it becomes a
// text such as "[10000 items]". Its cost does not depend on the value's size.
func Abridge(value any) any {
	switch value.(type) {
	case nil, bool, int64, float64:
		return value
	}
	budget := mostParts
	return abridge(reflect.ValueOf(value), &budget, mostDepth)
}

func abridge(v reflect.Value, budget *int, depth int) any {
	// A container is kept whole or not at all, so that no list looks shorter than it was.
	fits := func(items int) bool {
		if items > mostItems || items > *budget || depth == 0 {
			return false
		}
		*budget -= items
		return true
	}
	switch {
	case !v.IsValid():
		return nil
	case v.Type() == reflect.TypeFor[time.Duration](), v.Type() == reflect.TypeFor[time.Time]():
		return fmt.Sprint(v.Interface())
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return v.Float()
	}
	switch v.Kind() {
	case reflect.Bool:
		return v.Bool()
	case reflect.String:
		return shorten(v.String(), longestInValue)
	case reflect.Interface, reflect.Pointer:
		if v.Kind() == reflect.Interface || v.IsNil() {
			return abridge(v.Elem(), budget, depth)
		}
	case reflect.Slice, reflect.Array:
		if !fits(v.Len()) {
			return fmt.Sprintf("[%d items]", v.Len())
		}
		list := make([]any, v.Len())
		for i := range list {
			list[i] = abridge(v.Index(i), budget, depth-1)
		}
		return list
	case reflect.Map, reflect.Struct:
		size := fieldCount(v)
		if !fits(size) {
			return fmt.Sprintf("{%d fields}", size)
		}
		fields := fieldsOf(v)
		copied := make(map[string]any, len(fields))
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			copied[shorten(name, longestInValue)] = abridge(fields[name], budget, depth-1)
		}
		return copied
	}
	// What a pointer or a channel leads to may belong to another goroutine.
	return "<" + v.Type().String() + ">"
}

func fieldCount(v reflect.Value) int {
	if v.Kind() == reflect.Map {
		return v.Len()
	}
	return v.NumField()
}

func fieldsOf(v reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	if v.Kind() == reflect.Map {
		for key, value := range v.Seq2() {
			fields[fmt.Sprint(key)] = value
		}
		return fields
	}
	for field, value := range v.Fields() {
		if field.IsExported() {
			fields[field.Name] = value
		}
	}
	return fields
}

// AbridgeText cuts a name or a reason to a length that suits a record.
func AbridgeText(text string) string { return shorten(text, longestText) }

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// mapScalars replaces everything in a value but its lists and maps, which it changes in place.
func mapScalars(value any, replace func(any) any) any {
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = mapScalars(v[i], replace)
		}
	case map[string]any:
		for name := range v {
			v[name] = mapScalars(v[name], replace)
		}
	default:
		return replace(value)
	}
	return value
}

// MarshalValue returns the JSON of an abridged value. JSON has no NaN or
// infinity, so they become text; a whole float keeps a ".0" to stay a float.
func MarshalValue(value any) []byte {
	return mustMarshal(mapScalars(Abridge(value), func(scalar any) any {
		switch f, ok := scalar.(float64); {
		case ok && (math.IsNaN(f) || math.IsInf(f, 0)):
			return fmt.Sprint(f)
		case ok && f == math.Trunc(f) && math.Abs(f) < 1e21:
			return json.Number(strconv.FormatFloat(f, 'f', 1, 64))
		}
		return scalar
	}))
}

// UnmarshalValue returns the value that MarshalValue made the text of.
func UnmarshalValue(text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // it is JSON, and any can hold all of that
	return mapScalars(value, restoreScalar)
}

// restoreScalar undoes MarshalValue on what a decoder with UseNumber gave.
func restoreScalar(scalar any) any {
	text := fmt.Sprint(scalar)
	if _, isNumber := scalar.(json.Number); !isNumber && text != "NaN" && text != "+Inf" && text != "-Inf" {
		return scalar
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return n
	}
	f, _ := strconv.ParseFloat(text, 64) // out of range gives an infinity
	return f
}
