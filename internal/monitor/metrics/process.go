package metrics

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

var started = time.Now()

// addProcess adds the figures that Prometheus's dashboards expect of any process, as far as the system gives them.
func (p *page) addProcess() {
	p.gauge("process_start_time_seconds", "When the process started, in Unix time.").add(float64(started.UnixMilli()) / 1e3)
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) == nil {
		p.counter("process_cpu_seconds_total", "CPU time used, in the kernel too.").add(float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9)
	}
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) == nil {
		p.gauge("process_max_fds", "The limit on open file descriptors.").add(float64(files.Cur))
	}
	if open, err := os.ReadDir("/proc/self/fd"); err == nil {
		p.gauge("process_open_fds", "Open file descriptors.").add(float64(len(open)))
	}
	var virtual, resident float64
	pages, _ := os.ReadFile("/proc/self/statm") // without it there is nothing to scan
	if _, err := fmt.Sscan(string(pages), &virtual, &resident); err == nil {
		p.gauge("process_virtual_memory_bytes", "Address space in use.").add(virtual * float64(os.Getpagesize()))
		p.gauge("process_resident_memory_bytes", "Memory in use.").add(resident * float64(os.Getpagesize()))
	}
}
