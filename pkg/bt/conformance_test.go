package bt_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

type corpusCase struct {
	Name, XML         string
	Tags              []string
	Enums             map[string]int64
	Blackboard, Stubs map[string]string
	LoadError         bool `json:"load_error"`
	Steps             []corpusStep
}

type corpusStep struct {
	Set, BB   map[string]string
	AdvanceMS int64 `json:"advance_ms"`
	Halt      bool
	Events    []string
	Status    string
	TickError bool `json:"tick_error"`
}

func readCorpus(t testing.TB) []corpusCase {
	t.Helper()
	files, _ := filepath.Glob("testdata/conformance/*.jsonl")
	if file := os.Getenv("BT_CORPUS"); file != "" {
		files = []string{fromRepositoryRoot(file)}
	}
	var cases []corpusCase
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
			var c corpusCase
			if err := decoder.Decode(&c); err != nil {
				t.Fatalf("%s: %v", file, err)
			}
			cases = append(cases, c)
		}
	}
	if len(cases) == 0 {
		t.Fatal("the corpus is empty")
	}
	return cases
}

// fromRepositoryRoot finds a path that was typed where go test was run, and not in this package's folder.
func fromRepositoryRoot(path string) string {
	if _, err := os.Stat(path); err != nil && !filepath.IsAbs(path) {
		return filepath.Join("..", "..", path)
	}
	return path
}

// TestConformance replays what BehaviorTree.CPP did. BT_CORPUS names a file of other cases.
func TestConformance(t *testing.T) {
	for _, c := range readCorpus(t) {
		t.Run(c.Name, func(t *testing.T) {
			c.replay(t, bt.OnStart)
			if !slices.Contains(c.Tags, "guard-not-rechecked") {
				c.replay(t, bt.Recheck)
			}
		})
	}
}

func (c corpusCase) replay(t *testing.T, rule bt.Rule) {
	w := newWorld(c.Stubs)
	for name, value := range c.Enums {
		w.Constant(name, bt.Int(value))
	}
	tree, err := w.Load("case.xml", []byte(c.XML), bt.Options{Preconditions: rule, Blackboard: decodeAll(c.Blackboard)})
	if err != nil && (c.LoadError || slices.Contains(c.Tags, "static-error")) {
		return
	}
	if err != nil || c.LoadError {
		t.Fatalf("load error: %v, but expected one: %v\n%s", err, c.LoadError, c.XML)
	}
	board := c.Blackboard
	for i, step := range c.Steps {
		fail := func(what string, got, want any) {
			t.Helper()
			t.Fatalf("rule %d, step %d, %s:\n got %v\nwant %v\n%s", rule, i+1, what, got, want, c.XML)
		}
		status, err := step.perform(w, tree)
		if (err != nil) != step.TickError {
			fail("error", err, step.TickError)
		}
		if step.TickError {
			return
		}
		if events := w.takeEvents(); !slices.EqualFunc(events, step.Events, sameEvent) {
			fail("events", events, step.Events)
		}
		if status != step.Status {
			fail("status", status, step.Status)
		}
		if step.BB != nil {
			board = step.BB
		}
		if got := rootEntries(tree); !maps.EqualFunc(got, decodeAll(board), sameValue) {
			fail("blackboard", got, board)
		}
	}
}

func (step corpusStep) perform(w *world, tree *bt.Tree) (string, error) {
	for key, value := range decodeAll(step.Set) {
		if err := tree.Set(key, value); err != nil {
			return "", err
		}
	}
	w.now += time.Duration(step.AdvanceMS) * time.Millisecond
	if step.Halt {
		return "", tree.Halt()
	}
	status, err := tree.Tick(w.now)
	return status.String(), err
}

func rootEntries(tree *bt.Tree) map[string]bt.Value {
	entries := maps.Collect(tree.Entries())
	maps.DeleteFunc(entries, func(key string, _ bt.Value) bool {
		_, inRoot := tree.Get(key)
		return !inRoot
	})
	return entries
}

func sameValue(a, b bt.Value) bool {
	x, aIsNumber := a.Number()
	y, bIsNumber := b.Number()
	return a.Equal(b) || aIsNumber && bIsNumber && x == y
}

func sameEvent(got, want string) bool {
	a, b := strings.SplitN(got, " ", 3), strings.SplitN(want, " ", 3)
	if len(a) < 3 || len(b) < 3 || !strings.HasPrefix(a[2], "r:") || !strings.HasPrefix(b[2], "r:") {
		return got == want
	}
	return a[0] == b[0] && a[1] == b[1] && sameValue(decode(a[2]), decode(b[2]))
}
