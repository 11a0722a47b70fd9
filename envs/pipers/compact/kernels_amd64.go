package compact

// internal/kernelgen writes the kernels.

//go:noescape
func locateRatsAVX2(v *view)

//go:noescape
func scanAVX2(v *view, observers []observer, obs []float32, firstID, endID, rats, paddedRats int)

// scanAVX512 takes an even number of pipers.
//
//go:noescape
func scanAVX512(v *view, observers []observer, obs []float32, firstID, endID, rats, paddedRats int)

//go:noescape
func summariseAVX2(observers []observer, k *scales, remaining int32, obs []float32)

//go:noescape
func locatePipersAVX2(v *view)
