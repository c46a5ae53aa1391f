//go:build ros

package rcl

import (
	"testing"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/internal/contract"
)

func open(t testing.TB, loop *ros.Loop, name string, rosArgs ...string) *Node {
	t.Helper()
	node, err := Open(loop, name, append([]string{"--ros-args"}, rosArgs...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(node.Close)
	return node
}

func TestContract(t *testing.T) {
	contract.Run(t, func() (*ros.Loop, contract.Opener) {
		loop := ros.NewLoop()
		return loop, func(t *testing.T, namespace, name string) contract.Node {
			return open(t, loop, name, "-r", "__ns:="+namespace)
		}
	})
}

// While Cyclone destroys a client whose server has just died, which takes a second, the loop can make no endpoint.
func TestNoClosedClientIsDestroyedEarly(t *testing.T) {
	node, service := open(t, ros.NewLoop(), "caller"), contract.Must(installed.Service("std_srvs/srv/Empty"))
	connect := func() caller { return contract.Must(node.Client("twice", service)).(caller) }
	first, second := connect(), connect()
	first.Close()
	second.Close()
	if connect().client != first.client || connect().client != second.client {
		t.Error("a closed client was not kept for the next caller")
	}
}
