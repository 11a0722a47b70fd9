//go:build !amd64

package pipers

// simd.AVX2 is false here, so nothing calls this.
func hearAVX2([]trackBlock, []probe, []uint64, int) { panic("no AVX2") }
