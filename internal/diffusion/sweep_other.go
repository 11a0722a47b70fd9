//go:build !amd64

package diffusion

func sweep(plane []float64, m *Medium, first, step, rows int, _ bool) {
	sweepPortable(plane, m, first, step, rows)
}
