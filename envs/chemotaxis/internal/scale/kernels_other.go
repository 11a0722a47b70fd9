//go:build !amd64

package scale

// simd.AVX2 is false here, so nothing calls these.

func neighboursAVX2(*[colours][1 + directions]float64, uint32, float64, []float32, int) {
	panic("no AVX2")
}
