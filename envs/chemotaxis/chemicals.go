package chemotaxis

import "hamelin/internal/diffusion"

// Threshold is the least concentration that an agent can sense.
const Threshold = 0.001

// Colour is one of the three chemicals.
type Colour uint8

// The colours.
const (
	Red Colour = iota
	Green
	Blue
)

// Colours lists the chemicals.
var Colours = [...]Colour{Red, Green, Blue}

func (c Colour) String() string { return [...]string{"red", "green", "blue"}[c] }

// Drop is the controller's move. The zero value places nothing.
type Drop struct {
	Cell Cell
	// Doses are paid for one by one, though a colour's second adds nothing.
	Doses [len(Colours)]uint8
}

// DropOf returns a drop of one colour.
func DropOf(colour Colour, at Cell) Drop {
	d := Drop{Cell: at}
	d.Doses[colour] = 1
	return d
}

// Cost is what the drop takes from the budget.
func (d Drop) Cost() int { return int(d.Doses[Red]) + int(d.Doses[Green]) + int(d.Doses[Blue]) }

// Field is the concentration of each colour in each cell.
type Field [len(Colours)]diffusion.Plane

// NewField returns an empty field with the board's walls.
func (b *Board) NewField() *Field {
	return &Field{diffusion.NewPlane(b.medium), diffusion.NewPlane(b.medium), diffusion.NewPlane(b.medium)}
}
