package pipers

// The kernels are written by internal/kernelgen. Each gives the same bits as the portable
// code beside its call.

//go:noescape
func listenAVX2(rats *ratColumns, playing []playingPiper, margin float32) (heard, deferred bool)

//go:noescape
func redrawAVX2(rats *ratColumns, key uint32)

//go:noescape
func wanderAVX2(rats *ratColumns, key uint32)

//go:noescape
func walkAVX2(e *env) (deferred bool)

//go:noescape
func settleAVX2(e *env, anyOnLeft bool)

//go:noescape
func markActiveAVX2(e *env, halfway float64, reach, inner, earshotSquared float32)

//go:noescape
func driftAVX2(rats *ratColumns, ticks int)

//go:noescape
func movePipersAVX2(pipers []piper, field *Field)
