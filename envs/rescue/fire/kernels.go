package fire

import (
	"encoding/binary"
	"math/bits"

	"hamelin/internal/simd"
)

// The two passes over all buildings. Each sets one flag a building, eight to a
// byte. Their arrays are padded to whole words of flags with buildings that
// exchange no heat.

func padded(buildings int) int { return (buildings + 63) &^ 63 }

// drifted flags the buildings whose temperature has drifted from the one last propagated.
func (f *Fire) drifted() {
	if simd.AVX2 {
		driftedAVX2(f)
		return
	}
	clear(f.flags)
	propagated := f.propagated[:len(f.temperature)]
	for i, now := range f.temperature {
		if change := now - propagated[i]; change*change > drift*drift {
			f.flags[i/8] |= 1 << (i % 8)
		}
	}
}

// exchange moves heat, and flags the buildings hot enough to burn.
func (f *Fire) exchange() {
	if simd.AVX2 {
		exchangeAVX2(f)
		return
	}
	clear(f.flags)
	n := len(f.temperature)
	heat, convection, emission, capacity, perCapacity := f.heat[:n], f.convection[:n], f.emission[:n], f.capacity[:n], f.perCapacity[:n]
	for i, t := range f.temperature {
		lost := float32(convection[i]*(t-Ambient)) + float32(radiated(t, emission[i], capacity[i])*perCapacity[i])
		t += heat[i] - lost
		f.temperature[i] = t
		if t >= Ignition {
			f.flags[i/8] |= 1 << (i % 8)
		}
	}
}

// flagged visits the buildings that the last pass flagged.
func (f *Fire) flagged(yield func(int16) bool) {
	for at := 0; at < len(f.flags); at += 8 {
		for word := binary.LittleEndian.Uint64(f.flags[at:]); word != 0; word &= word - 1 {
			if !yield(int16(8*at + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}
