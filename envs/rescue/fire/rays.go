package fire

import (
	"image"
	"math"

	"hamelin/envs/rescue/city"
)

const (
	raySpacing = 100
	rayLength  = 50_000
	wallCell   = 6_000
	// grazing is the sine of an angle to a wall at which rounding might decide a ray's side.
	grazing = 1e-6
)

// Each ray turns from the last by the golden angle, 2.399963229728653. Turning by
// multiplication gives the same bits everywhere, which math.Sincos does not.
var turn = vector{-0.7373688780783197, 0.6754902942615238}

type vector struct{ x, y float64 }

func vectorTo(p city.Point) vector { return vector{float64(p.X), float64(p.Y)} }

func (v vector) minus(w vector) vector  { return vector{v.x - w.x, v.y - w.y} }
func (v vector) cross(w vector) float64 { return float64(v.x*w.y) - float64(v.y*w.x) }
func (v vector) rotated(by vector) vector {
	return vector{float64(v.x*by.x) - float64(v.y*by.y), float64(v.x*by.y) + float64(v.y*by.x)}
}

type wall struct {
	start, along vector
	building, id int32
}

// wallGrid files each wall under the cells that it may cross.
type wallGrid struct {
	walls         [][]wall // by building
	columns, rows int
	cells         [][]*wall
}

func newWallGrid(c *city.City) *wallGrid {
	g := &wallGrid{walls: make([][]wall, len(c.Buildings)), columns: int(c.Size.X)/wallCell + 1, rows: int(c.Size.Y)/wallCell + 1}
	g.cells = make([][]*wall, g.columns*g.rows)
	var id int32
	for i := range c.Buildings {
		ring := c.Buildings[i].Outline
		g.walls[i] = make([]wall, len(ring))
		for j, from := range ring {
			to := ring[(j+1)%len(ring)]
			id++
			g.walls[i][j] = wall{vectorTo(from), vectorTo(to).minus(vectorTo(from)), int32(i), id}
			g.file(&g.walls[i][j], from, to)
		}
	}
	return g
}

func (g *wallGrid) file(w *wall, from, to city.Point) {
	low, high := city.Bounds(from, to)
	reach := (math.Abs(w.along.x) + math.Abs(w.along.y)) * (wallCell/2 + 1)
	for row := int(low.Y) / wallCell; row <= int(high.Y)/wallCell; row++ {
		for column := int(low.X) / wallCell; column <= int(high.X)/wallCell; column++ {
			middle := vector{float64(column*wallCell + wallCell/2), float64(row*wallCell + wallCell/2)}
			if math.Abs(middle.minus(w.start).cross(w.along)) <= reach {
				g.cells[row*g.columns+column] = append(g.cells[row*g.columns+column], w)
			}
		}
	}
}

// shares fills in the share of a building's rays that first meet each other one.
func (g *wallGrid) shares(from int, shares []float32) {
	heading, rays, inward := vector{1, 0}, 0, g.inward(from)
	for _, w := range g.walls[from] {
		length := math.Sqrt(float64(w.along.x*w.along.x) + float64(w.along.y*w.along.y))
		n := math.Ceil(length / raySpacing)
		for k := 0.5; k < n; k++ {
			// A ray into a building that stands alone can only meet that building.
			if w.along.cross(heading)*inward <= length*grazing {
				part := k / n
				origin := vector{w.start.x + float64(w.along.x*part), w.start.y + float64(w.along.y*part)}
				if hit := g.cast(origin, heading, w.id); hit != city.None {
					shares[hit]++
				}
			}
			heading = heading.rotated(turn)
			rays++
		}
	}
	shares[from] = 0
	for i, hits := range shares {
		if hits > 0 {
			shares[i] = hits / float32(rays)
		}
	}
}

// inward is 1 if a building lies to the left of its walls, and -1 if to the right. It is
// 0 unless the building is a convex quadrilateral with no other wall in its bounding box.
func (g *wallGrid) inward(building int) float64 {
	walls := g.walls[building]
	if len(walls) != 4 {
		return 0
	}
	side, bounds := math.Copysign(1, walls[0].along.cross(walls[1].along)), walls[0].bounds()
	for i, w := range walls {
		if w.along.cross(walls[(i+1)%len(walls)].along)*side <= 0 {
			return 0
		}
		bounds = bounds.Union(w.bounds())
	}
	for row := max(bounds.Min.Y, 0) / wallCell; row <= min(bounds.Max.Y/wallCell, g.rows-1); row++ {
		for column := max(bounds.Min.X, 0) / wallCell; column <= min(bounds.Max.X/wallCell, g.columns-1); column++ {
			for _, w := range g.cells[row*g.columns+column] {
				if int(w.building) != building && w.bounds().Overlaps(bounds) {
					return 0
				}
			}
		}
	}
	return side
}

// bounds has a margin, so that walls which touch overlap.
func (w *wall) bounds() image.Rectangle {
	return image.Rect(int(w.start.x), int(w.start.y), int(w.start.x+w.along.x), int(w.start.y+w.along.y)).Inset(-1)
}

// cast walks a ray from cell to cell and returns the building that it meets first.
func (g *wallGrid) cast(origin, heading vector, left int32) int32 {
	column, row := int(origin.x)/wallCell, int(origin.y)/wallCell
	stepX, exitX, strideX := crossings(origin.x, heading.x, column)
	stepY, exitY, strideY := crossings(origin.y, heading.y, row)
	nearest, hit := float64(rayLength), int32(city.None)
	for uint(column) < uint(g.columns) && uint(row) < uint(g.rows) {
		for _, w := range g.cells[row*g.columns+column] {
			offset, slant := w.start.minus(origin), heading.cross(w.along)
			// The wall's two ends must lie on either side of the ray's line.
			if side := offset.cross(heading); side*(side-slant) > 0 || w.id == left {
				continue
			}
			if distance := offset.cross(w.along) / slant; distance >= 0 && distance < nearest {
				nearest, hit = distance, w.building
			}
		}
		switch {
		case nearest <= exitX && nearest <= exitY:
			return hit
		case exitX < exitY:
			column, exitX = column+stepX, exitX+strideX
		default:
			row, exitY = row+stepY, exitY+strideY
		}
	}
	return hit
}

// crossings says, for one axis, which way a ray steps, how far it goes before it
// leaves its cell, and how far between one cell and the next.
func crossings(origin, heading float64, cell int) (step int, first, stride float64) {
	if heading == 0 {
		return 0, math.Inf(1), 0
	}
	per := 1 / heading
	if heading > 0 {
		return 1, float64((float64((cell+1)*wallCell) - origin) * per), float64(wallCell * per)
	}
	return -1, float64((float64(cell*wallCell) - origin) * per), float64(-wallCell * per)
}
