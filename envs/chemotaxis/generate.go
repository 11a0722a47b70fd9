package chemotaxis

import (
	"math/rand/v2"
	"slices"
)

// mix names the generator that picks one of the others for each map.
const mix = "mix"

// The values of the parameter map_set.
const allMaps, trainMaps, testMaps = "all", "train", "test"

// leastDividedSize is large enough for every generator to have maps in both sets.
const leastDividedSize = 5

// A generator draws walls on an open board. They need not leave it connected.
type generator struct {
	name string
	draw func(*Board, *rand.Rand)
}

var generators = []generator{
	{"open", func(*Board, *rand.Rand) {}},
	{"scattered", drawScattered},
	{"rooms", drawRooms},
	{"maze", drawMaze},
	{"spiral", drawSpiral},
}

func generatorNames() []string {
	names := []string{mix}
	for _, g := range generators {
		names = append(names, g.name)
	}
	return names
}

// longestPath bounds a generated map's shortest path. The tournament's longest is 6.3 sides.
func longestPath(size int) int { return 6 * size }

// generate makes the board a new map. It allocates nothing.
func (b *Board) generate(name, set string, random *rand.Rand) {
	kind := random.IntN(len(generators))
	if name != mix {
		kind = slices.IndexFunc(generators, func(g generator) bool { return g.name == name })
	}
	for {
		b.openAll()
		generators[kind].draw(b, random)
		if b.chooseEnds(random) && (set == allMaps || set == b.set()) {
			break
		}
	}
	for c, distance := range b.distance[:len(b.open)] {
		b.open[c] = distance != unreached
	}
	b.finish()
}

// set depends on the map alone, so no seed can give a map of the other set.
func (b *Board) set() string {
	startRow, startColumn := b.RowColumn(b.start)
	targetRow, targetColumn := b.RowColumn(b.target)
	if (startRow+startColumn+targetRow+targetColumn)%5 == 0 {
		return testMaps
	}
	return trainMaps
}

// chooseEnds puts the target anywhere and the start a fair way from it. It fails
// if the target's part of the board is too small.
func (b *Board) chooseEnds(random *rand.Rand) bool {
	b.target = b.Cell(random.IntN(b.size), random.IntN(b.size))
	for !b.open[b.target] {
		b.target = b.Cell(random.IntN(b.size), random.IntN(b.size))
	}
	b.flood(b.target)
	within := func(distance int) int {
		n, _ := slices.BinarySearchFunc(b.queue, distance+1, func(c Cell, d int) int { return b.Distance(c) - d })
		return n
	}
	near, far := within(min(b.size/2+1, b.size-1)), within(longestPath(b.size))
	if near == far || 3*len(b.queue) < b.size*b.size {
		return false
	}
	b.start = b.queue[near+random.IntN(far-near)]
	return true
}

// openAll takes away every wall but the border.
func (b *Board) openAll() {
	b.paint(0, 0, 1, b.size, true)
	for row := 1; row < b.size; row++ {
		copy(rowOf(b, b.open, row), rowOf(b, b.open, 0))
	}
}

// paint opens or blocks the part of a rectangle that lies on the board.
func (b *Board) paint(top, left, height, width int, open bool) {
	for row := max(top, 0); row < min(top+height, b.size); row++ {
		for column := max(left, 0); column < min(left+width, b.size); column++ {
			b.open[b.Cell(row, column)] = open
		}
	}
}

// drawScattered blocks up to a quarter of the cells and adds up to four straight walls.
func drawScattered(b *Board, random *rand.Rand) {
	for range b.size * b.size * (5 + random.IntN(21)) / 100 {
		b.open[b.Cell(random.IntN(b.size), random.IntN(b.size))] = false
	}
	for range random.IntN(min(5, b.size/2)) {
		height, width := 1, b.size/4+random.IntN(b.size/2)
		if random.IntN(2) == 0 {
			height, width = width, height
		}
		b.paint(random.IntN(b.size), random.IntN(b.size), height, width, false)
	}
}

func drawRooms(b *Board, random *rand.Rand) {
	b.divide(0, 0, b.size, b.size, 7+random.IntN(b.size/4+1), random)
}

// divide splits a room that is longer than longest by a wall with a door or two.
// Walls lie on odd rows and columns and doors on even ones, so that no later wall
// closes a door.
func (b *Board) divide(top, left, height, width, longest int, random *rand.Rand) {
	if max(height, width) < longest {
		return
	}
	length, span := max(height, width), min(height, width)
	at := 3 + 2*random.IntN((length-5)/2)
	doors := [2]int{2 * random.IntN((span+1)/2), 2 * random.IntN((span+1)/2)}
	if random.IntN(2) == 0 {
		doors[1] = doors[0]
	}
	for i := range span {
		row, column := top+i, left+at
		if height > width {
			row, column = top+at, left+i
		}
		b.open[b.Cell(row, column)] = slices.Contains(doors[:], i)
	}
	if height > width {
		b.divide(top, left, at, width, longest, random)
		b.divide(top+at+1, left, height-at-1, width, longest, random)
	} else {
		b.divide(top, left, height, at, longest, random)
		b.divide(top, left+at+1, height, width-at-1, longest, random)
	}
}

// drawMaze carves corridors depth first, then a few short cuts that make loops.
// Corridors are one cell wide, or on large boards up to three.
func drawMaze(b *Board, random *rand.Rand) {
	width := 1 + random.IntN(min(3, 1+b.size/25))
	pitch := width + 1
	// join opens a junction, the next one in a direction, and the wall between.
	join := func(c Cell, m Move, onlyNew bool) (Cell, bool) {
		row, column := b.RowColumn(c)
		toRow, toColumn := row+pitch*rowSteps[m], column+pitch*columnSteps[m]
		if min(toRow, toColumn) < 0 || max(toRow, toColumn) >= b.size || onlyNew && b.open[b.Cell(toRow, toColumn)] {
			return c, false
		}
		b.paint(min(row, toRow), min(column, toColumn), width+abs(toRow-row), width+abs(toColumn-column), true)
		return b.Cell(toRow, toColumn), true
	}
	junctions := (b.size + width) / pitch
	anyJunction := func() Cell { return b.Cell(pitch*random.IntN(junctions), pitch*random.IntN(junctions)) }
	if junctions < 2 {
		return
	}
	clear(b.open)
	for stack := append(b.queue[:0], anyJunction()); len(stack) > 0; {
		order := Directions
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		here := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, m := range order {
			if next, ok := join(here, m, true); ok {
				stack = append(stack, here, next)
				break
			}
		}
	}
	for range random.IntN(junctions) {
		join(anyJunction(), Directions[random.IntN(4)], false)
	}
}

// drawSpiral winds one wall outwards from near the middle, in either sense.
func drawSpiral(b *Board, random *rand.Rand) {
	if b.size < 5 {
		return
	}
	pitch := 2 + random.IntN(2+b.size/15)
	row, column := b.size/3+random.IntN(b.size/3), b.size/3+random.IntN(b.size/3)
	heading, clockwise := Directions[random.IntN(4)], random.IntN(2) == 0
	for leg := 2; ; leg++ {
		for range leg / 2 * pitch {
			// Stopping short of the edge leaves a way round the outside.
			if min(row, column) < 1 || max(row, column) > b.size-2 {
				return
			}
			b.open[b.Cell(row, column)] = false
			row, column = row+rowSteps[heading], column+columnSteps[heading]
		}
		heading = heading.Left()
		if clockwise {
			heading = heading.Back()
		}
	}
}

func abs(n int) int { return max(n, -n) }
