//go:build ros

package rcl

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/internal/contract"
	"github.com/bt-executor/bt_executor/pkg/ros/param"
)

func TestRemaps(t *testing.T) {
	loop := ros.NewLoop()
	node := open(t, loop, "old", "-r", "__node:=new", "-r", "__ns:=/robot", "-r", "a:=b", "-r", "b:=c", "-r", "ask:=/elsewhere")
	equal(t, "name", node.Name(), "/robot/new")
	equal(t, "a", contract.Must(node.Resolve("a")), "/robot/b")

	other := open(t, loop, "other")
	contract.Must(node.Publisher("a", contract.Must(installed.Message("std_msgs/msg/Empty")), ros.QoS{}))
	contract.Await(t, loop, "the topic, remapped once", func() bool {
		return len(other.Publishers("/robot/b")) == 1 && len(node.Publishers("a")) == 1
	})
	trigger := contract.Must(installed.Service("std_srvs/srv/Trigger"))
	contract.Must(other.Serve("elsewhere", trigger, func(ros.Message, func(ros.Message)) {}))
	contract.Await(t, loop, "the remapped service", contract.Must(node.Client("ask", trigger)).Available)
}

func TestOverrides(t *testing.T) {
	file := filepath.Join(t.TempDir(), "params.yaml")
	err := os.WriteFile(file, []byte(`
/**:
  ros__parameters: {rate: 1, on: true, board: {level: 0.5, names: [a, b]}, none: []}
/*/node:
  ros__parameters: {counts: [1, 2], flags: [true], levels: [0.5], name: wild}
robot:
  node:
    ros__parameters: {name: exact}
node:
  ros__parameters: {stranger: 1}
`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	node := open(t, ros.NewLoop(), "node", "-r", "__ns:=/robot", "--params-file", file, "-p", "rate:=2", "-p", "other:x:=3")
	equal(t, "overrides", node.Overrides(), map[string]any{
		"rate": int64(2), "on": true, "board.level": 0.5, "board.names": []string{"a", "b"}, "none": []string{},
		"counts": []int64{1, 2}, "flags": []bool{true}, "levels": []float64{0.5}, "name": "exact",
	})
}

func TestLogLevel(t *testing.T) {
	equal(t, "by default", open(t, ros.NewLoop(), "plain").LogLevel(), "info")
	equal(t, "for the node", open(t, ros.NewLoop(), "terse", "--log-level", "terse:=WARN").LogLevel(), "warn")
}

func TestBadArguments(t *testing.T) {
	for args, want := range map[string]string{
		"--params-file /no/such.yaml": "/no/such.yaml",
		"-p rate":                     "-p rate",
		"-p a:=1 --parms-file x":      `"--parms-file" is unknown`,
	} {
		_, err := Open(ros.NewLoop(), "node", strings.Fields("--ros-args "+args))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one line with %s", args, err, want)
		}
		t.Log(err)
	}
}

func TestOtherDistributionIsRefused(t *testing.T) {
	want := "built for ROS 2 " + os.Getenv("ROS_DISTRO") + ", but ROS_DISTRO is ardent"
	t.Setenv("ROS_DISTRO", "ardent")
	if _, err := Open(ros.NewLoop(), "node", nil); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestParametersFromTheCommandLine(t *testing.T) {
	loop := ros.NewLoop()
	node := open(t, loop, "tuned", "-p", "rate:=20", "-p", "board.place:=dock")
	server := contract.Must(param.Serve(node, param.Config{
		Declared: []param.Declaration{
			{Name: "rate", Default: 10.0, Description: "Ticks a second.", Constraints: "above 0"},
			{Name: "files", Default: []string{"a.yaml"}},
		},
		OpenPrefix: "board.",
		Apply: func(changes map[string]any, done func(error)) {
			if changes["rate"] == 0.0 {
				done(errors.New("too slow"))
			} else {
				done(nil)
			}
		},
	}))
	ros2Param(t, loop, map[string][]string{
		"set /tuned rate 0":   {"failed: too slow"},
		"set /tuned rate 50":  {"successful"},
		"set /tuned files []": {"successful"},
	})
	ros2Param(t, loop, map[string][]string{
		"list /tuned":          {"board.place", "files", "rate"},
		"get /tuned rate":      {"Double value is: 50.0"},
		"describe /tuned rate": {"Type: double", "Ticks a second.", "above 0"},
		"dump /tuned":          {"place: dock", "files: []", "rate: 50.0"},
	})
	equal(t, "rate", server.Get("rate"), 50.0)
}

// ros2Param runs commands side by side, and looks for some words in each one's output.
func ros2Param(t *testing.T, loop *ros.Loop, commands map[string][]string) {
	finished := 0
	for command, wants := range commands {
		var output string
		loop.Background(func() { output = runParam(t.Context(), command) }, func() {
			finished++
			for _, want := range wants {
				if !strings.Contains(output, want) {
					t.Errorf("ros2 param %s: no %q in:\n%s", command, want, output)
				}
			}
		})
	}
	for finished < len(commands) {
		loop.RunFor(10 * time.Millisecond)
	}
}

// runParam tries again if the command did not find the node, as happens on a busy machine.
func runParam(ctx context.Context, command string) (output string) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for range 3 {
		text, err := exec.CommandContext(ctx, "ros2", strings.Fields("param "+command+" --no-daemon --spin-time 2")...).CombinedOutput()
		output = fmt.Sprintf("%s(%v)", text, err)
		// Humble's list prints nothing when it has found the node but not yet its services.
		if len(text) > 0 && !strings.Contains(output, "Node not found") && !strings.Contains(output, "timed out") {
			break
		}
	}
	return output
}
