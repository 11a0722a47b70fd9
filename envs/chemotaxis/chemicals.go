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

// Field is the concentration of each colour in each cell.
type Field [len(Colours)]diffusion.Plane

// NewField returns an empty field with the board's walls.
func (b *Board) NewField() *Field {
	return &Field{diffusion.NewPlane(b.medium), diffusion.NewPlane(b.medium), diffusion.NewPlane(b.medium)}
}
