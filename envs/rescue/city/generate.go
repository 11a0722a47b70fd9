package city

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// Plan is the size of a generated city.
type Plan struct {
	// Columns and Rows count its blocks, each two rows of houses back to back.
	Columns, Rows int
	Refuges       int
}

// The shape of a generated city, set to give Kobe's statistics.
const (
	alleyWidth, avenueWidth = 2_250, 10_000
	avenueEvery             = 4
	// Houses stand this far from the street and from each other.
	setBack, houseGap = 900, 700
	// doorSpacing is the least distance between two nodes along a street.
	doorSpacing = 2_400
	// One cross street in this many is left out.
	missingEvery = 6
)

// street is one line of the grid.
type street struct{ at, width int32 }

// generator lays a city out on a grid of uneven blocks.
type generator struct {
	*City
	random *rand.Rand
	// across run west to east and carry the doors; down run south to north.
	across, down []street
	// doors lists, for each street across, where a building wants a node.
	doors [][]door
	err   error
}

type door struct {
	x        int32
	building int16
}

// Generate makes the city that a plan and a seed stand for. Its Scenario is empty.
func Generate(plan Plan, seed uint64) (*City, error) {
	g := &generator{City: new(City), random: rand.New(rand.NewPCG(seed, 0x6b6f6265))}
	g.across = g.streets(plan.Rows, 22_000, 30_500, avenueEvery+1)
	g.down = g.streets(plan.Columns, 48_000, 76_000, avenueEvery-1)
	g.doors = make([][]door, len(g.across))
	for row := range plan.Rows {
		for column := range plan.Columns {
			g.buildBlock(row, column)
		}
	}
	junctions := make([][]int16, len(g.across))
	for row := range g.across {
		junctions[row] = g.paveAcross(row)
	}
	g.paveDown(junctions)
	g.chooseSpecials(plan.Refuges)
	return g.City, cmp.Or(g.err, g.finish())
}

func (g *generator) between(low, high int32) int32 { return low + g.random.Int32N(high-low+1) }

// streets spaces out the lines around some blocks.
func (g *generator) streets(blocks int, narrowest, widest int32, avenueEvery int) []street {
	streets := make([]street, blocks+1)
	firstAvenue, edge := g.random.IntN(avenueEvery), int32(0)
	for i := range streets {
		width := int32(alleyWidth)
		if i%avenueEvery == firstAvenue {
			width = avenueWidth
		}
		streets[i] = street{edge + width/2, width}
		edge += width + g.between(narrowest, widest)
	}
	return streets
}

// lot returns the ground between a street and the next.
func lot(streets []street, i int) (from, to int32) {
	return streets[i].at + streets[i].width/2 + setBack, streets[i+1].at - streets[i+1].width/2 - setBack
}

func (g *generator) buildBlock(row, column int) {
	west, east := lot(g.down, column)
	south, north := lot(g.across, row)
	middle := (south+north)/2 + g.between(-2_000, 2_000)
	g.buildTerrace(row, west, east, south, middle-houseGap/2)
	g.buildTerrace(row+1, west, east, north, middle+houseGap/2)
}

// buildTerrace fills one side of a block with houses that face a street.
func (g *generator) buildTerrace(facing int, west, east, front, back int32) {
	const narrowest = 3_600
	for x := west; x < east; {
		width := g.between(narrowest, 9_200)
		if g.random.IntN(4) == 0 {
			width = g.between(9_500, 21_500)
		}
		if east-x-width < narrowest+houseGap {
			width = east - x
		}
		if vacant := g.random.IntN(16) == 0; !vacant {
			rear := front + (back-front)/100*g.between(75, 100)
			g.doors[facing] = append(g.doors[facing], door{x + width/2, int16(len(g.Buildings))})
			g.buildHouse([]Point{{x, front}, {x + width, front}, {x + width, rear}, {x, rear}})
		}
		x += width + houseGap
	}
}

func (g *generator) buildHouse(ring []Point) {
	material, floors := Wood, [...]int32{1, 2, 2, 2, 2, 2, 2, 2, 2, 3}[g.random.IntN(10)]
	if percent := g.random.IntN(100); percent < 6 {
		material, floors = Concrete, g.between(3, 7)
	} else if percent < 16 {
		material, floors = Steel, g.between(2, 5)
	}
	b := outlined(g.LastID+1, ring, floors, material)
	b.Frail = b.Frail || g.random.IntN(2) == 0
	b.Shaking += g.random.Int32N(2)
	g.err = cmp.Or(g.err, g.addBuilding(b))
}

// extend adds a node, and a road to it from an earlier one unless that is None.
func (g *generator) extend(from int16, to Point, width int32) int16 {
	g.err = cmp.Or(g.err, g.addNode(Node{ID: g.LastID + 1, At: to}))
	node := int16(len(g.Nodes) - 1)
	if from != None {
		g.join(from, node, width)
	}
	return node
}

func (g *generator) join(head, tail int16, width int32) {
	length := g.Nodes[head].At.Distance(g.Nodes[tail].At)
	g.err = cmp.Or(g.err, g.addRoad(paved(g.LastID+1, head, tail, length, float64(width))))
}

// paveAcross lays one street with its doorsteps, and returns its junctions.
func (g *generator) paveAcross(row int) (junctions []int16) {
	line, stops := g.across[row], g.doors[row]
	for _, cross := range g.down {
		stops = append(stops, door{cross.at, None})
	}
	slices.SortStableFunc(stops, func(a, b door) int { return cmp.Compare(a.x, b.x) })
	node := int16(None)
	for _, stop := range stops {
		if stop.building == None || stop.x-g.Nodes[node].At.X >= doorSpacing {
			node = g.extend(node, Point{stop.x, line.at}, line.width)
		}
		if stop.building == None {
			junctions = append(junctions, node)
		} else {
			g.Buildings[stop.building].Entrances = []int16{node}
		}
	}
	return junctions
}

// paveDown joins each street across to the next. Avenues are never left out, and
// one lies in every plan wide enough to leave anything out.
func (g *generator) paveDown(junctions [][]int16) {
	for column, line := range g.down {
		for row := range len(g.across) - 1 {
			if line.width == alleyWidth && len(g.down) >= avenueEvery && g.random.IntN(missingEvery) == 0 {
				continue
			}
			node, end := junctions[row][column], junctions[row+1][column]
			from, to, pieces := g.Nodes[node].At, g.Nodes[end].At, g.between(2, 4)
			for piece := int32(1); piece < pieces; piece++ {
				node = g.extend(node, from.Toward(to, piece, pieces), line.width)
			}
			g.join(node, end, line.width)
		}
	}
}

func (g *generator) chooseSpecials(refuges int) {
	uses := append(slices.Repeat([]Use{Refuge}, refuges), FireStation, PoliceOffice, AmbulanceCentre)
	for i, b := range g.random.Perm(len(g.Buildings))[:len(uses)] {
		g.Buildings[b].Use = uses[i]
	}
}
