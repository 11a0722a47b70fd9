package scale

// internal/kernelgen writes the kernels.

//go:noescape
func neighboursAVX2(levels *[colours][1 + directions]float64, exits uint32, floor float64, rows []float32, stride int)
