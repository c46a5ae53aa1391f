package lint

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

func pick[T any](random *rand.Rand, among ...T) T { return among[random.IntN(len(among))] }

// randomNode writes each node on a line of its own, so that a warning's line names one node.
func randomNode(random *rand.Rand, depth int) string {
	guard := ""
	if random.IntN(6) == 0 {
		guard = fmt.Sprintf(" %s=%q", pick(random, "_skipIf", "_failureIf", "_successIf", "_while"), pick(random, "true", "false", "is_localized"))
	}
	var element string
	children := 0
	switch sort := random.IntN(5); {
	case depth == 0 || sort == 0:
		element = pick(random, "Drive", "Say", "IsCharging", "AlwaysSuccess", "AlwaysFailure", `Sleep msec="150"`, `Sleep msec="0"`,
			`ScriptCondition code="false"`, `ScriptCondition code="is_localized"`, `Script code="a := 1"`)
	case sort == 1:
		children, element = 1, pick(random, "Inverter", "ForceSuccess", "ForceFailure", "KeepRunningUntilFailure", "RunOnce",
			`Repeat num_cycles="-1"`, `Repeat num_cycles="0"`, `Repeat num_cycles="2"`, `RetryUntilSuccessful num_attempts="-1"`,
			`RetryUntilSuccessful num_attempts="2"`, `Timeout msec="150"`, `Delay delay_msec="50"`, `RateController hz="3"`,
			`Precondition if="is_localized"`, `Precondition if="false" else="SKIPPED"`, `Throttle period="0.3"`)
	case sort == 2:
		children, element = 3, pick(random, "IfThenElse", "WhileDoElse", "TryCatch", "ParallelAll", "RoundRobin", "Sequence", "Fallback",
			`Switch2 variable="{is_localized}" case_1="1" case_2="1"`, `Switch2 variable="b" case_1="a" case_2="b"`)
	default:
		children, element = 2, pick(random, "Sequence", "Fallback", "ReactiveSequence", "ReactiveFallback", "SequenceWithMemory",
			"AsyncFallback", "PipelineSequence", "RecoveryNode", "IfThenElse", "WhileDoElse", "Parallel")
	}
	xml := "\n<" + element + guard + ">"
	for range children {
		xml += randomNode(random, depth-1)
	}
	return xml + "</" + strings.Fields(element)[0] + ">"
}

// The rules reason about the built-in nodes apart from the code that runs them. This keeps the two in step.
func TestForecastsHoldWhenTreesRun(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	registry := testRegistry(t, func(kind bt.Kind) bt.Status {
		if kind == bt.Action {
			return pick(random, bt.Success, bt.Failure, bt.Running)
		}
		return pick(random, bt.Success, bt.Failure)
	})
	deadBranches := 0
	for range 2000 {
		xml := randomNode(random, 3)
		tree, err := registry.Load("t.xml", document(xml), bt.Options{})
		if err != nil {
			t.Fatal(err)
		}
		nodes, isDead := tree.Nodes(), map[int]bool{}
		for _, w := range Tree(tree, Options{}) {
			// A node that its own guard refuses still gives the guard's answer.
			if w.Rule == ruleNeverRuns && !strings.Contains(w.Message, "because its ") {
				isDead[w.Line] = true
				deadBranches++
			}
		}
		eventual := newShape(nodes).eventual
		tree.TrackChanges(true)
		for tick := range 40 {
			registry.Input("is_localized").Set(pick(random, bt.Bool(true), bt.Bool(true), bt.Bool(false), bt.Unknown()))
			if _, err := tree.Tick(time.Duration(tick) * 100 * time.Millisecond); err != nil {
				t.Fatal(err)
			}
			for _, c := range tree.Changes() {
				if n := nodes[c.Node]; !c.Halted && (isDead[n.Line] || !eventual[c.Node].may(only(c.Status))) {
					t.Fatalf("%s on line %d answered %v, which was thought impossible:%s", n.ID, n.Line, c.Status, xml)
				}
			}
		}
	}
	if deadBranches < 100 {
		t.Errorf("only %d dead branches were tried", deadBranches)
	}
}
