//go:build !amd64

package city

// simd.AVX2 is false here, so nothing calls this.

func blendAVX2(_, _, _ []uint16, _, _ uint16) { panic("no AVX2") }
