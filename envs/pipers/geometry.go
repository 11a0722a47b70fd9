package pipers

import (
	"math"

	"hamelin/envs/pipers/internal/arith"
)

// Distances in metres, and speeds in metres per tick.
const (
	// Earshot is the distance at which a rat no longer hears music.
	Earshot = 10.0
	// StillRadius is the distance within which a listening rat stands still.
	StillRadius = 2.0
	// WalkSpeed is the speed of a rat, and the most for a playing piper.
	WalkSpeed = 0.1
	// RunSpeed is the most for a silent piper.
	RunSpeed = 0.5
	// GateRadius is half the width of the gate.
	GateRadius = 1.0
)

// Vec is a point or a step, in metres. Its methods round every product, so that
// no processor can fuse one with a following sum and get other bits.
type Vec struct{ X, Y float64 }

// Add returns v+w.
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y} }

// Sub returns v-w.
func (v Vec) Sub(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y} }

// Scale returns v times k.
func (v Vec) Scale(k float64) Vec { return Vec{float64(v.X * k), float64(v.Y * k)} }

// Dot returns the scalar product.
func (v Vec) Dot(w Vec) float64 { return float64(v.X*w.X) + float64(v.Y*w.Y) }

// Length returns the length of v.
func (v Vec) Length() float64 { return math.Sqrt(v.Dot(v)) }

// Distance returns the distance between two points.
func (v Vec) Distance(w Vec) float64 { return v.Sub(w).Length() }

// Turn rotates v by the angle from the x axis to the unit vector w.
func (v Vec) Turn(w Vec) Vec { return Vec{v.Dot(Vec{w.X, -w.Y}), v.Dot(Vec{w.Y, w.X})} }

// Clip shortens v, if need be, to the given length.
func (v Vec) Clip(length float64) Vec {
	if square := v.Dot(v); square > length*length {
		return v.Scale(length / math.Sqrt(square))
	}
	return v
}

// Headings is the number of ways that a rat can face: whole degrees from +y
// towards +x.
const Headings = 360

// Stride returns a free rat's step for a heading from 0 to 359.
func Stride(heading int) Vec { return strides[heading] }

var strides = func() (table [Headings]Vec) {
	for degrees := range 90 {
		step := Vec{sine(degrees), sine(90 - degrees)}.Scale(WalkSpeed)
		for quarter := range 4 {
			table[degrees+90*quarter] = step
			step = Vec{step.Y, -step.X}
		}
	}
	return table
}()

// sine sums a Taylor series for 0 to 90 degrees, because the last bit of
// math.Sin depends on the processor.
func sine(degrees int) float64 {
	angle := float64(min(degrees, 90-degrees)) * math.Pi / 180
	power, factor := 21, angle
	if degrees > 45 {
		power, factor = 20, 1 // the cosine of the complement
	}
	sum := 1.0
	for ; power > 1; power -= 2 {
		sum = 1 - sum*angle*angle/float64(power*(power-1))
	}
	return sum * factor
}

// Field is the square from (0, 0) to (Side, Side). The fence runs along x = Half.
type Field struct{ Side, Half float64 }

// Gate returns the middle of the gate.
func (f Field) Gate() Vec { return Vec{f.Half, f.Half} }

// GateDistance returns the distance to the nearest point of the gate.
func (f Field) GateDistance(p Vec) float64 {
	return Vec{p.X - f.Half, max(0, math.Abs(p.Y-f.Half)-GateRadius)}.Length()
}

// GateEpsilon is the distance from the gate's middle within which the gate frame is
// that of the field.
const GateEpsilon = 1e-9

// GateFrame returns the first axis of the frame in which views show a piper at p its
// surroundings. It points at the middle of the gate from the left half, and away from
// it in the right half. The distance from there is negative in the left half.
func (f Field) GateFrame(p Vec) (axis Vec, distance float64) {
	offset := p.Sub(f.Gate())
	length := offset.Length()
	distance = length * signs[arith.Bit[int](offset.X > 0)]
	if length <= GateEpsilon {
		return Vec{X: 1}, distance
	}
	return offset.Scale(1 / distance), distance
}

// signs is a table, because the side that a piper is on defeats branch prediction.
var signs = [2]float64{-1, 1}

// Allows reports whether neither a wall nor the fence stops a piper's step.
func (f Field) Allows(from, step Vec) bool {
	to := from.Add(step)
	return f.Contains(to) && !f.Blocks(from, to)
}

// Contains reports whether p lies in the field or on its boundary.
func (f Field) Contains(p Vec) bool {
	return p.X >= 0 && p.X <= f.Side && p.Y >= 0 && p.Y <= f.Side
}

// Blocks reports whether a straight move crosses the fence, or ends on it,
// outside the gate.
func (f Field) Blocks(from, to Vec) bool {
	y := to.Y
	if to.X != f.Half {
		if (from.X-f.Half)*(to.X-f.Half) >= 0 {
			return false
		}
		y = float64((to.Y-from.Y)/(to.X-from.X)*(f.Half-from.X)) + from.Y
	}
	return y < f.Half-GateRadius || y > f.Half+GateRadius
}

// Drift returns where a free rat in the right half will be after some ticks, if
// it does not pass the gate first.
func (f Field) Drift(from, stride Vec, ticks float64) Vec {
	p := from.Add(stride.Scale(ticks))
	return Vec{f.Half + fold(p.X-f.Half, f.Half), fold(p.Y, f.Side)}
}

// fold mirrors x back and forth until it lies between 0 and width.
func fold(x, width float64) float64 {
	period := width + width
	return math.Abs(x - float64(period*math.RoundToEven(x/period)))
}
