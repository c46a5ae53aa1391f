package rosleaves

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
)

const (
	tickPeriod     = 100 * time.Millisecond
	startupTimeout = 10 * time.Second
)

var testTypes = msgdef.Embedded("testdata/interfaces")

// world is a small executor and a robot, in virtual time.
type world struct {
	testing.TB
	loop    *ros.Loop
	network *loopback.Network
	robot   *loopback.Node
	node    *spy
	leaves  *Leaves

	mission *Mission
	ticker  *ros.Timer
	// status and err are those of the last tick. With once set, a tree that has finished is ticked no more.
	status     bt.Status
	err        error
	once       bool
	extraTicks int

	events     []journal.Event
	reasons    []string
	publishers map[string]ros.Publisher
	senders    int
}

// spy is a transport that knows its open subscriptions, and can be as slow to discover as DDS.
type spy struct {
	*loopback.Node
	discovery     time.Duration
	subscriptions []*spiedSubscription
	// forge, if set, changes what is known of each message's sender.
	forge func(*ros.Origin)
}

type spiedSubscription struct {
	ros.Subscription
	ros.Closer
	spy *spy
}

func (s *spy) DiscoveryTime() time.Duration    { return s.discovery }
func (s *spy) SlowestDiscovery() time.Duration { return 5 * s.discovery }

func (s *spy) Subscribe(subscription ros.Subscription) (ros.Closer, error) {
	if peek := subscription.Peek; peek != nil {
		subscription.Peek = func(m ros.Message, origin ros.Origin) {
			if s.forge != nil {
				s.forge(&origin)
			}
			peek(m, origin)
		}
	}
	closer, err := s.Node.Subscribe(subscription)
	if err != nil {
		return nil, err
	}
	s.subscriptions = append(s.subscriptions, &spiedSubscription{subscription, closer, s})
	return s.subscriptions[len(s.subscriptions)-1], nil
}

func (s *spiedSubscription) Close() {
	s.Closer.Close()
	s.spy.subscriptions = remove(s.spy.subscriptions, s)
}

func (s *spy) on(topic string) (found []ros.Subscription) {
	for _, subscription := range s.subscriptions {
		if subscription.Topic == topic {
			found = append(found, subscription.Subscription)
		}
	}
	return found
}

// writeFiles saves each text that is not a file's name as a file.
func writeFiles(t testing.TB, texts []string) []string {
	var files []string
	for _, text := range texts {
		if !strings.HasSuffix(text, ".yaml") {
			name := filepath.Join(t.TempDir(), "my.yaml")
			must(t, os.WriteFile(name, []byte(text), 0o600))
			text = name
		}
		files = append(files, text)
	}
	return files
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newWorld(t testing.TB, yaml ...string) *world { return newSlowWorld(t, 0, yaml...) }

func newSlowWorld(t testing.TB, discovery time.Duration, yaml ...string) *world {
	t.Helper()
	w := &world{TB: t, loop: ros.NewVirtualLoop(), publishers: map[string]ros.Publisher{}}
	w.network = loopback.New(w.loop, testTypes)
	w.robot, w.node = w.network.Node("/robot", nil), &spy{Node: w.network.Node("/bt_executor", nil), discovery: discovery}
	var err error
	w.leaves, err = Load(bt.NewRegistry(), testTypes, writeFiles(t, yaml)...)
	must(t, err)
	emit := func(e journal.Event) {
		e.Time = w.loop.Now()
		w.events = append(w.events, e)
	}
	goals, err := action.NewTracker(w.node, action.Config{Seed: 1, Emit: emit})
	must(t, err)
	w.ticker = w.loop.NewTimer(func() {
		w.ticker.After(tickPeriod)
		w.tick()
	})
	check := w.loop.NewTimer(func() {
		if w.leaves.Refresh(); w.ticker.Pending() && (w.leaves.Changed() || w.mission.Tree.GuardsChanged()) {
			w.extraTicks++
			w.tick()
		}
	})
	w.leaves.Start(Host{Transport: w.node, Clock: ros.NewClock(w.loop), Goals: goals, Emit: emit, Wake: func() { check.After(0) }})
	return w
}

func treeXML(body string) string {
	if strings.Contains(body, "<root") {
		return body
	}
	return `<root BTCPP_format="4"><BehaviorTree ID="Main">` + body + `</BehaviorTree></root>`
}

func (w *world) build(body string, options bt.Options) (*Mission, error) {
	document, err := bt.Parse("tree.xml", []byte(treeXML(body)), options)
	must(w, err)
	return w.leaves.Build(document, options)
}

// connect loads a tree, with keys and values for its blackboard.
func (w *world) connect(body string, blackboard ...any) *Mission {
	w.Helper()
	options := bt.Options{Blackboard: map[string]bt.Value{}}
	for i := 0; i < len(blackboard); i += 2 {
		options.Blackboard[blackboard[i].(string)] = bt.ValueOf(blackboard[i+1])
	}
	m, err := w.build(body, options)
	must(w, err)
	must(w, m.Connect())
	return m
}

// run swaps a tree in, once its inputs are there, and ticks it.
func (w *world) run(body string, blackboard ...any) {
	w.Helper()
	w.takeOver(w.connect(body, blackboard...))
}

// runOnce is run for a tree that should not start again.
func (w *world) runOnce(body string, blackboard ...any) {
	w.Helper()
	m := w.connect(body, blackboard...)
	w.once = true
	w.takeOver(m)
}

func (w *world) takeOver(m *Mission) {
	for w.wait(0); len(m.Waiting(startupTimeout)) > 0; {
		w.wait(50 * time.Millisecond)
	}
	w.unload()
	w.mission = m
	m.Tree.TrackChanges(true)
	w.resume()
}

func (w *world) unload() {
	if w.mission != nil {
		w.halt()
		w.mission.Close()
	}
}

func (w *world) halt() {
	w.ticker.Stop()
	must(w, w.mission.Tree.Halt())
	w.leaves.Flush()
}

func (w *world) pause() {
	w.ticker.Stop()
	must(w, w.mission.Tree.Pause())
	w.leaves.Flush()
}

func (w *world) resume() {
	w.ticker.After(0)
	w.wait(0)
}

func (w *world) tick() {
	w.leaves.Refresh()
	w.leaves.BeginTick()
	w.status, w.err = w.mission.Tree.Tick(w.loop.Now())
	w.leaves.Flush()
	for _, change := range w.mission.Tree.Changes() {
		if change.Reason != "" {
			w.reasons = append(w.reasons, change.Reason)
		}
	}
	if w.err != nil || w.once && w.status != bt.Running {
		w.ticker.Stop()
	}
}

func (w *world) wait(d time.Duration) { w.loop.RunFor(d) }

func (w *world) want(status bt.Status) {
	w.Helper()
	must(w, w.err)
	if w.status != status {
		w.Fatalf("at %v the tree says %v, want %v\nreasons: %q\n%s", w.loop.Now(), w.status, status, w.reasons, w.log())
	}
}

// wantReason looks at the reason of the last change that had one.
func (w *world) wantReason(part string) {
	w.Helper()
	if len(w.reasons) == 0 || !strings.Contains(w.reasons[len(w.reasons)-1], part) {
		w.Fatalf("the reasons %q do not end with one that has %q", w.reasons, part)
	}
}

func (w *world) key(name string) any {
	value, _ := w.mission.Tree.Get(name)
	return value.Any()
}

// log is what a person would see.
func (w *world) log() string {
	var lines strings.Builder
	for _, e := range w.events {
		if e.Level != journal.Detail {
			lines.WriteString(e.String() + "\n")
		}
	}
	return lines.String()
}

func (w *world) messageType(name string) *ros.MessageType {
	t, err := testTypes.Message(name)
	must(w, err)
	return t
}

func (w *world) publisher(topic, typeName string, qos ros.QoS) ros.Publisher {
	p, err := w.robot.Publisher(topic, w.messageType(typeName), qos)
	must(w, err)
	w.publishers[topic] = p
	return p
}

// send publishes one message, and lets the tree react.
func (w *world) send(topic, typeName string, m ros.Message) {
	w.publish(topic, typeName, m)
	w.wait(0)
}

func (w *world) publish(topic, typeName string, m ros.Message) {
	if w.publishers[topic] == nil {
		w.publisher(topic, typeName, ros.QoS{})
	}
	must(w, w.publishers[topic].Publish(m))
}

// repeat publishes what message returns, ten times a second.
func (w *world) repeat(topic, typeName string, message func() ros.Message) *ros.Timer {
	return w.loop.Every(100*time.Millisecond, func() { w.publish(topic, typeName, message()) })
}

const (
	batteryType = "sensor_msgs/msg/BatteryState"
	boolType    = "std_msgs/msg/Bool"
	floatType   = "std_msgs/msg/Float32"
	stringType  = "std_msgs/msg/String"
)

func (w *world) battery(level float64) {
	w.send("battery_state", batteryType, ros.Message{"percentage": level})
}

// runWithBattery starts a tree that has heard one level.
func (w *world) runWithBattery(level float64, body string) {
	m := w.connect(body)
	w.battery(level)
	w.takeOver(m)
}

func (w *world) listen(topic, typeName string) *[]ros.Message {
	var heard []ros.Message
	_, err := w.robot.Subscribe(ros.Subscription{Topic: topic, Type: w.messageType(typeName), Receive: func(m ros.Message) { heard = append(heard, m) }})
	must(w, err)
	return &heard
}

// serve answers a service with reply, or never if that is nil, and keeps the requests.
func (w *world) serve(name, typeName string, reply ros.Message) *[]ros.Message {
	t, err := testTypes.Service(typeName)
	must(w, err)
	var requests []ros.Message
	_, err = w.robot.Serve(name, t, func(request ros.Message, answer func(ros.Message)) {
		if requests = append(requests, request); reply != nil {
			answer(reply)
		}
	})
	must(w, err)
	return &requests
}

// server accepts every goal and every cancel, and ends a goal only when told to.
type server struct {
	w       *world
	goals   []*action.ServerGoal
	cancels int
	onGoal  func(*action.ServerGoal)
}

func (w *world) server(name, typeName string) *server {
	s := &server{w: w}
	_, err := action.Serve(w.robot, name, typeName, action.Handler{
		Goal: func(g *action.ServerGoal) {
			s.goals = append(s.goals, g)
			if g.Accept(); s.onGoal != nil {
				s.onGoal(g)
			}
		},
		Cancel: func(g *action.ServerGoal) bool {
			s.cancels++
			w.loop.Post(func() { g.Cancelled(nil) })
			return true
		},
	})
	must(w, err)
	return s
}

// goal waits a moment, and returns the last goal, which must be the nth.
func (s *server) goal(n int) *action.ServerGoal {
	s.w.Helper()
	if s.w.wait(time.Second); len(s.goals) != n {
		s.w.Fatalf("the server has had %d goals, want %d\nreasons: %q, error: %v\n%s", len(s.goals), n, s.w.reasons, s.w.err, s.w.log())
	}
	return s.goals[n-1]
}

func wantField(t testing.TB, m ros.Message, path string, want any) {
	t.Helper()
	if got, _ := ros.GetPath(m, path); got != want {
		t.Errorf("%s is %#v, want %#v", path, got, want)
	}
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
