//go:build ros

package ros

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait. Fast DDS takes 20 s to notice a killed process.
const patience = 45 * time.Second

// until waits for a condition.
func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v for %s", patience, what)
		}
	}
}

// transcript holds lines that a process printed, and how far the test has read them.
type transcript struct {
	t     *testing.T
	mutex sync.Mutex
	lines []string
	read  int
}

func (s *transcript) add(line string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.lines = append(s.lines, line)
}

func (s *transcript) all() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clip(s.lines)
}

// await reads on to a line that matches, and returns the match and its groups.
func (s *transcript) await(pattern string) (match []string) {
	s.t.Helper()
	wanted := regexp.MustCompile(pattern)
	until(s.t, "a line like "+pattern, func() bool {
		for lines := s.all(); match == nil && s.read < len(lines); s.read++ {
			match = wanted.FindStringSubmatch(lines[s.read])
		}
		return match != nil
	})
	return match
}

// next expects exactly these lines, with none before or between them.
func (s *transcript) next(lines ...string) {
	s.t.Helper()
	for _, want := range lines {
		until(s.t, want, func() bool { return s.read < len(s.all()) })
		if got := s.all()[s.read]; got != want {
			s.t.Fatalf("got %q, want %q", got, want)
		}
		s.read++
	}
}

// nothingNew expects that every line has been read.
func (s *transcript) nothingNew() {
	s.t.Helper()
	if unread := s.all()[s.read:]; len(unread) > 0 {
		s.t.Fatalf("got %q, want nothing", unread)
	}
}

// process is a program in a process group of its own, as a shell would start it.
type process struct {
	t       *testing.T
	command *exec.Cmd
	console *transcript
	exited  chan struct{}
}

// start runs command until the test ends. Unless its output has somewhere to go, it goes to the console and to onLine.
func start(t *testing.T, name string, command *exec.Cmd, onLine func(string)) *process {
	t.Helper()
	p := &process{t: t, command: command, console: &transcript{t: t}, exited: make(chan struct{})}
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	if command.Stdout == nil {
		command.Stdout, command.Stderr = writer, writer
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(p.exited)
		p.listen(reader, onLine)
		_ = command.Wait()
	}()
	t.Cleanup(func() {
		p.end()
		if lines := p.console.all(); t.Failed() {
			t.Logf("%s printed:\n%s", name, strings.Join(lines[max(0, len(lines)-40):], "\n"))
		}
	})
	return p
}

func (p *process) listen(output io.ReadCloser, onLine func(string)) {
	defer output.Close()
	for lines := bufio.NewScanner(output); lines.Scan(); {
		p.console.add(lines.Text())
		if onLine != nil {
			onLine(lines.Text())
		}
	}
}

// end asks before it kills, because a killed Fast DDS leaves its shared memory behind.
func (p *process) end() {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		if p.hasExited() {
			return
		}
		p.signalGroup(signal)
		select {
		case <-p.exited:
		case <-time.After(5 * time.Second):
		}
	}
}

// hasExited is true once the process has ended, and all its children that share its output.
func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) signal(signal syscall.Signal) { _ = p.command.Process.Signal(signal) }

// signalGroup with SIGINT is what a terminal does on Ctrl-C.
func (p *process) signalGroup(signal syscall.Signal) {
	_ = syscall.Kill(-p.command.Process.Pid, signal)
}

func (p *process) wait() (exitCode int) {
	p.t.Helper()
	until(p.t, "the process to exit", p.hasExited)
	return p.command.ProcessState.ExitCode()
}

func (p *process) exitsWith(want int) {
	p.t.Helper()
	if got := p.wait(); got != want {
		p.t.Fatalf("%v, want exit status %d", p.command.ProcessState, want)
	}
}
