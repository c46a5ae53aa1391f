package action

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
)

const (
	ms       = time.Millisecond
	spinType = "nav2_msgs/action/Spin"
)

var testTypes = msgdef.Embedded()

// world is a node with a tracker on a virtual network, where a packet takes 1 ms.
type world struct {
	*testing.T
	loop    *ros.Loop
	network *loopback.Network
	node    *loopback.Node
	tracker *Tracker
	events  []journal.Event
	runs    uint64
	// fault, if set, adds to a packet's delay or drops it.
	fault   func(loopback.Packet) (time.Duration, bool)
	packets []loopback.Packet
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, loop: ros.NewVirtualLoop()}
	w.network = loopback.New(w.loop, testTypes)
	w.network.Fault = func(p loopback.Packet) (delay time.Duration, drop bool) {
		w.packets = append(w.packets, p)
		if w.fault != nil {
			delay, drop = w.fault(p)
		}
		return delay + ms, drop
	}
	w.start("/executor")
	return w
}

// start begins a new run of a node.
func (w *world) start(name string) {
	w.runs++
	w.node, w.events = w.network.Node(name, nil), nil
	node := w.node
	w.tracker = must(NewTracker(node, Config{Seed: w.runs, Emit: func(e journal.Event) {
		if w.node == node {
			e.Time = w.loop.Now()
			w.events = append(w.events, e)
		}
	}}))
}

func (w *world) crash() {
	w.node.Kill(20 * time.Second)
	w.tracker.Close() // nothing that a killed node sends arrives
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (w *world) run(d time.Duration) {
	w.tracker.Flush()
	w.loop.RunFor(d)
}

func (w *world) client(name, group string) *Client {
	return must(w.tracker.Client(name, spinType, group))
}

// lose drops every packet of this kind on endpoints with one of these suffixes.
func (w *world) lose(kind loopback.PacketKind, suffixes ...string) {
	others := w.fault
	w.fault = func(p loopback.Packet) (time.Duration, bool) {
		if p.Kind == kind && slices.ContainsFunc(suffixes, func(s string) bool { return strings.HasSuffix(p.Name, s) }) {
			return 0, true
		}
		if others != nil {
			return others(p)
		}
		return 0, false
	}
}

func (w *world) requests(suffix string) int {
	n := 0
	for _, p := range w.packets {
		if p.Kind == loopback.Request && strings.HasSuffix(p.Name, suffix) {
			n++
		}
	}
	return n
}

// leaf is a goal and the outcomes that it has been told of.
type leaf struct {
	*Goal
	outcomes []Outcome
}

func send(c *Client, r Request) *leaf {
	l := &leaf{}
	r.OnEnd = func(o Outcome) { l.outcomes = append(l.outcomes, o) }
	l.Goal = c.Send(r)
	return l
}

func yaw(angle float64) ros.Message { return ros.Message{"target_yaw": angle} }

// running sends a goal and gives it a second to start.
func (w *world) running(c *Client) *leaf {
	l := send(c, Request{})
	w.run(time.Second)
	return l
}

func (w *world) wantOutcome(l *leaf, status, reason string) Outcome {
	w.Helper()
	if len(l.outcomes) != 1 || l.outcomes[0].Status != status || !strings.Contains(l.outcomes[0].Reason, reason) {
		w.Fatalf("outcomes = %+v, want one that is %s with %q\n%s", l.outcomes, status, reason, w.story())
	}
	return l.outcomes[0]
}

func (w *world) want(what string, got, want any) {
	w.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.Fatalf("%s = %v, want %v\n%s", what, got, want, w.story())
	}
}

func (w *world) count(level journal.Level, text string) int {
	n := 0
	for _, e := range w.events {
		if e.Level == level && strings.Contains(e.String(), text) {
			n++
		}
	}
	return n
}

func (w *world) wantEvent(level journal.Level, text string) {
	w.Helper()
	w.want(fmt.Sprintf("%s events with %q", cmp.Or(level, "detail"), text), w.count(level, text), 1)
}

func (w *world) wantProblem(level journal.Level, text string) {
	w.Helper()
	if p := w.tracker.Problems(); len(p) != 1 || p[0].Level != level || !strings.Contains(p[0].Reason, text) {
		w.Fatalf("problems = %+v, want one %s with %q", p, level, text)
	}
}

// wantSettled checks that the tracker, and whoever follows its events, has nothing left open.
func (w *world) wantSettled() {
	w.Helper()
	var state journal.State
	for _, e := range w.events {
		state.Apply(e)
	}
	w.want("live goals", w.tracker.Live(), 0)
	w.want("live goals by the events", state.Goals, "[]")
}

func (w *world) story() string {
	var text strings.Builder
	for _, e := range w.events {
		fmt.Fprintf(&text, "%9v %-7s %.8s %v\n", e.Time, e.Level, e.Goal[24:], e)
	}
	return text.String()
}

// mock is a server that accepts and cancels at once, unless told otherwise. Its goals run until a test ends them.
type mock struct {
	*Server
	node  *loopback.Node
	goals []*ServerGoal

	acceptAfter, cancelAfter time.Duration
	refuseCancels            bool
	// onGoal, if set, decides on goals instead.
	onGoal func(*ServerGoal)
}

func (w *world) serve(name string) *mock {
	m := &mock{node: w.network.Node(name+"_server", nil)}
	m.Server = must(Serve(m.node, name, spinType, Handler{
		Goal: func(g *ServerGoal) {
			m.goals = append(m.goals, g)
			if m.onGoal != nil {
				m.onGoal(g)
			} else {
				w.loop.After(m.acceptAfter, g.Accept)
			}
		},
		Cancel: func(g *ServerGoal) bool {
			if !m.refuseCancels {
				w.loop.After(m.cancelAfter, func() { g.Cancelled(nil) })
			}
			return !m.refuseCancels
		},
	}))
	return m
}

// states lists the status of each goal that the server has received.
func states(goals []*ServerGoal) string {
	names := make([]string, len(goals))
	for i, g := range goals {
		names[i] = [...]string{"undecided", "accepted", "executing", "cancelling", "succeeded", "cancelled", "aborted"}[g.status]
	}
	return strings.Join(names, " ")
}

func (w *world) wantGoals(m *mock, want string) {
	w.Helper()
	w.want("the server's goals", states(m.goals), want)
}

// spinWorld has a server and a client that have found each other.
func spinWorld(t *testing.T) (*world, *mock, *Client) {
	w := newWorld(t)
	server, client := w.serve("/spin"), w.client("spin", "base")
	w.run(time.Second)
	w.packets = nil
	return w, server, client
}
