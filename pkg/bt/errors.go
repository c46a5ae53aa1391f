package bt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Why a port could not be read.
var (
	ErrUnset   = errors.New("has no value")
	ErrUnknown = errors.New("is unknown")
)

// Error is a fault at a place in a tree file.
type Error struct {
	File    string
	Line    int    // 0 if the file could not be read
	Path    string // of the node, if the fault is in one
	Message string // starts with the path, if the fault arose in a tick
	cause   error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// Unwrap returns the error that a node gave, if any.
func (e *Error) Unwrap() error { return e.cause }

// Errors are all the faults that one load found.
type Errors []*Error

// Error returns one line for each fault.
func (e Errors) Error() string {
	lines := make([]string, len(e))
	for i, err := range e {
		lines[i] = err.Error()
	}
	return strings.Join(lines, "\n")
}

// Unwrap lets errors.Is and errors.As look at each fault.
func (e Errors) Unwrap() []error {
	all := make([]error, len(e))
	for i, err := range e {
		all[i] = err
	}
	return all
}

// faults collects errors, each once, however often the subtree that holds it is called.
type faults struct {
	list Errors
	seen map[string]bool
}

func (f *faults) full() bool { return len(f.list) >= maxErrors }

func (f *faults) add(e *Error) {
	if f.full() || f.seen[e.Error()] {
		return
	}
	if f.seen == nil {
		f.seen = map[string]bool{}
	}
	f.seen[e.Error()] = true
	f.list = append(f.list, e)
}

func (f *faults) addf(file string, line int, format string, args ...any) {
	f.add(&Error{File: file, Line: line, Message: fmt.Sprintf(format, args...)})
}

func (f *faults) sorted() Errors {
	sorted := slices.SortedStableFunc(slices.Values(f.list), func(a, b *Error) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	if f.full() {
		last := sorted[len(sorted)-1]
		sorted = append(sorted, &Error{File: last.File, Line: last.Line, Message: fmt.Sprintf("stopped after %d errors", maxErrors)})
	}
	return sorted
}

func (f *faults) err() error {
	if len(f.list) == 0 {
		return nil
	}
	return f.sorted()
}
