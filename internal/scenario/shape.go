package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// shapes finds the mistakes in patterns for the blackboard and for ports, whose
// types are not known at load. One key may hold values of several shapes, so a
// part of a pattern is wrong only if it met values and could apply to none.
type shapes struct {
	catalog *catalog
	// misfits has an entry for each part that has met a value: what was wrong
	// with the first, or "" once it could apply to one.
	misfits map[*yaml.Node]string
	met     []*yaml.Node
}

func (s *shapes) note(part *yaml.Node, misfit string) {
	_, known := s.misfits[part]
	if !known {
		s.met = append(s.met, part)
	}
	if !known || misfit == "" {
		s.misfits[part] = misfit
	}
}

func (s *shapes) err(file string) error {
	r := reader{file: file}
	for _, part := range s.met {
		if misfit := s.misfits[part]; misfit != "" {
			r.errorf(part, "%s", misfit)
		}
	}
	return r.err()
}

// inspectEntries holds the pattern n against the keys or ports that have a value.
func (s *shapes) inspectEntries(n *yaml.Node, entries ros.Message) {
	for p := range slices.Chunk(n.Content, 2) {
		if value, ok := entries[p[0].Value]; ok {
			s.inspect(p[0].Value, value, p[1])
		} else if entries[firstName(p[0].Value)] != nil {
			s.inspectPath("", entries, p[0], p[1])
		}
	}
}

// inspect holds the pattern n against a value, as untypedPattern reads it.
func (s *shapes) inspect(name string, value any, n *yaml.Node) {
	_, isText := value.(string)
	message, isMessage := value.(ros.Message)
	list := reflect.ValueOf(value)
	isList := list.Kind() == reflect.Slice
	need := func(part *yaml.Node, applies bool, what string) {
		if applies {
			s.note(part, "")
		} else {
			s.note(part, fmt.Sprintf("%s is %s, and never %s", name, journal.Brief(value), what))
		}
	}
	switch {
	case value == nil: // unknown, which has no shape
	case n.Kind == yaml.SequenceNode:
		need(n, isList, "a list")
		for i := 0; isList && i < min(list.Len(), len(n.Content)); i++ {
			s.inspect(fmt.Sprintf("%s[%d]", name, i), list.Index(i).Interface(), n.Content[i])
		}
	case isComparison(n):
		for p := range slices.Chunk(n.Content, 2) {
			if p[0].Value == "contains" {
				need(p[0], isText, "a text")
			} else {
				need(p[0], !isMessage && !isList, "a number")
			}
		}
	case n.Kind == yaml.MappingNode:
		for p := range slices.Chunk(n.Content, 2) {
			s.inspectPath(name, value, p[0], p[1])
		}
	default:
		_, isPose := poseIn(message)
		if !isPose {
			need(n, !isMessage && !isList, "a single value such as "+found(n))
		} else if _, err := s.catalog.parsePose(n.Value); err != nil {
			s.note(n, fmt.Sprintf("%s is a pose, but %v", name, err))
		} else {
			s.note(n, "")
		}
	}
}

var (
	pathStep = regexp.MustCompile(`\.?[^.[]+|\[[^.[]*|\.`)
	index    = regexp.MustCompile(`^\[\d+]$`)
)

// inspectPath follows the path in key from a value, and holds n against what it leads to.
func (s *shapes) inspectPath(name string, value any, key, n *yaml.Node) {
	message, _ := value.(ros.Message)
	nameOf := func(path string) string {
		if name == "" || path == "" {
			return name + path
		}
		return name + "." + path
	}
	if field, ok := fieldAt(message, key.Value); ok {
		s.note(key, "")
		s.inspect(nameOf(key.Value), field, n)
		return
	}
	path := ""
	for _, step := range pathStep.FindAllString(key.Value, -1) {
		if next, ok := ros.GetPath(message, path+step); ok {
			path, value = path+step, next
			continue
		}
		if index.MatchString(step) && reflect.ValueOf(value).Kind() == reflect.Slice {
			s.note(key, "") // a longer list would do
		} else {
			s.note(key, noSuchField(nameOf(path), value, strings.TrimPrefix(step, "."), path == ""))
		}
		return
	}
}

// noSuchField explains a step that leads nowhere. A key's first step may have been meant as a comparison.
func noSuchField(name string, value any, step string, first bool) string {
	var comparison string
	if first {
		comparison = suggest.DidYouMean(step, comparisons)
	}
	if message, ok := value.(ros.Message); ok {
		names := slices.Sorted(maps.Keys(message))
		return fmt.Sprintf("%s has no field %q%s", name, step, cmp.Or(suggest.DidYouMean(step, names), comparison, "; it has "+listed(names)))
	}
	switch {
	case reflect.ValueOf(value).Kind() == reflect.Slice:
		return fmt.Sprintf("%s is a list, and has no field %q; name an element as %[1]s[0]", name, step)
	case first:
		comparison = cmp.Or(comparison, `; did you mean "above", "below" or "contains"?`)
	}
	return fmt.Sprintf("%s is %s, and has no field %q%s", name, journal.Brief(value), step, comparison)
}
