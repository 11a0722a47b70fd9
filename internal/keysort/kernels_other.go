//go:build !amd64

package keysort

// simd.AVX2 is false here, so nothing calls these.

func sortAVX2(*block)       { panic("no AVX2") }
func mergeAVX2(_, _ *block) { panic("no AVX2") }
