// Package diffusion spreads chemicals over a square grid with walls: each step
// sets an open cell to the mean of itself and its open neighbours. Every path
// gives the bits of ((((self+north)+south)+west)+east) / count.
//
// Cells are numbered row by row inside a border of blocked cells, so a cell's
// neighbours are always at ±1 and ±Stride.
package diffusion

import (
	"math"

	"hamelin/internal/aligned"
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
	// count is the number of cells in each mean, and inverse is 1/count. Both
	// are zero in a wall.
	count, inverse []float64
}

// NewMedium returns a grid that is all wall. Its size is at most 250.
func NewMedium(size int) *Medium {
	strip := max((size+lanes-1)/lanes, 2)
	m := &Medium{size: size, width: strip * lanes, place: make([]uint16, Cells(size))}
	m.count, m.inverse = zeros((size+1)*m.width), zeros((size+1)*m.width)
	for row := 1; row <= size; row++ {
		for column := range size {
			m.place[row*Stride(size)+column] = uint16(row*m.width + column%strip*lanes + column/strip)
		}
	}
	return m
}

var inverses = [...]float64{0, 1, 1. / 2, 1. / 3, 1. / 4, 1. / 5}

// Set gives an open cell its count, which includes itself, or a wall zero.
func (m *Medium) Set(cell, count int) {
	at := m.place[cell]
	m.count[at], m.inverse[at] = float64(count), inverses[count]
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
}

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

// Set changes the concentration in an open cell.
func (p *Plane) Set(cell int, value float64) {
	p.storage[p.origin+int(p.medium.place[cell])] = value
	row := cell / Stride(p.medium.size)
	if !p.used {
		p.used, p.top, p.bottom = true, row, row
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
	sweep(values, m, first, step, rows)
	clear(values[first+(rows-1)*step:][:m.width])
	p.origin = m.width - p.origin
}

// sweepPortable diffuses rows that begin at first, first+step and so on, and
// stores each one step back.
func sweepPortable(plane []float64, m *Medium, first, step, rows int) {
	n := m.width
	for at := first; rows > 0; at, rows = at+step, rows-1 {
		count, result := m.count[at:][:n], plane[at-step:][:n]
		self, north, south := plane[at:][:n], plane[at-n:][:n], plane[at+n:][:n]
		mean := func(i int, west, east float64) {
			if count[i] > 0 {
				result[i] = (self[i] + north[i] + south[i] + west + east) / count[i]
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
