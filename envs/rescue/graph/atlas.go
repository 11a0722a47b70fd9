package graph

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/internal/keysort"
)

// place numbers a city's nodes, then its buildings, then its roads.
type place uint16

// atlas holds all that the view takes from the map. It is safe for concurrent use.
type atlas struct {
	atlasKey
	city *city.City
	// first holds the first place of each sort.
	first [city.Human]place
	sites []site
	// links holds those of place p from adjacencies[p].first to adjacencies[p+1].first.
	links       []link
	adjacencies []adjacency
	networks    networks

	landmarkPlaces, refuges, hydrants []place
	// spiral holds the offsets at which an agent's midrange nodes are sought.
	spiral []city.Point

	// around holds a run of places for each place, filled when an agent first stands there.
	// It starts with pinned[p] that always have a row, and goes on with the nearest others.
	around  []place
	pinned  []atomic.Int32
	filling sync.Mutex
	keys    []key
}

// atlasKey holds the settings on which an atlas depends.
type atlasKey struct{ places, landmarks, midrange, targets int }

func (s *settings) atlasKey() atlasKey { return atlasKey{s.places, s.landmarks, s.midrange, s.targets} }

// site is a place's fixed facts.
type site struct {
	columns [placeEast]float32
	at      city.Point
}

// link is an edge as seen from one place: a road, half of one, or a door.
type link struct {
	to place
	// closable masks the road's closure: city.Closed if the link crosses the road's middle, and else 0.
	road          int16
	closable      city.Closure
	length, lanes float32
}

// atlasBytes is about the size of a city's atlas for a table of so many rows.
func atlasBytes(c *city.City, rows int) int {
	const perPlace = 200
	places := len(c.Nodes) + len(c.Buildings) + len(c.Roads)
	return places * (perPlace + 2*min(rows, places))
}

func newAtlas(s *belief.Static, sizes atlasKey) *atlas {
	c := s.City
	a := &atlas{atlasKey: sizes, city: c, spiral: spiral(sizes.midrange), adjacencies: []adjacency{{}}}
	a.first[city.InBuilding], a.first[city.OnRoad] = place(len(c.Nodes)), place(len(c.Nodes)+len(c.Buildings))
	for node := range int16(len(c.Nodes)) {
		a.addNode(node, slices.Contains(s.Hydrants, node))
	}
	for building := range int16(len(c.Buildings)) {
		a.addBuilding(building)
	}
	for road := range c.Roads {
		a.addRoad(&c.Roads[road])
	}
	a.networks = newNetworks(c)
	for _, node := range c.Districts(sizes.landmarks) {
		a.landmarkPlaces = append(a.landmarkPlaces, a.node(node))
	}
	// A small map has fewer places than the table has rows.
	a.places = min(a.places, len(a.sites))
	a.around, a.pinned = make([]place, len(a.sites)*a.places), make([]atomic.Int32, len(a.sites))
	a.keys = make([]key, 0, keysort.Room(int(a.first[city.OnRoad])))
	return a
}

// spiral spreads points evenly in all directions, and more thinly the farther they lie.
func spiral(n int) (offsets []city.Point) {
	const closest, farthest, goldenAngle = 55, 180, 2 * math.Pi / (math.Phi * math.Phi)
	for i := range n {
		metres := closest * math.Pow(farthest/float64(closest), float64(i)/float64(n))
		north, east := math.Sincos(float64(i) * goldenAngle)
		// Whole metres are the same on every processor.
		offsets = append(offsets, city.Point{X: 1000 * int32(math.Round(metres*east)), Y: 1000 * int32(math.Round(metres*north))})
	}
	return offsets
}

// addSite follows the place's links.
func (a *atlas) addSite(at city.Point, columns [placeEast]float32) {
	own := &a.adjacencies[len(a.sites)]
	own.to = [usualLinks]place{nowhere, nowhere}
	for i, l := range a.links[own.first:min(int(own.first)+usualLinks, len(a.links))] {
		own.to[i] = l.to
	}
	a.sites, a.adjacencies = append(a.sites, site{columns, at}), append(a.adjacencies, adjacency{first: int32(len(a.links))})
}

func roadLink(to place, road *city.Road, length int32) link {
	return link{to: to, length: squash(length, halfDistance), lanes: squash(road.Lanes[0]+road.Lanes[1], 2)}
}

// addNode links a node to those with lower numbers, so that each road is listed once.
func (a *atlas) addNode(node int16, hydrant bool) {
	for _, l := range a.city.Links(node) {
		if l.To < node {
			road := &a.city.Roads[l.Road]
			whole := roadLink(a.node(l.To), road, road.Length)
			whole.road, whole.closable = l.Road, city.Closed
			a.links = append(a.links, whole)
		}
	}
	if hydrant {
		a.hydrants = append(a.hydrants, a.node(node))
	}
	a.addSite(a.city.Nodes[node].At, [placeEast]float32{placeNode: 1, placeRefuge: flag(hydrant)})
}

func (a *atlas) addBuilding(building int16) {
	b := &a.city.Buildings[building]
	for _, node := range b.Entrances {
		a.links = append(a.links, link{to: a.node(node)})
	}
	if b.Use == city.Refuge {
		a.refuges = append(a.refuges, a.building(building))
	}
	a.addSite(b.At, [placeEast]float32{
		placeBuilding: 1, placeRefuge: flag(b.Use == city.Refuge), placeWooden: flag(b.Material == city.Wood), placeArea: squash(b.TotalArea, halfArea),
	})
}

func (a *atlas) addRoad(road *city.Road) {
	for _, node := range road.Ends {
		a.links = append(a.links, roadLink(a.node(node), road, road.Length/2))
	}
	a.addSite(road.Middle, [placeEast]float32{placeRoad: 1})
}

func (a *atlas) node(index int16) place     { return place(index) }
func (a *atlas) building(index int16) place { return a.first[city.InBuilding] + place(index) }
func (a *atlas) road(index int16) place     { return a.first[city.OnRoad] + place(index) }
func (a *atlas) place(ref city.Ref) place   { return a.first[ref.Sort] + place(ref.Index) }

func (a *atlas) ref(p place) city.Ref {
	sort := city.AtNode
	if p >= a.first[city.InBuilding] {
		sort = city.InBuilding
	}
	if p >= a.first[city.OnRoad] {
		sort = city.OnRoad
	}
	return city.Ref{Sort: sort, Index: int16(p - a.first[sort])}
}

func (a *atlas) key(from city.Point, p place) key { return keyOf(from, a.sites[p].at, uint32(p)) }

// surroundings returns the places that always have a row for an agent at p, and the nodes and
// buildings that fill the table. Each list is nearest first.
func (a *atlas) surroundings(p place) (pinned, others []place) {
	if a.pinned[p].Load() == 0 {
		a.fill(p)
	}
	run, n := a.around[int(p)*a.places:][:a.places], a.pinned[p].Load()
	return run[:n], run[n:]
}

func (a *atlas) fill(p place) {
	a.filling.Lock()
	defer a.filling.Unlock()
	if a.pinned[p].Load() != 0 {
		return
	}
	at := a.sites[p].at
	run := a.pin(a.around[int(p)*a.places:][:0:a.places], p)
	pinned := run
	slices.SortFunc(pinned, func(m, n place) int { return cmp.Compare(a.key(at, m), a.key(at, n)) })
	a.keys = a.keys[:0]
	for other := range a.first[city.OnRoad] {
		a.keys = append(a.keys, key(other))
	}
	a.measure(a.keys, at)
	for _, k := range nearest(a.keys, a.places) {
		run = appendNew(run, place(k))
	}
	// If the map runs out of places, the run ends in repeats.
	for len(run) < cap(run) {
		run = append(run, p)
	}
	a.pinned[p].Store(int32(len(pinned)))
}

// pin lists a place, the nearest refuges and hydrants, the landmarks, the places next to it,
// by which any other can be reached step by step, and the nodes of its spiral.
func (a *atlas) pin(run []place, p place) []place {
	run = append(run, p)
	// Hydrants get a quarter of the refuges' rows, and any that those leave.
	forRefuges := min(len(a.refuges), a.targets-min(len(a.hydrants), a.targets/4))
	run = a.appendNearest(run, p, a.refuges, forRefuges)
	run = a.appendNearest(run, p, a.hydrants, a.targets-forRefuges)
	for _, landmark := range a.landmarkPlaces {
		run = appendNew(run, landmark)
	}
	run = a.appendAdjacent(run, p)
	at := a.sites[p].at
	for _, step := range a.spiral {
		run = appendNew(run, a.nodeNearest(city.Point{X: at.X + step.X, Y: at.Y + step.Y}))
	}
	return run
}

func (a *atlas) nodeNearest(at city.Point) place {
	least := keysort.Last
	for node := range place(a.city.StreetNodes) {
		least = min(least, a.key(at, node))
	}
	return place(least)
}

func (a *atlas) appendAdjacent(run []place, p place) []place {
	ref := a.ref(p)
	if ref.Sort != city.AtNode {
		for _, l := range a.links[a.adjacencies[p].first:a.adjacencies[p+1].first] {
			run = appendNew(run, l.to)
		}
		return run
	}
	for _, l := range a.city.Links(ref.Index) {
		run = appendNew(appendNew(run, a.node(l.To)), a.road(l.Road))
	}
	for _, building := range a.city.Nodes[ref.Index].Doors {
		run = appendNew(run, a.building(building))
	}
	return run
}

func (a *atlas) appendNearest(run []place, from place, among []place, n int) []place {
	a.keys = a.keys[:0]
	for _, p := range among {
		a.keys = append(a.keys, a.key(a.sites[from].at, p))
	}
	for _, k := range nearest(a.keys, n) {
		run = appendNew(run, place(k))
	}
	return run
}

// appendNew adds a place to a run that lacks it and has room.
func appendNew(run []place, p place) []place {
	if len(run) == cap(run) || slices.Contains(run, p) {
		return run
	}
	return append(run, p)
}
