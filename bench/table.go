package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"time"
)

// heading starts a Markdown table, whose rows are printed as they are measured.
func heading(columns ...string) {
	row(columns...)
	fmt.Println("|---|" + strings.Repeat("--:|", len(columns)-1))
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// footnote ends a table with how busy the machine was.
func footnote(format string, args ...any) {
	load, _, _ := strings.Cut(string(must(os.ReadFile("/proc/loadavg"))), " ")
	fmt.Printf("\n%s Load average: %s.\n", fmt.Sprintf(format, args...), load)
}

// unit says how to print a figure.
type unit struct {
	name string
	size float64
}

var (
	nanoseconds  = unit{" ns", 1}
	microseconds = unit{" µs", float64(time.Microsecond)}
	milliseconds = unit{" ms", float64(time.Millisecond)}
	kibibytes    = unit{" KiB", 1 << 10}
	mebibytes    = unit{" MiB", 1 << 20}
	percent      = unit{" %", 0.01}
	times        = unit{"x", 1}
)

// format gives three significant digits, or all of a larger whole number.
func (u unit) format(value float64) string {
	if value /= u.size; value >= 100 {
		return strconv.FormatFloat(math.Round(value), 'f', 0, 64) + u.name
	}
	return fmt.Sprintf("%.3g%s", value, u.name)
}

// ratioRow prints two figures, and the second over the first.
func ratioRow(name string, u unit, first, second float64) {
	row(name, u.format(first), u.format(second), times.format(second/first))
}
