package expert

import (
	"cmp"
	"slices"

	"hamelin/envs"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
)

const (
	// sectorSize is about the buildings in a sector.
	sectorSize = 14
	// lookoutsEach is how many of the places from which a building is seen are considered.
	lookoutsEach = 3
	// A building's chance of catching fire from another is chancePerDegree percent for each
	// degree that it gains in a cycle. Chances under leastChance are left out.
	chancePerDegree = 30
	leastChance     = 10
)

// fullBlaze is the temperature of a fire at its height.
const fullBlaze = 600

// tables holds what any agent can work out from the map. All games share it.
type tables struct {
	*belief.Static
	// centreOf holds the slot of each kind's first centre, or None.
	centreOf [city.Civilian]int16
	// turnOf is each platoon's place in the order in which they take turns to be heard.
	turnOf [city.Civilian][]int

	sectors []sector
	// homes holds a node in the middle of each platoon's share of the city.
	homes []int16
	// toRefuge holds the metres from each building to the nearest refuge.
	toRefuge []int

	// The rest is for brigades. exposures lists the buildings that each could set alight,
	// and onward is the floor area that it would threaten in its turn, in m².
	model     *fire.Model
	exposures [][]exposure
	onward    []int
	// stands lists the places from which a hose reaches each building.
	stands [][]city.Ref
}

// sector is a few buildings that one platoon searches together.
type sector struct {
	middle    int16
	buildings []int16
	// lookouts lists places from which some of them are in sight.
	lookouts []city.Ref
}

type exposure struct {
	building, chance int16
}

func newTables(rules envs.Rules, role int) *tables {
	t := &tables{Static: rescue.StaticOf(rules), centreOf: [...]int16{city.None, city.None, city.None}}
	for slot, building := range slices.Backward(t.Centres) {
		t.centreOf[t.City.Buildings[building].Use.Commands()] = int16(slot)
	}
	for turn, id := range t.MixedPlatoons() {
		t.turnOf[id.Kind] = append(t.turnOf[id.Kind], turn)
	}
	t.cutSectors()
	if role == rescue.CentreRole {
		return t
	}
	t.findLookouts()
	t.homes = t.City.Districts(t.Team[role])
	for _, door := range t.City.Doorstep {
		metres := 0
		if refuge := t.City.Nodes[door].Refuge; refuge != city.None {
			metres = t.metres(t.City.CostsFrom(t.City.Doorstep[refuge])[door])
		}
		t.toRefuge = append(t.toRefuge, metres)
	}
	if role == rescue.FireRole {
		t.model = rescue.FireModelOf(rules)
		t.findExposures()
		t.findStands()
	}
	return t
}

// metres turns the cost of a way into its length.
func (t *tables) metres(cost uint16) int { return int(cost) * int(t.City.CostUnit) / 1000 }

// area is a building's floor area in m².
func (t *tables) area(building int16) int { return int(t.City.Buildings[building].TotalArea) / 100 }

// cutSectors gives each building that can hold a victim to the nearest of some nodes.
func (t *tables) cutSectors() {
	c := t.City
	for _, middle := range c.Districts(1 + len(c.Buildings)/sectorSize) {
		t.sectors = append(t.sectors, sector{middle: middle})
	}
	for b, door := range c.Doorstep {
		best := 0
		for i := range t.sectors {
			if c.CostsFrom(t.sectors[i].middle)[door] < c.CostsFrom(t.sectors[best].middle)[door] {
				best = i
			}
		}
		if s := &t.sectors[best]; c.Buildings[b].Use == city.Ordinary && c.CostsFrom(s.middle)[door] != city.Unreachable && c.HasDoor(int16(b)) {
			s.buildings = append(s.buildings, int16(b))
		}
	}
}

// findLookouts keeps each building itself, and the places that see it with most others.
func (t *tables) findLookouts() {
	c := t.City
	seenFrom := make([][]city.Ref, len(c.Buildings))
	for sort, n := range [...]int{city.AtNode: len(c.Nodes), city.InBuilding: len(c.Buildings)} {
		for i := range n {
			place := city.Ref{Sort: city.Sort(sort), Index: int16(i)}
			for _, b := range c.Around(place).Buildings {
				seenFrom[b] = append(seenFrom[b], place)
			}
		}
	}
	for i := range t.sectors {
		s := &t.sectors[i]
		for _, b := range s.buildings {
			places := seenFrom[b]
			slices.SortStableFunc(places, func(p, q city.Ref) int { return cmp.Compare(len(c.Around(q).Buildings), len(c.Around(p).Buildings)) })
			for _, place := range append(places[:min(len(places), lookoutsEach)], city.BuildingRef(b)) {
				if !slices.Contains(s.lookouts, place) {
					s.lookouts = append(s.lookouts, place)
				}
			}
		}
	}
}

func (t *tables) findExposures() {
	c := t.City
	t.exposures, t.onward = make([][]exposure, len(c.Buildings)), make([]int, len(c.Buildings))
	for b := range int16(len(c.Buildings)) {
		t.model.Heating(b, fullBlaze, func(other int16, degrees float32) {
			chance := int(min(degrees*float32(chancePerDegree), 100))
			if chance >= leastChance && c.Buildings[other].Use == city.Ordinary {
				t.exposures[b] = append(t.exposures[b], exposure{other, int16(chance)})
				t.onward[b] += chance * t.area(other) / 100
			}
		})
	}
}

func (t *tables) findStands() {
	c := t.City
	t.stands = make([][]city.Ref, len(c.Buildings))
	for b := range int16(len(c.Buildings)) {
		for _, node := range c.Buildings[b].Stands {
			t.stands[b] = append(t.stands[b], city.NodeRef(node))
		}
		for other := range c.Vicinity(b).All {
			if c.Sites[b].Within(c.Sites[other], city.HoseRange) {
				t.stands[b] = append(t.stands[b], city.BuildingRef(other))
			}
		}
	}
}
