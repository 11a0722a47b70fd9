package pipers

import (
	"math"
	"math/bits"

	"hamelin/internal/simd"
)

// Nobody is the leader of a rat that hears no music.
const Nobody = -1

// swarm holds the rats in columns, padded to whole vectors. A removed rat and
// the padding stand at NaN, where every test of distance or side fails.
type swarm struct {
	x, y    []float64
	heading []int32
	// leader is the piper whom the rat heard in the last tick, or Nobody.
	leader []int32
	// left has a bit for each rat that a kernel has left to the portable code.
	left []uint8
}

var nowhere = Vec{math.NaN(), math.NaN()}

func newSwarm(rats int) swarm {
	n := (rats + lanes - 1) / lanes * lanes
	places, marks := make([]float64, 2*n), make([]int32, 2*n)
	s := swarm{x: places[:n], y: places[n:], heading: marks[:n], leader: marks[n:], left: make([]uint8, n/lanes)}
	for i := range n {
		s.place(i, nowhere)
		s.leader[i] = Nobody
	}
	return s
}

func (s *swarm) at(i int) Vec       { return Vec{s.x[i], s.y[i]} }
func (s *swarm) place(i int, p Vec) { s.x[i], s.y[i] = p.X, p.Y }
func (s *swarm) gone(i int) bool    { return math.IsNaN(s.x[i]) }

// finish hands the rats that a kernel has left to the portable code.
func (s *swarm) finish(portable func(rat int)) {
	for block, left := range s.left {
		for ; left != 0; left &= left - 1 {
			portable(block*lanes + bits.TrailingZeros8(left))
		}
	}
	clear(s.left)
}

// redraw gives each listening rat a random heading.
func (s *swarm) redraw(key uint32) {
	if simd.AVX2 {
		redrawAVX2(s, key)
		return
	}
	for i, leader := range s.leader {
		if leader != Nobody {
			s.heading[i] = int32(dice(key, i, Headings))
		}
	}
}

const wanderOdds = 10

// wander turns one free rat in ten to a random heading. It follows the move, so
// that a visible heading is always that of the next free step.
func (s *swarm) wander(key uint32) {
	if simd.AVX2 {
		wanderAVX2(s, key)
		return
	}
	for i, leader := range s.leader {
		if roll := dice(key, i, wanderOdds*Headings); roll < Headings && leader == Nobody {
			s.heading[i] = int32(roll)
		}
	}
}

const (
	hashStep, hashFactor1, hashFactor2 = 0x9e3779b9, 0x7feb352d, 0x846ca68b
	// rollBits leaves room to multiply by Headings in 32 bits.
	rollBits = 23
)

// dice hashes a tick's random key and a rat's index to a number below sides.
// Unlike draws from one stream, these can be made for many rats at once.
func dice(key uint32, rat int, sides uint64) uint64 {
	h := key + uint32(rat)*hashStep
	h = (h ^ h>>16) * hashFactor1
	h = (h ^ h>>15) * hashFactor2
	return uint64(h>>(32-rollBits)) * sides >> rollBits
}

func (e *env) moveRats() {
	if !simd.AVX2 {
		for i := range e.Rats {
			e.moveRat(i)
		}
		return
	}
	// The kernel leaves the rats that come close to a wall or the fence.
	if walkAVX2(&e.rats, e.places, &e.Field) {
		e.rats.finish(e.moveRat)
	}
}

func (e *env) moveRat(i int) {
	s, field := &e.rats, e.Field
	if s.gone(i) {
		return
	}
	from, step := s.at(i), strides[s.heading[i]]
	if leader := s.leader[i]; leader != Nobody {
		way := e.pipers[leader].At.Sub(from)
		distance := way.Length()
		if distance < Trance {
			return
		}
		step = Vec{way.X / distance, way.Y / distance}.Scale(WalkSpeed)
	}
	to := from.Add(step)
	if field.Contains(to) && (from.X-field.Half)*(to.X-field.Half) > 0 {
		s.place(i, to)
		return
	}
	to, s.heading[i] = field.bounce(from, step, s.heading[i])
	e.remaining += bit[int](to.X > field.Half) - bit[int](from.X > field.Half)
	if e.Remove && to.X <= field.Half {
		to = nowhere
	}
	s.place(i, to)
}

// bounce takes a step, mirroring it and the heading in each wall that it meets.
func (f Field) bounce(from, step Vec, heading int32) (Vec, int32) {
	home := f.Side * bit[float64](from.X > f.Half)
	mirrorX := func(wall float64) {
		from.X, step.X, heading = wall, -(step.X - (wall - from.X)), (Headings-heading)%Headings
	}
	mirrorY := func(wall float64) {
		from.Y, step.Y, heading = wall, -(step.Y - (wall - from.Y)), (Headings+180-heading)%Headings
	}
	for {
		switch to := from.Add(step); {
		case to.X < 0:
			mirrorX(0)
		case to.X > f.Side:
			mirrorX(f.Side)
		case to.Y < 0:
			mirrorY(0)
		case to.Y > f.Side:
			mirrorY(f.Side)
		case f.Blocks(from, to):
			mirrorX(f.Half)
			if to = from.Add(step); to.X == f.Half {
				// On the fence itself the rat would forget its side.
				return Vec{math.Nextafter(f.Half, home), to.Y}, heading
			}
		default:
			return to, heading
		}
	}
}
