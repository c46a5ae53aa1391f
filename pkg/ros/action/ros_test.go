//go:build ros

package action

import (
	"bufio"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/rcl"
)

// The targets that testdata/server.py gives a meaning to.
const (
	succeed = iota + 1
	reject
	abort
	acceptLate
	refuseTwice
	stopSlowly
	endless = 10 // and above
)

// patience bounds every wait. Fast DDS takes 20 s to notice a killed process.
const patience = 45 * time.Second

// doomedVariable makes the test binary a client that runs until it is killed.
const doomedVariable = "ACTION_TEST_DOOMED_CLIENT"

func TestMain(m *testing.M) {
	if namespace := os.Getenv(doomedVariable); namespace != "" {
		loop := ros.NewLoop()
		tracker := must(NewTracker(openNode(loop, namespace, "executor"), Config{ServerTimeout: patience}))
		must(tracker.Client("spin", spinType, "")).Send(Request{Goal: yaw(endless)})
		must(tracker.Client("drive", spinType, "base")).Send(Request{Goal: yaw(stopSlowly)})
		tracker.Flush()
		loop.RunFor(2 * patience)
		return
	}
	m.Run()
}

func openNode(loop *ros.Loop, namespace, name string) *rcl.Node {
	return must(rcl.Open(loop, name, []string{"--ros-args", "-r", "__ns:=" + namespace}))
}

// ddsWorld is a world on real DDS, in a namespace of its own.
type ddsWorld struct {
	*world
	namespace string
	said      []string // by the processes that it started
}

func newDDSWorld(t *testing.T) *ddsWorld {
	t.Parallel()
	return &ddsWorld{world: &world{T: t, loop: ros.NewLoop()}, namespace: "/" + t.Name()}
}

func (w *ddsWorld) open(name string) *rcl.Node {
	node := openNode(w.loop, w.namespace, name)
	w.Cleanup(node.Close)
	return node
}

// start opens a node and makes its tracker the world's.
func (w *ddsWorld) start(name string) {
	w.tracker = must(NewTracker(w.open(name), Config{ServerTimeout: patience, Emit: func(e journal.Event) {
		e.Time = w.loop.Now()
		w.events = append(w.events, e)
	}}))
	w.Cleanup(w.tracker.Close)
}

// spawn starts a process, and returns what kills it as kill -9 does.
func (w *ddsWorld) spawn(cmd *exec.Cmd) (kill func()) {
	cmd.Stderr, cmd.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	lines := bufio.NewScanner(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		w.Fatal(err)
	}
	go func() {
		for lines.Scan() {
			line := lines.Text()
			w.loop.Post(func() { w.said = append(w.said, line) })
		}
	}()
	kill = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	w.Cleanup(kill)
	return kill
}

func (w *ddsWorld) python(script string, actions ...string) (kill func()) {
	cmd := exec.Command("python3", "testdata/"+script)
	for _, name := range actions {
		cmd.Args = append(cmd.Args, w.namespace+"/"+name)
	}
	return w.spawn(cmd)
}

func (w *ddsWorld) until(what string, done func() bool) {
	w.Helper()
	for deadline := w.loop.Now() + patience; !done(); w.loop.RunFor(5 * ms) {
		if w.loop.Now() > deadline {
			w.Fatalf("still waiting for %s; the others said %q\n%s", what, w.said, w.story())
		}
		if w.tracker != nil {
			w.tracker.Flush()
		}
	}
}

func (w *ddsWorld) hear(line string) {
	w.Helper()
	w.until(line, func() bool { return slices.Contains(w.said, line) })
}

func (w *ddsWorld) wantOrder(first, second string) {
	w.Helper()
	w.hear(first)
	w.hear(second)
	if slices.Index(w.said, first) > slices.Index(w.said, second) {
		w.Fatalf("%q came after %q\n%s", first, second, w.story())
	}
}

func (w *ddsWorld) await(l *leaf, status, reason string) Outcome {
	w.Helper()
	w.until("an outcome", func() bool { return len(l.outcomes) > 0 })
	return w.wantOutcome(l, status, reason)
}

// underWay sends a goal and waits for its first feedback.
func (w *ddsWorld) underWay(c *Client, r Request) *leaf {
	w.Helper()
	var turned any
	r.OnFeedback = func(m ros.Message) { turned = m["angular_distance_traveled"] }
	l := send(c, r)
	w.until("feedback", func() bool { return turned == 0.5 })
	return l
}

func TestDDSEndings(t *testing.T) {
	w := newDDSWorld(t)
	w.start("executor")
	client := w.client("spin", "")
	first := send(client, Request{Goal: yaw(succeed)})
	w.run(500 * ms)
	w.wantProblem(journal.Warning, "there is no server")
	w.python("server.py", "spin")

	seconds, _ := ros.GetPath(w.await(first, journal.GoalSucceeded, "").Result, "total_elapsed_time.sec")
	w.want("result", seconds, 7)
	w.await(send(client, Request{Goal: yaw(reject)}), journal.GoalRejected, "rejected")
	w.await(send(client, Request{Goal: yaw(abort)}), journal.GoalAborted, "aborted")

	l := w.underWay(client, Request{Goal: yaw(endless)})
	w.start("operator")
	w.client("spin", "").CancelAll(func(err error) { w.want("error from CancelAll", err, nil) })
	w.await(l, journal.GoalCancelled, "someone else")
}

func TestDDSCancels(t *testing.T) {
	w := newDDSWorld(t)
	w.python("server.py", "spin", "drive")
	w.start("executor")
	spin, drive := w.client("spin", "base"), w.client("drive", "base")

	l := send(spin, Request{Goal: yaw(acceptLate)})
	w.hear("received 4")
	l.Cancel("halted before its acceptance")
	l = w.underWay(drive, Request{Goal: yaw(refuseTwice)})
	w.wantOrder("cancelled 4", "received 5")

	l.Cancel("halted")
	l = w.underWay(spin, Request{Goal: yaw(stopSlowly)})
	w.wantOrder("cancelled 5", "received 6")
	w.wantEvent(journal.Warning, "refuses")

	next := send(spin, Request{Goal: yaw(endless)})
	l.Cancel("halted after the next was started")
	w.wantOrder("cancelled 6", "received 10")

	next.Replace(yaw(succeed))
	w.await(next, journal.GoalSucceeded, "")
	w.hear("cancelled 10")

	w.await(send(spin, Request{Goal: yaw(acceptLate), ServerTimeout: time.Second}), journal.GoalLost, "did not acknowledge")
	w.until("the end of every goal", func() bool { return w.tracker.Live() == 0 })
	w.want("the last goal", w.events[len(w.events)-1].Status, journal.GoalCancelled)
}

func TestDDSServerKilledAndRestarted(t *testing.T) {
	w := newDDSWorld(t)
	kill := w.python("server.py", "spin")
	w.start("executor")
	client := w.client("spin", "")
	l := w.underWay(client, Request{Goal: yaw(endless)})
	kill()
	w.python("server.py", "spin")
	w.await(l, journal.GoalLost, "")
	w.await(send(client, Request{Goal: yaw(succeed)}), journal.GoalSucceeded, "")
	w.Log("\n" + w.story())
}

func TestDDSServerKilled(t *testing.T) {
	w := newDDSWorld(t)
	kill := w.python("server.py", "spin")
	w.start("executor")
	client := w.client("spin", "")
	patient := w.underWay(client, Request{Goal: yaw(endless)})
	watchful := w.underWay(client, Request{Goal: yaw(endless), FeedbackTimeout: 2 * time.Second})
	kill()
	w.await(watchful, journal.GoalLost, "no feedback")
	w.await(patient, journal.GoalLost, "went away")
	w.wantSettled()
}

func TestDDSGoalsOfAKilledClientAreSwept(t *testing.T) {
	w := newDDSWorld(t)
	w.python("server.py", "spin")
	w.python("server.py", "drive")
	w.start("stranger")
	strangers := w.underWay(w.client("spin", ""), Request{Goal: yaw(endless + 1)})

	doomed := exec.Command(must(os.Executable()))
	doomed.Env = append(os.Environ(), doomedVariable+"="+w.namespace)
	kill := w.spawn(doomed)
	w.hear("started 10")
	w.hear("started 6")
	kill()

	// This run has no client of drive.
	w.start("executor")
	w.await(send(w.client("spin", "base"), Request{Goal: yaw(succeed)}), journal.GoalSucceeded, "")
	w.wantOrder("cancelled 10", "received 1")
	w.wantOrder("cancelled 6", "received 1")
	w.want("the stranger's outcomes", strangers.outcomes, "[]")
	w.want("the stranger's goal was cancelled", slices.Contains(w.said, "cancelled 11"), false)
	w.Log("\n" + w.story())
}

func TestDDSServerWithAnRclpyClient(t *testing.T) {
	w := newDDSWorld(t)
	result := ros.Message{"total_elapsed_time": 7 * time.Second}
	server := must(Serve(w.open("server"), "spin", spinType, Handler{
		Goal: func(g *ServerGoal) {
			if g.Goal["target_yaw"] == float64(reject) {
				g.Reject()
				return
			}
			g.Accept()
			switch g.Goal["target_yaw"] {
			case float64(succeed):
				g.Succeed(result)
			case float64(abort):
				w.loop.After(100*ms, func() { g.Abort(result) })
			default:
				w.loop.Every(50*ms, func() { g.Feedback(ros.Message{"angular_distance_traveled": 0.5}) })
			}
		},
		Cancel: func(g *ServerGoal) bool {
			w.loop.After(100*ms, func() { g.Cancelled(result) })
			return true
		},
	}))
	defer server.Close()
	w.python("client.py", "spin")
	w.until("four lines", func() bool { return len(w.said) == 4 })
	w.want("the client's account", strings.Join(w.said, "; "),
		"1: status 4, result 7; 2: rejected; 3: status 6, result 7; 10: feedback 0.5, cancelling 1, status 5, result 7")
}
