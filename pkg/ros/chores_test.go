package ros

import (
	"slices"
	"testing"
)

func TestSlowChoresLetDueTimersIn(t *testing.T) {
	loop := NewVirtualLoop()
	chores := loop.NewChores()
	var done []int
	for i := 1; i <= 5; i++ {
		chores.Do(func() {
			loop.virtualNow.Add(int64(choreSlice / 2))
			done = append(done, i)
		})
	}
	if len(done) != 2 {
		t.Errorf("%v were done at once, want one slice's worth", done)
	}
	loop.After(choreSlice/2, func() { done = append(done, 0) })
	loop.Run()
	if want := []int{1, 2, 3, 4, 0, 5}; !slices.Equal(done, want) {
		t.Errorf("got %v, want %v", done, want)
	}
}
