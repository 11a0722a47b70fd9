package compact

import (
	"math"

	"hamelin/internal/simd"

	"hamelin/envs/pipers"
	"hamelin/envs/pipers/internal/arith"
)

// observer describes a piper, measured from the gate. The kernels load its fields
// 16 bytes at a time, from x, axisX, near and near.farthest.
type observer struct {
	x, y float32
	// gate is the distance from the gate, negative in the left half.
	gate float32
	// nearRight repeats near.right, so that team-mates need only one load.
	nearRight, music uint16

	// axisX and axisY are axis, rounded to float32.
	axisX, axisY  float32
	rank, refused float32

	near nearRats
	// loose counts the loose rats, and looseMine those to which it is the nearest piper.
	loose, looseMine uint16

	// axis is the gate frame's first axis.
	axis pipers.Vec
}

// ratBlock describes a vector of rats, measured from the gate. A removed rat and
// the padding are at NaN, so they are neither near nor loose.
type ratBlock struct {
	x, y [lanes]float32
	// assignee is the rat's leader or, if it has none, the nearest piper with the
	// sign bit set.
	assignee [lanes]int32
	// gateKey is zero in the left half. In the right half its high 16 bits are the
	// distance from the gate, and its low 16 bits are a one, to count rats with.
	gateKey [lanes]uint32
}

const (
	// gateUnits is half the field's side, in the units of a gateKey.
	gateUnits = 1 << 15
	idMask    = pipers.IDLimit - 1
)

// locatePipers brings the observers' places and frames up to date.
func (v *view) locatePipers() {
	known := v.known
	if v.revision == known.Revision() {
		return
	}
	v.revision = known.Revision()
	if simd.AVX2 {
		locatePipersAVX2(v)
		return
	}
	field, observers := known.Settings().Field, v.observers[:v.piperCount]
	for id := range observers {
		offset, playing, refused := known.Piper(id).Sub(field.Gate()), known.Playing(id), known.Refused(id)
		axis, distance := field.GateFrame(known.Piper(id))
		o := &observers[id]
		o.x, o.y, o.gate = float32(offset.X), float32(offset.Y), float32(distance)
		o.axis, o.axisX, o.axisY = axis, float32(axis.X), float32(axis.Y)
		o.music, o.refused = arith.Bit[uint16](playing), arith.Bit[float32](refused)
	}
}

func (v *view) locateRat(rat int) {
	at, assignee := v.known.Rat(rat), int32(v.known.Leader(rat))
	x, y := float32(at.X-v.half), float32(at.Y-v.half)
	if !v.known.Alive(rat) {
		x = float32(math.NaN())
	}
	if assignee == pipers.Nobody {
		nearest := uint32(math.MaxUint32)
		for id := range v.piperCount {
			o := &v.observers[id]
			nearest = min(nearest, rankKey(arith.Square(x-o.x, y-o.y), idMask, uint32(id)))
		}
		assignee = int32(nearest&idMask) | math.MinInt32
	}
	var gateKey uint32
	if x > 0 {
		gateKey = uint32(arith.Sqrt(arith.Square(x, y))*v.gateUnitsPerMetre)<<16 | 1
	}
	b, lane := &v.rats[rat/lanes], rat%lanes
	b.x[lane], b.y[lane], b.assignee[lane], b.gateKey[lane] = x, y, assignee, gateKey
}

// rankKey orders things by a squared distance, and carries a label in the low
// bits, so that one minimum finds both.
func rankKey(square float32, labelMask, label uint32) uint32 {
	return math.Float32bits(square)&^labelMask | label
}
