package script

import "reflect"

const (
	// maxData is the bytes of texts and lists that programs may make or go through on one Budget.
	maxData = 64 << 20
	// itemBytes is what an item of a list counts for.
	itemBytes = 16
)

// Budget bounds the work of programs, which their length does not: one short statement can double a list.
// The zero value is unspent.
type Budget struct{ spent int }

// Renew makes the budget unspent.
func (b *Budget) Renew() { b.spent = 0 }

// spend reports whether the program may work on that many bytes.
func (p *Program) spend(bytes int) bool {
	if p.budget == nil {
		return true
	}
	if p.budget.spent += bytes; p.budget.spent > maxData && p.err == nil {
		p.failf("the scripts of this tick have worked on more than the limit of %d MiB of texts and lists", maxData>>20)
	}
	return p.budget.spent <= maxData
}

// dataBytes is what a function is taken to spend on going through a value, or on making it.
func dataBytes(v Value) int {
	if v.Kind() == KindObject {
		if list := reflect.ValueOf(v.Any()); list.Kind() == reflect.Slice {
			return list.Len() * itemBytes
		}
	}
	return len(v.text)
}
