package chemotaxis

import (
	"hamelin/envs/chemotaxis/internal/scale"
	"hamelin/internal/aligned"
	"hamelin/internal/simd"
)

// Plane is a square of floats from 0 to 1, row by row, with the board in its top
// left corner. Its methods write only the cells that they have a value for.
type Plane struct {
	Values []float32
	Side   int
}

// suitsKernels reports whether the board is as wide as a vector, and lies within the plane.
func (p Plane) suitsKernels(b *Board) bool {
	const lanes = 8
	return simd.AVX2 && b.size >= lanes && b.size <= p.Side && len(p.Values) >= p.Side*p.Side
}

// Mark writes 1 for a cell.
func (p Plane) Mark(b *Board, c Cell) {
	row, column := b.RowColumn(c)
	p.Values[row*p.Side+column] = 1
}

// MarkAgents marks the cells that hold an agent.
func (p Plane) MarkAgents(k ControllerKnowledge) {
	for i := range k.env.agents {
		p.Mark(k.env.board, k.env.agents[i].Cell)
	}
}

// WriteDistances writes each cell's distance from the target, scaled so that the
// map's size gives 0.5, however it is padded. A wall gives 0.
func (p Plane) WriteDistances(b *Board) {
	if p.suitsKernels(b) {
		writeDistancesAVX2(&p, b)
		return
	}
	for row := range b.size {
		out := p.Values[row*p.Side:][:b.size]
		for i, distance := range rowOf(b, b.distance, row)[:len(out)] {
			out[i] = scale.Count(max(int(distance), 0), b.size)
		}
	}
}

// WriteLevels writes a colour's concentrations on a logarithmic scale, if it has
// been dropped.
func (p Plane) WriteLevels(k ControllerKnowledge, colour Colour) {
	field, size := &k.env.field[colour], k.env.Size
	if !field.Used() {
		return
	}
	if p.suitsKernels(k.env.board) {
		writeLevelsAVX2(&p, k.env.board, field)
		return
	}
	var levels [MaxSize]float64
	for row := range size {
		out := p.Values[row*p.Side:][:size]
		field.Row(row, levels[:len(out)])
		for i, level := range levels[:len(out)] {
			out[i] = scale.Level(level)
		}
	}
}

// WriteWalls fills a square with 0 for an open cell, and 1 for a blocked one or one
// beyond the board.
func WriteWalls[T float32 | float64](b *Board, square []T, side int) {
	marks := [2]T{1, 0}
	if side > b.size {
		square[0] = 1
		for n := 1; n < side*side; n *= 2 {
			copy(square[n:side*side], square[:n])
		}
	}
	if floats, ok := any(&square).(*[]float32); ok {
		if p := (Plane{*floats, side}); p.suitsKernels(b) {
			writeWallsAVX2(&p, b)
			return
		}
	}
	for row := range b.size {
		out := square[row*side:][:b.size]
		for i, open := range aligned.Raw(rowOf(b, b.open, row))[:len(out)] {
			out[i] = marks[open&1]
		}
	}
}

// CopyOpen says for each cell of a row whether it is open.
func (b *Board) CopyOpen(into []bool, row int) { copy(into, rowOf(b, b.open, row)) }
