package cli

import (
	"runtime"
	"sync"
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
	if got.Runtime != uint64(shortSlice) || got.Nice != 19 {
		t.Errorf("the slice is %d ns at nice %d", got.Runtime, got.Nice)
	}
}

func TestThreadsThatTheMonitorStartsKeepANegativeNiceValue(t *testing.T) {
	monitor := monitorThread(threadIDs())
	before, err := unix.SchedGetAttr(monitor, 0)
	if err != nil || unix.SchedSetAttr(monitor, &unix.SchedAttr{Policy: unix.SCHED_NORMAL, Nice: -5}, 0) != nil {
		t.Skip("a thread's priority cannot be raised")
	}
	defer func() { _ = unix.SchedSetAttr(monitor, before, 0) }()
	askForShortSlices()
	if got, err := unix.SchedGetAttr(monitor, 0); err != nil || got.Nice != -5 || got.Flags&unix.SCHED_FLAG_RESET_ON_FORK != 0 {
		t.Errorf("they would start at nice 0: %+v, %v", got, err)
	}
}

func TestNoGoroutineRunsOnTheMonitorThread(t *testing.T) {
	threads := threadIDs()
	monitor := monitorThread(threads)
	if monitor == 0 {
		t.Fatalf("it is not among %v", threads)
	}
	// So many goroutines, each with a thread to itself, take every thread that can run one.
	var placed, ended sync.WaitGroup
	placed.Add(2 * len(threads))
	for range 2 * len(threads) {
		ended.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			if unix.Gettid() == monitor {
				t.Error("a thread that could tick was taken for the monitor")
			}
			placed.Done()
			placed.Wait()
		})
	}
	ended.Wait()
}
