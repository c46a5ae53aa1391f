//go:build ros

package rcl

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/internal/contract"
)

// peer is testdata/peer.py, running.
type peer struct {
	loop    *ros.Loop
	process *os.Process
	seen    []map[string]string
}

func startPeer(t *testing.T, loop *ros.Loop, typeNames ...string) *peer {
	if output, err := exec.Command("python3", "-c", "import rclpy.action").CombinedOutput(); err != nil {
		t.Fatalf("the python3 on the PATH cannot run a node: %v\n%s", err, output)
	}
	cmd := exec.Command("python3", append([]string{"testdata/peer.py"}, typeNames...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	reports := json.NewDecoder(contract.Must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p := &peer{loop: loop, process: cmd.Process}
	go func() {
		for reports.More() {
			var seen map[string]string
			if reports.Decode(&seen) != nil {
				return
			}
			loop.Post(func() { p.seen = append(p.seen, seen) })
		}
	}()
	t.Cleanup(func() {
		_ = p.process.Signal(syscall.SIGCONT)
		_ = p.process.Signal(os.Interrupt)
		defer time.AfterFunc(5*time.Second, func() { _ = p.process.Kill() }).Stop()
		if _ = cmd.Wait(); t.Failed() {
			t.Log("the peer said:", stderr.String())
		}
	})
	return p
}

// saw checks the next thing that the peer reports.
func (p *peer) saw(t *testing.T, m ros.Message) {
	t.Helper()
	contract.Await(t, p.loop, "the peer's report", func() bool { return len(p.seen) > 0 })
	want := map[string]string{}
	flatten("", m, want)
	got := p.seen[0]
	p.seen = p.seen[1:]
	equal(t, "what Python saw", got, want)
}

func flatten(path string, v any, into map[string]string) {
	switch value := reflect.ValueOf(v); {
	case value.Kind() == reflect.Map:
		for name, field := range v.(ros.Message) {
			flatten(path+"."+name, field, into)
		}
	case value.Kind() == reflect.Slice:
		for i := range value.Len() {
			flatten(fmt.Sprintf("%s[%d]", path, i), value.Index(i).Interface(), into)
		}
	case value.CanFloat():
		into[path] = fmt.Sprintf("%016x", math.Float64bits(value.Float()))
	default:
		into[path] = fmt.Sprint(v)
	}
}

func equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// samples are a type's defaults, and then random values that favour the extremes.
func samples(t *ros.MessageType) []ros.Message {
	random := rand.New(rand.NewPCG(1, 2))
	messages := []ros.Message{contract.Must(t.Complete(nil))}
	for range 4 {
		messages = append(messages, contract.Must(t.Complete(randomMessage(random, t))))
	}
	return messages
}

var sampleValues = map[ros.Kind][]any{
	ros.Bool: {false, true},
	ros.Int8: {math.MinInt8, 1, math.MaxInt8}, ros.Uint8: {0, 2, math.MaxUint8},
	ros.Int16: {math.MinInt16, 3, math.MaxInt16}, ros.Uint16: {0, 4, math.MaxUint16},
	ros.Int32: {math.MinInt32, 5, math.MaxInt32}, ros.Uint32: {0, 6, uint32(math.MaxUint32)},
	ros.Int64: {int64(math.MinInt64), 7, int64(math.MaxInt64)}, ros.Uint64: {0, 8, uint64(math.MaxUint64)},
	ros.Float32: {-1e38, 0.1, math.SmallestNonzeroFloat32}, ros.Float64: {-1e308, 0.1, math.SmallestNonzeroFloat64},
	ros.String: {"", "a b", "grüße 🤖"}, ros.WString: {"", "wörld", "ロボット"},
}

func randomMessage(random *rand.Rand, t *ros.MessageType) ros.Message {
	m := ros.Message{}
	for _, f := range t.Fields {
		length := 1
		switch f.Shape {
		case ros.FixedArray:
			length = f.Length
		case ros.Sequence:
			length = random.IntN(4)
		}
		items := make([]any, length)
		for i := range items {
			if values := sampleValues[f.Kind]; values != nil {
				items[i] = values[random.IntN(len(values))]
			} else {
				items[i] = randomMessage(random, f.Message)
			}
		}
		if m[f.Name] = items; f.Shape == ros.Single {
			m[f.Name] = items[0]
		}
	}
	return m
}

// interfacesOf lists the types of an installed package.
func interfacesOf(t *testing.T, pkg string) (names []string) {
	for _, prefix := range filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")) {
		for _, file := range contract.Must(filepath.Glob(filepath.Join(prefix, "share", pkg, "*", "*.idl"))) {
			names = append(names, pkg+"/"+filepath.Base(filepath.Dir(file))+"/"+strings.TrimSuffix(filepath.Base(file), ".idl"))
		}
	}
	if names == nil {
		t.Skipf("%s is not installed", pkg)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// remote is a node that talks to a peer.
type remote struct {
	*Node
	*testing.T
}

func (r remote) await(what string, done func() bool) {
	r.Helper()
	contract.Await(r.T, r.loop, what, done)
}

// settle lets the peer find us, once we have found it.
func (r remote) settle() { r.loop.RunFor(100 * time.Millisecond) }

func (r remote) publisher(topic string, t *ros.MessageType) ros.Publisher {
	p := contract.Must(r.Publisher(topic, t, ros.QoS{}))
	r.await("a subscriber", func() bool { return p.Subscribers() > 0 })
	r.settle()
	return p
}

func (r remote) client(name string, t *ros.ServiceType) ros.Client {
	c := contract.Must(r.Client(name, t))
	r.await("a server", c.Available)
	r.settle()
	return c
}

// listen returns a function that waits for the next message.
func (r remote) listen(topic string, t *ros.MessageType) func() ros.Message {
	var queue []ros.Message
	contract.Must(r.Subscribe(ros.Subscription{Topic: topic, Type: t, Receive: func(m ros.Message) { queue = append(queue, m) }}))
	r.await("a publisher", func() bool { return len(r.Publishers(topic)) > 0 })
	return func() (m ros.Message) {
		r.await("a message", func() bool { return len(queue) > 0 })
		m, queue = queue[0], queue[1:]
		return m
	}
}

func (r remote) call(c ros.Client, request ros.Message) (response ros.Message) {
	contract.Must(c.Call(request, func(m ros.Message) { response = m }))
	r.await("a reply", func() bool { return response != nil })
	return response
}

func (r remote) send(p ros.Publisher, m ros.Message) {
	if err := p.Publish(m); err != nil {
		r.Fatal(err)
	}
}

func TestRoundTripWithPython(t *testing.T) {
	loop := ros.NewLoop()
	names := interfacesOf(t, "test_msgs")
	python := startPeer(t, loop, names...)
	node := open(t, loop, "round_trip")
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			parsed := contract.Must(ros.ParseTypeName(name, ""))
			trips := map[string]func(remote, *peer, ros.TypeName){"msg": messageTrip, "srv": serviceTrip, "action": actionTrip}
			trips[parsed.Folder](remote{node, t}, python, parsed)
		})
	}
}

func messageTrip(r remote, python *peer, name ros.TypeName) {
	t := contract.Must(installed.Message(name.String()))
	next := r.listen("out/"+name.Base, t)
	in := r.publisher("in/"+name.Base, t)
	for _, m := range samples(t) {
		r.send(in, m)
		python.saw(r.T, m)
		equal(r.T, "echo", next(), m)
	}
}

func serviceTrip(r remote, python *peer, name ros.TypeName) {
	t := contract.Must(installed.Service(name.String()))
	c := r.client(name.Base, t)
	for _, m := range samples(t.Request) {
		equal(r.T, "response", r.call(c, m), m)
		python.saw(r.T, m)
	}
}

func actionTrip(r remote, python *peer, name ros.TypeName) {
	t := contract.Must(ros.FindAction(installed, name.String()))
	feedback := r.listen(name.Base+"/_action/feedback", t.FeedbackMessage)
	sendGoal, getResult := r.client(name.Base+"/_action/send_goal", t.SendGoal), r.client(name.Base+"/_action/get_result", t.GetResult)
	for i, goal := range samples(t.Goal) {
		want := goal
		if order, ok := goal["order"].(int64); ok {
			want = ros.Message{"sequence": []int32{int32(order)}}
		}
		id := ros.Message{"uuid": slices.Repeat([]byte{byte(i + 1)}, 16)}
		equal(r.T, "accepted", r.call(sendGoal, ros.Message{"goal_id": id, "goal": goal})["accepted"], true)
		python.saw(r.T, goal)
		equal(r.T, "feedback", feedback(), ros.Message{"goal_id": id, "feedback": want})
		equal(r.T, "result", r.call(getResult, ros.Message{"goal_id": id})["result"], want)
	}
}

// The contract's nodes share a process, where DDS takes a short cut.
func TestLastWordsReachAnotherProcess(t *testing.T) {
	loop := ros.NewLoop()
	text, service := contract.Must(installed.Message("std_msgs/msg/String")), contract.Must(installed.Service("std_srvs/srv/Empty"))
	python := startPeer(t, loop, text.Name, service.Name)
	for i := range 4 {
		r := remote{open(t, loop, "leaver"), t}
		m := ros.Message{}
		if i%2 == 0 {
			m["data"] = "stop"
			r.send(r.publisher("in/String", text), m)
		} else {
			contract.Must(r.client("Empty", service).Call(m, nil))
		}
		r.Close()
		python.saw(t, m)
	}
}

// If any of this waited for the peer, it would wait until DDS gave the peer up.
func TestFrozenPeerBlocksNothing(t *testing.T) {
	loop := ros.NewLoop()
	text, service := contract.Must(installed.Message("std_msgs/msg/String")), contract.Must(installed.Service("std_srvs/srv/Empty"))
	python := startPeer(t, loop, text.Name, service.Name)
	r := remote{open(t, loop, "talker"), t}
	publisher, client := r.publisher("in/String", text), r.client("Empty", service)
	if err := python.process.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	for range 500 {
		r.send(publisher, ros.Message{"data": strings.Repeat("x", 10_000)})
		contract.Must(client.Call(nil, nil))
	}
	publisher.Close()
	client.Close()
	if !contract.Must(r.Client("Empty", service)).Available() {
		t.Error("the loop was held until the peer had left the graph")
	}
}
