package pipers

// The kernels are written by internal/kernelgen. Each gives the same bits as the portable
// code beside its call.

//go:noescape
func listenAVX2(rats *swarm, flutes []flute, margin float32) (heard, left bool)

//go:noescape
func redrawAVX2(rats *swarm, key uint32)

//go:noescape
func wanderAVX2(rats *swarm, key uint32)

//go:noescape
func walkAVX2(rats *swarm, places []Vec, field *Field) (left bool)

//go:noescape
func chartAVX2(view *survey, rats *swarm, k *scales)

//go:noescape
func settleAVX2(seats []seat, rats []ratBlock, paid []int32)

//go:noescape
func scanAVX2(view *survey, headings []int32, obs []float32, rats int)

//go:noescape
func summariseAVX2(seats []seat, k *scales, remaining int32, obs []float32)
