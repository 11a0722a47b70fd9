package nn

import (
	"slices"

	"hamelin/envs"
	"hamelin/internal/linalg"
)

const (
	// slopeBlocks counts a cell's own channels, and their slopes to its four neighbours.
	slopeBlocks = 5
	// slopeGain makes a rise of a few thousandths plain. A convolution would take
	// millions of samples to grow weights that tell it from none.
	slopeGain = 256
)

// rowInputs is the number of values that a table's embedding reads for each row.
func (l Layout) rowInputs(t Table) int {
	if l.Slopes && t.Kind == envs.Grid {
		return slopeBlocks * t.Width
	}
	return t.Width
}

// addSlopes appends a row for each of one sample's cells: the tanh of its channels, and of
// their rises to the north, east, south and west. Numbers is a map with the given stride
// and a margin. It counts the pass's cells from 1, and has 0 for those that are absent.
func (t *table) addSlopes(cells []float32, numbers []int32, stride int) {
	width, before := t.Width, t.rows.Rows
	size := linalg.Pad(slopeBlocks * len(cells))
	t.slopes = slices.Grow(t.slopes[:0], size)[:size]
	cell := func(number int32) []float32 { return cells[(int(number)-1-before)*width:][:width] }
	out := t.slopes
	for at, number := range numbers {
		if number == 0 {
			continue
		}
		own := cell(number)
		out = out[copy(out, own):]
		for _, neighbour := range [...]int32{numbers[at-stride], numbers[at+1], numbers[at+stride], numbers[at-1]} {
			rises := out[:width]
			out = out[width:]
			if neighbour == 0 {
				clear(rises[copy(rises, t.Empty):])
				continue
			}
			for channel, v := range cell(neighbour) {
				rises[channel] = slopeGain * (v - own[channel])
			}
		}
	}
	linalg.Tanh(t.slopes)
	copy(t.rows.appendRows(len(cells)/width), t.slopes)
}
