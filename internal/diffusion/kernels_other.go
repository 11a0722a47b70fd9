//go:build !amd64

package diffusion

func sweep(plane []float64, m *Medium, first, step, rows int, _ bool) {
	sweepPortable(plane, m, first, step, rows)
}

// simd.AVX2 is false here, so nothing calls this.
func aroundAVX2(*[Colours]Plane, *[3]uint16, float64, *[Colours][5]float64) { panic("no AVX2") }
