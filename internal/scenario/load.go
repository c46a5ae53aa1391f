// Package scenario tests missions with no robot. A scenario is a YAML file that
// says what happens around a tree and what the tree should do about it. It runs
// the real executor and leaves on the loopback transport, in virtual time.
//
// docs/testing.md describes the format.
package scenario

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/internal/userfile"
	"github.com/bt-executor/bt_executor/internal/yamlfile"
	"github.com/bt-executor/bt_executor/pkg/bt"
)

// Suffix marks the scenario files in a folder.
const Suffix = ".test.yaml"

// Longest is the most virtual time that a run may take.
const Longest = 24 * time.Hour

// The other limits.
const (
	largestFile    = 1 << 20
	mostValues     = 1_000_000
	deepestValue   = 100
	mostProblems   = 100
	shortestPeriod = time.Millisecond
	// mostWork bounds the ticks and messages of one virtual run.
	mostWork = 5_000_000
)

// Options apply to every scenario that is loaded with them.
type Options struct {
	// Nodes holds the node types written in Go. Nil means the built-in ones.
	Nodes *bt.Registry
	// Leaves come before a scenario's own leaves files, and Interfaces after its own folders.
	Leaves, Interfaces []string
	// Parameters are set over a scenario's.
	Parameters map[string]any
}

var (
	// setupKeys may stand in a scenario, and above a list of them to be shared.
	setupKeys    = []string{"tree", "leaves", "interfaces", "parameters", "blackboard", "robot", "stubs", "given"}
	scenarioKeys = slices.Concat([]string{"name"}, setupKeys, []string{"for each", "steps"})
	fileKeys     = slices.Concat(scenarioKeys, []string{"scenarios"})

	looksLikeScenario = regexp.MustCompile(`(?m)^\s*-[\s{]+expect [a-z ]+:`)
)

// Find returns the files among paths, and the scenario files in and below the
// folders. The error names each folder with none, and each scenario that its
// name would have hidden.
func Find(paths ...string) ([]string, error) {
	var files []string
	var errs []error
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			files = append(files, filepath.Clean(root))
			continue
		}
		before := len(files)
		// The separator makes WalkDir enter a root that is a link.
		errs = append(errs, filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			switch name := strings.ToLower(filepath.Base(path)); {
			case err != nil:
				errs = append(errs, err)
			case strings.HasPrefix(name, ".") && filepath.Clean(path) != filepath.Clean(root):
				if entry.IsDir() {
					return fs.SkipDir
				}
			case entry.IsDir() || !IsYAML(name):
			case strings.HasSuffix(name, Suffix) || strings.HasSuffix(name, ".test.yml"):
				files = append(files, path)
			default:
				if data, _ := readLimited(path); looksLikeScenario.Match(data) {
					errs = append(errs, lineError(path, 1, "this looks like a scenario, but was not run: its name must end in %s", Suffix))
				}
			}
			return nil
		}))
		if len(files) == before {
			errs = append(errs, fmt.Errorf("%s: no scenario files (*%s) in this folder", root, Suffix))
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(file string) bool {
		repeated := seen[file]
		seen[file] = true
		return repeated
	}), errors.Join(errs...)
}

// IsYAML tells a scenario file from a tree by its name.
func IsYAML(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".yaml" || extension == ".yml"
}

func readLimited(path string) ([]byte, error) {
	tooLarge := lineError(path, 1, "a scenario file may have at most %d bytes", largestFile)
	data, err := userfile.Read(path, largestFile, tooLarge)
	if err != nil && !errors.Is(err, tooLarge) {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, err
}

// Load reads a file's scenarios, one for each row of a table.
func Load(path string, options Options) ([]*Scenario, error) {
	data, err := readLimited(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data, options)
}

// Parse is Load for text that stands in for the file at path.
func Parse(path string, data []byte, options Options) ([]*Scenario, error) {
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")) {
		return nil, lineError(path, 1, "this is XML, not a scenario; a scenario is YAML, and names its tree with \"tree\"")
	}
	l := loader{reader: &reader{file: path}, options: options, catalogs: map[string]*catalog{}}
	for root, err := range yamlfile.Documents(data) {
		if err != nil {
			line, message := yamlfile.Explain(data, err)
			return nil, lineError(path, line, "%s", message)
		}
		if root.ShortTag() != "!!null" {
			l.document(l.expand(root, nil, 0))
		}
	}
	if err := l.err(); err != nil {
		return nil, err
	}
	if len(l.scenarios) == 0 {
		return nil, lineError(path, 1, "the file has no scenario")
	}
	return l.scenarios, nil
}

type loader struct {
	expander
	options   Options
	catalogs  map[string]*catalog
	scenarios []*Scenario
}

func (l *loader) document(root *yaml.Node) {
	if l.exhausted() {
		return
	}
	top := l.fields(root, "a scenario file", fileKeys...)
	if top["scenarios"] == nil {
		if root.Kind == yaml.MappingNode {
			l.table(root, nil, top)
		}
		return
	}
	for _, key := range []string{"name", "for each", "steps"} {
		if top[key] != nil {
			l.errorf(top[key], "%q belongs in one of the \"scenarios\"; steps that they share go under \"given\"", key)
		}
	}
	if len(items(top["scenarios"])) == 0 {
		l.errorf(top["scenarios"], "\"scenarios\" is empty")
	}
	for _, n := range items(top["scenarios"]) {
		if own := l.fields(n, "a scenario", scenarioKeys...); n.Kind == yaml.MappingNode {
			l.table(n, top, own)
		}
	}
}

// table adds a scenario once, or once for each row of its table.
func (l *loader) table(at *yaml.Node, shared, own fields) {
	if own["for each"] == nil {
		l.add(at, shared, own, nil, "")
		return
	}
	rows := items(own["for each"])
	if len(rows) == 0 {
		l.errorf(own["for each"], "\"for each\" has no rows")
	}
	for _, n := range rows {
		r := &row{columns: l.pairs(n), used: map[string]bool{}}
		l.add(at, shared, own, r, " "+flow(n))
		for _, column := range r.columns {
			if !r.used[column.key.Value] && !l.exhausted() {
				l.errorf(column.key, "the scenario never uses $%s", column.key.Value)
			}
		}
	}
}

func (l *loader) add(at *yaml.Node, shared, own fields, r *row, rowText string) {
	fill := func(f fields, keys ...string) fields {
		filled := fields{}
		for _, key := range keys {
			if f[key] != nil {
				filled[key] = l.expand(f[key], r, 0)
			}
		}
		return filled
	}
	layers := []fields{fill(shared, setupKeys...), fill(own, append([]string{"name", "steps"}, setupKeys...)...)}
	if l.exhausted() {
		return
	}
	s := l.compile(at, layers)
	s.Name = cmp.Or(l.text(layers[1]["name"]), fmt.Sprintf("the scenario at line %d", at.Line))
	if own["name"] == nil || own["name"].Value == s.Name {
		s.Name += rowText
	}
	l.scenarios = append(l.scenarios, s)
}
