package nn

import (
	"bytes"
	"slices"

	"hamelin/envs"
	"hamelin/internal/aligned"
)

// table holds the rows of one field that are present in a pass, sample after sample.
type table struct {
	Table
	rows *value
	// ends[i] is where sample i's rows end, and places[r] is row r's index in its observation.
	ends, places []int32
	// links holds the two ends of each edge, or for each convolution the taps of each cell.
	links [][]int32

	// blank is a whole empty table or, for a grid, an empty line of each channel.
	blank []float32
	// numbers is room for one sample's map from places to rows, counted from 1.
	numbers []int32
	// cells and slopes are room for one sample of a grid that has slopes.
	cells, slopes []float32
}

func newTable(p *program, layout Layout, shape Table, capacity int) *table {
	t, width := &table{Table: shape}, layout.rowInputs(shape)
	switch t.Kind {
	case envs.Grid:
		t.links, t.blank = make([][]int32, layout.Convolutions), make([]float32, t.Width*t.Columns)
		for i := range len(t.Empty) * t.Columns {
			t.blank[i] = t.Empty[i/t.Columns]
		}
	case envs.Edges:
		t.links, width = make([][]int32, 1), width-2
	default:
		t.blank = make([]float32, t.Rows*t.Width)
	}
	t.rows = p.input(capacity*t.Rows, width)
	return t
}

func (t *table) reset() {
	t.rows.Rows, t.ends, t.places = 0, t.ends[:0], t.places[:0]
	for i := range t.links {
		t.links[i] = t.links[i][:0]
	}
}

func (t *table) span(sample int) (first, end int) {
	if sample > 0 {
		first = int(t.ends[sample-1])
	}
	return first, int(t.ends[sample])
}

// sameBits is a quick test: values that it tells apart may still be equal, as 0 and -0 are.
func sameBits(a, b []float32) bool { return bytes.Equal(aligned.Raw(a), aligned.Raw(b)) }

func present(row []float32) bool {
	for _, v := range row {
		if v != 0 {
			return true
		}
	}
	return false
}

// addEntities copies each run of rows that are not all zeros.
func (t *table) addEntities(field []float32) {
	width := t.Width
	for place := 0; !sameBits(field[place*width:], t.blank[place*width:]); place = min(place+1, t.Rows) {
		first := place
		for ; place < t.Rows && present(field[place*width:][:width]); place++ {
			t.places = append(t.places, int32(place))
		}
		copy(t.rows.appendRows(place-first), field[first*width:])
	}
	t.ends = append(t.ends, int32(t.rows.Rows))
}

// addEdges follows the addEntities of its nodes. It leaves out an edge unless both its ends are present.
func (t *table) addEdges(field []float32, nodes *table) {
	// Both ends of an empty edge are 0, which numbers no row.
	numbers := t.clearedNumbers(1 + nodes.Rows)
	first, end := nodes.span(len(nodes.ends) - 1)
	for row := first; row < end; row++ {
		numbers[1+nodes.places[row]] = int32(1 + row)
	}
	number := func(share float32) int32 {
		if i := uint(int(share*float32(nodes.Rows) + 0.5)); i < uint(len(numbers)) {
			return numbers[i]
		}
		return 0
	}
	links, width := t.links[0], t.Width
	features, used := t.rows.appendRows(t.Rows), 0
	for ; len(field) > 0; field = field[width:] {
		from, to := number(field[0]), number(field[1])
		if from == 0 || to == 0 {
			continue
		}
		links = append(links, from-1, to-1)
		for _, v := range field[2:width] {
			features[used] = v
			used++
		}
	}
	t.links[0], t.rows.Rows = links, len(links)/2
}

func (t *table) clearedNumbers(count int) []int32 {
	t.numbers = slices.Grow(t.numbers[:0], count)[:count]
	clear(t.numbers)
	return t.numbers
}

// addCells makes a row of each cell that is not empty, and links it to its taps.
func (t *table) addCells(planes []float32) {
	// The margin lets every tap fall inside the map of numbers.
	const margin = 8
	height, width := t.extent(planes)
	stride := width + margin
	numbers, origin := t.clearedNumbers((height+2*margin+1)*stride), margin*stride+margin
	for channel := range t.Width {
		empty := t.blank[channel*t.Columns]
		for y := range height {
			marks := numbers[origin+y*stride:][:width]
			for x, v := range planes[channel*t.Rows+y*t.Columns:][:width] {
				marks[x] |= bit(v != empty)
			}
		}
	}
	first := len(t.places)
	for y := range height {
		for x := range width {
			if at := origin + y*stride + x; numbers[at] != 0 {
				t.places = append(t.places, int32(y*t.Columns+x))
				numbers[at] = int32(len(t.places))
			}
		}
	}
	places := t.places[first:]
	if t.rows.Cols == t.Width { // without slopes
		t.readCells(t.rows.appendRows(len(places)), planes, places)
	} else {
		size := len(places) * t.Width
		t.cells = slices.Grow(t.cells[:0], size)[:size]
		t.readCells(t.cells, planes, places)
		t.addSlopes(t.cells, numbers[:origin+(height+1)*stride], stride)
	}
	for i, links := range t.links {
		across := dilation(i)
		down := across * stride
		for at := origin; at < origin+height*stride; at++ {
			if numbers[at] != 0 {
				above, below := at-down, at+down
				links = append(links, numbers[above-across], numbers[above], numbers[above+across],
					numbers[at-across], numbers[at], numbers[at+across], numbers[below-across], numbers[below], numbers[below+across])
			}
		}
		t.links[i] = links
	}
	t.ends = append(t.ends, int32(len(t.places)))
}

func (t *table) readCells(rows, planes []float32, places []int32) {
	for channel := range t.Width {
		plane := planes[channel*t.Rows:]
		for i, place := range places {
			rows[i*t.Width+channel] = plane[place]
		}
	}
}

// extent measures the top left corner outside which every cell is empty, at the speed of comparing memory.
func (t *table) extent(planes []float32) (height, width int) {
	lines := t.Rows / t.Columns
	for channel := 0; channel < t.Width && height*width < t.Rows; channel++ {
		blank := t.blank[channel*t.Columns:][:t.Columns]
		for y := range lines {
			line, known := planes[channel*t.Rows+y*t.Columns:][:t.Columns], 0
			if y < height {
				known = width
			}
			if sameBits(line[known:], blank[known:]) {
				continue
			}
			height = max(height, y+1)
			for x := t.Columns; x > width; x-- {
				if line[x-1] != blank[0] {
					width = x
				}
			}
		}
	}
	return height, width
}

func bit(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}
