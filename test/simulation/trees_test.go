package simulation

import (
	"fmt"
	"strings"
	"time"
)

// goalLeafPrefix starts the name of each action leaf. The name is also the key of its result.
const goalLeafPrefix = "goal"

// randomTree returns the XML of a tree that uses the leaves in testdata/leaves.yaml.
func (w *world) randomTree() string {
	return `<root BTCPP_format="4"><BehaviorTree ID="Main">` + w.randomNode(1+w.random.IntN(3)) + `</BehaviorTree></root>`
}

func (w *world) randomNode(depth int) string {
	if depth == 0 {
		return w.randomLeaf()
	}
	child := func() string { return w.randomNode(w.random.IntN(depth)) }
	children := func() string { return w.randomNode(depth-1) + child() }
	level := w.random.Float64()
	condition := fmt.Sprintf(`<Above level="%.2f"/>`, level)
	switch w.random.IntN(12) {
	case 0:
		return element("Sequence", children())
	case 1:
		return element("Fallback", children())
	case 2:
		return element("ReactiveSequence", condition+children())
	case 3, 4: // starts the new branch before it halts the old
		return element("ReactiveFallback", element("ReactiveSequence", condition+child())+child())
	case 5:
		return element("WhileDoElse", condition+children())
	case 6:
		return element(`Parallel success_count="1" failure_count="1"`, children())
	case 7:
		return element("ParallelAll", children())
	case 8:
		return element(fmt.Sprintf(`Timeout msec="%d"`, 1+w.upTo(5*time.Second).Milliseconds()), child())
	case 9:
		return element(`RetryUntilSuccessful num_attempts="3"`, child())
	case 10:
		return element(`RecoveryNode number_of_retries="2"`, children())
	default:
		return element("Fallback", element(fmt.Sprintf(`Sequence _failureIf="signal &gt; %.2f"`, level), child())+child())
	}
}

func (w *world) randomLeaf() string {
	w.leaves++
	return fmt.Sprintf(`<%s name="%[2]s%[3]d" serial="{%[2]s%[3]d}"/>`,
		w.pick("Drive", `Drive turned="{turned}"`, `Steer heading="{signal}"`, "Turn", "Turn", "Lift"), goalLeafPrefix, w.leaves)
}

func element(tag, content string) string {
	name, _, _ := strings.Cut(tag, " ")
	return "<" + tag + ">" + content + "</" + name + ">"
}
