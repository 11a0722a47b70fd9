package city

import (
	"cmp"
	"errors"
	"math"
	"slices"
)

// Surroundings lists what is in sight of a node or a building. For a road it
// lists what may be in sight of some point along it.
type Surroundings struct {
	Buildings, Roads []int16
}

// Around returns a place's surroundings.
func (c *City) Around(place Ref) *Surroundings { return &c.around[place.Sort][place.Index] }

// InSight returns what is in sight of a point in a place. Only on a road does that
// depend on the point, and then the lists are made in the room given.
func (c *City) InSight(place Ref, at Point, room *Surroundings) Surroundings {
	around := c.Around(place)
	if place.Sort != OnRoad {
		return *around
	}
	// Writing first and counting after avoids a branch that is hard to predict.
	buildings, n := slices.Grow(room.Buildings[:0], len(around.Buildings))[:len(around.Buildings)], 0
	for _, building := range around.Buildings {
		buildings[n] = building
		if at.Within(c.Sites[building], SightRange) {
			n++
		}
	}
	room.Buildings = buildings[:n]
	roads, n := slices.Grow(room.Roads[:0], len(around.Roads))[:len(around.Roads)], 0
	for _, road := range around.Roads {
		roads[n] = road
		if at.Within(c.Roads[road].Middle, SightRange) {
			n++
		}
	}
	room.Roads = roads[:n]
	return *room
}

// neighbourGap is about the widest gap between two walls that fire crosses.
const neighbourGap = 12_000

var errCrowded = errors.New("the map's places lie on top of each other")

// survey lists what lies near each place.
func (c *City) survey() error {
	nodes := newPointIndex(c.Size, c.StreetNodes, func(i int) Point { return c.Nodes[i].At })
	roads := newPointIndex(c.Size, len(c.Roads), func(i int) Point { return c.Roads[i].Middle })
	buildings := newPointIndex(c.Size, len(c.Buildings), func(i int) Point { return c.Buildings[i].At })
	var found []int16
	sightings := 0
	near := func(index *pointIndex, p Point, limit int32) []int16 {
		found = index.near(found[:0], p, limit)
		sightings += len(found)
		return slices.Clip(slices.Clone(found))
	}
	for sort, n := range [Human]int{AtNode: len(c.Nodes), OnRoad: len(c.Roads), InBuilding: len(c.Buildings)} {
		c.around[sort] = make([]Surroundings, n)
		for i := range n {
			place := Ref{Sort(sort), int16(i)}
			at, limit := c.Middle(place), int32(SightRange)
			switch place.Sort {
			case AtNode:
				c.Nodes[i].Earshot = near(buildings, at, VoiceRange)
			case OnRoad:
				limit += int32(at.Distance(c.Nodes[c.Roads[i].Ends[Head]].At)) + shortestRoad
			case InBuilding:
				c.Buildings[i].Stands = near(nodes, at, HoseRange)
				slices.SortStableFunc(c.Buildings[i].Stands, func(a, b int16) int {
					return cmp.Compare(at.SquaredDistance(nodes.points[a]), at.SquaredDistance(nodes.points[b]))
				})
			}
			*c.Around(place) = Surroundings{near(buildings, at, limit), near(roads, at, limit)}
			if sightings > maxSightings {
				return errCrowded
			}
		}
	}
	c.findVicinities(buildings)
	return c.findNeighbours(buildings)
}

// Vicinity returns the buildings within two hoses' lengths of one, itself included.
func (c *City) Vicinity(building int16) Set { return c.vicinities[building] }

func (c *City) findVicinities(buildings *pointIndex) {
	var near []int16
	for _, site := range c.Sites {
		vicinity := NewSet(len(c.Sites))
		near = buildings.near(near[:0], site, 2*HoseRange)
		for _, building := range near {
			vicinity.Add(building)
		}
		c.vicinities = append(c.vicinities, vicinity)
	}
}

// findNeighbours treats each building as a disc of its own area.
func (c *City) findNeighbours(buildings *pointIndex) error {
	radius := func(b *Building) int32 { return int32(100 * math.Sqrt(float64(b.GroundArea)/math.Pi)) }
	var near []int16
	pairs := 0
	for i := range c.Buildings {
		a := &c.Buildings[i]
		// Each pair is found by the larger of the two.
		near = buildings.near(near[:0], a.At, 2*radius(a)+neighbourGap)
		for _, j := range near {
			b := &c.Buildings[j]
			larger := cmp.Or(cmp.Compare(a.GroundArea, b.GroundArea), cmp.Compare(i, int(j))) > 0
			if larger && a.At.Within(b.At, radius(a)+radius(b)+neighbourGap) {
				a.Neighbours, b.Neighbours = append(a.Neighbours, j), append(b.Neighbours, int16(i))
				pairs++
			}
		}
		if pairs > maxSightings/8 {
			return errCrowded
		}
	}
	return nil
}

// Districts cuts the city into n parts with as many buildings each, and returns
// a node in the middle of each. Parts that follow each other are close together.
func (c *City) Districts(n int) []int16 {
	all := make([]*Building, len(c.Buildings))
	for i := range all {
		all[i] = &c.Buildings[i]
	}
	return split(nil, all, n)
}

func split(middles []int16, buildings []*Building, n int) []int16 {
	if n == 0 {
		return middles
	}
	low, high := buildings[0].At, buildings[0].At
	for _, b := range buildings {
		low, high = Bounds(low, high, b.At)
	}
	if n == 1 || len(buildings) == 1 {
		middle := midpoint(low, high)
		central := slices.MinFunc(buildings, func(a, b *Building) int {
			return cmp.Compare(a.At.SquaredDistance(middle), b.At.SquaredDistance(middle))
		})
		return append(middles, slices.Repeat(central.Entrances[:1], n)...)
	}
	slices.SortFunc(buildings, func(a, b *Building) int {
		if high.X-low.X > high.Y-low.Y {
			return cmp.Or(cmp.Compare(a.At.X, b.At.X), cmp.Compare(a.ID, b.ID))
		}
		return cmp.Or(cmp.Compare(a.At.Y, b.At.Y), cmp.Compare(a.ID, b.ID))
	})
	cut := max(1, len(buildings)*(n/2)/n)
	return split(split(middles, buildings[:cut], n/2), buildings[cut:], n-n/2)
}
