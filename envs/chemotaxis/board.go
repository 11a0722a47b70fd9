package chemotaxis

import (
	"fmt"
	"math/bits"

	"hamelin/internal/aligned"
	"hamelin/internal/diffusion"
)

// Move is a step that an agent asks for.
type Move uint8

// The moves. The four directions run clockwise.
const (
	Stay Move = iota
	North
	East
	South
	West
)

// Directions lists the moves that go somewhere.
var Directions = [4]Move{North, East, South, West}

// Right is the direction a quarter turn clockwise.
func (m Move) Right() Move { return m&3 + 1 }

// Back is the opposite direction.
func (m Move) Back() Move { return (m+1)&3 + 1 }

// Left is the direction a quarter turn anticlockwise.
func (m Move) Left() Move { return (m+2)&3 + 1 }

// Offset is the change of row and column.
func (m Move) Offset() (rows, columns int) { return rowSteps[m], columnSteps[m] }

var (
	rowSteps    = [5]int{North: -1, South: 1}
	columnSteps = [5]int{West: -1, East: 1}
)

func (m Move) String() string { return [...]string{"nowhere", "north", "east", "south", "west"}[m] }

// Exits is a set of directions.
type Exits uint8

// Has reports whether the set holds m. It never holds Stay.
func (x Exits) Has(m Move) bool { return x>>(m&7)&1 != 0 }

// First is the first direction of a set that is not empty.
func (x Exits) First() Move { return Move(bits.TrailingZeros8(uint8(x))) }

// Count is the size of the set.
func (x Exits) Count() int { return bits.OnesCount8(uint8(x)) }

// Cell numbers a square of a Board, or of the wall around it.
type Cell int16

const unreached = -1

// Board is a map. Other packages can only read it.
type Board struct {
	size, stride  int
	start, target Cell
	steps         [5]Cell
	open          []bool
	// nearer holds the exits that follow a shortest path.
	exits, nearer []Exits
	// distance counts the moves to the target.
	distance []int16
	// queue holds the cells of the last flood, nearest first.
	queue  []Cell
	medium *diffusion.Medium
}

// newBoard returns a board that is all wall.
func newBoard(size int) *Board {
	stride, cells := diffusion.Stride(size), diffusion.Cells(size)
	return &Board{
		size: size, stride: stride,
		steps:    [5]Cell{North: Cell(-stride), East: 1, South: Cell(stride), West: -1},
		open:     make([]bool, cells),
		exits:    make([]Exits, cells),
		nearer:   make([]Exits, cells),
		distance: make([]int16, cells),
		queue:    make([]Cell, 0, size*size+1),
		medium:   diffusion.NewMedium(size),
	}
}

// Size is the length of a side.
func (b *Board) Size() int { return b.size }

// Cells is the length of a slice that any Cell can index.
func (b *Board) Cells() int { return len(b.open) }

// Start is where agents spawn.
func (b *Board) Start() Cell { return b.start }

// Target is where agents are delivered.
func (b *Board) Target() Cell { return b.target }

// Cell returns the cell in a row and column, both counted from 0.
func (b *Board) Cell(row, column int) Cell { return Cell((row+1)*b.stride + column) }

// RowColumn is the inverse of Cell.
func (b *Board) RowColumn(c Cell) (row, column int) {
	return int(uint32(c)/uint32(b.stride)) - 1, int(uint32(c) % uint32(b.stride))
}

// Next returns the cell that a move leads to, be it open or not.
func (b *Board) Next(c Cell, m Move) Cell { return c + b.steps[m] }

// Open reports whether agents and chemicals can enter the cell.
func (b *Board) Open(c Cell) bool { return b.open[c] }

// Exits returns the directions in which an open cell has open neighbours.
func (b *Board) Exits(c Cell) Exits { return b.exits[c] }

// Distance is the number of moves from an open cell to the target.
func (b *Board) Distance(c Cell) int { return int(b.distance[c]) }

// Nearer reports whether a move from an open cell follows a shortest path.
func (b *Board) Nearer(c Cell, m Move) bool { return b.nearer[c].Has(m) }

// NearerExits returns all the directions in which it does.
func (b *Board) NearerExits(c Cell) Exits { return b.nearer[c] }

// Run counts the moves straight on that follow a shortest path, up to most.
func (b *Board) Run(c Cell, m Move, most int) int {
	n := 0
	for ; n < most && b.Nearer(c, m); n++ {
		c = b.Next(c, m)
	}
	return n
}

// Onward returns the direction of a shortest path from a cell other than the
// target: straight on if that is one, and otherwise the one with the longest Run.
func (b *Board) Onward(c Cell, heading Move) Move {
	if b.Nearer(c, heading) {
		return heading
	}
	ways := b.nearer[c]
	if ways.Count() == 1 {
		return ways.First()
	}
	best, longest := Stay, 0
	for ; ways != 0; ways &= ways - 1 {
		if run := b.Run(c, ways.First(), b.size); run > longest {
			best, longest = ways.First(), run
		}
	}
	return best
}

// name writes a cell as the map format does, counting from 1.
func (b *Board) name(c Cell) string {
	row, column := b.RowColumn(c)
	return fmt.Sprintf("(%d, %d)", row+1, column+1)
}

// all visits the cells inside the border, row by row, with their place in that order.
func (b *Board) all(yield func(int, Cell) bool) {
	for row := range b.size {
		for column := range b.size {
			if !yield(row*b.size+column, b.Cell(row, column)) {
				return
			}
		}
	}
}

// rowOf returns the part of a slice indexed by Cell that holds one row.
func rowOf[T any](b *Board, cells []T, row int) []T { return cells[b.Cell(row, 0):][:b.size] }

// flood measures every cell's distance from an open one, and lists in queue the
// cells that it reaches. It uses exits as scratch, so finish must follow.
func (b *Board) flood(from Cell) {
	unseen, distance, queue := b.exits, b.distance[:len(b.exits)], b.queue[:cap(b.queue)]
	copy(aligned.Raw(unseen), aligned.Raw(b.open))
	for c := range distance {
		distance[c] = unreached
	}
	queue[0], unseen[from] = from, 0
	stride, tail, levelEnd, level := b.stride, 1, 1, int16(0)
	// Every neighbour is written to the queue, but only an unseen one advances its
	// tail. That avoids a branch on walls, which the processor could not predict.
	visit := func(c int) {
		queue[tail] = Cell(c)
		tail += int(unseen[c])
		unseen[c] = 0
	}
	for head := 0; head < tail; head++ {
		if head == levelEnd {
			level, levelEnd = level+1, tail
		}
		c := int(queue[head])
		distance[c] = level
		visit(c - stride)
		visit(c + 1)
		visit(c + stride)
		visit(c - 1)
	}
	b.queue = queue[:tail]
}

// finish works out the exits and the medium once the walls and distances are final.
func (b *Board) finish() {
	open, exits := aligned.Raw(b.open), b.exits[b.stride:len(b.exits)-b.stride]
	toward := func(m Move) []byte { return open[b.stride+int(b.steps[m]):][:len(exits)] }
	self, north, east, south, west := toward(Stay), toward(North), toward(East), toward(South), toward(West)
	for i := range exits {
		exits[i] = Exits((north[i]<<North | east[i]<<East | south[i]<<South | west[i]<<West) & -self[i])
	}
	b.findNearer()
	b.medium.SetWalls(b.open)
}

func (b *Board) findNearer() {
	exits := b.exits[b.stride : len(b.exits)-b.stride]
	toward := func(m Move) []int16 { return b.distance[b.stride+int(b.steps[m]):][:len(exits)] }
	self, north, east, south, west := toward(Stay), toward(North), toward(East), toward(South), toward(West)
	nearer := b.nearer[b.stride:][:len(exits)]
	for i, own := range self {
		less := func(distance int16) Exits { return Exits(uint16(distance-own) >> 15) }
		nearer[i] = exits[i] & (less(north[i])<<North | less(east[i])<<East | less(south[i])<<South | less(west[i])<<West)
	}
}
