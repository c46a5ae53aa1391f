package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// patience is how long a process may take to print what is expected of it.
const patience = 30 * time.Second

// process is a ROS node that is spoken to in lines.
type process struct {
	command *exec.Cmd
	started time.Time
	input   io.WriteCloser
	lines   chan string
	log     string
}

// startNode runs a program of the ROS build in a domain, with parameters as name:=value.
func startNode(program string, domain int, parameters ...string) *process {
	args := []string{"--ros-args"}
	for _, parameter := range parameters {
		args = append(args, "-p", parameter)
	}
	home := must(os.MkdirTemp(scratch, program))
	p := &process{
		command: exec.Command(filepath.Join(buildDir, "ros", program), args...),
		lines:   make(chan string, 1<<16), log: filepath.Join(home, "stderr"),
	}
	log := must(os.Create(p.log))
	defer log.Close()
	p.command.Stderr = log
	p.command.Env = append(os.Environ(), "ROS_DOMAIN_ID="+strconv.Itoa(domain), "ROS_LOG_DIR="+home)
	p.input = must(p.command.StdinPipe())
	printed := bufio.NewScanner(must(p.command.StdoutPipe()))
	p.started = time.Now()
	check(p.command.Start())
	go func() {
		defer close(p.lines)
		for printed.Scan() {
			p.lines <- printed.Text()
		}
	}()
	return p
}

func (p *process) stop() {
	p.input.Close()
	_ = p.command.Process.Signal(syscall.SIGTERM)
	kill := time.AfterFunc(5*time.Second, func() { _ = p.command.Process.Kill() })
	defer kill.Stop()
	_ = p.command.Wait() // how it ends is not what is measured
}

func (p *process) say(words ...any) { must(fmt.Fprintln(p.input, words...)) }

// expect returns the rest of the next line, which must start with prefix.
func (p *process) expect(prefix string) string {
	var line string
	select {
	case line = <-p.lines:
	case <-time.After(patience):
	}
	rest, ok := strings.CutPrefix(line, prefix)
	if !ok || line == "" {
		fail("%s printed %q, not %q\n%s", p.command, line, prefix+"…", must(os.ReadFile(p.log)))
	}
	return strings.TrimSpace(rest)
}

func (p *process) expectNumber(prefix string) int64 {
	return must(strconv.ParseInt(p.expect(prefix), 10, 64))
}

// ticksDuring returns the times that the leaf Stamp printed while work ran, with one before and one after.
func (p *process) ticksDuring(work func()) []int64 {
	stamps := []int64{p.expectNumber("")}
	start := time.Now().UnixNano()
	work()
	for end := time.Now().UnixNano(); stamps[len(stamps)-1] < end; {
		stamp := p.expectNumber("")
		if stamp < start {
			stamps = stamps[:0]
		}
		stamps = append(stamps, stamp)
	}
	return stamps
}

// cpuShare returns the share of a core that all the process's threads take over the next while.
func (p *process) cpuShare(over time.Duration) float64 {
	clock := int32(^p.command.Process.Pid<<3 | 2) // as clock_getcpuclockid makes it
	start := readClock(clock)
	time.Sleep(over)
	return float64(readClock(clock)-start) / float64(over)
}

func (p *process) residentBytes() float64 {
	var size, pages float64
	must(fmt.Sscan(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/statm", p.command.Process.Pid)))), &size, &pages))
	return pages * float64(os.Getpagesize())
}
