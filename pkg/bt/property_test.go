package bt_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

// chaos makes random trees, whose actions answer at random and check how they are called.
type chaos struct {
	*rand.Rand
	actions    []*erratic
	tick       int
	violations []string
}

func (c *chaos) pick(choices ...string) string { return choices[c.IntN(len(choices))] }

func (c *chaos) node(depth int) string {
	condition := c.pick("p", "!p", "q", "p && input", "!input")
	attributes := ""
	if c.IntN(4) == 0 {
		attributes += fmt.Sprintf(` %s="%s"`, c.pick("_skipIf", "_failureIf", "_successIf", "_while"), condition)
	}
	if c.IntN(8) == 0 {
		attributes += fmt.Sprintf(` %s="%s"`, c.pick("_post", "_onHalted", "_onFailure"), c.pick("p = !p", "q = p", "q ? nothing : 0"))
	}
	if depth == 0 || c.IntN(6) == 0 {
		return "<" + c.pick("Act", "Act", "Act", "Act", `Sleep msec="20"`, "AlwaysFailure", `ScriptCondition code="`+condition+`"`) + attributes + "/>"
	}
	var tag string
	children := 1
	switch c.IntN(4) {
	case 0:
		tag = c.pick("Inverter", "ForceSuccess", "KeepRunningUntilFailure", `Repeat num_cycles="{n}"`, `RetryUntilSuccessful num_attempts="{n}"`,
			`Timeout msec="30"`, `Delay delay_msec="10"`, "RunOnce", `Precondition else="RUNNING" if="`+condition+`"`, `Precondition if="`+condition+`"`,
			`SkipUnlessUpdated entry="p"`, `WaitValueUpdate entry="q"`, `LoopInt queue="1;2"`, `ForEach items="a;b" resume="{p}"`,
			`Throttle period="0.02"`, `RateController hz="50"`)
	case 1:
		tag, children = c.pick("IfThenElse", "WhileDoElse", "RecoveryNode"), 2
	default:
		tag, children = c.pick("Sequence", "Fallback", "ReactiveSequence", "ReactiveFallback", "AsyncSequence", "SequenceWithMemory",
			`Parallel success_count="{n}"`, "Parallel", "ParallelAll", "IfThenElse", "WhileDoElse", `TryCatch catch_on_halt="{q}"`,
			`Switch2 variable="{n}" case_1="0" case_2="1"`, "PipelineSequence", "RoundRobin"), 3
	}
	xml := "<" + tag + attributes + ">"
	for range children {
		xml += c.node(depth - 1)
	}
	return xml + "</" + strings.Fields(tag)[0] + ">"
}

type erratic struct {
	*chaos
	path     string
	live     bool // started, and neither ended nor halted
	lastTick int
}

func (a *erratic) require(ok bool, otherwise string) {
	if !ok {
		a.violations = append(a.violations, a.path+" "+otherwise)
	}
}

func (a *erratic) Start() (bt.Status, error) {
	a.require(!a.live, "was started twice")
	a.live = true
	return a.Tick()
}

func (a *erratic) Tick() (bt.Status, error) {
	a.require(a.live, "was ticked without a start")
	a.lastTick = a.tick
	switch roll := a.IntN(200); {
	case roll == 0:
		return bt.Failure, errBroken
	case roll == 1:
		panic("out of order")
	case roll < 130:
		return bt.Running, nil
	default:
		a.live = false
		return []bt.Status{bt.Success, bt.Success, bt.Failure, bt.Skipped}[roll%4], nil
	}
}

func (a *erratic) Halt() {
	a.require(a.live, "was halted while it was not running")
	if a.live = false; a.IntN(50) == 0 {
		panic("stuck")
	}
}

// step does something to the tree, and reports whether actions may be running afterwards.
func (c *chaos) step(tree *bt.Tree) bool {
	switch c.IntN(15) {
	case 0:
		_ = tree.Halt()
		return false
	case 1:
		_ = tree.Pause()
		return false
	}
	c.tick++
	status, err := tree.Tick(time.Duration(c.tick) * 10 * time.Millisecond)
	if err != nil && strings.Contains(err.Error(), "runtime error") {
		c.violations = append(c.violations, err.Error())
	}
	return status == bt.Running && err == nil
}

func TestEveryStartedActionEndsOrIsHaltedOnce(t *testing.T) {
	for seed := range uint64(3000) {
		c := &chaos{Rand: rand.New(rand.NewPCG(seed, 0))}
		r := bt.NewRegistry()
		input := r.Input("input")
		must(r.Register(bt.NodeType{ID: "Act", Kind: bt.Action, New: func(s *bt.Setup) (bt.Node, error) {
			c.actions = append(c.actions, &erratic{chaos: c, path: s.Info().Path})
			return c.actions[len(c.actions)-1], nil
		}}))
		xml := c.node(4)
		tree, err := r.Load("random.xml", document(xml), bt.Options{
			Preconditions: []bt.Rule{bt.Recheck, bt.OnStart}[seed%2], Blackboard: decodeAll(pairs("p=b:true q=b:false n=i:2")),
		})
		if err != nil {
			t.Fatal(err)
		}
		tree.TrackChanges(seed%3 == 0)
		for step := range 40 {
			must(tree.Set(c.pick("p", "q", "other"), bt.Bool(c.IntN(2) == 0)))
			must(tree.Set(c.pick("n", "m", "m"), bt.Int(c.Int64N(4))))
			input.Set([]bt.Value{bt.Bool(true), bt.Bool(true), bt.Bool(false), bt.Unknown()}[c.IntN(4)])
			mayRun := c.step(tree)
			for _, a := range c.actions {
				a.require(!a.live || mayRun, "was left running")
				a.require(!a.live || a.lastTick == c.tick, "runs, but was not ticked")
			}
			if len(c.violations) > 0 {
				t.Fatalf("seed %d, step %d: %v\n%s", seed, step, c.violations, xml)
			}
		}
	}
}
