package ros

import (
	"fmt"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// longestSleep keeps deadlines far from overflow. The loop just sleeps again.
const longestSleep = time.Hour

// sleeper blocks the loop's goroutine until a deadline or a wake-up.
//
// It waits on a timerfd, because Go's own timers are rounded to a millisecond
// and wake the process several times for each one that fires.
type sleeper struct {
	file     *os.File
	conn     syscall.RawConn
	deadline time.Time
	armed    bool
	isOver   func(fd uintptr) bool // check, bound once so that sleeping does not allocate
}

func newSleeper() *sleeper {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		panic(fmt.Errorf("creating a timer: %w", err))
	}
	s := &sleeper{file: os.NewFile(uintptr(fd), "timerfd")}
	s.conn, _ = s.file.SyscallConn() // fails only for a nil file
	s.isOver = s.check
	return s
}

// sleep returns after d, or sooner if wake was called since the last sleep.
func (s *sleeper) sleep(d time.Duration) {
	s.deadline, s.armed = time.Now().Add(min(d, longestSleep)), false
	if s.conn.Read(s.isOver) != nil {
		_ = s.file.SetReadDeadline(time.Time{})
	}
}

func (s *sleeper) check(fd uintptr) bool {
	left := time.Until(s.deadline)
	if left <= 0 {
		return true
	}
	if !s.armed {
		s.armed = true
		// A raw call cannot block, and does not wake the runtime's monitor thread.
		setting := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(left))}
		_, _, _ = unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, fd, 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0)
	}
	return false
}

// wake ends this sleep or the next, by giving its read a deadline in the past.
// One that sleep then clears is not lost: the loop looks for work after every sleep.
func (s *sleeper) wake() {
	_ = s.file.SetReadDeadline(time.Unix(1, 0))
}
