package diffusion

import "hamelin/internal/simd"

func sweep(plane []float64, m *Medium, first, step, rows int, faint bool) {
	switch {
	case !simd.AVX2:
		sweepPortable(plane, m, first, step, rows)
	case faint:
		sweepCareful(&plane[first], &m.inverse[first], &m.residue[first], 8*m.width, 8*step, rows)
	default:
		sweepQuick(&plane[first], &m.inverse[first], &m.residue[first], 8*m.width, 8*step, rows)
	}
}

// internal/kernelgen writes the kernels. They take their width and step in bytes.

//go:noescape
func sweepQuick(cells, inverse, residue *float64, width, step, rows int)

//go:noescape
func sweepCareful(cells, inverse, residue *float64, width, step, rows int)
