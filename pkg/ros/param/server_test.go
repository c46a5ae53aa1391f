package param_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/internal/contract"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
	"github.com/bt-executor/bt_executor/pkg/ros/param"
)

func serve(overrides map[string]any, c param.Config) (*param.Server, *loopback.Node, error) {
	c.OpenPrefix = "board."
	c.Declared = []param.Declaration{
		{Name: "rate", Default: 10.0},
		{Name: "tree", Default: ""},
		{Name: "files", Default: []string{}},
		{Name: "port", Default: 80, ReadOnly: true},
	}
	node := loopback.New(ros.NewVirtualLoop(), msgdef.Embedded()).Node("/node", overrides)
	server, err := param.Serve(node, c)
	return server, node, err
}

func mustServe(t *testing.T, c param.Config) (*param.Server, *loopback.Node) {
	server, node, err := serve(nil, c)
	if err != nil {
		t.Fatal(err)
	}
	return server, node
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

// call returns one field of a service's reply.
func call(node *loopback.Node, service, typeName string, request ros.Message, path string) (v any) {
	client := contract.Must(node.Client("~/"+service, contract.Must(node.Types().Service("rcl_interfaces/srv/"+typeName))))
	contract.Must(client.Call(request, func(m ros.Message) { v, _ = ros.GetPath(m, path) }))
	node.Loop().Run()
	return v
}

func TestFirstValues(t *testing.T) {
	server, _, err := serve(
		map[string]any{"rate": int64(5), "tree": "old", "files": "a.yaml", "port": int64(81), "rtae": 1.0},
		param.Config{Initial: map[string]any{"tree": "new", "board.n": 3, "board.xy": []any{1, 2.0}, "board.ids": []any{1, 2}}})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, server.Values(), map[string]any{
		"rate": 5.0, "tree": "new", "files": []string{"a.yaml"}, "port": int64(81),
		"board.n": int64(3), "board.xy": []float64{1, 2}, "board.ids": []int64{1, 2},
	})
	equal(t, server.Ignored(), []string{"rtae"})
}

func TestEveryBadFirstValueIsReported(t *testing.T) {
	_, _, err := serve(map[string]any{"rate": "fast", "tree": int64(1)}, param.Config{Initial: map[string]any{"rtae": 1}})
	equal(t, strings.Split(fmt.Sprint(err), "\n"), []string{
		"parameter rate: expected a number, got a string",
		"parameter rtae: no such parameter; there are files, port, rate, tree, board.<key>",
		"parameter tree: expected a string, got an integer",
	})
}

func TestChangesWaitTheirTurn(t *testing.T) {
	var loop *ros.Loop
	var log []string
	server, node := mustServe(t, param.Config{Apply: func(changes map[string]any, done func(error)) {
		var err error
		if changes["tree"] == "bad" {
			err = errors.New("refused")
		}
		loop.After(time.Second, func() { done(err) })
	}})
	loop = node.Loop()
	for _, changes := range []map[string]any{{"tree": "a"}, {"tree": "bad", "rate": 1}, {"port": 1}, {"tree": "a"}, {"tree": "late"}} {
		server.Set(changes, func(err error) {
			log = append(log, fmt.Sprintf("%v %v %v: %v", loop.Now(), server.Get("tree"), server.Get("rate"), err))
		})
	}
	loop.After(2500*time.Millisecond, server.Close)
	loop.Run()
	equal(t, log, []string{
		"1s a 10: <nil>",
		"2s a 10: refused",
		"2s a 10: parameter port is read-only: give it when the node starts",
		"3s a 10: <nil>",
		"3s a 10: the node is shutting down",
	})
}

func TestClientsAreTurnedAwayWhileTooManyChangesWait(t *testing.T) {
	var release func(error)
	server, node := mustServe(t, param.Config{Apply: func(_ map[string]any, done func(error)) {
		if release == nil {
			release = done
		} else {
			done(nil)
		}
	}})
	rates := func(count, rate int) ros.Message {
		parameter := ros.Message{"name": "rate", "value": ros.Message{"type": 2, "integer_value": rate}}
		return ros.Message{"parameters": slices.Repeat([]any{parameter}, count)}
	}
	equal(t, call(node, "set_parameters", "SetParameters", rates(1500, 20), "results"), nil)
	const reason = "1500 changes are waiting their turn; try again later"
	equal(t, call(node, "set_parameters", "SetParameters", rates(2, 30), "results[1].reason"), reason)
	equal(t, call(node, "set_parameters_atomically", "SetParametersAtomically", rates(1, 30), "result.reason"), reason)

	release(nil)
	node.Loop().Run()
	equal(t, server.Get("rate"), 20.0)
	equal(t, call(node, "set_parameters", "SetParameters", rates(1, 40), "results[0].successful"), true)
}

func TestSetEachOrAll(t *testing.T) {
	server, node := mustServe(t, param.Config{})
	request := ros.Message{"parameters": []any{
		ros.Message{"name": "rate", "value": ros.Message{"type": 2, "integer_value": 20}},
		ros.Message{"name": "tree", "value": ros.Message{"type": 200}},
	}}
	equal(t, call(node, "set_parameters_atomically", "SetParametersAtomically", request, "result.successful"), false)
	equal(t, server.Get("rate"), 10.0)
	equal(t, call(node, "set_parameters", "SetParameters", request, "results"), []any{
		ros.Message{"successful": true, "reason": ""},
		ros.Message{"successful": false, "reason": "parameter tree: expected a string, got no value"},
	})
	equal(t, server.Get("rate"), 20.0)
	equal(t, call(node, "set_parameters", "SetParameters", nil, "results"), []any{})
}

func TestQuestions(t *testing.T) {
	_, node := mustServe(t, param.Config{Initial: map[string]any{"board.a": true, "board.b.c": 1}})
	names := ros.Message{"names": []string{"rate", "absent", "board.a"}}
	equal(t, call(node, "get_parameter_types", "GetParameterTypes", names, "types"), []uint8{3, 0, 1})
	equal(t, call(node, "get_parameters", "GetParameters", names, "values[0].double_value"), 10.0)
	equal(t, call(node, "describe_parameters", "DescribeParameters", names, "descriptors[2].dynamic_typing"), true)
	list := func(request ros.Message, path string) any {
		return call(node, "list_parameters", "ListParameters", request, path)
	}
	equal(t, list(nil, "result.prefixes"), []string{"board", "board.b"})
	equal(t, list(ros.Message{"depth": 1}, "result.names"), []string{"files", "port", "rate", "tree"})
	equal(t, list(ros.Message{"depth": 1, "prefixes": []string{"board", "rate", "tr"}}, "result.names"), []string{"board.a", "rate"})
}

func TestEvents(t *testing.T) {
	server, node := mustServe(t, param.Config{})
	var got []string
	contract.Must(node.Subscribe(ros.Subscription{
		Topic: "/parameter_events", Type: contract.Must(node.Types().Message("rcl_interfaces/msg/ParameterEvent")),
		Receive: func(m ros.Message) {
			for _, what := range []string{"new", "changed", "deleted"} {
				if name, ok := ros.GetPath(m, what+"_parameters[0].name"); ok {
					got = append(got, fmt.Sprint(m["node"], " ", what, " ", name))
				}
			}
		},
	}))
	server.Store("board.a", 1)
	for _, changes := range []map[string]any{{"board.a": "text"}, {"rate": "refused"}, {"board.a": nil}} {
		server.Set(changes, nil)
	}
	node.Loop().Run()
	equal(t, got, []string{"/node new board.a", "/node changed board.a", "/node deleted board.a"})
}
