//go:build !amd64

package compact

// simd.AVX2 is false here, so nothing calls these.

func locatePipersAVX2(*view)                                      { panic("no AVX2") }
func locateRatsAVX2(*view)                                        { panic("no AVX2") }
func scanAVX2(*view, []observer, []float32, int, int, int, int)   { panic("no AVX2") }
func scanAVX512(*view, []observer, []float32, int, int, int, int) { panic("no AVX-512") }
func summariseAVX2([]observer, *scales, int32, []float32)         { panic("no AVX2") }
