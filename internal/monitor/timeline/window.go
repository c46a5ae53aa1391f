package timeline

import (
	"fmt"
	"strings"
	"time"
)

// Window is a span of the recorded wall clock. The zero value holds all time.
type Window struct{ from, to bound }

// bound is a date as text, cut to the precision that it was given in. Texts
// compare as the clock on the robot's wall does, whatever the reader's time zone.
type bound struct {
	layout, text string
	daily        bool
}

// ParseWindow reads the two ends of a window, either of which may be empty.
// Both are inclusive, and a time without a day applies to every day.
func ParseWindow(from, to string) (window Window, err error) {
	if window.from, err = parseBound(from); err == nil {
		window.to, err = parseBound(to)
	}
	return window, err
}

func parseBound(text string) (bound, error) {
	if text == "" {
		return bound{}, nil
	}
	for _, layout := range []string{"15:04", time.TimeOnly, time.DateOnly, "2006-01-02 15:04", time.DateTime} {
		if date, err := time.Parse(layout, strings.Replace(text, "T", " ", 1)); err == nil {
			return bound{layout: layout, text: date.Format(layout), daily: strings.HasPrefix(layout, "15")}, nil
		}
	}
	return bound{}, fmt.Errorf("%q is not a time such as 03:00, 03:00:15, 2026-05-17 or \"2026-05-17 03:00\"", text)
}

// Contains reports whether the date is within the window.
func (w Window) Contains(date time.Time) bool {
	// An empty bound formats every date as "", which passes.
	after := date.Format(w.from.layout) >= w.from.text
	before := date.Format(w.to.layout) <= w.to.text
	if w.from.daily && w.to.daily && w.from.text > w.to.text && !strings.HasPrefix(w.from.text, w.to.text) {
		return after || before // across midnight
	}
	return after && before
}
