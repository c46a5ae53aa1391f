package main

import (
	"testing"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/bttest"
)

func TestCircle(t *testing.T) {
	nodes := bt.NewRegistry()
	if err := nodes.Register(pointOnCircle); err != nil {
		t.Fatal(err)
	}
	bttest.Run(t, nodes, ".")
}
