// Package scale turns the game's numbers into floats that suit a network.
package scale

import (
	"math"

	"hamelin/internal/simd"
)

// Flag is 1 or 0. It goes through an integer, for which the compiler needs no branch.
func Flag(on bool) float32 {
	bits := uint32(0)
	if on {
		bits = math.Float32bits(1)
	}
	return math.Float32frombits(bits)
}

// Count maps a count to [0, 1), or a signed one to (-1, 1), and half to 0.5.
func Count(n, half int) float32 { return float32(n) / float32(max(n, -n)+half) }

// Abs drops the sign.
func Abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// A level spans so many octaves. These are in the units of a float64's high word.
const (
	octaves, fractionBits = 12, 20
	lowestLevel           = (1023 - octaves) << fractionBits
	levelRange            = octaves << fractionBits
)

// Level maps a concentration to [0, 1] on a logarithmic scale: 1 stays 1, the
// threshold gives 0.17, and anything up to 2^-12 gives 0. It reads the logarithm
// off the number's bits, which is fast and the same on every processor.
func Level(level float64) float32 {
	return float32(max(int32(math.Float64bits(level)>>32)-lowestLevel, 0)) / levelRange
}

const (
	colours, directions = 3, 4
	// leastRise lies below any difference of concentrations that can be sensed.
	leastRise = 0x1p-200
)

// Neighbours describes a cell's neighbours from north to west, in rows that lie stride
// floats apart. A row is the Level of each colour, then its slope: the rise from the
// cell, scaled so that the steepest of the four is ±1. That makes a faint gradient as
// plain as a strong one. Slopes take a concentration below the floor as zero.
//
// The levels and the bits of exits are indexed by move. A wall's row is zero.
func Neighbours(levels *[colours][1 + directions]float64, exits uint32, floor float64, rows []float32, stride int) {
	rows = rows[:(directions-1)*stride+2*colours]
	if simd.AVX2 {
		neighboursAVX2(levels, exits, floor, rows, stride)
		return
	}
	sensed := func(level float64) float64 { return level * float64(Flag(level >= floor)) }
	for colour := range levels {
		own, around := sensed(levels[colour][0]), levels[colour][1:]
		var rises [directions]float64
		steepest := leastRise
		for i, level := range around {
			if exits>>(1+i)&1 != 0 {
				rises[i] = sensed(level) - own
			}
			steepest = max(steepest, math.Abs(rises[i]))
		}
		gain := 1 / steepest
		for i, level := range around {
			rows[i*stride+colour], rows[i*stride+colours+colour] = Level(level), float32(rises[i]*gain)
		}
	}
}

// Random maps an agent's random number to [0, 1).
func Random(n int32) float32 { return float32(uint32(n)>>8) / (1 << 24) }
