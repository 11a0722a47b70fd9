//go:build !amd64

package diffusion

func sweep(plane []float64, m *Medium, from, to int, up bool) { sweepPortable(plane, m, from, to, up) }
