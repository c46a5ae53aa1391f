package script

import "fmt"

// Cell is a variable. Scripts and ports are bound to cells once, so a tick looks up no names.
// The zero Cell does not exist yet: only := can assign to it.
type Cell struct {
	value   Value
	version uint64
	// Fallback, if set, is read while the cell has no value of its own.
	Fallback *Cell
	declared Type // reads the text that is assigned to the cell
	exists   bool
}

// NewCell returns a cell that starts out with a value, which does not count as a write.
func NewCell(v Value) *Cell { return &Cell{value: v, exists: true} }

// Get returns the cell's value, or else its fallback's.
func (c *Cell) Get() Value {
	if c.value.tag == nil && c.Fallback != nil {
		return c.Fallback.value
	}
	return c.value
}

// Own returns the cell's value, whatever its fallback holds.
func (c *Cell) Own() Value { return c.value }

// Version is a number that rises with every write. It is 0 before the first.
func (c *Cell) Version() uint64 {
	if c.Fallback != nil {
		return c.version + c.Fallback.version
	}
	return c.version
}

// Declare makes the cell exist, without a value. The first declaration gives it its type.
func (c *Cell) Declare(t Type) {
	if !c.exists {
		c.exists, c.declared = true, t
	}
}

// Store replaces the cell's value, whatever its kind.
func (c *Cell) Store(v Value) {
	c.value, c.exists = v, true
	c.version++
}

// Remove makes the cell as if it had never been declared.
func (c *Cell) Remove() { c.value, c.declared, c.exists = Value{}, TypeAny, false }

// Set assigns v as := does, and gives a new cell v's type.
func (c *Cell) Set(v Value) error {
	c.Declare(typeOf(v))
	return c.assign(v, nil)
}

// Overwrite stores v, in the cell's kind if that is possible. It refuses only text that does not
// suit the cell's declared type.
func (c *Cell) Overwrite(v Value) error {
	err := c.Set(v)
	if err != nil && (v.tag != &textTag || c.declared == TypeAny) {
		c.Store(v)
		return nil
	}
	return err
}

// assign stores v in the kind that the cell already has. Text may name one of the constants.
func (c *Cell) assign(v Value, constants Constants) error {
	var err error
	switch old := c.value; {
	case old.tag == v.tag && c.declared.isBuiltIn():
	case v.tag == &textTag:
		v, err = c.adoptText(v, constants)
	case !old.IsSet() || old.IsUnknown() || !v.IsSet() || v.IsUnknown():
	case old.tag == &realTag:
		v, err = TypeReal.Convert(v)
	case old.isInteger():
		v, err = TypeInt.Convert(v)
		if old.tag == &boolTag && v.bits <= 1 {
			v.tag = &boolTag
		}
	case v.isNumber():
		err = fmt.Errorf("it holds %s and cannot take the number %s", old.brief(), v)
	}
	if err == nil {
		c.Store(v)
	}
	return err
}

func (t Type) isBuiltIn() bool { return t.spec == nil || t.spec.kind != KindObject }

func (c *Cell) adoptText(text Value, constants Constants) (Value, error) {
	switch {
	case !c.declared.isBuiltIn():
		// The text stays, since another port may read it as another type.
		_, err := c.declared.Convert(text)
		return text, err
	case c.declared != TypeAny:
		return c.declared.Convert(text)
	case c.value.isNumber():
		f, err := constants.number(text)
		return Real(f), err
	default:
		return text, nil
	}
}

// Constants are names with fixed values: BehaviorTree.CPP's script enums.
type Constants map[string]Value

// number reads v where a number is expected but text is allowed.
func (c Constants) number(v Value) (float64, error) {
	if v.tag != &textTag {
		return toReal(v)
	}
	switch v.text {
	case "true":
		return 1, nil
	case "false":
		return 0, nil
	}
	if f, ok := c[v.text].Number(); ok {
		return f, nil
	}
	parsed, err := parseReal(v.text)
	f, _ := parsed.AsReal()
	return f, err
}
