package pipers

import (
	"math"
	"math/bits"

	"hamelin/envs/pipers/internal/arith"
	"hamelin/internal/simd"
)

// Nobody is the leader of a rat that hears no music.
const Nobody = -1

// ratColumns holds the rats, padded to whole vectors. A removed rat and
// the padding are at NaN, where every test of distance or side fails.
type ratColumns struct {
	x, y    []float64
	heading []int32
	// leader is the piper whom the rat heard in the last tick, or Nobody.
	leader []int32
	// id is the rat's number in the game.
	id []int32
	// deferred has a bit for each rat that a kernel has deferred to the portable code.
	deferred []uint8
}

var nowhere = Vec{math.NaN(), math.NaN()}

// padded rounds up to whole vectors.
func padded(n int) int { return (n + lanes - 1) / lanes * lanes }

func newRatColumns(ids []int32) ratColumns {
	n := len(ids)
	places, numbers := make([]float64, 2*n), make([]int32, 2*n)
	r := ratColumns{x: places[:n], y: places[n:], heading: numbers[:n], leader: numbers[n:], id: ids, deferred: make([]uint8, n/lanes)}
	for i := range n {
		r.place(i, nowhere)
		r.leader[i] = Nobody
	}
	return r
}

// first returns the first n rats, where n is padded.
func (r *ratColumns) first(n int) ratColumns {
	return ratColumns{r.x[:n], r.y[:n], r.heading[:n], r.leader[:n], r.id[:n], r.deferred[:n/lanes]}
}

func (r *ratColumns) at(i int) Vec       { return Vec{r.x[i], r.y[i]} }
func (r *ratColumns) place(i int, p Vec) { r.x[i], r.y[i] = p.X, p.Y }
func (r *ratColumns) removed(i int) bool { return math.IsNaN(r.x[i]) }

// runDeferred hands the deferred rats to the portable code.
func (r *ratColumns) runDeferred(portable func(rat int)) {
	for block, deferred := range r.deferred {
		for ; deferred != 0; deferred &= deferred - 1 {
			portable(block*lanes + bits.TrailingZeros8(deferred))
		}
	}
	clear(r.deferred)
}

// redraw gives each listening rat a random heading.
func (r *ratColumns) redraw(key uint32) {
	if simd.AVX2 {
		redrawAVX2(r, key)
		return
	}
	for i, leader := range r.leader {
		if leader != Nobody {
			r.heading[i] = int32(roll(key, r.id[i], Headings))
		}
	}
}

const wanderOdds = 10

// wander turns one free rat in ten to a random heading. It follows the move, so
// that a visible heading is always that of the next free step.
func (r *ratColumns) wander(key uint32) {
	if simd.AVX2 {
		wanderAVX2(r, key)
		return
	}
	for i, leader := range r.leader {
		if n := roll(key, r.id[i], wanderOdds*Headings); n < Headings && leader == Nobody {
			r.heading[i] = int32(n)
		}
	}
}

const (
	hashStep, hashFactor1, hashFactor2 = 0x9e3779b9, 0x7feb352d, 0x846ca68b
	// rollBits leaves room to multiply by Headings in 32 bits.
	rollBits = 23
)

// roll hashes a tick's random key and a rat's id to a number below sides.
// Unlike draws from one stream, these can be made for many rats at once.
func roll(key uint32, rat int32, sides uint64) uint64 {
	h := key + uint32(rat)*hashStep
	h = (h ^ h>>16) * hashFactor1
	h = (h ^ h>>15) * hashFactor2
	return uint64(h>>(32-rollBits)) * sides >> rollBits
}

func (e *env) moveRats() {
	if !simd.AVX2 {
		for i := range e.rats.x {
			e.moveRat(i)
		}
		return
	}
	// The kernel defers the rats that come close to the gate, or end on the fence.
	if walkAVX2(e) {
		e.rats.runDeferred(e.moveRat)
	}
}

func (e *env) moveRat(i int) {
	r, field := &e.rats, e.Field
	if r.removed(i) {
		return
	}
	from, step := r.at(i), strides[r.heading[i]]
	if leader := r.leader[i]; leader != Nobody {
		way := e.pipers[leader].At.Sub(from)
		distance := way.Length()
		if distance < StillRadius {
			return
		}
		step = Vec{way.X / distance, way.Y / distance}.Scale(WalkSpeed)
	}
	to := from.Add(step)
	if field.Contains(to) && (from.X-field.Half)*(to.X-field.Half) > 0 {
		r.place(i, to)
		return
	}
	to, r.heading[i] = field.bounce(from, step, r.heading[i])
	e.remaining += arith.Bit[int](to.X > field.Half) - arith.Bit[int](from.X > field.Half)
	if e.Remove && to.X <= field.Half {
		to = nowhere
	}
	r.place(i, to)
}

// bounce takes a step, mirroring it and the heading in each wall that it meets.
func (f Field) bounce(from, step Vec, heading int32) (Vec, int32) {
	home := f.Side * arith.Bit[float64](from.X > f.Half)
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
			to = from.Add(step)
			if to.X == f.Half {
				// On the fence itself the rat would belong to neither half.
				return Vec{math.Nextafter(f.Half, home), to.Y}, heading
			}
		default:
			return to, heading
		}
	}
}
