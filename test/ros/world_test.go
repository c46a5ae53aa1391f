//go:build ros

package ros

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// world is one test's ROS domain and working folder.
type world struct {
	*testing.T
	folder string
	domain int
	// overlays are sourced after the package's install folder.
	overlays []string
}

var worlds atomic.Int64

func newWorld(t *testing.T) *world {
	t.Parallel()
	// Domains above 101 collide with ephemeral ports. The process id keeps
	// most concurrent runs apart in Fast DDS's shared memory.
	return &world{T: t, folder: t.TempDir(), domain: 1 + (os.Getpid()+int(worlds.Add(1)))%101}
}

// command is a program as run from a shell that has sourced the workspace.
func (w *world) command(args ...string) *exec.Cmd {
	var script strings.Builder
	for _, prefix := range append([]string{install}, w.overlays...) {
		fmt.Fprintf(&script, "source %q; ", filepath.Join(prefix, "local_setup.bash"))
	}
	command := exec.Command("bash", append([]string{"-c", script.String() + `exec "$@"`, "bash"}, args...)...)
	command.Dir = w.folder
	command.Env = append(command.Environ(),
		"ROS_DOMAIN_ID="+strconv.Itoa(w.domain), "ROS_LOG_DIR="+filepath.Join(w.folder, "log"), "PYTHONDONTWRITEBYTECODE=1")
	return command
}

// write makes a file in the working folder, and returns its path.
func (w *world) write(name, text string) string {
	path := filepath.Join(w.folder, name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		w.Fatal(err)
	}
	return path
}

// tree writes a file with one tree, whose body starts on line 2.
func (w *world) tree(id, body string) string {
	return w.write(id+".xml", fmt.Sprintf("<root BTCPP_format=\"4\"><BehaviorTree ID=%q>\n%s\n</BehaviorTree></root>", id, body))
}

// shell runs a command to its end, and returns its output.
func (w *world) shell(args ...string) string {
	w.Helper()
	tool := start(w.T, args[0], w.command(args...), nil)
	tool.wait()
	return strings.Join(tool.console.all(), "\n")
}

// param runs ros2 param, again if it gave up before discovering the node or its services.
func (w *world) param(verb string, args ...string) (output string) {
	w.Helper()
	until(w.T, "ros2 param to find the node", func() bool {
		output = w.shell(append([]string{"ros2", "param", verb, "--no-daemon"}, args...)...)
		return !strings.Contains(output, "Node not found") && !strings.Contains(output, "timed out")
	})
	return output
}

func (w *world) contains(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// anyPort keeps the web views of concurrent tests apart.
const anyPort = "monitor_address:=127.0.0.1:0"

// node is a running bt_executor.
type node struct {
	*process
	url string
}

func (w *world) launch(arguments ...string) *node {
	args := append([]string{"ros2", "launch", "bt_executor", "bt_executor.launch.py"}, arguments...)
	return &node{process: start(w.T, "ros2 launch", w.command(args...), nil)}
}

// binary is the installed node with parameters as name:=value, and then other ROS arguments.
func (w *world) binary(parameters []string, rosArgs ...string) *exec.Cmd {
	args := []string{filepath.Join(install, "lib", "bt_executor", "bt_executor"), "--ros-args", "-p", anyPort}
	for _, parameter := range parameters {
		args = append(args, "-p", parameter)
	}
	return w.command(append(args, rosArgs...)...)
}

func (w *world) run(parameters ...string) *node { return w.runCommand(w.binary(parameters)) }

func (w *world) runCommand(command *exec.Cmd) *node {
	n := &node{process: start(w.T, "the node", command, nil)}
	w.Cleanup(func() {
		n.end()
		if strings.Contains(strings.Join(n.console.all(), "\n"), "DATA RACE") {
			w.Error("the node has a data race")
		}
	})
	return n
}

// logged waits for a line anywhere in the node's log, and returns the match and its groups.
func (n *node) logged(pattern string) []string {
	n.t.Helper()
	n.console.read = 0
	return n.console.await(pattern)
}

// metrics scrapes /metrics. The keys include the labels, and leave out "bt_executor_".
func (n *node) metrics() map[string]float64 {
	n.t.Helper()
	if n.url == "" {
		n.url = n.logged(`web view at (http://[\d.:]+)`)[1]
	}
	response, err := http.Get(n.url + "/metrics")
	if err != nil {
		n.t.Fatal(err)
	}
	defer response.Body.Close()
	values := map[string]float64{}
	for line := range strings.Lines(string(must(io.ReadAll(response.Body)))) {
		if name, value, _ := strings.CutLast(line, " "); response.StatusCode == http.StatusOK && line[0] != '#' {
			values[strings.TrimPrefix(name, "bt_executor_")] = must(strconv.ParseFloat(strings.TrimSpace(value), 64))
		}
	}
	return values
}

const scheduledTicks = `ticks_total{cause="schedule"}`

func (n *node) awaitMetric(name string, least float64) {
	n.t.Helper()
	until(n.t, fmt.Sprintf("%s to reach %v", name, least), func() bool { return n.metrics()[name] >= least })
}

// ticksOn waits for more ticks, which gives the node time to do what it should not.
func (n *node) ticksOn(ticks float64) {
	n.t.Helper()
	n.awaitMetric(scheduledTicks, n.metrics()[scheduledTicks]+ticks)
}

// peer is a script of testdata; see peer.py.
type peer struct {
	*process
	input    io.Writer
	channels sync.Map
	// goals is the channel on which its action servers report.
	goals *transcript
}

// peer starts a script, and waits until it has obeyed the commands among args.
func (w *world) peer(script string, args ...string) *peer {
	w.Helper()
	command := w.command(append([]string{"python3", filepath.Join(must(filepath.Abs("testdata")), script)}, args...)...)
	input := must(command.StdinPipe())
	p := &peer{input: input}
	p.goals = p.channelFor(w.T, "goal")
	p.process = start(w.T, script, command, func(line string) {
		channel, text, _ := strings.Cut(line, " ")
		p.channelFor(w.T, channel).add(text)
	})
	w.Cleanup(func() {
		_ = input.Close()
		p.wait()
	})
	p.console.await("^ready$")
	return p
}

const charged = "battery reliable 0.9"

func (w *world) robot(args ...string) *peer {
	w.Helper()
	return w.peer("robot.py", args...)
}

func (p *peer) channel(name string) *transcript { return p.channelFor(p.t, name) }

func (p *peer) channelFor(t *testing.T, name string) *transcript {
	channel, _ := p.channels.LoadOrStore(name, &transcript{t: t})
	return channel.(*transcript)
}

func (p *peer) tell(commands ...string) {
	p.t.Helper()
	if _, err := fmt.Fprintln(p.input, strings.Join(commands, "\n")); err != nil {
		p.t.Fatal(err)
	}
}

// set changes a parameter of the executor.
func (p *peer) set(name, value string) {
	p.t.Helper()
	p.tell(fmt.Sprintf("param %s %q", name, value))
	p.channel("param").next("set")
}

// The patrol's goals, as the robot names them.
const (
	toA    = "drive 4;0"
	toB    = "drive 4;3"
	toBase = "drive 0;0"
)

func patrol() string { return "tree_file:=" + shipped("trees/patrol.xml") }

func (p *peer) starts(goal string) {
	p.t.Helper()
	p.goals.next("accepted " + goal)
}

func (p *peer) stops(goal string) {
	p.t.Helper()
	p.goals.next("cancelling "+goal, "cancelled "+goal)
}

// handsOver expects the old goal to be cancelled, and to end before the next arrives.
func (p *peer) handsOver(old, next string) {
	p.t.Helper()
	p.stops(old)
	p.starts(next)
}

func (p *peer) finishes(goal string) {
	p.t.Helper()
	p.tell("end succeeded")
	p.goals.next("succeeded " + goal)
}
