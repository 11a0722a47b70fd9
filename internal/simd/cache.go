package simd

import "unsafe"

// PrefetchSmall is PrefetchAll, unless the slice is so large that most of it would be loaded in vain.
func PrefetchSmall[T any](items []T) {
	if len(items)*int(unsafe.Sizeof(items[0])) <= 6<<10 {
		PrefetchAll(items)
	}
}

// Touch loads a slice into the cache by reading a byte of each line. Unlike Prefetch it waits
// for them, but for many at once, and the processor drops none. The result means nothing.
//
//go:noinline
func Touch[T any](items []T) (sum byte) {
	const cacheLine = 64
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(items[0])))
	for i := 0; i < len(bytes); i += cacheLine {
		sum += bytes[i]
	}
	return sum
}
