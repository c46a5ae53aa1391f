// Package docs tests the manual: the tutorial's commands are run from its text.
package docs

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bt-executor/bt_executor/pkg/cli"
)

const program = "bt_executor"

var (
	// block matches a file to save, with its name, or a console session.
	block = regexp.MustCompile("(?s)(?:Save this as `([^`]+)`:\n\n```\\w+|```console)\n(.*?)```")
	// prompt starts a command. The lines below it must be in its output, in order, with ... for any text.
	prompt = regexp.MustCompile(`(?m)^\$ `)
)

// TestMain is the program itself when it is started under that name.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == program {
		cli.Main(nil)
	}
	os.Exit(m.Run())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// install lays the program and its launch file out as colcon does, and puts them on the paths.
func install(t *testing.T) {
	prefix := t.TempDir()
	self, err := os.Executable()
	check(t, err)
	launch, err := filepath.Abs("../launch/bt_executor.launch.py")
	check(t, err)
	for link, target := range map[string]string{
		"lib/bt_executor/bt_executor":                           self,
		"share/bt_executor/launch/bt_executor.launch.py":        launch,
		"share/ament_index/resource_index/packages/bt_executor": launch, /* a marker: any file will do */
	} {
		link = filepath.Join(prefix, link)
		check(t, os.MkdirAll(filepath.Dir(link), 0o755))
		check(t, os.Symlink(target, link))
	}
	t.Setenv("PATH", filepath.Join(prefix, "lib", program)+":"+os.Getenv("PATH"))
	t.Setenv("AMENT_PREFIX_PATH", prefix+":"+os.Getenv("AMENT_PREFIX_PATH"))
	t.Setenv("ROS_LOG_DIR", t.TempDir())
}

func TestTutorial(t *testing.T) { followTutorial(t, false) }

// followTutorial saves the tutorial's files, and runs either its ROS commands or its others.
func followTutorial(t *testing.T, onROS bool) {
	text, err := os.ReadFile("tutorial.md")
	check(t, err)
	install(t)
	dir, commands := t.TempDir(), 0
	for _, match := range block.FindAllStringSubmatch(string(text), -1) {
		if name := match[1]; name != "" {
			check(t, os.WriteFile(filepath.Join(dir, name), []byte(match[2]), 0o644))
			continue
		}
		for _, session := range prompt.Split(match[2], -1)[1:] {
			commands++
			command, want, _ := strings.Cut(session, "\n")
			if strings.HasPrefix(command, "ros2 ") == onROS {
				t.Run(strings.Join(strings.Fields(command)[:2], " "), func(t *testing.T) { run(t, dir, command, want) })
			}
		}
	}
	if all := len(prompt.FindAll(text, -1)); commands != all || all == 0 {
		t.Errorf("found %d of %d commands", commands, all)
	}
}

func run(t *testing.T, dir, command, want string) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-c", command)
	shell.Dir, shell.WaitDelay = dir, 20*time.Second
	// ros2 launch stops its nodes only on Ctrl-C.
	shell.Cancel = func() error { return shell.Process.Signal(syscall.SIGINT) }
	output, err := shell.CombinedOutput()

	lines := strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`, ".*")
	pattern := regexp.MustCompile(`(?m)^` + strings.ReplaceAll(lines, "\n", `\n(?:.*\n)*`))
	if err != nil || !pattern.Match(output) {
		t.Errorf("$ %s\n%s\nerror: %v; want\n%s", command, output, err, want)
	}
}
