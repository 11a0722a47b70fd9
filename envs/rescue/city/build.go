package city

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// The limits on a map, all far above any league's.
const (
	MaxNodes     = 10_000
	MaxRoads     = 20_000
	MaxBuildings = 10_000
	MaxPlatoons  = 250 // of each kind
	MaxCivilians = 5_000
	MaxCentres   = 30

	maxSide          = 10_000_000
	maxBuildingSide  = 1_000_000
	maxOutlinePoints = 300_000
	maxWallLength    = 1_000_000_000
	maxFootprint     = 25e12 // of the boxes around all buildings, in mm²
	maxSightings     = 8_000_000

	// shortestRoad leaves room to stand on either side of a blockade.
	shortestRoad = 4
)

// register gives a place its id.
func (c *City) register(id int64, place Ref) error {
	if c.byID == nil {
		c.byID = map[int64]Ref{}
	}
	if id < 0 || id > math.MaxInt32 {
		return fmt.Errorf("id %d is outside 0 to %d", id, math.MaxInt32)
	}
	if _, taken := c.byID[id]; taken {
		return fmt.Errorf("id %d is used twice", id)
	}
	c.byID[id], c.LastID = place, max(c.LastID, id)
	return nil
}

func (c *City) packIDs() {
	if c.LastID > 8*int64(len(c.byID)) {
		return
	}
	c.denseIDs = make([]Ref, c.LastID+1)
	for id, place := range c.byID {
		c.denseIDs[id] = place
	}
	c.byID = nil
}

func (c *City) addNode(n Node) error {
	if len(c.Nodes) == MaxNodes {
		return fmt.Errorf("a map may have at most %d nodes", MaxNodes)
	}
	c.Nodes = append(c.Nodes, n)
	return c.register(n.ID, NodeRef(int16(len(c.Nodes)-1)))
}

func (c *City) addRoad(r Road) error {
	switch {
	case len(c.Roads) == MaxRoads:
		return fmt.Errorf("a map may have at most %d roads", MaxRoads)
	case r.Ends[Head] == r.Ends[Tail]:
		return fmt.Errorf("road %d ends where it starts", r.ID)
	case r.Length < 0 || r.Length > maxSide || r.Width <= 0 || r.Width > maxBuildingSide:
		return fmt.Errorf("road %d is %d mm long and %d mm wide", r.ID, r.Length, r.Width)
	case min(r.Lanes[Head], r.Lanes[Tail]) < 0 || max(r.Lanes[Head], r.Lanes[Tail]) > 100 || r.Lanes == [2]int32{}:
		return fmt.Errorf("road %d has %d and %d lanes", r.ID, r.Lanes[Head], r.Lanes[Tail])
	}
	r.Length = max(r.Length, shortestRoad)
	c.Roads = append(c.Roads, r)
	return c.register(r.ID, RoadRef(int16(len(c.Roads)-1)))
}

func (c *City) addBuilding(b Building) error {
	b.Outline = slices.Compact(b.Outline)
	if n := len(b.Outline); n > 1 && b.Outline[0] == b.Outline[n-1] {
		b.Outline = b.Outline[:n-1]
	}
	switch {
	case len(c.Buildings) == MaxBuildings:
		return fmt.Errorf("a map may have at most %d buildings", MaxBuildings)
	case len(b.Outline) < 3:
		return fmt.Errorf("building %d has an outline of %d points", b.ID, len(b.Outline))
	case b.Floors < 1 || b.Floors > 1000 || b.GroundArea < 1 || b.TotalArea < 1:
		return fmt.Errorf("building %d has %d floors and areas of %d and %d", b.ID, b.Floors, b.GroundArea, b.TotalArea)
	}
	if low, high := Bounds(append(b.Outline, b.At)...); !low.closeTo(high, maxBuildingSide) {
		return fmt.Errorf("building %d is more than %d m across", b.ID, maxBuildingSide/1000)
	}
	c.Buildings = append(c.Buildings, b)
	return c.register(b.ID, BuildingRef(int16(len(c.Buildings)-1)))
}

func (p Point) closeTo(high Point, side int64) bool {
	return int64(high.X)-int64(p.X) <= side && int64(high.Y)-int64(p.Y) <= side
}

// finish derives everything else from the nodes, roads and buildings.
func (c *City) finish() error {
	if len(c.Nodes) == 0 || len(c.Buildings) == 0 {
		return fmt.Errorf("the map has %d nodes and %d buildings; it needs at least one of each", len(c.Nodes), len(c.Buildings))
	}
	if err := c.addMissingDoorsteps(); err != nil {
		return err
	}
	if err := c.moveToOrigin(); err != nil {
		return err
	}
	if err := c.checkOutlines(); err != nil {
		return err
	}
	c.packIDs()
	c.link()
	c.findOnwardRoads()
	c.findIslands()
	c.listSpecials()
	c.findWaysHome()
	c.makeDistanceTables()
	if err := c.survey(); err != nil || c.Settings.Rubble == nil {
		return err
	}
	return c.Settings.Rubble.findFrontages(c)
}

// addMissingDoorsteps gives each building without a door a node of its own, so
// that it is like any other building that cannot be reached.
func (c *City) addMissingDoorsteps() error {
	c.StreetNodes = len(c.Nodes)
	for i := range c.Buildings {
		if b := &c.Buildings[i]; len(b.Entrances) == 0 {
			b.Entrances = []int16{int16(len(c.Nodes))}
			if err := c.addNode(Node{ID: c.LastID + 1, At: b.At}); err != nil {
				return err
			}
		}
	}
	return nil
}

// HasDoor reports whether a building opens onto a street.
func (c *City) HasDoor(building int16) bool { return int(c.Doorstep[building]) < c.StreetNodes }

func (c *City) moveToOrigin() error {
	var points []*Point
	for i := range c.Nodes {
		points = append(points, &c.Nodes[i].At)
	}
	for i := range c.Buildings {
		b := &c.Buildings[i]
		points = append(points, &b.At)
		for j := range b.Outline {
			points = append(points, &b.Outline[j])
		}
	}
	low, high := *points[0], *points[0]
	for _, p := range points {
		low, high = Bounds(low, high, *p)
	}
	if !low.closeTo(high, maxSide) {
		return fmt.Errorf("the map is more than %d m across", maxSide/1000)
	}
	for _, p := range points {
		*p = p.minus(low)
	}
	c.Corner, c.Size = low, high.minus(low)
	return nil
}

// checkOutlines bounds the work of the fire model's weights.
func (c *City) checkOutlines() error {
	var points int
	var walls, footprint float64
	for i := range c.Buildings {
		b := &c.Buildings[i]
		low, high := Bounds(b.Outline...)
		points += len(b.Outline)
		walls += Perimeter(b.Outline)
		footprint += float64(int64(high.X-low.X) * int64(high.Y-low.Y))
		c.TotalArea += int64(b.TotalArea)
	}
	if points > maxOutlinePoints || walls > maxWallLength || footprint > maxFootprint {
		return fmt.Errorf("the outlines have %d points, %.0f km of wall and %.0f km² of ground; allowed: %d, %.0f and %.0f",
			points, walls/1e6, footprint/1e12, maxOutlinePoints, maxWallLength/1e6, maxFootprint/1e12)
	}
	return nil
}

func (c *City) link() {
	// No shortest way is longer than all the roads together, so with this unit
	// every distance fits 16 bits.
	var total int64
	for i := range c.Roads {
		total += int64(c.Roads[i].Length)
	}
	c.CostUnit = int32(total/(Unreachable-1-MaxRoads) + 1)
	links := make([][]Link, len(c.Nodes))
	for i := range c.Roads {
		r := &c.Roads[i]
		r.Middle = midpoint(c.Nodes[r.Ends[Head]].At, c.Nodes[r.Ends[Tail]].At)
		r.Cost = uint16(max(1, (r.Length+c.CostUnit/2)/c.CostUnit))
		for _, end := range []End{Head, Tail} {
			from := r.Ends[end.Other()]
			links[from] = append(links[from], Link{int16(i), r.Ends[end], r.Cost, end})
		}
	}
	c.Graph = newGraph(links, len(c.Roads))
	for i := range c.Buildings {
		b := &c.Buildings[i]
		c.Sites, c.Doorstep = append(c.Sites, b.At), append(c.Doorstep, b.Entrances[0])
		c.oneDoor, c.isRefuge = append(c.oneDoor, len(b.Entrances) == 1), append(c.isRefuge, b.Use == Refuge)
		for _, n := range b.Entrances {
			c.Nodes[n].Doors = append(c.Nodes[n].Doors, int16(i))
		}
	}
}

// findOnwardRoads applies the traffic rule: a car halts at a node unless exactly
// one other road there has as many lanes as its own, and it goes on along that.
func (c *City) findOnwardRoads() {
	for i := range c.Roads {
		r := &c.Roads[i]
		for end, node := range r.Ends {
			alike := 0
			for _, link := range c.Links(node) {
				if int(link.Road) != i && c.Roads[link.Road].Lanes[link.Toward] == r.Lanes[end] {
					r.Onward[end] = link.Road
					alike++
				}
			}
			if alike != 1 {
				r.Onward[end] = None
			}
		}
	}
}

func (c *City) listSpecials() {
	c.Refuges, c.Centres = nil, nil
	for i := range c.Buildings {
		if use := c.Buildings[i].Use; use == Refuge {
			c.Refuges = append(c.Refuges, int16(i))
		} else if use != Ordinary {
			c.Centres = append(c.Centres, int16(i))
		}
	}
	slices.SortStableFunc(c.Centres, func(a, b int16) int { return cmp.Compare(c.Buildings[a].Use, c.Buildings[b].Use) })
}

// WithoutScenario returns the city as agents may know it.
func (c *City) WithoutScenario() *City {
	without := *c
	without.Scenario = Scenario{}
	return &without
}

// WithCentres returns the city with a centre of every kind. Each one that is
// missing takes the next ordinary building that the scenario does not set alight.
func (c *City) WithCentres() *City {
	with := *c
	with.Buildings = slices.Clone(c.Buildings)
	for use := FireStation; use <= AmbulanceCentre; use++ {
		has := slices.ContainsFunc(c.Centres, func(b int16) bool { return c.Buildings[b].Use == use })
		for i := 0; !has && i < len(c.Buildings); i++ {
			if b := &with.Buildings[i]; b.Use == Ordinary && !slices.Contains(c.Scenario.Fires, int16(i)) {
				b.Use, has = use, true
			}
		}
	}
	with.listSpecials()
	return &with
}
