package diffusion

import "hamelin/internal/simd"

//go:generate go run gen.go

func sweep(plane []float64, m *Medium, from, to int, up bool) {
	switch {
	case !simd.AVX2:
		sweepPortable(plane, m, from, to, up)
	case up:
		sweepUp(&plane[from], &m.count[from], &m.inverse[from], m.stride, to-from)
	default:
		last := to - lanes
		sweepDown(&plane[last], &m.count[last], &m.inverse[last], m.stride, to-from)
	}
}

// sweepUp diffuses n cells, going forwards from the given vector.
//
//go:noescape
func sweepUp(cells, count, inverse *float64, stride, n int)

// sweepDown diffuses n cells, going backwards from the given vector.
//
//go:noescape
func sweepDown(cells, count, inverse *float64, stride, n int)
