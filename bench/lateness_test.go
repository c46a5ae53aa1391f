package main

import (
	"slices"
	"testing"
)

func TestLatenessFindsTheGridAndCountsMissedTicks(t *testing.T) {
	// The grid is at 990, 1990 …, so late ticks wrap around. The one due at 4990 comes after the next was due.
	stamps := []int64{990, 2010, 2990, 3995, 6290, 6990}
	if got, want := lateness(stamps, 1000, gridPhase(stamps, 1000)), []float64{20, 0, 5, 1300, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
