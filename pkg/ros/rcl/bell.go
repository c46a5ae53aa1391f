//go:build ros

package rcl

// #include <stdlib.h>
// #include "shim.h"
import "C"

import (
	"os"
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// bell tells of arrivals at one endpoint. DDS counts them, and writes to an eventfd
// that Go's poller watches, so no thread waits in C, a message wakes one thread, and
// endpoints come and go without disturbing each other. The poller sees every write,
// so the eventfd is never read.
type bell struct {
	shared *C.bt_bell
	file   *os.File
	conn   syscall.RawConn
	watch  func(*C.bt_bell) C.rcl_ret_t

	arrivals int64
	hasRung  func(fd uintptr) bool // collect, bound once so that waiting does not allocate
}

// newBell connects a bell through watch, which is one of the bt_watch functions.
// It counts what has arrived already.
func newBell(watch func(*C.bt_bell) C.rcl_ret_t) (*bell, error) {
	fd, err := unix.Eventfd(0, unix.EFD_NONBLOCK|unix.EFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("eventfd", err)
	}
	b := &bell{shared: (*C.bt_bell)(C.malloc(C.sizeof_bt_bell)), file: os.NewFile(uintptr(fd), "bell"), watch: watch}
	*b.shared = C.bt_bell{fd: C.int(fd)}
	b.conn, _ = b.file.SyscallConn() // fails only for a nil file
	b.hasRung = b.collect
	if err := try(func() C.rcl_ret_t { return watch(b.shared) }); err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

// wait returns the number of arrivals since the last call, or 0 once the bell is closed.
func (b *bell) wait() int64 {
	if b.conn.Read(b.hasRung) != nil {
		return 0
	}
	return b.arrivals
}

func (b *bell) collect(uintptr) bool {
	b.arrivals = atomic.SwapInt64((*int64)(&b.shared.arrivals), 0)
	return b.arrivals > 0
}

// close must come before the endpoint's end. Its first step waits for a ring that is
// under way and its second for a collect, so that nobody is left to use the count.
func (b *bell) close() {
	_ = try(func() C.rcl_ret_t { return b.watch(nil) }) // fails only for an invalid endpoint
	b.file.Close()
	C.free(unsafe.Pointer(b.shared))
}

// takesPerTurn keeps a flood on one endpoint from starving the rest of the loop.
const takesPerTurn = 16

// serve calls take on the loop for each arrival, for as long as e is open. take
// reports whether it found one. Until then messages wait in DDS, whose depth bounds them.
func (b *bell) serve(loop *ros.Loop, e *endpoint, take func() bool) {
	var owed atomic.Int64
	var turn func()
	add := func(arrivals int64) {
		if owed.Add(arrivals) == arrivals {
			loop.Deliver(turn)
		}
	}
	turn = func() {
		arrivals := owed.Swap(0)
		for range takesPerTurn {
			if e.closed {
				return
			}
			// Fast DDS finds nothing when it meets a reply to another client, though more may wait.
			if arrivals--; !take() && arrivals <= 0 {
				return
			}
		}
		add(max(arrivals, 1))
	}
	go func() {
		for arrivals := b.wait(); arrivals > 0; arrivals = b.wait() {
			add(arrivals)
		}
	}()
}
