// Package scale turns the game's numbers into floats that suit a network.
package scale

import "math"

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

// Level maps a concentration to [0, 1] on a logarithmic scale: 1 stays 1, the
// threshold gives 0.17, and anything up to 2^-12 gives 0. It reads the logarithm
// off the number's bits, which is fast and the same on every processor.
func Level(level float64) float32 {
	const octaves, fractionBits = 12, 20
	above := int32(math.Float64bits(level)>>32) - (1023-octaves)<<fractionBits
	return float32(max(above, 0)) / (octaves << fractionBits)
}

// Slopes gives, from north to west, the rise from an agent's cell to each open
// neighbour, scaled so that the steepest is ±1. That makes a faint gradient as
// plain as a strong one. It reports whether there is any. The levels and the bits of
// exits are indexed by move.
func Slopes(levels *[5]float64, exits uint8, scaled *[4]float32) bool {
	// Working on the bits spares branches that could not be predicted.
	rise := func(m int) uint64 { return math.Float64bits(levels[m]-levels[0]) & -uint64(exits>>m&1) }
	north, east, south, west := rise(1), rise(2), rise(3), rise(4)
	steepest := max(north<<1, east<<1, south<<1, west<<1) >> 1
	if steepest == 0 {
		return false
	}
	gain := 1 / math.Float64frombits(steepest)
	scaled[0], scaled[1] = float32(math.Float64frombits(north)*gain), float32(math.Float64frombits(east)*gain)
	scaled[2], scaled[3] = float32(math.Float64frombits(south)*gain), float32(math.Float64frombits(west)*gain)
	return true
}

// Random maps an agent's random number to [0, 1).
func Random(n int32) float32 { return float32(uint32(n)>>8) / (1 << 24) }
