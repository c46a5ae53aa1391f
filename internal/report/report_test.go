package report_test

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bt-executor/bt_executor/internal/report"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/executor"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newNode() *loopback.Node {
	return loopback.New(ros.NewVirtualLoop(), msgdef.Embedded()).Node("/r1/bt_executor", nil)
}

// listen collects a topic's messages as text.
func listen(node *loopback.Node, topic, typeName string, qos ros.QoS) *[]string {
	var heard []string
	must(node.Subscribe(ros.Subscription{
		Topic: topic, Type: must(node.Types().Message(typeName)), QoS: qos,
		Receive: func(m ros.Message) { heard = append(heard, fmt.Sprint(m)) },
	}))
	return &heard
}

func wantParts(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("want %q in %s", part, got)
		}
	}
}

func notice(level journal.Level, text string) journal.Event {
	return journal.Event{Kind: journal.KindNotice, Level: level, Reason: text}
}

func TestTheLogReachesTheConsoleAndRosout(t *testing.T) {
	node := newNode()
	rosout := listen(node, "/rosout", "rcl_interfaces/msg/Log", ros.QoS{})
	var console bytes.Buffer
	log := must(report.NewLog(node, &console, "info"))
	log.Observe(notice(journal.Detail, "too small"))
	log.Observe(notice(journal.Warning, "mind\nthe gap"))
	node.Loop().RunFor(0)
	log.Close()

	if !regexp.MustCompile(`^\[\d+\.\d{9}\] \[WARN\] \[r1.bt_executor\]: mind\\nthe gap\n$`).Match(console.Bytes()) {
		t.Errorf("the console has %q", console.String())
	}
	if len(*rosout) != 1 {
		t.Fatalf("/rosout has %q", *rosout)
	}
	wantParts(t, (*rosout)[0], "level:30", `msg:mind\nthe gap`, "name:r1.bt_executor")
}

// In the bubble, a log that waited for its reader would be reported as a deadlock.
func TestABlockedConsoleLosesLinesAndSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		log := must(report.NewLog(newNode(), writer, "info"))
		for i := range 5000 {
			log.Observe(notice(journal.Info, fmt.Sprint("line ", i)))
		}
		go func() {
			log.Close()
			writer.Close()
		}()
		wantParts(t, string(must(io.ReadAll(reader))), "line 0\n", "log lines were dropped")
	})
}

func startExecutor(node *loopback.Node, tree string) {
	var topics *report.Topics
	e := must(executor.New(executor.Config{
		Transport:  node,
		Parameters: map[string]any{"tree_file": "t.xml", "startup_timeout": 0},
		ReadTree: func(path string, o bt.Options) (*bt.Document, error) {
			return bt.Parse(path, []byte(`<root BTCPP_format="4"><BehaviorTree ID="T">`+tree+`</BehaviorTree></root>`), o)
		},
		Observe: func(event journal.Event) { topics.Observe(event) },
	}))
	topics = must(report.NewTopics(node, e))
	must(report.NewDiagnostics(node, e))
}

func TestStatusChangesAndDiagnostics(t *testing.T) {
	node := newNode()
	changes := listen(node, "~/changes", "bt_executor/msg/Changes", ros.QoS{})
	diagnostics := listen(node, "/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", ros.QoS{})
	startExecutor(node, "<Fallback><IsBatteryOK/><ReturnToBase/></Fallback>")
	node.Loop().RunFor(5 * time.Second)

	status := listen(node, "~/status", "bt_executor/msg/TreeStatus", ros.QoS{Latched: true})
	node.Loop().RunFor(time.Second)
	if len(*status) != 1 {
		t.Fatalf("a late subscriber to ~/status heard %q, want one message", *status)
	}
	wantParts(t, (*status)[0], "tree_id:T", "phase:running", "running:[ReturnToBase]")
	wantParts(t, strings.Join(*changes, "\n"), "kind:tree", "name:IsBatteryOK node:1", "status:FAILURE")
	wantParts(t, (*diagnostics)[len(*diagnostics)-1],
		"message:tree T running", "key:ticks in the last second value:10", "battery_level", "navigate_to_pose")
}

func TestAnErrorInATickShowsInStatusAndDiagnostics(t *testing.T) {
	node := newNode()
	status := listen(node, "~/status", "bt_executor/msg/TreeStatus", ros.QoS{})
	diagnostics := listen(node, "/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", ros.QoS{})
	startExecutor(node, `<Parallel><ReturnToBase/><Delay delay_msec="1000"><Script name="Sum" code="x := y"/></Delay></Parallel>`)
	node.Loop().RunFor(3 * time.Second)
	wantParts(t, (*status)[len(*status)-1], "phase:error", "t.xml:1: Sum", "running:[]")
	wantParts(t, (*diagnostics)[len(*diagnostics)-1], "level:2 message:tree T error: t.xml:1: Sum")
}
