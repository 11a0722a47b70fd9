package city

// blendAVX2 writes the smaller of toFirst + first and toSecond + second, where a sum stops at
// Unreachable. It needs at least blendWidth costs. internal/kernelgen writes it.
//
//go:noescape
func blendAVX2(costs, first, second []uint16, toFirst, toSecond uint16)
