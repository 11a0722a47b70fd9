//go:build !amd64

package fire

// simd.AVX2 is false here, so nothing calls these.

func driftedAVX2(*Fire)  { panic("no AVX2") }
func exchangeAVX2(*Fire) { panic("no AVX2") }
