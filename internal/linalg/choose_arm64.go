package linalg

import "hamelin/internal/simd"

func current() *kernels {
	if simd.NEON {
		return &neon
	}
	return &portable
}
