package fire

import (
	"math"
	"slices"

	"hamelin/envs/rescue/city"
)

const (
	airCell        = 5_000
	samplesPerCell = 10 // along each side
	sampleSpacing  = airCell / samplesPerCell
	airMargin      = 8
	airSweeps      = 20
)

// patch is the number of a cell's sample points that one building covers.
type patch struct {
	building, column, row int32
	cover                 float32
}

// airGrid is the original's grid of air cells.
type airGrid struct {
	columns, rows int
	byBuilding    [][]patch
	byCell        [][]patch
	// cover is each building's sample points in all cells.
	cover []float32
}

func newAirGrid(c *city.City) *airGrid {
	g := &airGrid{columns: int(c.Size.X)/airCell + 1, rows: int(c.Size.Y)/airCell + 1, cover: make([]float32, len(c.Buildings))}
	g.byCell = make([][]patch, g.columns*g.rows)
	for i := range c.Buildings {
		patches := sample(int32(i), c.Buildings[i].Outline)
		g.byBuilding = append(g.byBuilding, patches)
		for _, p := range patches {
			cell := int(p.row)*g.columns + int(p.column)
			g.byCell[cell] = append(g.byCell[cell], p)
			g.cover[i] += p.cover
		}
	}
	return g
}

// sample counts the points inside an outline, one line of points at a time.
func sample(building int32, ring []city.Point) (patches []patch) {
	low, high := city.Bounds(ring...)
	west := low.X / airCell
	counts := make([]float32, high.X/airCell-west+1)
	var crossings []int32
	for row := low.Y / airCell; row <= high.Y/airCell; row++ {
		for y := row * airCell; y < (row+1)*airCell; y += sampleSpacing {
			crossings = crossings[:0]
			for i, a := range ring {
				if b := ring[(i+1)%len(ring)]; (a.Y > y) != (b.Y > y) {
					x := float64(a.X) + float64(b.X-a.X)*float64(y-a.Y)/float64(b.Y-a.Y)
					crossings = append(crossings, int32(math.Ceil(x/sampleSpacing)))
				}
			}
			slices.Sort(crossings)
			for i := 0; i < len(crossings); i += 2 {
				for point := crossings[i]; point < crossings[i+1]; point++ {
					counts[point/samplesPerCell-west]++
				}
			}
		}
		for i, count := range counts {
			if count > 0 {
				patches = append(patches, patch{building, west + int32(i), row, count})
			}
		}
		clear(counts)
	}
	return patches
}

// shares fills in how much of one building's warmth the air brings to each. It
// returns its scratch space, to be passed in again.
func (g *airGrid) shares(from int, shares, scratch []float32) []float32 {
	own := g.byBuilding[from]
	if len(own) == 0 {
		return scratch
	}
	west, east := g.columns, 0
	for _, p := range own {
		west, east = min(west, int(p.column)), max(east, int(p.column))
	}
	west, east = max(west-airMargin, 0), min(east+airMargin, g.columns-1)
	south, north := max(int(own[0].row)-airMargin, 0), min(int(own[len(own)-1].row)+airMargin, g.rows-1)

	// The window has a border of cold cells, so that a sweep needs no edge cases.
	stride := east - west + 3
	size := stride * (north - south + 3)
	scratch = append(scratch[:0], make([]float32, 4*size)...)
	warmth, next, source, keep := scratch[:size], scratch[size:2*size], scratch[2*size:3*size], scratch[3*size:]
	eachCell := func(visit func(i int, patches []patch)) {
		for row := south; row <= north; row++ {
			for column := west; column <= east; column++ {
				visit((row-south+1)*stride+column-west+1, g.byCell[row*g.columns+column])
			}
		}
	}
	eachCell(func(i int, patches []patch) {
		covered := float32(1.6)
		for _, p := range patches {
			covered += p.cover
			if int(p.building) == from {
				source[i] = p.cover
			}
		}
		keep[i] = 0.86 / covered
	})
	for range airSweeps {
		sweep(next, warmth, source, keep, stride)
		warmth, next = next, warmth
	}
	eachCell(func(i int, patches []patch) {
		for _, p := range patches {
			shares[p.building] += p.cover * warmth[i] / g.cover[p.building]
		}
	})
	return scratch
}

// sweep is one Jacobi step. It slides a sum over three columns of three cells.
func sweep(next, warmth, source, keep []float32, stride int) {
	middle := warmth[stride : len(warmth)-stride]
	n := len(middle)
	below, above := warmth[:n], warmth[2*stride:][:n]
	next, source, keep = next[stride:][:n], source[stride:][:n], keep[stride:][:n]
	var left, ends float32
	for i := 1; i < n; i++ {
		rightEnds := below[i] + above[i]
		around := left + ends + (rightEnds + middle[i])
		next[i-1] = keep[i-1] * (float32(0.2*around) + source[i-1])
		left, ends = ends+middle[i-1], rightEnds
	}
}
