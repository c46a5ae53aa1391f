// Command stamped is bt_executor with one more leaf, Stamp, which prints the time of each tick.
package main

import (
	"bufio"
	"os"
	"strconv"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/cli"
)

// Stamps leave in batches, so that reading them does not disturb the ticks.
const batch = 64

func main() {
	out, ticks := bufio.NewWriter(os.Stdout), 0
	stamp := bt.NodeFunc(func() (bt.Status, error) {
		_, err := out.Write(append(strconv.AppendInt(out.AvailableBuffer(), time.Now().UnixNano(), 10), '\n'))
		if ticks++; ticks%batch == 0 {
			err = out.Flush()
		}
		return bt.Success, err
	})
	cli.Main(func(nodes *bt.Registry) error {
		return nodes.Register(bt.NodeType{ID: "Stamp", Kind: bt.Condition, New: func(*bt.Setup) (bt.Node, error) { return stamp, nil }})
	})
}
