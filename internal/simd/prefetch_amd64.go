package simd

import "unsafe"

// Prefetch starts to load a slice into the cache. A large batch visits each env once
// a step, and would otherwise wait for one array after another. A tiny slice is not
// worth the call, and after a kilobyte the processor carries on by itself.
func Prefetch[T any](items []T) {
	if bytes := len(items) * int(unsafe.Sizeof(items[0])); bytes > 128 {
		prefetch(unsafe.Pointer(&items[0]), min(bytes, 1024))
	}
}

// PrefetchAll is Prefetch for a slice that will be read in no order.
func PrefetchAll[T any](items []T) {
	if len(items) > 0 {
		prefetch(unsafe.Pointer(&items[0]), len(items)*int(unsafe.Sizeof(items[0])))
	}
}

//go:noescape
func prefetch(start unsafe.Pointer, bytes int)
