//go:build !amd64

package pipers

// simd.AVX2 is false here, so nothing calls these.

func listenAVX2(*swarm, []flute, float32) (_, _ bool) { panic("no AVX2") }
func redrawAVX2(*swarm, uint32)                       { panic("no AVX2") }
func wanderAVX2(*swarm, uint32)                       { panic("no AVX2") }
func walkAVX2(*swarm, []Vec, *Field) bool             { panic("no AVX2") }
func chartAVX2(*survey, *swarm, *scales)              { panic("no AVX2") }
func settleAVX2([]seat, []ratBlock, []int32)          { panic("no AVX2") }
func scanAVX2(*survey, []int32, []float32, int)       { panic("no AVX2") }
func summariseAVX2([]seat, *scales, int32, []float32) { panic("no AVX2") }
