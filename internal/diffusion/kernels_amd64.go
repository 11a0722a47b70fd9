package diffusion

import "hamelin/internal/simd"

func sweep(plane []float64, m *Medium, first, step, rows int, faint bool) {
	switch {
	case !simd.AVX2:
		sweepPortable(plane, m, first, step, rows)
	case faint:
		sweepCareful(&plane[first], &m.inverse[first], 8*m.width, 8*step, rows)
	default:
		sweepQuick(&plane[first], &m.inverse[first], 8*m.width, 8*step, rows)
	}
}

// internal/kernelgen writes the kernels. The sweeps take their width and step in bytes.

//go:noescape
func sweepQuick(cells, inverse *float64, width, step, rows int)

//go:noescape
func sweepCareful(cells, inverse *float64, width, step, rows int)

// aroundAVX2 takes the places of a cell's west neighbour, the cell and its east neighbour.
//
//go:noescape
func aroundAVX2(planes *[Colours]Plane, places *[3]uint16, floor float64, levels *[Colours][5]float64)
