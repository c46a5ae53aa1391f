package bt

import (
	"fmt"

	"github.com/bt-executor/bt_executor/pkg/bt/script"
)

// PortReader reads an input port.
type PortReader[T PortValue] struct{ get func() (T, error) }

// Get returns the port's value. If there is none, the error is ErrUnset or ErrUnknown.
// While a port's value stays the same, so does the result, by ==, and Get allocates nothing.
func (r PortReader[T]) Get() (T, error) { return r.get() }

// PortWriter writes an output port.
type PortWriter[T PortValue] struct{ set func(T) error }

// Set writes v to the port's blackboard entry. It is an error if the port has none.
func (w PortWriter[T]) Set(v T) error { return w.set(v) }

func typeFor[T PortValue]() Type {
	switch any((*T)(nil)).(type) {
	case *bool:
		return TypeBool
	case *int, *int32, *int64:
		return TypeInt
	case *float64:
		return TypeReal
	case *string:
		return TypeText
	default:
		return TypeAny
	}
}

// as returns v as a T.
func as[T PortValue](v Value) (result T, err error) {
	if v, err = typeFor[T]().Convert(v); err != nil {
		return result, err
	}
	i, _ := v.AsInt()
	fits := true
	switch r := any(&result).(type) {
	case *bool:
		*r, _ = v.AsBool()
	case *int:
		*r, fits = int(i), int64(int(i)) == i
	case *int32:
		*r, fits = int32(i), int64(int32(i)) == i
	case *int64:
		*r = i
	case *float64:
		*r, _ = v.AsReal()
	case *string:
		*r, _ = v.AsText()
	case *Value:
		*r = v
	}
	if !fits {
		return result, fmt.Errorf("%d does not fit in 32 bits", i)
	}
	return result, nil
}

// Reader returns a handle that reads a port as a T. A literal that is no T is a load error.
// Reader[Value] gives the value in the port's Type.
func Reader[T PortValue](s *Setup, port string) PortReader[T] {
	b := s.binding(port)
	switch {
	case b.entry != nil:
		return PortReader[T]{readEntry[T](b.port, b.entry)}
	case b.literal.IsSet():
		value, err := as[T](b.literal)
		if err != nil {
			s.failPort(b.port, err)
		}
		return PortReader[T]{func() (T, error) { return value, nil }}
	default:
		err := &portError{b.port, nil, ErrUnset}
		return PortReader[T]{func() (zero T, _ error) { return zero, err }}
	}
}

type portError struct {
	port  *Port
	entry *entry
	cause error
}

func (e *portError) Unwrap() error { return e.cause }

func (e *portError) Error() string {
	switch {
	case e.entry == nil:
		return fmt.Sprintf("port %s %v", e.port.Name, e.cause)
	case e.cause == ErrUnset || e.cause == ErrUnknown: //nolint:errorlint // only these two complete the sentence
		return fmt.Sprintf("port %s: {%s} %v", e.port.Name, e.entry.key, e.cause)
	default:
		return fmt.Sprintf("port %s: {%s}: %v", e.port.Name, e.entry.key, e.cause)
	}
}

// converter reads an entry of any kind. It remembers its last result, so that text is parsed once.
type converter[T PortValue] struct {
	port   *Port
	entry  *entry
	primed bool
	from   Value
	result T
	err    error
}

func (c *converter[T]) get() (T, error) {
	if v := c.entry.Get(); v != c.from || !c.primed {
		c.from, c.primed = v, true
		if c.result, c.err = c.convert(v); c.err != nil {
			c.err = &portError{c.port, c.entry, c.err}
		}
	}
	return c.result, c.err
}

func (c *converter[T]) convert(v Value) (zero T, err error) {
	switch {
	case !v.IsSet():
		return zero, ErrUnset
	case v.IsUnknown():
		return zero, ErrUnknown
	}
	if v, err = c.port.Type.Convert(v); err != nil {
		return zero, err
	}
	return as[T](v)
}

// readEntry puts a short cut before the converter, for an entry that holds just what is asked for.
func readEntry[T PortValue](port *Port, e *entry) func() (T, error) {
	general := &converter[T]{port: port, entry: e}
	var direct any
	if port.Type == TypeAny || port.Type == typeFor[T]() {
		switch c := any(general).(type) {
		case *converter[int]:
			direct = readInt(c)
		case *converter[int32]:
			direct = readInt(c)
		case *converter[int64]:
			direct = readInt(c)
		case *converter[float64]:
			direct = func() (float64, error) {
				if f, ok := e.Get().AsReal(); ok {
					return f, nil
				}
				return c.get()
			}
		case *converter[string]:
			direct = func() (string, error) {
				if text, ok := e.Get().AsText(); ok {
					return text, nil
				}
				return c.get()
			}
		}
	}
	if get, ok := direct.(func() (T, error)); ok {
		return get
	}
	return general.get
}

func readInt[T int | int32 | int64](c *converter[T]) func() (T, error) {
	e := c.entry
	return func() (T, error) {
		if i, ok := e.Get().AsInt(); ok && int64(T(i)) == i {
			return T(i), nil
		}
		return c.get()
	}
}

// Writer returns a handle that writes a T to a port. Writer[Value] can write Unknown, and clears
// the entry with the zero Value.
func Writer[T PortValue](s *Setup, port string) PortWriter[T] {
	b := s.binding(port)
	if b.entry == nil {
		err := fmt.Errorf(`port %s is an output and needs a blackboard key, as in %[1]s="{key}"`, b.port.Name)
		return PortWriter[T]{func(T) error { return err }}
	}
	b.entry.claim()
	if b.port.Type == TypeAny || b.port.Type == typeFor[T]() {
		return PortWriter[T]{writeCell[T](&b.entry.Cell)}
	}
	var staged script.Cell
	stage := writeCell[T](&staged)
	return PortWriter[T]{func(value T) error {
		_ = stage(value) // which never fails
		v, err := b.port.Type.Convert(staged.Own())
		if err != nil {
			return &portError{b.port, b.entry, err}
		}
		b.entry.Store(v)
		return nil
	}}
}

func writeCell[T PortValue](c *script.Cell) func(T) error {
	var set any
	switch any((*T)(nil)).(type) {
	case *bool:
		set = func(b bool) error { c.Store(Bool(b)); return nil }
	case *int:
		set = func(i int) error { c.Store(Int(int64(i))); return nil }
	case *int32:
		set = func(i int32) error { c.Store(Int(int64(i))); return nil }
	case *int64:
		set = func(i int64) error { c.Store(Int(i)); return nil }
	case *float64:
		set = func(f float64) error { c.Store(Real(f)); return nil }
	case *string:
		set = func(s string) error { c.Store(Text(s)); return nil }
	default:
		set = func(v Value) error { c.Store(v); return nil }
	}
	return set.(func(T) error)
}

// need reads a port without which a built-in node cannot go on.
func need[T PortValue](n *node, r PortReader[T]) T {
	value, err := r.get()
	if err != nil {
		panic(n.fault(err))
	}
	return value
}
