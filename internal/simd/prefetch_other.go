//go:build !amd64

package simd

// Prefetch does nothing on this processor.
func Prefetch[T any]([]T) {}

// PrefetchAll does nothing on this processor.
func PrefetchAll[T any]([]T) {}
