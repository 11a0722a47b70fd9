package fire

import "hamelin/internal/simd"

// internal/kernelgen writes the kernels. They make a cycle on Kobe a fifth faster:
// compare BenchmarkCycle in agents/rescue with and without HAMELIN_SIMD=off.

func (f *Fire) drifted() {
	if simd.AVX2 {
		driftedAVX2(f)
	} else {
		f.driftedPortable()
	}
}

func (f *Fire) exchange() {
	if simd.AVX2 {
		exchangeAVX2(f)
	} else {
		f.exchangePortable()
	}
}

//go:noescape
func driftedAVX2(f *Fire)

//go:noescape
func exchangeAVX2(f *Fire)
