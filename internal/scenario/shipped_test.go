package scenario

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bt-executor/bt_executor/pkg/journal"
)

const shippedTrees = "../../config/trees"

var (
	reactiveNode = regexp.MustCompile(`\b(ReactiveSequence|ReactiveFallback|WhileDoElse)\b`)
	plainNodes   = map[string]string{"ReactiveSequence": "Sequence", "ReactiveFallback": "Fallback", "WhileDoElse": "IfThenElse"}
)

func eachShippedTree(t *testing.T, test func(t *testing.T, tree, scenarios string)) {
	trees, _ := filepath.Glob(shippedTrees + "/*.xml")
	if len(trees) == 0 {
		t.Fatal("there are no trees")
	}
	for _, tree := range trees {
		t.Run(filepath.Base(tree), func(t *testing.T) { test(t, tree, strings.TrimSuffix(tree, ".xml")+Suffix) })
	}
}

func TestShippedTreesPassTheirScenarios(t *testing.T) {
	eachShippedTree(t, func(t *testing.T, _, scenarios string) {
		for _, s := range load(t, scenarios) {
			t.Run(s.Name, func(t *testing.T) { mustPass(t, s) })
		}
	})
}

func TestShippedScenariosFailWithPlainNodes(t *testing.T) {
	eachShippedTree(t, func(t *testing.T, tree, scenarios string) {
		xml := read(t, tree)
		if !reactiveNode.MatchString(xml) {
			t.Skip("the tree has no reactive node")
		}
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(shippedTrees)); err != nil {
			t.Fatal(err)
		}
		write(t, filepath.Join(dir, filepath.Base(tree)), reactiveNode.ReplaceAllStringFunc(xml, func(name string) string { return plainNodes[name] }))
		noticed := slices.ContainsFunc(load(t, filepath.Join(dir, filepath.Base(scenarios))), func(s *Scenario) bool {
			err := s.Run().Err
			return err != nil && strings.Contains(err.Error(), ": expected ")
		})
		if !noticed {
			t.Error("no expectation fails")
		}
	})
}

func patrol(t testing.TB, steps string) *Scenario {
	return parse(t, "tree: ../"+shippedTrees+"/patrol.xml\nrobot: true\nsteps:\n"+steps)
}

func TestRunsRepeatExactly(t *testing.T) {
	s := patrol(t, "- expect goal: spin\n- robot: {battery: 0.1}\n- expect robot: {charging: true}\n- silence: /tf\n- wait: 5s")
	var first string
	for run := range 100 {
		events, err := json.Marshal(mustPass(t, s).Events)
		if err != nil {
			t.Fatal(err)
		}
		if run == 0 {
			first = string(events)
		} else if string(events) != first {
			t.Fatalf("run %d differs from the first", run+1)
		}
	}
	if !strings.Contains(first, journal.GoalCancelled) {
		t.Error("the run is too dull to prove anything")
	}
}

func TestALongHistoryKeepsItsTree(t *testing.T) {
	var history History
	history.Observe(journal.Event{Kind: journal.KindTree, Tree: &journal.Tree{Nodes: make([]journal.Node, 1)}})
	for range keptEvents {
		history.Observe(journal.Event{Kind: journal.KindNode, Time: 1})
	}
	if n := len(history.Events); n > keptEvents || n < keptEvents/2 || history.Events[0].Kind != journal.KindTree {
		t.Errorf("%d events, of which the first is a %s", n, history.Events[0].Kind)
	}
}

func BenchmarkHourOfPatrol(b *testing.B) {
	s := patrol(b, "- wait: 59m\n- expect goal: spin\n- {expect tree: running, for: 1m}")
	b.ReportAllocs()
	for b.Loop() {
		mustPass(b, s)
	}
}

// BenchmarkPatrolScenarios is what the test command does with one file.
func BenchmarkPatrolScenarios(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		for _, s := range load(b, shippedTrees+"/patrol"+Suffix) {
			mustPass(b, s)
		}
	}
}
