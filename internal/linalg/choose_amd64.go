package linalg

import (
	"sync/atomic"

	"hamelin/internal/simd"
)

// widest is nil until the first use of AVX-512. Its kernels come from the same template
// as the AVX2 ones, but few test machines can run them, so each process checks them.
var widest atomic.Pointer[kernels]

func current() *kernels {
	if k := widest.Load(); k != nil && simd.AVX512 {
		return k
	}
	return choose()
}

func choose() *kernels {
	switch {
	case simd.AVX512 && avx512.agreesWithPortable():
		widest.Store(&avx512)
	case simd.AVX512:
		widest.Store(&avx2)
	case simd.AVX2:
		return &avx2
	default:
		return &portable
	}
	return widest.Load()
}
