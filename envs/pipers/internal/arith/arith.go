// Package arith has the arithmetic that the pipers' reward and views share. Like
// pipers.Vec it rounds every product, so that all processors get the same bits.
package arith

import "math"

func Dot(x, y, u, v float32) float32   { return float32(x*u) + float32(y*v) }
func Cross(x, y, u, v float32) float32 { return float32(x*v) - float32(y*u) }
func Square(x, y float32) float32      { return Dot(x, y, x, y) }
func Sqrt(x float32) float32           { return float32(math.Sqrt(float64(x))) }
func Abs(x float32) float32            { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// Squash maps any x to between -1 and 1, and scale to a half.
func Squash(x, scale float32) float32 { return x / (Abs(x) + scale) }

// CutOff reports whether the fence stands between a piper and a rat in the right
// half. Both are measured from the middle of the gate.
func CutOff(piperX, piperY, x, y float32) bool {
	return piperX < 0 && Abs(Cross(x, y, piperX, piperY)) > x-piperX
}

// Bit is 1 for true and 0 for false.
func Bit[T int | uint16 | uint32 | float32 | float64](b bool) T {
	var n uint8
	if b {
		n = 1
	}
	return T(n)
}
