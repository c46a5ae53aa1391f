package cli

import (
	"bytes"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// shortSlice is the shortest that Linux allows, and still longer than most ticks.
	shortSlice = 100 * time.Microsecond
	// longSlice is several periods of the kernel's timer.
	longSlice = 20 * time.Millisecond
)

// askForShortSlices lets the node's threads, and all that they start, run as soon as they wake
// on a busy computer. Linux 6.12 and later put a short slice ahead of a long one, with no
// privilege and no larger share of the CPU. Older kernels ignore it, and a policy set by chrt stays.
//
// Go's monitor thread gets a long one. It wakes with every call into C, and with a short
// slice it takes the turn of the thread that ticks, which then waits for the kernel's timer.
func askForShortSlices() {
	threads := threadIDs()
	monitor := monitorThread(threads)
	for _, id := range threads {
		attributes, err := unix.SchedGetAttr(id, 0)
		if err != nil || attributes.Policy != unix.SCHED_NORMAL {
			continue
		}
		attributes.Runtime = uint64(shortSlice)
		// Resetting would also take a negative nice value from the monitor's new threads.
		if id == monitor && attributes.Nice >= 0 {
			attributes.Runtime = uint64(longSlice)
			attributes.Flags |= unix.SCHED_FLAG_RESET_ON_FORK // it can start threads that will tick
		}
		_ = unix.SchedSetAttr(id, attributes, 0) // without it the node is only less prompt
	}
}

// threadIDs lists the process's threads, oldest first.
func threadIDs() (ids []int) {
	folder, err := os.Open("/proc/self/task")
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	for _, name := range names {
		id, _ := strconv.Atoi(name)
		ids = append(ids, id)
	}
	return ids
}

// monitorThread finds the first thread that Go started. Those that a library
// starts before it, as ROS's tracing does, have names of their own.
func monitorThread(threads []int) int {
	nameOf := func(id int) []byte {
		name, _ := os.ReadFile("/proc/self/task/" + strconv.Itoa(id) + "/comm")
		return name
	}
	process := os.Getpid()
	processName := nameOf(process)
	for _, id := range threads {
		if id != process && bytes.Equal(nameOf(id), processName) {
			return id
		}
	}
	return 0
}
