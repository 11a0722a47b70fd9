// Package heap measures memory, for benchmarks and tests.
package heap

import "runtime"

// Live returns the bytes that are still in use after a collection.
func Live() int {
	// The first collection only moves pooled objects aside.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
