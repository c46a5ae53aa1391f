// Command bench measures bt_executor beside BehaviorTree.CPP and BehaviorTree.ROS2,
// and prints the tables of docs/performance.md. Run it from the repository's root, on Linux.
package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
)

const usage = `usage: go run ./bench [FLAGS] COMMAND

  engine FOLDER...   tick, load and heap of each tree, beside BehaviorTree.CPP
  node               reaction, CPU, memory and lateness, beside a BehaviorTree.ROS2 node
  loads              the node under a large tree, many inputs and large messages
  commands           check, test and replay

All but the last find the other libraries through CMAKE_PREFIX_PATH. node and loads
need ROS 2 sourced, and use the vendor in RMW_IMPLEMENTATION.

`

var (
	feedbackRate = flag.Int("feedback", 10, "feedback messages a second")
	rounds       = flag.Int("rounds", 3, "how often the two sides take turns")
	only         = flag.String("only", "", "measure only the `part` whose name has this text: a tree, or reaction, drive, lateness, busy, start, swap, inputs, cloud")
)

// scratch is a folder that lasts as long as the run.
var scratch string

// failure is the panic that ends a run, after the deferred calls have stopped its processes.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func fail(format string, args ...any) { check(fmt.Errorf(format, args...)) }

func wanted(part string) bool { return strings.Contains(part, *only) }

func main() {
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flag.PrintDefaults()
	}
	flag.Parse()
	command := map[string]func(){
		"engine":   func() { compareEngines(flag.Args()[1:]) },
		"node":     func() { onPrivateNetwork(compareNodes) },
		"loads":    func() { onPrivateNetwork(measureLoads) },
		"commands": measureCommands,
	}[flag.Arg(0)]
	if command == nil || (flag.Arg(0) == "engine") != (flag.NArg() > 1) {
		flag.Usage()
		os.Exit(2)
	}
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case failure:
			fmt.Fprintln(os.Stderr, "bench:", problem)
			os.Exit(1)
		default:
			panic(problem)
		}
	}()
	scratch = must(os.MkdirTemp("", "bench"))
	defer os.RemoveAll(scratch)
	command()
}
