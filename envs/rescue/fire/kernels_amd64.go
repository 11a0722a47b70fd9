package fire

import "hamelin/internal/simd"

//go:generate go run gen.go

func (f *Fire) drifted() {
	if simd.AVX2 {
		driftedAVX2(f.flags, &f.temperature[0], &f.told[0])
	} else {
		f.driftedPortable()
	}
}

func (f *Fire) exchange() {
	if simd.AVX2 {
		exchangeAVX2(f.flags, &f.temperature[0], &f.heat[0], &f.airing[0], &f.glow[0], &f.capacity[0], &f.perCapacity[0])
	} else {
		f.exchangePortable()
	}
}

//go:noescape
func driftedAVX2(flags []byte, temperature, told *float32)

//go:noescape
func exchangeAVX2(flags []byte, temperature, heat, airing, glow, capacity, perCapacity *float32)
