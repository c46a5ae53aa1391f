// Package liveheap measures memory for benchmarks and for tests that look for leaks.
package liveheap

import "runtime"

// Bytes returns the size of all that is reachable on Go's heap.
func Bytes() int {
	runtime.GC()
	runtime.GC() // what is in a sync.Pool outlives one collection
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
