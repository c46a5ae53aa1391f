package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/internal/plain"
	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/internal/yamlfile"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

// reader reads the YAML of one file, and collects what is wrong with it. Its
// methods take nil for a key that is absent, and then return a zero value.
type reader struct {
	file     string
	problems []problem
}

type problem struct {
	line int
	err  error
}

func (r *reader) errorf(at *yaml.Node, format string, args ...any) {
	r.report(at.Line, lineError(r.file, at.Line, format, args...))
}

// report drops repeats, which shared steps and tables bring.
func (r *reader) report(line int, err error) {
	if len(r.problems) < mostProblems && !slices.ContainsFunc(r.problems, func(p problem) bool { return p.err.Error() == err.Error() }) {
		r.problems = append(r.problems, problem{line, err})
	}
}

func (r *reader) err() error {
	slices.SortStableFunc(r.problems, func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	errs := make([]error, len(r.problems))
	for i, p := range r.problems {
		errs[i] = p.err
	}
	return errors.Join(errs...)
}

func lineError(file string, line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", file, line, journal.Printable(fmt.Sprintf(format, args...)))
}

// pair is one entry of a YAML mapping.
type pair struct{ key, value *yaml.Node }

func (r *reader) pairs(n *yaml.Node) []pair {
	if n == nil {
		return nil
	}
	if n.Kind != yaml.MappingNode {
		r.errorf(n, "expected keys and values, such as {name: value}, but found %s", found(n))
		return nil
	}
	var pairs []pair
	seen := map[string]bool{}
	for entry := range slices.Chunk(n.Content, 2) {
		key, value := entry[0], entry[1]
		switch {
		case seen[key.Value]:
			r.errorf(key, "the key %q is given twice; is the dash of a new step missing?", key.Value)
		case value.ShortTag() == "!!null" && strings.Contains(key.Value, ":"):
			r.errorf(key, "%q needs a space after its colon", key.Value)
		case value.ShortTag() == "!!null":
			r.errorf(key, "%q has no value", key.Value)
		default:
			pairs = append(pairs, pair{key, value})
		}
		seen[key.Value] = true
	}
	return pairs
}

// fields is a mapping with a fixed set of keys.
type fields map[string]*yaml.Node

func (r *reader) fields(n *yaml.Node, owner string, keys ...string) fields {
	f := fields{}
	for _, p := range r.pairs(n) {
		if slices.Contains(keys, p.key.Value) {
			f[p.key.Value] = p.value
		} else {
			r.errorf(p.key, "%s has no key %q%s", owner, p.key.Value, hint(p.key.Value, "it takes", keys))
		}
	}
	return f
}

// oneOf returns the one of keys that is given, or "".
func (r *reader) oneOf(f fields, keys ...string) string {
	chosen := ""
	for _, key := range keys {
		if f[key] != nil && chosen != "" {
			r.errorf(f[key], "%q and %q exclude each other", chosen, key)
		} else if f[key] != nil {
			chosen = key
		}
	}
	return chosen
}

// needs reports a key that would have no effect without one of others.
func (r *reader) needs(f fields, key string, others ...string) {
	if f[key] != nil && !slices.ContainsFunc(others, func(other string) bool { return f[other] != nil }) {
		r.errorf(f[key], "%q needs \"%s\"", key, strings.Join(others, `" or "`))
	}
}

// items reads a list. Anything else is a list of one.
func items(n *yaml.Node) []*yaml.Node {
	switch {
	case n == nil:
		return nil
	case n.Kind == yaml.SequenceNode:
		return n.Content
	default:
		return []*yaml.Node{n}
	}
}

func (r *reader) text(n *yaml.Node) string {
	if n == nil {
		return ""
	}
	if n.Kind != yaml.ScalarNode || n.Value == "" {
		r.errorf(n, "expected a name or a text, but found %s", found(n))
	}
	return n.Value
}

// choice reads one of words, whatever its case.
func (r *reader) choice(n *yaml.Node, words ...string) string {
	if n == nil {
		return ""
	}
	i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, n.Value) })
	if i < 0 {
		r.errorf(n, "expected one of %s, but found %s", listed(words), found(n))
		return ""
	}
	return words[i]
}

func (r *reader) flag(n *yaml.Node) bool { return r.choice(n, "true", "false") == "true" }

func (r *reader) number(n *yaml.Node) float64 {
	x, ok := plain.Number(dataOf(n))
	if !ok || math.IsNaN(x) {
		r.errorf(n, "expected a number, but found %s", found(n))
	}
	return x
}

func (r *reader) count(n *yaml.Node) int {
	if n == nil {
		return 0
	}
	count, _ := dataOf(n).(int64)
	if count < 1 || count > mostWork {
		r.errorf(n, "expected a count from 1 to %d, but found %s", mostWork, found(n))
	}
	return int(count)
}

func (r *reader) duration(n *yaml.Node) time.Duration {
	if n == nil {
		return 0
	}
	d, err := parseDuration(n.Value)
	switch {
	case err != nil || d < 0:
		r.errorf(n, "expected a time with its unit, such as 100ms, 2.5s, 10m or 1h, but found %s", found(n))
	case d > Longest:
		r.errorf(n, "%s is more than the %v that a scenario may last", n.Value, short(Longest))
	default:
		return d
	}
	return 0
}

func parseDuration(text string) (time.Duration, error) {
	return time.ParseDuration(strings.NewReplacer(" ", "", "min", "m").Replace(text))
}

// never is a delay that does not end.
const never time.Duration = -1

func (r *reader) delay(n *yaml.Node) time.Duration {
	if n != nil && n.Value == "never" {
		return never
	}
	return r.duration(n)
}

func (r *reader) period(n *yaml.Node) time.Duration {
	if n == nil {
		return 0
	}
	if d, err := parseDuration(n.Value); err == nil && d < shortestPeriod {
		r.errorf(n, "the shortest period is %v", shortestPeriod)
		return 0
	}
	return r.duration(n)
}

// dataOf returns a node as bool, int64, float64, string, []any or map[string]any.
func dataOf(n *yaml.Node) any {
	switch n.Kind {
	case yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			list[i] = dataOf(item)
		}
		return list
	case yaml.MappingNode:
		entries := map[string]any{}
		for entry := range slices.Chunk(n.Content, 2) {
			entries[entry[0].Value] = dataOf(entry[1])
		}
		return entries
	}
	return yamlfile.Scalar(n)
}

// flow writes a node on one line.
func flow(n *yaml.Node) string {
	var parts []string
	switch n.Kind {
	case yaml.SequenceNode:
		for _, item := range n.Content {
			parts = append(parts, flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case yaml.MappingNode:
		for entry := range slices.Chunk(n.Content, 2) {
			parts = append(parts, flow(entry[0])+": "+flow(entry[1]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	default:
		return n.Value
	}
}

func found(n *yaml.Node) string {
	if n.Kind == yaml.ScalarNode {
		return journal.Brief(n.Value)
	}
	return fmt.Sprintf("%.60s", flow(n))
}

// hint ends an error with the name that was probably meant, or else with all of them.
func hint(name, lead string, names []string) string {
	return cmp.Or(suggest.DidYouMean(name, names), "; "+lead+" "+listed(names))
}

func listed(names []string) string {
	const most = 40
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	default:
		return strings.Join(names, ", ")
	}
}

// short writes a duration as a person would: 1m, not 1m0s.
func short(d time.Duration) string {
	text := d.Round(time.Microsecond).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
