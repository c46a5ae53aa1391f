package bttest_test

import (
	"testing"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/bttest"
)

func TestGoNodesRunInScenarios(t *testing.T) {
	beeps := 0
	nodes := bt.NewRegistry()
	if err := nodes.Register(bt.ActionFunc("Beep", func() (bt.Status, error) {
		beeps++
		return bt.Success, nil
	})); err != nil {
		t.Fatal(err)
	}
	bttest.Run(t, nodes, "testdata")
	bttest.RunText(t, nodes, "{tree: testdata/beep.xml, robot: true, steps: [{expect tree: succeeded}]}")
	if beeps != 2 {
		t.Errorf("%d beeps, want one from each scenario", beeps)
	}
}
