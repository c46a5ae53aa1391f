//go:build ros

package rcl

import (
	"bytes"
	"flag"
	"os"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/internal/liveheap"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/internal/contract"
)

var cycles = flag.Int("cycles", 1000, "how often TestChurnLeavesNothingBehind makes and closes each kind of endpoint")

type usage struct{ goHeapKB, mallocKB, mappings, descriptors, goroutines int }

// measure leaves out resident memory, which drifts by megabytes with no leak.
func measure(node *Node) usage {
	node.farewells.Wait()
	node.loop.RunFor(200 * time.Millisecond)
	return usage{
		goHeapKB:    liveheap.Bytes() / 1024,
		mallocKB:    liveheap.MallocBytes() / 1024,
		mappings:    bytes.Count(contract.Must(os.ReadFile("/proc/self/maps")), []byte("/dev/shm/")),
		descriptors: len(contract.Must(os.ReadDir("/proc/self/fd"))),
		goroutines:  runtime.NumGoroutine(),
	}
}

func flat(t *testing.T, before, after usage, mallocSlackKB int) {
	t.Helper()
	t.Logf("%+v, then %+v", before, after)
	if after.descriptors > before.descriptors || after.goroutines > before.goroutines || after.mappings > before.mappings {
		t.Error("descriptors, goroutines or mappings of shared memory were left")
	}
	if after.goHeapKB > before.goHeapKB+64 || after.mallocKB > before.mallocKB+mallocSlackKB {
		t.Error("memory grew")
	}
}

func TestChurnLeavesNothingBehind(t *testing.T) {
	node := open(t, ros.NewLoop(), "churn")
	scan, trigger := contract.Must(installed.Message("sensor_msgs/msg/LaserScan")), contract.Must(installed.Service("std_srvs/srv/Trigger"))
	names := 0
	churn := func(cycles int) usage {
		for range cycles {
			names++
			contract.Must(node.Resolve("never_used_again_" + strconv.Itoa(names)))
			for _, endpoint := range []ros.Closer{
				contract.Must(node.Publisher("out", scan, ros.QoS{})),
				contract.Must(node.Subscribe(ros.Subscription{Topic: "in", Type: scan, Receive: func(ros.Message) {}})),
				contract.Must(node.Subscribe(ros.Subscription{Topic: "in", Type: scan, Peek: func(ros.Message, ros.Origin) {}})),
				contract.Must(node.Client("ask", trigger)),
				contract.Must(node.Serve("answer", trigger, func(ros.Message, func(ros.Message)) {})),
			} {
				endpoint.Close()
			}
			node.farewells.Wait()
			node.loop.RunFor(0)
		}
		return measure(node)
	}
	slackKB := 512
	if os.Getenv("RMW_IMPLEMENTATION") == "rmw_cyclonedds_cpp" {
		// Cyclone keeps up to 500 bytes for each reader and writer that there has been,
		// under rclpy too. A cycle makes five, since the client is reused.
		slackKB += *cycles * 5 * 500 / 1024
	}
	flat(t, churn(max(500, *cycles/2)), churn(*cycles), slackKB)
}

// cloudReader returns a function that sends a 2 MB point cloud and waits until Peek has seen it.
func cloudReader(t testing.TB, fields ...string) (*Node, func()) {
	loop := ros.NewLoop()
	node := open(t, loop, "cloud")
	cloud, _, err := installed.topic("sensor_msgs/msg/PointCloud2")
	if err != nil {
		t.Fatal(err)
	}
	seen := make(chan bool, 1)
	contract.Must(node.Subscribe(ros.Subscription{Topic: "cloud", Type: cloud.MessageType, Fields: fields, Peek: func(m ros.Message, _ ros.Origin) {
		seen <- m["header"].(ros.Message)["frame_id"] == "lidar"
	}}))
	p := contract.Must(node.Publisher("cloud", cloud.MessageType, ros.QoS{Depth: 1})).(*publisher)
	contract.Await(t, loop, "the match", func() bool { return p.Subscribers() == 1 })
	// Encoded once, so that what Go allocates is the reader's alone.
	message := contract.Must(cloud.encode(ros.Message{"header": ros.Message{"frame_id": "lidar"}, "data": make([]byte, 2<<20)}))
	t.Cleanup(func() { cloud.free(message) })
	return node, func() {
		if err := p.send(message); err != nil || !<-seen {
			t.Fatal("the cloud did not arrive whole:", err)
		}
	}
}

func TestPeekCopiesAndKeepsNothing(t *testing.T) {
	node, read := cloudReader(t, "header", "data")
	for range 30 {
		read()
	}
	before := measure(node)
	var start, end runtime.MemStats
	runtime.ReadMemStats(&start)
	const clouds = 100
	for range clouds {
		read()
	}
	runtime.ReadMemStats(&end)
	if each := (end.TotalAlloc - start.TotalAlloc) / clouds; each > 1024 {
		t.Errorf("each cloud put %d bytes on the heap", each)
	}
	flat(t, before, measure(node), 20*1024)
}

// The time includes DDS's work on both sides, which copies the whole cloud.
func BenchmarkCloudHeader(b *testing.B) {
	_, read := cloudReader(b, "header")
	b.ReportAllocs()
	for b.Loop() {
		read()
	}
}

// BenchmarkReaction times a battery message from Publish, through a second node
// that answers it with a cancel, to that cancel's handler. The nodes share a process.
func BenchmarkReaction(b *testing.B) {
	loop := ros.NewLoop()
	robot, executor := open(b, loop, "robot"), open(b, loop, "executor")
	battery, cancel := contract.Must(installed.Message("sensor_msgs/msg/BatteryState")), contract.Must(installed.Service("action_msgs/srv/CancelGoal"))
	contract.Must(robot.Serve("cancel", cancel, func(ros.Message, func(ros.Message)) { loop.Stop() }))
	client := contract.Must(executor.Client("cancel", cancel))
	contract.Must(executor.Subscribe(ros.Subscription{Topic: "battery", Type: battery, Fields: []string{"percentage"}, Receive: func(ros.Message) {
		contract.Must(client.Call(nil, nil))
	}}))
	publisher := contract.Must(robot.Publisher("battery", battery, ros.QoS{}))
	contract.Await(b, loop, "discovery", func() bool { return client.Available() && publisher.Subscribers() == 1 })
	loop.RunFor(100 * time.Millisecond)
	b.ReportAllocs()
	for b.Loop() {
		if err := publisher.Publish(nil); err != nil {
			b.Fatal(err)
		}
		loop.Run()
	}
}
