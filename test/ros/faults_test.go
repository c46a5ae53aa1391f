//go:build ros

package ros

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"testing"
)

func TestRestartAfterKillCancelsTheOldGoalFirst(t *testing.T) {
	w := newWorld(t)
	robot := w.robot(charged)
	killed := w.run(patrol())
	robot.starts(toA)
	killed.signal(syscall.SIGKILL)
	killed.wait()
	robot.goals.nothingNew()

	// This tree reads no input, so nothing else delays its goal.
	w.run("tree_file:=" + w.tree("Home", "<ReturnToBase/>"))
	robot.handsOver(toA, toBase)
}

func TestASecondNodeOfOneNameLeavesTheMissionAlone(t *testing.T) {
	w := newWorld(t)
	robot := w.robot(charged)
	first := w.run(patrol())
	robot.starts(toA)

	twin, renamed := w.run(), w.runCommand(w.binary(nil, "-r", "__node:=other"))
	twin.logged("/bt_executor already runs on this computer, in ROS domain " + fmt.Sprint(w.domain))
	twin.exitsWith(1)
	renamed.logged("no tree_file is set")
	robot.goals.nothingNew()

	// One that is started a moment too soon takes over.
	successor := w.run("tree_file:=" + w.tree("Home", "<ReturnToBase/>"))
	successor.logged("waiting for another /bt_executor")
	first.signal(syscall.SIGTERM)
	robot.handsOver(toA, toBase)
}

func TestOnHaltRunsAtShutdown(t *testing.T) {
	w := newWorld(t)
	robot := w.robot(charged)
	executor := w.run(patrol(), "leaves_files:=["+w.write("brake.yaml", `
publishers:
  Brake: {topic: cmd_vel, type: geometry_msgs/msg/Twist, message: {linear.x: -0.25}}
actions:
  NavigateToWaypoint: {on_halt: Brake}`)+"]")
	robot.starts(toA)
	robot.channel("cmd_vel").nothingNew()
	executor.signal(syscall.SIGTERM)
	executor.exitsWith(0)
	robot.stops(toA)
	robot.channel("cmd_vel").next("-0.25")
}

func TestShutdownIsBoundedWhenTheGoalWillNotEnd(t *testing.T) {
	w := newWorld(t)
	robot := w.robot(charged, "stop_in 1000")
	executor := w.run(patrol(), "shutdown_timeout:=1")
	robot.starts(toA)
	executor.signal(syscall.SIGINT)
	executor.exitsWith(0)
	robot.goals.next("cancelling " + toA)
	executor.logged(`\[ERROR\].*not ended`)
}

func TestBrokenLogPipeChangesNothing(t *testing.T) {
	t.Parallel()
	for name, breakPipe := range map[string]func(reader, writer *os.File) error{
		"closed": func(reader, _ *os.File) error { return reader.Close() },
		"full":   func(_, writer *os.File) error { return fill(writer) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			reader, writer, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer reader.Close()
			defer writer.Close()
			robot := w.robot(charged)
			command := w.binary([]string{patrol()})
			command.Stdout, command.Stderr = writer, writer
			executor := w.runCommand(command)
			robot.starts(toA)

			if err := breakPipe(reader, writer); err != nil {
				t.Fatal(err)
			}
			robot.tell("battery reliable 0.1")
			robot.handsOver(toA, toBase)
			robot.tell(charged)
			robot.handsOver(toBase, toA)
			executor.signal(syscall.SIGTERM)
			executor.exitsWith(0)
			robot.stops(toA)
		})
	}
}

// fill writes to a pipe until it takes no more. It opens the pipe anew, so that the node's writes still block.
func fill(pipe *os.File) error {
	again, err := syscall.Open(fmt.Sprint("/proc/self/fd/", pipe.Fd()), syscall.O_WRONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer syscall.Close(again)
	for err == nil {
		_, err = syscall.Write(again, []byte("x"))
	}
	if errors.Is(err, syscall.EAGAIN) {
		return nil
	}
	return err
}
