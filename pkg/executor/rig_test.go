package executor_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/executor"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/action"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
)

const (
	ms       = time.Millisecond
	stopTime = 200 * ms
)

type params = map[string]any

// rig is an executor beside a navigation server that drives until it is told otherwise.
type rig struct {
	*testing.T
	loop     *ros.Loop
	network  *loopback.Network
	robot    *loopback.Node
	dir      string
	config   executor.Config
	executor *executor.Executor

	events []journal.Event
	ticks  []time.Duration
	// wire is what the server saw: "goal 1", "cancel 1", "ended 1", by the goal's x.
	wire         []string
	cancelledAt  time.Duration
	driving      *action.ServerGoal
	ignoreCancel bool
	publishers   map[string]ros.Publisher
}

func newRig(t *testing.T, interfaces ...string) *rig {
	r := &rig{T: t, loop: ros.NewVirtualLoop(), dir: t.TempDir(), publishers: map[string]ros.Publisher{}}
	r.network = loopback.New(r.loop, msgdef.Embedded(interfaces...))
	r.robot = r.network.Node("/robot", nil)
	r.config = executor.Config{
		Transport: r.network.Node("/bt_executor", nil),
		Registry:  bt.NewRegistry(),
		Observe:   func(e journal.Event) { r.events = append(r.events, e) },
		AfterTick: func() { r.ticks = append(r.ticks, r.loop.Now()) },
		Seed:      1,
	}
	note := func(what string, g *action.ServerGoal) {
		x, _ := ros.GetPath(g.Goal, "pose.pose.position.x")
		r.wire = append(r.wire, fmt.Sprint(what, " ", x))
	}
	_, err := action.Serve(r.robot, "navigate_to_pose", "nav2_msgs/action/NavigateToPose", action.Handler{
		Goal: func(g *action.ServerGoal) {
			note("goal", g)
			r.driving = g
			g.Accept()
		},
		Cancel: func(g *action.ServerGoal) bool {
			note("cancel", g)
			r.cancelledAt = r.loop.Now()
			if !r.ignoreCancel {
				r.loop.After(stopTime, func() {
					note("ended", g)
					g.Cancelled(nil)
				})
			}
			return true
		},
	})
	r.must(err)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) write(name, text string) string {
	path := filepath.Join(r.dir, name)
	r.must(os.MkdirAll(filepath.Dir(path), 0o755))
	r.must(os.WriteFile(path, []byte(text), 0o644))
	return path
}

// tree writes a file whose one tree is named after it.
func (r *rig) tree(name, body string) string {
	id := strings.TrimSuffix(filepath.Base(name), ".xml")
	return r.write(name, fmt.Sprintf("<root BTCPP_format=\"4\"><BehaviorTree ID=%q>\n%s</BehaviorTree></root>", id, body))
}

func drive(x int) string { return fmt.Sprintf(`<NavigateToWaypoint waypoint="%d;0;0"/>`, x) }

// start runs the tree, if there is one, for a second.
func (r *rig) start(body string, parameters params) {
	r.Helper()
	r.config.Parameters = parameters
	if body != "" {
		if parameters == nil {
			r.config.Parameters = params{}
		}
		r.config.Parameters["tree_file"] = r.tree("Main.xml", body)
	}
	var err error
	r.executor, err = executor.New(r.config)
	r.must(err)
	r.loop.RunFor(time.Second)
}

// set changes parameters, and lets no time pass.
func (r *rig) set(parameters params) error {
	r.Helper()
	result := fmt.Errorf("no answer to setting %v", parameters)
	r.executor.Set(parameters, func(err error) { result = err })
	r.loop.RunFor(0)
	return result
}

func (r *rig) publish(topic, typeName string, message ros.Message) {
	if r.publishers[topic] == nil {
		messageType, err := r.robot.Types().Message(typeName)
		r.must(err)
		r.publishers[topic], err = r.robot.Publisher(topic, messageType, ros.QoS{Latched: true, Depth: 1})
		r.must(err)
	}
	r.must(r.publishers[topic].Publish(message))
}

func (r *rig) battery(level float64) {
	r.publish("battery_state", "sensor_msgs/msg/BatteryState", ros.Message{"percentage": level})
}

func (r *rig) wantWire(want ...string) {
	r.Helper()
	if !slices.Equal(r.wire, want) {
		r.Fatalf("the server saw %q, want %q\n%s", r.wire, want, r.timeline())
	}
}

func (r *rig) wantPhase(want string) {
	r.Helper()
	if got := r.executor.State().Phase.Status; got != want {
		r.Fatalf("the phase is %s, want %s\n%s", got, want, r.timeline())
	}
}

func (r *rig) wantText(got string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			r.Fatalf("want %q in:\n%s", part, got)
		}
	}
}

// timeline is what the log would show.
func (r *rig) timeline() string {
	var text strings.Builder
	for _, e := range r.events {
		if e.Level != journal.Detail {
			fmt.Fprintln(&text, e.Time, e.Level, e)
		}
	}
	return text.String()
}

func (r *rig) entry(key string) string {
	for _, entry := range r.executor.Snapshot().Blackboard {
		if entry.Key == key {
			return fmt.Sprint(entry.Value)
		}
	}
	return ""
}
