package city

import "math"

// Point is a position. Y points north.
type Point struct{ X, Y int32 }

// SquaredDistance returns the square of the distance to q.
func (p Point) SquaredDistance(q Point) int64 {
	dx, dy := int64(p.X)-int64(q.X), int64(p.Y)-int64(q.Y)
	return dx*dx + dy*dy
}

// Distance returns the distance to q.
func (p Point) Distance(q Point) float64 { return math.Sqrt(float64(p.SquaredDistance(q))) }

// Within reports whether q is at most limit away.
func (p Point) Within(q Point, limit int32) bool {
	return p.SquaredDistance(q) <= int64(limit)*int64(limit)
}

// Toward returns the point that lies part/whole of the way to q.
func (p Point) Toward(q Point, part, whole int32) Point {
	along := func(from, to int32) int32 { return from + int32(int64(to-from)*int64(part)/int64(whole)) }
	return Point{along(p.X, q.X), along(p.Y, q.Y)}
}

func (p Point) minus(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

func midpoint(p, q Point) Point {
	return Point{int32((int64(p.X) + int64(q.X)) / 2), int32((int64(p.Y) + int64(q.Y)) / 2)}
}

// Bounds returns the corners of the box around some points.
func Bounds(points ...Point) (low, high Point) {
	low, high = points[0], points[0]
	for _, p := range points {
		low, high = Point{min(low.X, p.X), min(low.Y, p.Y)}, Point{max(high.X, p.X), max(high.Y, p.Y)}
	}
	return low, high
}

// Perimeter returns the length of a ring.
func Perimeter(ring []Point) (length float64) {
	for i, p := range ring {
		length += p.Distance(ring[(i+1)%len(ring)])
	}
	return length
}

// centroid returns a ring's centre of area, and its area in mm².
func centroid(ring []Point) (Point, float64) {
	var doubled, x, y float64
	for i := 1; i+1 < len(ring); i++ {
		p, q := ring[i].minus(ring[0]), ring[i+1].minus(ring[0])
		cross := float64(int64(p.X)*int64(q.Y) - int64(q.X)*int64(p.Y))
		doubled += cross
		x += float64(cross * float64(p.X+q.X))
		y += float64(cross * float64(p.Y+q.Y))
	}
	low, high := Bounds(ring...)
	if doubled == 0 {
		return midpoint(low, high), 0
	}
	// A ring that crosses itself can have its centroid anywhere.
	place := func(moment float64, origin, low, high int32) int32 {
		return int32(min(max(math.Round(moment/(3*doubled))+float64(origin), float64(low)), float64(high)))
	}
	return Point{place(x, ring[0].X, low.X, high.X), place(y, ring[0].Y, low.Y, high.Y)}, math.Abs(doubled) / 2
}

// encloses reports whether p lies inside a ring.
func encloses(ring []Point, p Point) (inside bool) {
	for i, a := range ring {
		b := ring[(i+1)%len(ring)]
		if (a.Y > p.Y) != (b.Y > p.Y) {
			ax, ay := float64(a.X), float64(a.Y)
			if float64(p.X) < ax+(float64(b.X)-ax)*(float64(p.Y)-ay)/(float64(b.Y)-ay) {
				inside = !inside
			}
		}
	}
	return inside
}

// pointIndex finds the points near a position.
type pointIndex struct {
	points  []Point
	columns int32
	cells   [][]int16
}

const indexCell = 25_000

func newPointIndex(size Point, n int, at func(int) Point) *pointIndex {
	index := &pointIndex{points: make([]Point, n), columns: size.X/indexCell + 1}
	index.cells = make([][]int16, index.columns*(size.Y/indexCell+1))
	for i := range n {
		p := at(i)
		cell := p.Y/indexCell*index.columns + p.X/indexCell
		index.points[i], index.cells[cell] = p, append(index.cells[cell], int16(i))
	}
	return index
}

// near appends the points within limit of p.
func (x *pointIndex) near(found []int16, p Point, limit int32) []int16 {
	rows := int32(len(x.cells)) / x.columns
	for row := max(p.Y-limit, 0) / indexCell; row <= min((p.Y+limit)/indexCell, rows-1); row++ {
		for column := max(p.X-limit, 0) / indexCell; column <= min((p.X+limit)/indexCell, x.columns-1); column++ {
			for _, i := range x.cells[row*x.columns+column] {
				if p.Within(x.points[i], limit) {
					found = append(found, i)
				}
			}
		}
	}
	return found
}
