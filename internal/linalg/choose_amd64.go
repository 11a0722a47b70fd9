package linalg

import (
	"sync"

	"hamelin/internal/simd"
)

// The AVX-512 kernels come from the same template as the AVX2 ones, but few
// test machines can run them. So each process checks them before their first use.
var avx512IsSound = sync.OnceValue(avx512.agreesWithPortable)

func current() *kernels {
	switch {
	case simd.AVX512 && avx512IsSound():
		return &avx512
	case simd.AVX2:
		return &avx2
	}
	return &portable
}
