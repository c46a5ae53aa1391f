package cli

import (
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func TestShortSlicesKeepTheNiceValue(t *testing.T) {
	runtime.LockOSThread() // for good, so that the thread ends with the test
	if err := unix.Setpriority(unix.PRIO_PROCESS, unix.Gettid(), 19); err != nil {
		t.Fatal(err)
	}
	askForShortSlices()
	got, err := unix.SchedGetAttr(0, 0)
	if err != nil || got.Runtime == 0 || got.Policy != unix.SCHED_NORMAL {
		t.Skip("this thread's slice cannot be chosen")
	}
	if got.Runtime != uint64(timeSlice) || got.Nice != 19 {
		t.Errorf("the slice is %d ns at nice %d", got.Runtime, got.Nice)
	}
}
