package diffusion

import "hamelin/internal/simd"

//go:generate go run gen.go

func sweep(plane []float64, m *Medium, first, step, rows int) {
	if simd.AVX2 {
		sweepAVX2(&plane[first], &m.count[first], &m.inverse[first], 8*m.width, 8*step, rows)
	} else {
		sweepPortable(plane, m, first, step, rows)
	}
}

// sweepAVX2 takes its width and step in bytes.
//
//go:noescape
func sweepAVX2(cells, count, inverse *float64, width, step, rows int)
