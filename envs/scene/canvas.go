package scene

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/draw"
	"math"
	"slices"

	"golang.org/x/image/vector"
)

// canvas paints shapes, in pixels, onto an opaque picture.
type canvas struct {
	*image.RGBA
	scale Point

	// Scratch space, reused from shape to shape.
	points []Point
	path   vector.Rasterizer
	cover  image.Alpha
}

// farthest keeps points within the path rasteriser's fixed-point range.
const farthest = 1 << 16

// place converts a shape's points to pixels, and reports whether they can be drawn.
func (c *canvas) place(points []Point) bool {
	c.points = c.points[:0]
	for _, p := range points {
		p = Point{p.X * c.scale.X, p.Y * c.scale.Y}
		if !(p.X > -farthest && p.X < farthest && p.Y > -farthest && p.Y < farthest) {
			return false
		}
		c.points = append(c.points, p)
	}
	return len(points) > 0
}

func (c *canvas) clear(background Color) {
	binary.LittleEndian.PutUint32(c.Pix, 0xffffffff)
	inkOf(background, 0xff).dot(c.Pix)
	repeatPixel(c.Pix)
}

// around is the part of the picture within a margin of the points' bounding box.
func (c *canvas) around(points []Point, margin float32) image.Rectangle {
	low, high := points[0], points[0]
	for _, p := range points[1:] {
		low, high = Point{min(low.X, p.X), min(low.Y, p.Y)}, Point{max(high.X, p.X), max(high.Y, p.Y)}
	}
	return image.Rect(int(low.X-margin), int(low.Y-margin), int(high.X+margin)+1, int(high.Y+margin)+1).Intersect(c.Rect)
}

// ring paints between two radii. An inner radius of -1 makes a disc.
func (c *canvas) ring(centre Point, inner, outer float32, color Color) {
	if color&0xff == 0 || !(outer > 0 && outer < farthest) {
		return
	}
	// Beyond these distances a pixel is untouched, or wholly covered.
	outside, hole, solid := outer+0.5, max(inner-0.5, 0), float32(0)
	if inner <= -0.5 {
		solid = max(outer-0.5, 0)
	}
	box, whole := c.around([]Point{centre}, outside), inkOf(color, 0xff)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		dy := float32(y) + 0.5 - centre.Y
		reach := sqrt(max(outside*outside-dy*dy, 0))
		row := c.Pix[y*c.Stride:]
		for x, end := max(int(centre.X-reach), 0), min(int(centre.X+reach)+1, box.Max.X); x < end; x++ {
			dx := float32(x) + 0.5 - centre.X
			switch squared := dx*dx + dy*dy; {
			case squared < solid*solid:
				whole.dot(row[4*x:])
			case squared < hole*hole:
				x = max(x, int(centre.X-dx)-1) // across to the hole's other side
			default:
				distance := sqrt(squared)
				inkOf(color, uint8(0xff*(share(outer+0.5-distance)-share(inner+0.5-distance)))).dot(row[4*x:])
			}
		}
	}
}

func (c *canvas) fill(ring []Point, color Color) {
	c.paint(ring, 0, color, func(corner Point) { c.trace(corner, ring...) })
}

// halfCircle is a line's round end, in steps of 30 degrees.
var halfCircle = [...]Point{{0, 1}, {0.5, 0.866}, {0.866, 0.5}, {1, 0}, {0.866, -0.5}, {0.5, -0.866}, {0, -1}}

// stroke paints all the segments as one path, so that a translucent line is no
// darker at its joints.
func (c *canvas) stroke(line []Point, halfWidth float32, color Color) {
	if !(halfWidth < farthest) {
		return
	}
	c.paint(line, halfWidth, color, func(corner Point) {
		for i, to := range line[1:] {
			from := line[i]
			along := Point{to.X - from.X, to.Y - from.Y}
			length := sqrt(along.X*along.X + along.Y*along.Y)
			if length == 0 {
				continue
			}
			along = Point{along.X / length * halfWidth, along.Y / length * halfWidth}
			at := func(p Point, forward, aside float32) Point {
				return Point{p.X + forward*along.X - aside*along.Y, p.Y + forward*along.Y + aside*along.X}
			}
			if halfWidth < 1 { // too thin for round ends to show
				c.trace(corner, at(from, 0, 1), at(to, 0, 1), at(to, 0, -1), at(from, 0, -1))
				continue
			}
			var outline [2 * len(halfCircle)]Point
			for k, p := range halfCircle {
				outline[k], outline[len(halfCircle)+k] = at(to, p.X, p.Y), at(from, -p.X, -p.Y)
			}
			c.trace(corner, outline[:]...)
		}
	})
}

// paint fills a path that lies within a margin of the points. Only that box is
// rasterised, which is what makes thousands of small shapes cheap.
func (c *canvas) paint(points []Point, margin float32, color Color, outline func(corner Point)) {
	if color&0xff == 0 {
		return
	}
	box := c.around(points, margin)
	if box.Empty() {
		return
	}
	width, area := box.Dx(), box.Dx()*box.Dy()
	c.path.Reset(width, box.Dy())
	c.path.DrawOp = draw.Src
	outline(Point{float32(box.Min.X), float32(box.Min.Y)})
	c.cover = image.Alpha{Pix: slices.Grow(c.cover.Pix[:0], area)[:area], Stride: width, Rect: c.path.Bounds()}
	c.path.Draw(&c.cover, c.cover.Rect, image.Opaque, image.Point{})
	for y := range box.Dy() {
		blendRow(c.Pix[c.PixOffset(box.Min.X, box.Min.Y+y):], c.cover.Pix[y*width:(y+1)*width], color)
	}
}

// trace adds a ring to the path. The path rasteriser's fixed-point slopes drift
// visibly over many rows, so a tall edge goes in pieces.
func (c *canvas) trace(corner Point, ring ...Point) {
	const rowsPerPiece = 16
	from := ring[len(ring)-1]
	c.path.MoveTo(from.X-corner.X, from.Y-corner.Y)
	for _, to := range ring {
		pieces := float32(1 + int(max(to.Y-from.Y, from.Y-to.Y))/rowsPerPiece)
		for left := pieces - 1; left >= 0; left-- {
			c.path.LineTo(to.X-corner.X-(to.X-from.X)*left/pieces, to.Y-corner.Y-(to.Y-from.Y)*left/pieces)
		}
		from = to
	}
}

// grid gives each pixel the cell under its centre, so cells keep sharp edges.
func (c *canvas) grid(from, to Point, columns int, cells []Color) {
	box, rows := c.around([]Point{from, to}, 0), len(cells)/columns
	cell := func(pixel int, from, to float32, cells int) int {
		if at := (float32(pixel) + 0.5 - from) / (to - from); at >= 0 && at < 1 {
			return min(int(at*float32(cells)), cells-1)
		}
		return -1
	}
	columnOf := make([]int, box.Dx())
	for x := range columnOf {
		columnOf[x] = cell(box.Min.X+x, from.X, to.X, columns)
	}
	// A line of pixels mostly meets the same cells on the same ground as the one above.
	var above, ground []byte
	rowAbove := -1
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := cell(y, from.Y, to.Y, rows)
		if row < 0 {
			continue
		}
		pix, colors := c.Pix[c.PixOffset(box.Min.X, y):][:4*box.Dx()], cells[row*columns:]
		if row == rowAbove && bytes.Equal(pix, ground) {
			copy(pix, above)
			continue
		}
		above, ground, rowAbove = pix, append(ground[:0], pix...), row
		for x, column := range columnOf {
			if column >= 0 && colors[column]&0xff != 0 {
				inkOf(colors[column], 0xff).dot(pix[4*x:])
			}
		}
	}
}

func share(x float32) float32 { return min(max(x, 0), 1) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
