package spec

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/internal/yamlfile"
)

// Map is a YAML map, in the order in which it was written.
type Map[T any] []*Entry[T]

// Entry is one key of a Map. Its position is that of the last file to touch it.
type Entry[T any] struct {
	Name string
	Pos
	Value T
	// Flawed is set when the entry had an error, which has been reported.
	Flawed bool
}

// Get returns the entry with the name, or nil.
func (m Map[T]) Get(name string) *Entry[T] {
	for _, entry := range m {
		if entry.Name == name {
			return entry
		}
	}
	return nil
}

// Names lists the keys.
func (m Map[T]) Names() []string {
	names := make([]string, len(m))
	for i, entry := range m {
		names[i] = entry.Name
	}
	return names
}

func (m *Map[T]) decode(d *decoder, n *node) {
	if !d.expect(n, yaml.MappingNode, "a map of names, with no dashes before them") {
		return
	}
	for _, p := range n.pairs {
		entry := &Entry[T]{Name: p.key, Pos: p.Pos}
		before := len(d.errs)
		if p.value.isNull() {
			d.fail(p.Pos, "%s has no value; is what follows it indented?", p.key)
		}
		d.under(p, &entry.Value)
		entry.Flawed = len(d.errs) > before
		*m = append(*m, entry)
	}
}

// Text is a name or a sentence.
type Text struct {
	Value string
	Pos
}

func (t *Text) decode(d *decoder, n *node) {
	if d.expect(n, yaml.ScalarNode, "text") {
		*t = Text{strings.TrimSpace(n.scalar.Value), n.Pos}
	}
}

// Expression is the source of an expression.
type Expression Text

func (e *Expression) decode(d *decoder, n *node) {
	if !d.expect(n, yaml.ScalarNode, "an expression; quote one that starts with [ or {") {
		return
	}
	*e = Expression{strings.TrimSpace(n.scalar.Value), n.Pos}
	switch {
	case n.scalar.ShortTag() == "!!bool":
		e.Value = strings.ToLower(e.Value)
	case n.scalar.ShortTag() == "!!float":
		e.Value = yamlFloats.Replace(strings.ToLower(e.Value))
	case e.Value == "":
		e.Value = `""`
	}
}

var yamlFloats = strings.NewReplacer(".inf", "inf", ".nan", "nan")

// Duration is written as 1.5s, 200ms or a number of seconds.
type Duration struct {
	Value time.Duration
	Pos
}

func (t *Duration) decode(d *decoder, n *node) {
	if !d.expect(n, yaml.ScalarNode, "a duration, such as 1.5s") {
		return
	}
	value, err := ParseDuration(n.scalar.Value)
	if err != nil {
		d.fail(n.Pos, "%v", err)
	}
	*t = Duration{value, n.Pos}
}

// longestDuration leaves room to add a duration to a time.
const longestDuration = 100 * 365 * 24 * time.Hour

// ParseDuration reads 1.5s, 200ms, 2m or a number of seconds.
func ParseDuration(text string) (time.Duration, error) {
	compact := strings.ReplaceAll(text, " ", "")
	seconds, err := strconv.ParseFloat(compact, 64)
	if err != nil {
		duration, err := time.ParseDuration(compact)
		if err != nil {
			return 0, fmt.Errorf("%q is not a duration, such as 1.5s, 200ms or 2m", text)
		}
		seconds = duration.Seconds()
	}
	if !(seconds >= 0 && seconds <= longestDuration.Seconds()) {
		return 0, errors.New("a duration is between 0 and 100 years")
	}
	return time.Duration(math.Round(seconds * 1e9)), nil
}

// Data is plain data: bool, int64, float64, string, []any or map[string]any.
type Data struct {
	Value any
	// Text is a scalar as it was written, so that 1.10 and 007 can still be read as text.
	Text string
	Pos
}

func (t *Data) decode(_ *decoder, n *node) {
	*t = Data{Value: plain(n), Pos: n.Pos}
	if n.kind == yaml.ScalarNode {
		t.Text = n.scalar.Value
	}
}

func plain(n *node) any {
	switch n.kind {
	case yaml.SequenceNode:
		list := make([]any, len(n.items))
		for i, item := range n.items {
			list[i] = plain(item)
		}
		return list
	case yaml.MappingNode:
		fields := make(map[string]any, len(n.pairs))
		for _, p := range n.pairs {
			fields[p.key] = plain(p.value)
		}
		return fields
	}
	if n.isNull() {
		return nil
	}
	return yamlfile.Scalar(n.scalar)
}

// Fields says how to fill a message. Nested maps and lists are flattened to paths.
type Fields []Assignment

// Assignment fills one field or, with no Path, the whole message.
type Assignment struct {
	Path string
	// Optional, written as a ? after the key, skips a field that the interface lacks.
	Optional bool
	// Key is where the path was written.
	Key   Pos
	Value Expression
}

func (f *Fields) decode(d *decoder, n *node) {
	if n.kind == yaml.ScalarNode || d.expect(n, yaml.MappingNode, "a map from field to expression") {
		f.flatten(d, Assignment{Key: n.Pos}, n)
	}
}

func (f *Fields) flatten(d *decoder, at Assignment, n *node) {
	switch n.kind {
	case yaml.MappingNode:
		for _, p := range n.pairs {
			name, optional := strings.CutSuffix(p.key, "?")
			path := strings.TrimPrefix(at.Path+"."+name, ".")
			f.flatten(d, Assignment{Path: path, Optional: at.Optional || optional, Key: p.Pos}, p.value)
		}
	case yaml.SequenceNode:
		// The list is assigned first, with nil for the items that are filled in afterwards.
		var items []string
		var nested Fields
		for i, item := range n.items {
			source := Expression{Value: "nil"}
			if item.kind == yaml.ScalarNode {
				d.decode(item, &source)
			} else {
				nested.flatten(d, Assignment{Path: fmt.Sprintf("%s[%d]", at.Path, i), Optional: at.Optional, Key: item.Pos}, item)
			}
			items = append(items, source.Value)
		}
		at.Value = Expression{"[" + strings.Join(items, ", ") + "]", n.Pos}
		*f = append(append(*f, at), nested...)
	default:
		if n.isNull() {
			d.fail(at.Key, "%s has no value", at.Path)
			return
		}
		at.Value.decode(d, n)
		*f = append(*f, at)
	}
}

// Steps lists leaves to run, each with expressions for its ports. It is written
// as a name, a map from names to ports, or a list of either.
type Steps Map[Map[Expression]]

func (s *Steps) decode(d *decoder, n *node) {
	switch n.kind {
	case yaml.SequenceNode:
		for _, item := range n.items {
			s.decode(d, item)
		}
	case yaml.MappingNode:
		(*Map[Map[Expression]])(s).decode(d, n)
	default:
		*s = append(*s, &Entry[Map[Expression]]{Name: n.scalar.Value, Pos: n.Pos})
	}
}
