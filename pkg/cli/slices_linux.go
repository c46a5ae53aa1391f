package cli

import (
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// timeSlice is the shortest that Linux allows, and still longer than most ticks.
const timeSlice = 100 * time.Microsecond

// askForShortSlices lets the node's threads, and all that they start, run as soon as they wake
// on a busy computer. Linux 6.12 and later put a short slice ahead of a long one, with no
// privilege and no larger share of the CPU. Older kernels ignore it, and a policy set by chrt stays.
func askForShortSlices() {
	threads, _ := os.ReadDir("/proc/self/task") // without it the node is only less prompt
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		if attributes, err := unix.SchedGetAttr(id, 0); err == nil && attributes.Policy == unix.SCHED_NORMAL {
			attributes.Runtime = uint64(timeSlice)
			_ = unix.SchedSetAttr(id, attributes, 0)
		}
	}
}
