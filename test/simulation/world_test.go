package simulation

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/executor"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/loopback"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
)

const (
	ms           = time.Millisecond
	executorName = "/bt_executor"

	// A run is chaos, then a calm in which everything must come right.
	chaosDuration = 25 * time.Second
	calmDuration  = 35 * time.Second
)

var types = msgdef.Embedded()

// world is one run: an executor, three servers, a sensor, and the network between them.
type world struct {
	random  *rand.Rand
	loop    *ros.Loop
	network *loopback.Network
	judge   *judge
	servers []*server
	signal  ros.Publisher
	process *process // nil while the executor is down

	latency time.Duration
	storm   storm
	leaves  int // made so far, in all trees

	tally   map[string]int
	telling bool
	story   []string
}

// process is one life of the executor.
type process struct {
	node      *loopback.Node
	executor  *executor.Executor
	startedAt time.Duration
	stopping  bool
	// blind is set if a status took longer to reach it at start-up than it is bound to wait.
	blind bool
}

// storm is a spell in which packets are lost and delayed.
type storm struct {
	until, delay time.Duration
	loss         float64
	// only limits the storm to names with this ending.
	only string
}

func simulate(seed uint64, telling bool) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), loop: ros.NewVirtualLoop(), tally: map[string]int{}, telling: telling}
	w.judge = newJudge(w)
	w.network = loopback.New(w.loop, types)
	w.network.Fault = w.fault
	w.latency = w.pick(0, ms, 30*ms)
	w.servers = []*server{
		{world: w, name: "/drive", group: "base", oneAtATime: true},
		{world: w, name: "/turn", group: "base"},
		{world: w, name: "/lift"},
	}
	for _, s := range w.servers {
		w.loop.After(w.pick(0, 0, w.upTo(12*time.Second)), s.start)
	}
	w.signal = must(w.network.Node("/sensor", nil).Publisher("signal", must(types.Message("std_msgs/msg/Float32")), ros.QoS{Latched: true, Depth: 1}))
	w.changeSignal()
	w.startExecutor()

	for range 10 + w.random.IntN(40) {
		at := w.upTo(chaosDuration - time.Second)
		w.loop.After(at, w.misbehave)
		// Races need things to happen close together.
		w.loop.After(at+w.upTo(w.pick(5*ms, 100*ms, time.Second)), w.misbehave)
	}
	w.loop.RunFor(chaosDuration + calmDuration)
	w.finish()
	return w
}

// finish stops the executor, which must leave nothing running.
func (w *world) finish() {
	stopped := false
	w.process.executor.Shutdown(func() { stopped = true })
	w.loop.RunFor(4 * time.Second)
	if !stopped {
		w.judge.fail("the shutdown did not finish")
	}
	w.judge.checkNothingRuns()
}

func (w *world) calm() bool { return w.loop.Now() >= chaosDuration }

func (w *world) misbehave() {
	switch n := w.random.IntN(100); {
	case n < 55:
		w.changeSignal()
	case n < 65:
		w.storm = storm{
			until: min(w.loop.Now()+w.upTo(5*time.Second), chaosDuration),
			delay: w.pick(0, 200*ms, 2*time.Second),
			loss:  w.pick(0, 0.3, 1),
			only:  w.pick("", "", "send_goal", "cancel_goal", "get_result", "status"),
		}
		w.tell("storm %+v", w.storm)
	case n < 75:
		w.set("swaps", "tree_file", "random.xml")
	case n < 77:
		w.set("halts", "tree_file", "")
	case n < 85:
		w.set("pauses", "paused", true)
		w.loop.After(w.upTo(w.pick(10*ms, 2*time.Second)), func() { w.set("resumes", "paused", false) })
	case n < 92:
		w.pick(w.servers...).cancelAll()
	case n < 97:
		w.pick(w.servers...).restart()
	default:
		w.restartExecutor()
	}
}

func (w *world) changeSignal() {
	level := w.random.Float64()
	w.tell("signal %.2f", level)
	if err := w.signal.Publish(ros.Message{"data": level}); err != nil {
		panic(err)
	}
}

func (w *world) set(what, name string, value any) {
	p := w.process
	if p == nil || p.stopping {
		return
	}
	w.count(what)
	p.executor.Set(map[string]any{name: value}, func(err error) {
		if err != nil && !p.stopping {
			w.judge.fail("setting %s: %v", name, err)
		}
	})
}

func (w *world) startExecutor() {
	p := &process{node: w.network.Node(executorName, nil), startedAt: w.loop.Now()}
	w.process = p
	w.tell("the executor starts")
	p.executor = must(executor.New(executor.Config{
		Transport: p.node,
		Seed:      w.random.Uint64() | 1,
		Parameters: map[string]any{
			"tree_file":      w.pick("random.xml", "random.xml", "random.xml", ""),
			"leaves_files":   []string{"testdata/leaves.yaml"},
			"tick_rate":      w.pick(2.0, 10.0),
			"tick_on_events": w.random.IntN(5) > 0,
			"on_finish":      "restart",
		},
		ReadTree: func(path string, o bt.Options) (*bt.Document, error) {
			text := w.randomTree()
			w.tell("tree %s", text)
			return bt.Parse(path, []byte(text), o)
		},
		Observe: func(e journal.Event) {
			if w.process == p {
				w.tell("    %.8s %v", e.Goal[min(24, len(e.Goal)):], e)
				w.judge.observe(p, e)
			}
		},
	}))
}

func (w *world) restartExecutor() {
	p := w.process
	if p == nil || p.stopping {
		return
	}
	p.stopping = true
	gone := func() {
		w.process = nil
		w.judge.releaseAll()
		w.loop.After(w.upTo(w.pick(10*ms, 3*time.Second)), w.startExecutor)
	}
	if w.random.IntN(3) == 0 {
		w.count("executor shutdowns")
		p.executor.Shutdown(func() {
			p.node.Close()
			gone()
		})
		return
	}
	w.count("executor crashes")
	p.node.Kill(w.upTo(20 * time.Second))
	gone()
	p.executor.Shutdown(func() {}) // stops its timers; nothing that it sends arrives
}

func (w *world) fault(p loopback.Packet) (delay time.Duration, drop bool) {
	name, endpoint, isAction := strings.Cut(p.Name, "/_action/")
	if !isAction {
		return 0, false
	}
	delay = w.upTo(w.latency)
	now := w.loop.Now()
	if now >= w.storm.until || !strings.HasSuffix(p.Name, w.storm.only) || p.From != executorName && p.To != executorName {
		return delay, false
	}
	delay += w.upTo(w.storm.delay)
	drop = w.random.Float64() < w.storm.loss
	// DDS resends a status until it arrives. One is dropped here all the same, to
	// try the other ways of learning it, unless it is the only way.
	if endpoint == "status" && drop && w.judge.onlyStatusCanTell(name) {
		delay, drop = w.storm.until-now, false
	}
	if run := w.process; endpoint == "status" && run != nil && delay > 200*ms && now-run.startedAt < time.Second {
		run.blind = true
	}
	if drop {
		w.count("packets dropped")
	}
	w.judge.disturbedUntil(name, now+delay)
	return delay, drop
}

func (w *world) count(what string) {
	w.tally[what]++
	w.tell("+1 %s", what)
}

func (w *world) tell(format string, args ...any) {
	if w.telling {
		w.story = append(w.story, fmt.Sprintf("%8.4f ", w.loop.Now().Seconds())+fmt.Sprintf(format, args...))
	}
}

func (w *world) upTo(d time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(d) + 1))
}

// chance is true with probability p during the chaos, and never after it.
func (w *world) chance(p float64) bool { return !w.calm() && w.random.Float64() < p }

func (w *world) pick[T any](choices ...T) T { return choices[w.random.IntN(len(choices))] }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
