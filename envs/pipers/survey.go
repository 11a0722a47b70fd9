package pipers

import (
	"math"

	"hamelin/internal/simd"
)

// survey is the game as the reward and the compact view need it: in float32,
// measured from the gate. Each half is worked out at most once a tick. Whatever
// is summed over rats is a whole number, so that the order does not matter.
type survey struct {
	seated, charted bool
	// seats is padded to whole vectors.
	seats []seat
	rats  []ratBlock
	// paid is each rat's cost at the last Collect.
	paid []int32
	// nearBlocks is where the kernel that scans lists the blocks with a near rat.
	nearBlocks []int32
}

// seat describes a piper. The kernels load it as rows of 16 bytes.
type seat struct {
	x, y float32
	// gate is the distance from the gate, negative in the left half.
	gate float32
	// flock repeats near.right, so that team-mates need only this first row.
	flock, music uint16

	// axisX and axisY are frame again.
	axisX, axisY  float32
	rank, refused float32

	near nearRats
	// loose counts the loose rats, and nearestTo those of them that it keeps.
	loose, nearestTo uint16
	// gain is the fall in the cost of the rats that it keeps.
	gain int32

	// frame is the gate frame's first axis. It points at the gate from the left
	// half, and away from it in the right half.
	frame Vec
}

// ratBlock describes a vector of rats.
type ratBlock struct {
	x, y [lanes]float32
	// leader is as in swarm, or absent.
	leader [lanes]int32
	// keeper is the rat's leader or, if it has none, the nearest piper.
	keeper [lanes]int32
	// tag is zero in the left half. In the right half it is the distance from
	// the gate, in tagUnits to half the field, above 16 bits that hold a one.
	tag [lanes]uint32
	// cost is the rat's share of the potential.
	cost [lanes]int32
}

const (
	// absent is the leader of a removed rat and of the padding.
	absent   = -2
	tagUnits = 1 << 15
	idMask   = 1<<idBits - 1
)

// scales are the constants of one game that the kernels need.
type scales struct {
	half float64
	// perHalf is 1/half, and tagPerMetre is tagUnits times that.
	perHalf, tagPerMetre float32
	// The three parts of a rat's cost, in whole units.
	costPerMetre, costOfSide, costOfFreedom float32
	// team, size and perRat are 1/pipers, field/(field+100) and 1/rats.
	team, size, perRat float32
	closeCall          float32
	pipers             int
}

func newScales(s Settings) scales {
	unit := costUnit(s)
	return scales{
		half: s.Field.Half, perHalf: float32(1 / s.Field.Half), tagPerMetre: float32(tagUnits / s.Field.Half),
		costPerMetre: float32(unit / s.Field.Side), costOfSide: float32(unit * sideCost), costOfFreedom: float32(unit * freedomCost),
		team: 1 / float32(s.Pipers), size: float32(s.Field.Side / (s.Field.Side + 100)), perRat: 1 / float32(s.Rats),
		closeCall: closeCall(s.Field), pipers: s.Pipers,
	}
}

func newSurvey(s Settings) survey {
	v := survey{
		seats: make([]seat, (s.Pipers+lanes-1)/lanes*lanes),
		rats:  make([]ratBlock, (s.Rats+lanes-1)/lanes),
	}
	v.paid, v.nearBlocks = make([]int32, lanes*len(v.rats)), make([]int32, len(v.rats))
	for id := range s.Pipers {
		v.seats[id].rank = (float32(id) + 0.5) / float32(s.Pipers)
	}
	return v
}

func (v *survey) forget() { v.seated, v.charted = false, false }

// seatPipers brings the seats up to date.
func (e *env) seatPipers() {
	if e.survey.seated {
		return
	}
	e.survey.seated = true
	gate, seats := e.Field.Gate(), e.survey.seats[:len(e.pipers)]
	for id := range e.pipers {
		p, s := &e.pipers[id], &seats[id]
		offset := p.At.Sub(gate)
		distance, frame := offset.Length(), Vec{1, 0}
		if offset.X <= 0 {
			distance = -distance
		}
		if math.Abs(distance) > 1e-9 {
			frame = offset.Scale(1 / distance)
		}
		s.x, s.y, s.gate = float32(offset.X), float32(offset.Y), float32(distance)
		s.frame, s.axisX, s.axisY = frame, float32(frame.X), float32(frame.Y)
		s.music, s.refused = bit[uint16](p.Playing), bit[float32](p.Refusal != accepted)
	}
}

// chartRats brings the whole survey up to date.
func (e *env) chartRats() {
	if e.survey.charted {
		return
	}
	e.survey.charted = true
	e.seatPipers()
	if simd.AVX2 {
		chartAVX2(&e.survey, &e.rats, &e.scales)
		return
	}
	for i := range e.rats.x {
		e.chartRat(i)
	}
}

func (e *env) chartRat(i int) {
	k, seats := &e.scales, e.survey.seats[:e.Pipers]
	x, y, leader := float32(e.rats.x[i]-k.half), float32(e.rats.y[i]-k.half), e.rats.leader[i]
	keeper := leader
	if e.rats.gone(i) {
		x, y, leader = 0, 0, absent
	}
	if keeper == Nobody {
		nearest := uint32(math.MaxUint32)
		for id := range seats {
			nearest = min(nearest, rankKey(square(x-seats[id].x, y-seats[id].y), idMask, uint32(id)))
		}
		keeper = int32(nearest & idMask)
	}
	var tag uint32
	var cost float32
	if x > 0 {
		distance := root(square(x, y))
		tag = uint32(distance*k.tagPerMetre)<<16 | 1
		cost = float32(distance*k.costPerMetre) + k.costOfSide
		if leader == Nobody || seats[leader].cutOff(x, y) {
			cost += k.costOfFreedom
		}
	}
	b, lane := &e.survey.rats[i/lanes], i%lanes
	b.x[lane], b.y[lane], b.leader[lane], b.keeper[lane] = x, y, leader, keeper
	b.tag[lane], b.cost[lane] = tag, int32(cost)
}

// cutOff reports whether the fence stands between the piper and a rat in the right half.
func (s *seat) cutOff(x, y float32) bool {
	return s.x < 0 && abs(cross(x, y, s.x, s.y)) > x-s.x
}

// rankKey orders things by a squared distance, and carries a label in the low
// bits, so that one minimum finds both.
func rankKey(square float32, labelMask, label uint32) uint32 {
	return math.Float32bits(square)&^labelMask | label
}

// Like Vec's methods, these round every product.
func dot(x, y, u, v float32) float32   { return float32(x*u) + float32(y*v) }
func cross(x, y, u, v float32) float32 { return float32(x*v) - float32(y*u) }
func square(x, y float32) float32      { return dot(x, y, x, y) }

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }
func abs(x float32) float32  { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
