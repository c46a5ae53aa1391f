//go:build ros

package liveheap

// #include <malloc.h>
import "C"

// MallocBytes returns how much C and C++ code has allocated and not freed.
func MallocBytes() int {
	info := C.mallinfo2()
	return int(info.uordblks + info.hblkhd)
}
