package bt_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

// churnKeys ticks a tree that sets and unsets a new key in each tick, after the nodes in before.
func churnKeys(t *testing.T, before string, afterFirstTick func(*bt.Tree)) *bt.Tree {
	t.Helper()
	tree, err := bt.NewRegistry().Load("tree.xml", []byte(`<root BTCPP_format="4"><BehaviorTree ID="T"><Sequence>
		<RunOnce><Script code="n := 0"/></RunOnce>`+before+`
		<Script code="n += 1; job := 'job_' .. n"/>
		<SetBlackboard output_key="{job}" value="1"/>
		<UnsetBlackboard key="{job}"/>
	</Sequence></BehaviorTree></root>`), bt.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i := range 10_000 {
		if status, err := tree.Tick(0); status != bt.Success {
			t.Fatal(status, err)
		}
		if i == 0 && afterFirstTick != nil {
			afterFirstTick(tree)
		}
	}
	return tree
}

func TestKeysNamedInTheRunAreFreedOnceUnset(t *testing.T) {
	tree := churnKeys(t, `<Script code="job := 'kept'"/><SetBlackboard output_key="{job}" value="1"/>`, nil)
	if slots := len(tree.Slots(0)); slots > 1100 {
		t.Errorf("10,000 keys left %d slots", slots)
	}
	if keys := slices.Sorted(maps.Keys(maps.Collect(tree.Entries()))); !slices.Equal(keys, []string{"job", "kept", "n"}) {
		t.Errorf("the keys are %q", keys)
	}
}

func TestASlotKeepsItsKey(t *testing.T) {
	var slot bt.Slot
	tree := churnKeys(t, "", func(tree *bt.Tree) { slot = tree.Slots(2)[0] })
	if err := tree.Set(slot.Key(), bt.Int(7)); err != nil || slot.Value() != bt.Int(7) {
		t.Errorf("%s holds %v (%v)", slot.Key(), slot.Value(), err)
	}
}

func TestAScriptFromTheBlackboardKeepsItsKeys(t *testing.T) {
	tree := churnKeys(t, `
		<RunOnce><Sequence>
			<Script code="job := 'late'; source := 'n == 9999 ? (late := 7) : 0'"/>
			<UnsetBlackboard key="{job}"/>
		</Sequence></RunOnce>
		<Script code="{source}"/>`, nil)
	if late, _ := tree.Get("late"); late.String() != "7" {
		t.Errorf("late is %v", late)
	}
}
