package city

import "sync"

// The ranges of the rules, limit included.
const (
	SightRange = 10_000
	HoseRange  = 30_000
	VoiceRange = 30_000
)

// City is a map. It is read-only once built, and safe for concurrent use.
type City struct {
	Nodes     []Node
	Roads     []Road
	Buildings []Building
	// Graph joins the nodes by roads.
	Graph
	// Islands holds, for each node, the lowest that roads join it to.
	Islands []int16
	// Corner is the origin in the file's own coordinates; Size is the far corner.
	Corner, Size Point
	// Refuges and Centres list buildings. Centres are sorted by their Use.
	Refuges, Centres []int16
	// Scenario is what the map's own files place on it.
	Scenario Scenario
	// Hydrants lists nodes.
	Hydrants []int16
	Settings Settings
	// Unmodelled names what the map's files hold, and these rules leave out.
	Unmodelled []string
	// StreetNodes counts the nodes that the map gives. Each further one is the
	// doorstep of a building without a door, and no road leads to it.
	StreetNodes int
	// TotalArea is the floor area of all buildings.
	TotalArea int64
	// LastID is the highest id on the map.
	LastID int64
	// CostUnit is the length that one unit of a road's Cost stands for.
	CostUnit int32

	// Sites holds each building's centre, and Doorstep its first entrance. Like
	// oneDoor and isRefuge, they are kept apart from the Buildings to stay in the cache.
	Sites             []Point
	Doorstep          []int16
	oneDoor, isRefuge []bool

	// denseIDs takes the place of byID in a finished map whose ids have few gaps.
	byID       map[int64]Ref
	denseIDs   []Ref
	around     [Human][]Surroundings
	vicinities []Set
	costs      *lazyTable[uint16]
	nearby     *lazyTable[int16]
	nearest    *sync.Map // from a node to its NearestBuildings
}

// Sort is the sort of thing that a Ref points to.
type Sort int16

// The sorts. The zero Ref points to nothing.
const (
	Nothing Sort = iota
	AtNode
	OnRoad
	InBuilding
	Human
)

// Ref points to a place or a human by its index.
type Ref struct {
	Sort  Sort
	Index int16
}

// NodeRef points to a node.
func NodeRef(index int16) Ref { return Ref{AtNode, index} }

// RoadRef points to a road.
func RoadRef(index int16) Ref { return Ref{OnRoad, index} }

// BuildingRef points to a building.
func BuildingRef(index int16) Ref { return Ref{InBuilding, index} }

// HumanRef points to a human.
func HumanRef(index int16) Ref { return Ref{Human, index} }

// Spot is where a human stands. Offset counts from the head of a road.
type Spot struct {
	Place  Ref
	Offset int32
}

// None stands for a missing index.
const None = -1

// Node is a junction, a bend or a doorstep.
type Node struct {
	ID int64
	At Point
	// Doors lists the buildings that open onto the node, and Earshot those from
	// which a voice carries to it.
	Doors, Earshot []int16
	// Homeward is the first road of the shortest way to a refuge, or None at a
	// refuge's door. Refuge is that refuge, or None if there is no way.
	Homeward, Refuge int16
}

// Material is what a building is made of.
type Material uint8

// The materials, numbered as in the map files.
const (
	Wood Material = iota
	Steel
	Concrete
)

// Use says whether a building is special. Special ones never burn or collapse.
type Use uint8

// The uses.
const (
	Ordinary Use = iota
	Refuge
	FireStation
	PoliceOffice
	AmbulanceCentre
)

// Building is a building's fixed facts.
type Building struct {
	ID       int64
	At       Point
	Use      Use
	Material Material
	// Frail buildings collapse as wooden ones do, whatever their Material.
	Frail bool
	// Exit is the entrance with the shortest way to a refuge.
	Exit int16
	// Shaking is the level of the earthquake at the building.
	Shaking               int32
	Floors                int32
	GroundArea, TotalArea int32
	Entrances             []int16
	// Outline does not repeat its first point.
	Outline []Point
	// Stands lists the nodes from which a hose reaches the building, closest first.
	Stands []int16
	// Neighbours lists the buildings close enough to catch fire from this one.
	Neighbours []int16
}

// Volume is the size that the fire model gives the building.
func (b *Building) Volume() float64 { return 0.3 * float64(b.GroundArea) * float64(b.Floors) }

// Kind is a kind of human.
type Kind uint8

// The kinds. Those before Civilian are the platoons.
const (
	FireBrigade Kind = iota
	PoliceForce
	AmbulanceTeam
	Civilian
	Kinds
)

func (k Kind) String() string { return [...]string{"fire", "police", "ambulance", "civilian"}[k] }

// Commands returns the kind of platoon that a centre speaks for.
func (u Use) Commands() Kind { return Kind(u - FireStation) }

// Find returns the place with an id, or the zero Ref.
func (c *City) Find(id int64) Ref {
	if uint64(id) < uint64(len(c.denseIDs)) {
		return c.denseIDs[id]
	}
	return c.byID[id]
}

// ID returns a place's id.
func (c *City) ID(place Ref) int64 {
	switch place.Sort {
	case AtNode:
		return c.Nodes[place.Index].ID
	case OnRoad:
		return c.Roads[place.Index].ID
	default:
		return c.Buildings[place.Index].ID
	}
}

// Has reports whether ref points to a place on this map.
func (c *City) Has(ref Ref) bool {
	return ref.Sort > Nothing && ref.Sort < Human && ref.Index >= 0 && int(ref.Index) < len(c.around[ref.Sort])
}

// Holds reports whether a human could stand at the spot.
func (c *City) Holds(s Spot) bool {
	if !c.Has(s.Place) {
		return false
	}
	return s.Offset == 0 || s.Place.Sort == OnRoad && s.Offset > 0 && s.Offset <= c.Roads[s.Place.Index].Length
}

// Middle returns a place's reference point.
func (c *City) Middle(place Ref) Point {
	switch place.Sort {
	case AtNode:
		return c.Nodes[place.Index].At
	case OnRoad:
		return c.Roads[place.Index].Middle
	default:
		return c.Sites[place.Index]
	}
}

// Locate returns the point at which a human stands.
func (c *City) Locate(s Spot) Point {
	if s.Place.Sort != OnRoad {
		return c.Middle(s.Place)
	}
	road := &c.Roads[s.Place.Index]
	return c.Nodes[road.Ends[Head]].At.Toward(c.Nodes[road.Ends[Tail]].At, s.Offset, road.Length)
}

// Beside reports whether a place is the road itself or one of its two nodes.
func (c *City) Beside(place Ref, road int16) bool {
	ends := c.Roads[road].Ends
	return place == RoadRef(road) || place == NodeRef(ends[Head]) || place == NodeRef(ends[Tail])
}

// Entrances lists the nodes onto which a building opens.
func (c *City) Entrances(building int16) []int16 {
	if c.oneDoor[building] {
		return c.Doorstep[building : building+1]
	}
	return c.Buildings[building].Entrances
}

// IsRefuge reports whether a place is a refuge.
func (c *City) IsRefuge(place Ref) bool {
	return place.Sort == InBuilding && c.isRefuge[place.Index]
}
