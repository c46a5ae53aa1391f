package bt

// Slot is a place on one of a tree's blackboards. It lasts as long as the tree, with or without a
// value, so whoever looks at a key after every tick has to find it only once.
type Slot struct{ entry *entry }

// Key is the slot's key, as Entries gives it.
func (s Slot) Key() string { return s.entry.fullKey() }

// Value is what the slot holds now. It may be unset.
func (s Slot) Value() Value { return s.entry.Own() }

// Slots returns the tree's slots but for the first skip. A running tree may add more, at the end.
func (t *Tree) Slots(skip int) []Slot {
	var slots []Slot
	for _, e := range t.entries[skip:] {
		e.loose = false
		slots = append(slots, Slot{e})
	}
	return slots
}
