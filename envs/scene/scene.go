package scene

// Color is 0xRRGGBBAA, not premultiplied. Zero draws nothing.
type Color uint32

// RGB makes an opaque colour.
func RGB(r, g, b uint8) Color { return Color(r)<<24 | Color(g)<<16 | Color(b)<<8 | 0xff }

// Alpha returns the colour with another opacity.
func (c Color) Alpha(a uint8) Color { return c&^0xff | Color(a) }

// Point is a position in the scene's units. Y grows downwards.
type Point struct{ X, Y float32 }

// Kind says how a shape's points are read.
type Kind uint8

const (
	// Disc is a circle of Radius around Points[0].
	Disc Kind = iota
	// Line joins the points in order, and has only a stroke.
	Line
	// Polygon joins the points and closes the ring.
	Polygon
	// Grid fills the box from Points[0] to Points[1] with Cells, row by row.
	Grid
)

// Shape is one thing to draw.
type Shape struct {
	Kind   Kind
	Points []Point
	Radius float32
	Fill   Color
	Stroke Color
	// Width is the stroke's, in scene units. It is drawn at least a pixel wide.
	Width   float32
	Columns int
	Cells   []Color
	// Trail is the way that Points[0] came since the clock last moved, from its
	// old place up to but not including the new. The viewer glides the shape along it.
	Trail []Point
	// Details is plain text, shown on hover.
	Details string
	// Agent is set on an agent's own shape, so that it can be picked.
	Agent *Agent
}

// Agent names a role's slot.
type Agent struct{ Role, Slot int }

// Key is one line of the legend, shown as a small shape of that kind.
type Key struct {
	Label        string
	Kind         Kind
	Fill, Stroke Color
}

// Scene is a picture of a game, from (0, 0) to (Width, Height).
type Scene struct {
	Width, Height float32
	Background    Color
	// Shapes are drawn in order. Put those that seldom change first and keep
	// their order: the viewer is sent only the ones that differ from before.
	Shapes []Shape
	Legend []Key
	// Status is one line about the whole game, such as the budget left.
	Status string
	// ScoreHelp tells a newcomer, in a sentence, what the score measures.
	ScoreHelp string
	// Log holds what has just happened, in plain words. From one agent's viewpoint, it
	// holds what that agent did and learnt.
	Log []string
}

// Add appends a shape.
func (s *Scene) Add(shape Shape) { s.Shapes = append(s.Shapes, shape) }
