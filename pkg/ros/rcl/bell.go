//go:build ros

package rcl

// #include "shim.h"
import "C"

import (
	"encoding/binary"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// bell tells of arrivals at one endpoint. DDS counts them into an eventfd that
// Go's poller watches, so no thread waits in C, a message wakes one thread, and
// endpoints come and go without disturbing each other.
type bell struct {
	file  *os.File
	watch func(fd C.int) C.rcl_ret_t
}

// newBell connects a bell through watch, which is one of the bt_watch functions.
// It counts what has arrived already.
func newBell(watch func(fd C.int) C.rcl_ret_t) (*bell, error) {
	fd, err := unix.Eventfd(0, unix.EFD_NONBLOCK|unix.EFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("eventfd", err)
	}
	b := &bell{file: os.NewFile(uintptr(fd), "bell"), watch: watch}
	if err := try(func() C.rcl_ret_t { return watch(C.int(fd)) }); err != nil {
		b.file.Close()
		return nil, err
	}
	return b, nil
}

// wait returns the number of arrivals since the last call, or 0 once the bell is closed.
func (b *bell) wait() int64 {
	var count [8]byte
	if _, err := b.file.Read(count[:]); err != nil {
		return 0
	}
	return int64(binary.NativeEndian.Uint64(count[:]))
}

// close must come before the endpoint's end.
func (b *bell) close() {
	_ = try(func() C.rcl_ret_t { return b.watch(-1) }) // fails only for an invalid endpoint
	b.file.Close()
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
