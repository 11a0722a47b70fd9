package fire

// internal/kernelgen writes the kernels. They make a cycle on Kobe a fifth faster:
// compare BenchmarkCycle in agents/rescue with and without HAMELIN_SIMD=off.

//go:noescape
func driftedAVX2(f *Fire)

//go:noescape
func exchangeAVX2(f *Fire)
