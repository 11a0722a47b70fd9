// Package diffusion spreads chemicals over a square grid with walls: each step
// sets an open cell to the mean of itself and its open neighbours. Every path
// gives the bits of ((((self+north)+south)+west)+east) / count.
//
// Cells are numbered row by row inside a border of blocked cells, so a cell's
// neighbours are always at ±1 and ±Stride.
package diffusion

import "hamelin/internal/aligned"

// Planes is the number of chemicals in a Field.
const Planes = 3

const (
	lanes = 4
	// chunk is the number of cells that all planes finish before any goes on,
	// which lets them share the divisors while these are in the first cache.
	chunk = 256
)

// Stride is the difference between the numbers of a cell and the one below it.
// Rows end in at least one blocked cell and fill whole vectors.
func Stride(size int) int { return (size + lanes) / lanes * lanes }

// Cells is the number of cells of a grid, its border included.
func Cells(size int) int { return (size + 2) * Stride(size) }

// Medium holds what the walls mean for diffusion. Fields may share one.
type Medium struct {
	size, stride int
	// count is the number of cells in each mean, and inverse is 1/count. Both
	// are zero in a wall.
	count, inverse []float64
}

// NewMedium returns a grid that is all wall.
func NewMedium(size int) *Medium {
	cells := Cells(size)
	both := zeros(2 * cells)
	return &Medium{size: size, stride: Stride(size), count: both[:cells], inverse: both[cells:]}
}

var inverses = [...]float64{0, 1, 1. / 2, 1. / 3, 1. / 4, 1. / 5}

// Set gives an open cell its count, which includes itself, or a wall zero.
func (m *Medium) Set(cell, count int) {
	m.count[cell], m.inverse[cell] = float64(count), inverses[count]
}

// Field is the concentration of each chemical in each cell.
//
// It keeps one copy. A step writes each new row over the old row before it,
// which is no longer needed, so the grid slides up by a row in its storage on
// one step and back down on the next.
type Field struct {
	medium  *Medium
	storage [Planes][]float64
	// origin is where cell 0 lies in storage: 0 or one stride.
	origin int
	used   [Planes]bool
}

// NewField returns a field without chemicals.
func NewField(m *Medium) *Field {
	f := &Field{medium: m}
	length := Cells(m.size) + m.stride
	all := zeros(Planes * length)
	for p := range f.storage {
		f.storage[p] = all[p*length:][:length]
	}
	return f
}

// At returns a concentration.
func (f *Field) At(plane, cell int) float64 { return f.storage[plane][f.origin+cell] }

// Set changes the concentration in an open cell.
func (f *Field) Set(plane, cell int, value float64) {
	f.storage[plane][f.origin+cell] = value
	f.used[plane] = true
}

// Used reports whether the plane was Set since the last Clear.
func (f *Field) Used(plane int) bool { return f.used[plane] }

// Plane returns one chemical by cell, to be read before the next Step.
func (f *Field) Plane(plane int) []float64 {
	return f.storage[plane][f.origin:][:len(f.medium.count)]
}

// Clear removes all chemicals.
func (f *Field) Clear() {
	for p, used := range f.used {
		if used {
			clear(f.storage[p])
		}
	}
	f.used, f.origin = [Planes]bool{}, 0
}

// CopyFrom makes f equal to a field of the same size.
func (f *Field) CopyFrom(other *Field) {
	for p := range f.storage {
		if f.used[p] || other.used[p] {
			copy(f.storage[p], other.storage[p])
		}
	}
	f.used, f.origin = other.used, other.origin
}

// Step diffuses every chemical in use once.
func (f *Field) Step() {
	m := f.medium
	first, end := m.stride, (m.size+1)*m.stride
	up := f.origin > 0
	for done := 0; done < end-first; done += chunk {
		from, to := first+done, min(first+done+chunk, end)
		if !up {
			from, to = max(end-done-chunk, first), end-done
		}
		for p, used := range f.used {
			if used {
				sweep(f.storage[p][f.origin:], m, from, to, up)
			}
		}
	}
	vacated := first
	if up {
		vacated = end
	}
	for p, used := range f.used {
		if used {
			clear(f.storage[p][vacated:][:m.stride])
		}
	}
	f.origin = m.stride - f.origin
}

// sweepPortable diffuses the cells in [from, to), and stores each a row up or down.
func sweepPortable(plane []float64, m *Medium, from, to int, up bool) {
	count := m.count[from:to]
	n := len(count)
	self, west, east := plane[from:][:n], plane[from-1:][:n], plane[from+1:][:n]
	north, south := plane[from-m.stride:][:n], plane[from+m.stride:][:n]
	mean := func(i int) float64 {
		if count[i] == 0 {
			return 0
		}
		return (self[i] + north[i] + south[i] + west[i] + east[i]) / count[i]
	}
	if up {
		for i := range n {
			north[i] = mean(i)
		}
		return
	}
	for i := n - 1; i >= 0; i-- {
		south[i] = mean(i)
	}
}

// zeros returns values that start on a vector's boundary.
func zeros(n int) []float64 { return aligned.As[float64](aligned.Bytes(8 * n)) }
