package scenario

import (
	"fmt"
	"strings"
	"testing"
)

// inline is a scenario's first line, for a tree that is a sequence of nodes, and may call the tree Sub.
func inline(nodes, sub string) string {
	return `tree: '<root BTCPP_format="4" main_tree_to_execute="T"><BehaviorTree ID="T"><Sequence>` + nodes +
		`</Sequence></BehaviorTree><BehaviorTree ID="Sub">` + sub + "</BehaviorTree></root>'\n"
}

func TestAStandingExpectationDoesNoWorkForValuesThatStay(t *testing.T) {
	const subtrees = 200
	tree := inline(`<Sleep msec="3600000"/>`+strings.Repeat(`<SubTree ID="Sub" w="1;2;0"/>`, subtrees), `<NavigateToWaypoint waypoint="{w}"/>`)
	allocations := func(span string) float64 {
		s := parse(t, tree+fmt.Sprintf("steps: {expect no blackboard: {w: 9;9}, for: %s}", span))
		return testing.AllocsPerRun(1, func() { mustPass(t, s) })
	}
	if perSecond := (allocations("101s") - allocations("1s")) / 100; perSecond > subtrees {
		t.Errorf("%v allocations for each second of ticks", perSecond)
	}
}

func TestAKeyWithADot(t *testing.T) {
	s := parse(t, inline(`<SetBlackboard output_key="a.b" value="1"/>`, "<AlwaysSuccess/>")+"steps: {expect no blackboard: {a.b: 1}, for: 1s}")
	wantError(t, s.Run().Err, `it has {a.b: "1"}`)
}

func TestAStandingExpectationFollowsTheBlackboard(t *testing.T) {
	const nap, call = `<Sleep msec="1000"/>`, `<SubTree ID="Sub" x="1"/>`
	for name, nodes := range map[string]string{
		"a value that changes":    `<Script code="x := 1"/>` + nap + `<Script code="x := 2"/>`,
		"a key made in the run":   `<Script code="key := &quot;x&quot;"/>` + nap + `<SetBlackboard output_key="{key}" value="2"/>`,
		"the root before subtree": call + nap + `<Script code="x := 2"/>`,
		"the root's key is unset": `<Script code="x := 1"/><SubTree ID="Sub" x="2"/>` + nap + `<UnsetBlackboard key="x"/>`,
	} {
		t.Run(name, func(t *testing.T) {
			s := parse(t, inline(nodes, "<AlwaysSuccess/>")+"steps: [{wait: 100ms}, {expect no blackboard: {x: 2}, for: 5s}]")
			for range 2 {
				wantError(t, s.Run().Err, "but after 900ms it has {x: ")
			}
		})
	}
	t.Run("another tree", func(t *testing.T) {
		next := t.TempDir() + "/next.xml"
		write(t, next, `<root BTCPP_format="4"><BehaviorTree ID="N"><Script code="x := 2"/></BehaviorTree></root>`)
		steps := "steps: [{expect no blackboard: {x: 2}}, {wait: 1s}, {set: {tree_file: " + next + "}}, {wait: 1s}]"
		wantError(t, parse(t, inline(call+nap+nap, "<AlwaysSuccess/>")+steps).Run().Err, "it has {x: 2}")
	})
}
