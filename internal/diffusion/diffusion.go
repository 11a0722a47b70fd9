// Package diffusion spreads chemicals over a square grid with walls: each step
// sets an open cell to the mean of itself and its open neighbours. Every path
// gives the bits of ((((self+north)+south)+west)+east) / count.
//
// Cells are numbered row by row inside a border of blocked cells, so a cell's
// neighbours are always at ±1 and ±Stride.
package diffusion

import (
	"math"
	"slices"
	"sync"

	"hamelin/internal/aligned"
	"hamelin/internal/simd"
)

const lanes = 4

// Stride is the difference between the numbers of a cell and the one below it.
// Each row ends in a blocked cell.
func Stride(size int) int { return size + 1 }

// Cells is the number of cells of a grid, its border included.
func Cells(size int) int { return (size + 2) * Stride(size) }

// Medium holds what the walls mean for diffusion. Planes may share one.
//
// In storage a row is cut into four strips, one for each lane of a vector. The
// neighbours of a vector are then whole vectors, and no load is misaligned.
type Medium struct {
	size int
	// width is the length of a stored row: two or more whole vectors.
	width int
	// place says where each cell is stored. The border shares place 0, which stays empty.
	place []uint16
	// inverse is one over the number of cells in each mean, and zero in a wall.
	inverse []float64
}

// layouts holds the places for each size. Sharing them keeps them in the cache.
var layouts [251]struct {
	once  sync.Once
	place []uint16
}

// NewMedium returns a grid that is all wall. Its size is at most 250.
func NewMedium(size int) *Medium {
	strip := max((size+lanes-1)/lanes, 2)
	width, layout := strip*lanes, &layouts[size]
	layout.once.Do(func() {
		layout.place = make([]uint16, Cells(size))
		for row := 1; row <= size; row++ {
			for column := range size {
				layout.place[row*Stride(size)+column] = uint16(row*width + column%strip*lanes + column/strip)
			}
		}
	})
	return &Medium{size: size, width: width, place: layout.place, inverse: zeros((size + 1) * width)}
}

// inverses goes by count.
var inverses = [8]float64{0, 1, 1. / 2, 1. / 3, 1. / 4, 1. / 5}

// Taking a float's bits from mirror inverts it roughly. For the counts 1 to 5 the
// exponent and two more bits come out right, and they have no others.
const mirror, leadingBits = 0x7fe << 52, -1 << 50

func countOf(inverse float64) float64 {
	return math.Float64frombits(uint64((mirror - int64(math.Float64bits(inverse))) & leadingBits))
}

// SetWalls blocks the cells that are not open, which must include the border.
func (m *Medium) SetWalls(open []bool) {
	ones, stride, inverse := aligned.Raw(open), Stride(m.size), m.inverse
	place := m.place[stride : len(m.place)-stride]
	n := len(place)
	self, north, south, west, east := ones[stride:][:n], ones[:n], ones[2*stride:][:n], ones[stride-1:][:n], ones[stride+1:][:n]
	for i, at := range place {
		count := (1 + north[i] + south[i] + west[i] + east[i]) & -self[i] & 7
		inverse[at] = inverses[count]
	}
}

// Prefetch starts to load what a step of the medium's planes reads.
func (m *Medium) Prefetch(planes []Plane) {
	used := false
	for i := range planes {
		if planes[i].used {
			simd.PrefetchSmall(planes[i].storage)
			used = true
		}
	}
	if used {
		simd.PrefetchSmall(m.inverse)
	}
}

// Plane is the concentration of one chemical in each cell.
//
// It keeps one copy. A step writes each new row over the old row before it,
// which is no longer needed, so the grid slides up by a row in its storage on
// one step and back down on the next.
type Plane struct {
	medium  *Medium
	storage []float64
	// origin is where place 0 lies in storage: 0 or one row.
	origin int
	used   bool
	// If used, only the rows from top to bottom can hold any chemical.
	top, bottom int
	// faint says that some concentration isFaint. It is checked again in checkIn steps.
	faint   bool
	checkIn int
}

// The quick sweep is exact from 2^-965 up. A step divides the least concentration by
// five at most, so what is not faint stays above that until the next check.
const faintest, checkEvery = 0x1p-730, 100

// isFaint compares bits, so that zero wraps round and costs no branch of its own.
func isFaint(level float64) bool { return math.Float64bits(level)-1 < math.Float64bits(faintest) }

// NewPlane returns a plane without any chemical.
func NewPlane(m *Medium) Plane { return Plane{medium: m, storage: zeros((m.size + 3) * m.width)} }

// At returns a concentration.
func (p *Plane) At(cell int) float64 { return p.storage[p.origin+int(p.medium.place[cell])] }

// Around reads an open cell and its north, east, south and west neighbours.
// Concentrations below the floor read as zero.
func (p *Plane) Around(cell int, floor float64, levels *[5]float64) {
	if !p.used {
		*levels = [5]float64{}
		return
	}
	places, width, values := p.medium.place[cell-1:][:3], p.medium.width, p.storage[p.origin:]
	self, least := int(places[1]), math.Float64bits(floor)
	// Levels are never negative, so they compare as their bits do, without a branch.
	cut := func(level float64) float64 {
		bits := math.Float64bits(level)
		return math.Float64frombits(bits &^ uint64(int64(bits-least)>>63))
	}
	levels[0], levels[1], levels[2] = cut(values[self]), cut(values[self-width]), cut(values[places[2]])
	levels[3], levels[4] = cut(values[self+width]), cut(values[places[0]])
}

// Colours is the number of planes that AroundAll reads.
const Colours = 3

// AroundAll is Around for planes that share a medium.
func AroundAll(planes *[Colours]Plane, cell int, floor float64, levels *[Colours][5]float64) {
	if simd.AVX2 {
		aroundAVX2(planes, (*[3]uint16)(planes[0].medium.place[cell-1:]), floor, levels)
		return
	}
	for i := range planes {
		planes[i].Around(cell, floor, &levels[i])
	}
}

// Set changes the concentration in an open cell.
func (p *Plane) Set(cell int, value float64) {
	p.storage[p.origin+int(p.medium.place[cell])] = value
	p.reach(cell / Stride(p.medium.size))
	if isFaint(value) {
		p.checkIn = 0
	}
}

// Row copies the concentrations of a row, counted from 0, into levels.
func (p *Plane) Row(row int, levels []float64) {
	values := p.storage[p.origin:]
	for i, at := range p.medium.place[(row+1)*Stride(p.medium.size):][:len(levels)] {
		levels[i] = values[at]
	}
}

// SetRow is the inverse of Row. The levels must be zero in walls.
func (p *Plane) SetRow(row int, levels []float64) {
	values := p.storage[p.origin:]
	for i, at := range p.medium.place[(row+1)*Stride(p.medium.size):][:len(levels)] {
		values[at] = levels[i]
	}
	p.reach(row + 1)
	p.checkIn = 0
}

// reach notes that a stored row may hold some chemical.
func (p *Plane) reach(row int) {
	if !p.used {
		p.used, p.top, p.bottom, p.faint, p.checkIn = true, row, row, false, checkEvery
	}
	p.top, p.bottom = min(p.top, row), max(p.bottom, row)
}

// Used reports whether the plane was Set since the last Clear.
func (p *Plane) Used() bool { return p.used }

// Clear removes the chemical.
func (p *Plane) Clear() {
	if p.used {
		clear(p.storage)
	}
	p.used = false
}

// CopyFrom makes p equal to a plane of the same size.
func (p *Plane) CopyFrom(other *Plane) {
	if p.used || other.used {
		copy(p.storage, other.storage)
	}
	p.used, p.origin, p.top, p.bottom = other.used, other.origin, other.top, other.bottom
	p.faint, p.checkIn = other.faint, other.checkIn
}

// Step diffuses the chemical once. An unused plane costs nothing.
func (p *Plane) Step() {
	if !p.used {
		return
	}
	m, values := p.medium, p.storage[p.origin:]
	p.top, p.bottom = max(p.top-1, 1), min(p.bottom+1, m.size)
	first, step, rows := p.top*m.width, m.width, p.bottom-p.top+1
	if p.origin == 0 {
		first, step = p.bottom*m.width, -m.width
	}
	if p.checkIn == 0 {
		p.faint, p.checkIn = slices.ContainsFunc(values[p.top*m.width:][:rows*m.width], isFaint), checkEvery
	}
	p.checkIn--
	sweep(values, m, first, step, rows, p.faint)
	clear(values[first+(rows-1)*step:][:m.width])
	p.origin = m.width - p.origin
}

// sweepPortable diffuses rows that begin at first, first+step and so on, and
// stores each one step back.
func sweepPortable(plane []float64, m *Medium, first, step, rows int) {
	n := m.width
	for at := first; rows > 0; at, rows = at+step, rows-1 {
		inverse, result := m.inverse[at:][:n], plane[at-step:][:n]
		self, north, south := plane[at:][:n], plane[at-n:][:n], plane[at+n:][:n]
		mean := func(i int, west, east float64) {
			if inverse[i] > 0 {
				result[i] = (self[i] + north[i] + south[i] + west + east) / countOf(inverse[i])
			} else {
				result[i] = 0
			}
		}
		for i := lanes; i < n-lanes; i++ {
			mean(i, self[i-lanes], self[i+lanes])
		}
		// Each strip ends where the next begins.
		before, after := [lanes]float64{0, self[n-4], self[n-3], self[n-2]}, [lanes]float64{self[1], self[2], self[3], 0}
		for lane := range lanes {
			mean(lane, before[lane], self[lanes+lane])
			mean(n-lanes+lane, self[n-2*lanes+lane], after[lane])
		}
	}
}

// zeros returns values that start on a vector's boundary.
func zeros(n int) []float64 { return aligned.As[float64](aligned.Bytes(8 * n)) }
