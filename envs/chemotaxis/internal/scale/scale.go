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
