package compact

import (
	"math"

	"hamelin/envs/pipers"
	"hamelin/envs/pipers/internal/arith"
)

const (
	// fineScale is the distance in metres that the finest features resolve.
	fineScale = 2
	// mateEpsilon keeps the direction to a mate in the same place finite.
	mateEpsilon    = 0.01
	softCountScale = math.Ln2 / 2 / (1 << 23)
)

// summarise needs every piper's scan.
func (v *view) summarise(id int, obs []float32) {
	o, k := &v.observers[id], v.scales
	half, remaining := float32(k.half), v.known.Remaining()
	obs = append(obs[:0],
		arith.Bit[float32](o.x > 0), o.x*k.perHalf, o.y*k.perHalf, arith.Squash(o.x, fineScale), arith.Squash(o.y, fineScale),
		o.gate*k.perHalf, arith.Squash(o.gate, pipers.Earshot), o.axisX, o.axisY,
		closeness(half-arith.Abs(o.x)), closeness(half+o.y), closeness(half-o.y),
		float32(o.music), o.refused, o.rank,
		k.team, k.size, float32(remaining)*k.perRat, softCount(uint32(remaining)))
	obs = o.appendNear(obs)
	obs = append(obs, softCount(uint32(o.loose)), arith.Bit[float32](o.loose == 0), softCount(uint32(o.looseMine)))

	first, second := uint32(math.MaxUint32), uint32(math.MaxUint32)
	for other := range v.piperCount {
		if other != id {
			mate := &v.observers[other]
			key := rankKey(arith.Square(mate.x-o.x, mate.y-o.y), idMask, uint32(other))
			first, second = min(first, key), min(second, max(first, key))
		}
	}
	obs = v.appendMate(obs, o, first)
	v.appendMate(obs, o, second)
}

func (o *observer) appendNear(obs []float32) []float32 {
	n := &o.near
	obs = append(obs, softCount(uint32(n.right)), arith.Bit[float32](n.right > 0), softCount(uint32(n.left)), softCount(n.cutOff))
	if n.right == 0 {
		return append(obs, 0, 0, 0, 0, 0, 0, 0, 0)
	}
	offset := func(steps float32) float32 {
		return float32(steps*(1/(gridPerMetre*pipers.Earshot))) - gridMiddle/(gridPerMetre*pipers.Earshot)
	}
	centreX, centreY := o.inFrame(offset(float32(n.sumX)/float32(n.right)), offset(float32(n.sumY)/float32(n.right)))
	x, y := offset(float32(n.farthest>>gridBits&gridMask)), offset(float32(n.farthest&gridMask))
	farX, farY := o.inFrame(x, y)
	wayX, wayY := o.inFrame(direction(^n.closest))
	return append(obs, centreX, centreY, farX, farY, arith.Sqrt(arith.Square(x, y)), wayX, wayY, keyDistance(^n.closest)*(1/pipers.Earshot))
}

func (v *view) appendMate(obs []float32, o *observer, key uint32) []float32 {
	if key == math.MaxUint32 {
		return append(obs, 0, 0, 0, 0, 0, 0, 0)
	}
	mate := &v.observers[key&idMask]
	x, y := o.inFrame(mate.x-o.x, mate.y-o.y)
	distance := arith.Sqrt(arith.Square(x, y))
	shrink := 1 / (distance + mateEpsilon)
	return append(obs, x*shrink, y*shrink, distance*v.perHalf, pipers.Earshot/(pipers.Earshot+distance),
		float32(mate.music), softCount(uint32(mate.nearRight)), mate.gate*v.perHalf)
}

// inFrame turns a vector into the piper's gate frame.
func (o *observer) inFrame(x, y float32) (along, across float32) {
	return arith.Dot(o.axisX, o.axisY, x, y), arith.Cross(o.axisX, o.axisY, x, y)
}

// closeness is one at a wall, and a half at fineScale.
func closeness(distance float32) float32 { return fineScale / (distance + fineScale) }

// softCount is close to ln(1+n)/2: a float's bits are nearly its logarithm.
func softCount(n uint32) float32 {
	return float32(int32(math.Float32bits(float32(n+1))-math.Float32bits(1))) * softCountScale
}
