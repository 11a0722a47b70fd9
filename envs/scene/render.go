package scene

import (
	"image"
	"math"
)

// MaxLongSide bounds the size of a picture, in pixels.
const MaxLongSide = 4096

// Size gives the picture's width and height in pixels. Both are even, as video
// encoders need.
func (s *Scene) Size(longSide int) (width, height int) {
	long := min(max(longSide, 2), MaxLongSide) &^ 1
	if !(s.Width > 0 && s.Height > 0) {
		return long, long
	}
	side := func(units float32) int {
		return max(2*int(math.Round(float64(units/max(s.Width, s.Height))*float64(long/2))), 2)
	}
	return side(s.Width), side(s.Height)
}

// Render draws the scene, anti-aliased, into an opaque picture of its Size.
func (s *Scene) Render(longSide int) *image.RGBA {
	width, height := s.Size(longSide)
	c := canvas{RGBA: image.NewRGBA(image.Rect(0, 0, width, height))}
	c.clear(s.Background)
	if !(s.Width > 0 && s.Height > 0) {
		return c.RGBA
	}
	// Rounding to even sizes stretches the scene by less than a pixel.
	c.scale = Point{float32(width) / s.Width, float32(height) / s.Height}
	for i := range s.Shapes {
		c.draw(&s.Shapes[i])
	}
	return c.RGBA
}

func (c *canvas) draw(shape *Shape) {
	if !c.place(shape.Points) {
		return
	}
	scale := max(c.scale.X, c.scale.Y)
	halfWidth := max(shape.Width*scale, 1) / 2
	switch shape.Kind {
	case Disc:
		radius := shape.Radius * scale
		c.ring(c.points[0], -1, radius, shape.Fill)
		c.ring(c.points[0], radius-halfWidth, radius+halfWidth, shape.Stroke)
	case Line:
		c.stroke(c.points, halfWidth, shape.Stroke)
	case Polygon:
		c.fill(c.points, shape.Fill)
		c.points = append(c.points, c.points[0])
		c.stroke(c.points, halfWidth, shape.Stroke)
	case Grid:
		if len(c.points) == 2 && shape.Columns > 0 && len(shape.Cells) >= shape.Columns {
			c.grid(c.points[0], c.points[1], shape.Columns, shape.Cells)
		}
	}
}
