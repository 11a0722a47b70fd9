package compact

// internal/kernelgen writes the kernels.

//go:noescape
func locateRatsAVX2(v *view)

//go:noescape
func scanAVX2(v *view, obs []float32, rats, paddedRats int)

//go:noescape
func summariseAVX2(observers []observer, k *scales, remaining int32, obs []float32)

//go:noescape
func locatePipersAVX2(v *view)
