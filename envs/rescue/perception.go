package rescue

import (
	"math/bits"

	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
)

// firstDistantSight is the first cycle in which fires show from afar.
const firstDistantSight = 6

// perceive tells each agent what it sees and hears for the coming cycle. It is the
// only way by which the world reaches a belief.
func (e *env) perceive() {
	e.revision++
	e.grid.fill(e.humans)
	e.sortSpeech()
	for i := range e.starts {
		if h := &e.humans[i]; h.HP > 0 && e.agents[i].Cycle <= e.cycle {
			// One look around serves all the platoons on the spot.
			for _, other := range e.lookAround(h.Spot.Place, h.At) {
				if o := &e.humans[other]; o.Kind != city.Civilian && o.Spot == h.Spot && o.HP > 0 {
					e.updateBelief(int(other), &o.Person, o.At)
				}
			}
		}
	}
	for i := e.first[CentreRole]; i < len(e.agents); i++ {
		self := e.centreBody(i)
		at := e.City.Middle(self.Spot.Place)
		e.lookAround(self.Spot.Place, at)
		e.updateBelief(i, &self, at)
	}
}

// sight is what can be seen from a spot.
type sight struct {
	city.Surroundings
	crowd belief.Crowd
	// tooFar holds the fires that have been found not to show from here.
	tooFar city.Set
	// room holds the Surroundings of a spot on a road.
	room city.Surroundings
}

// lookAround fills e.sight, and returns the humans in it.
func (e *env) lookAround(place city.Ref, at city.Point) []int16 {
	s, humans := &e.sight, e.humansAround(at)
	s.Surroundings = e.City.InSight(place, at, &s.room)
	s.crowd.Clear()
	clear(s.tooFar)
	var blurred belief.Person
	for _, human := range humans {
		s.crowd.Add(e.City, e.appearance(city.None, human, &blurred))
	}
	return humans
}

// updateBelief gives an agent what it hears, the distant fires, and e.sight.
func (e *env) updateBelief(agent int, self *belief.Person, at city.Point) {
	a, heard := &e.agents[agent], e.listen(agent)
	a.BeginCycle(e.cycle+1, self, at)
	for _, u := range heard {
		a.Hear(&u.Heard)
		if u.Subject.Sort == city.InBuilding && e.litAt[u.Subject.Index] > 0 {
			a.stale.Add(u.Subject.Index)
		}
	}
	e.seeDistantFires(a)
	for _, building := range e.sight.Buildings {
		a.SeeBuilding(building, e.fire.Fieryness[building])
	}
	for _, road := range e.sight.Roads {
		a.SeeRoad(road, e.closures[road], e.blocks[road])
	}
	a.SeeCrowd(&e.sight.crowd)
	a.EndCycle()
}

func (e *env) centreBody(agent int) belief.Person {
	return belief.Person{AgentID: e.ids[agent], Human: city.None, Spot: city.Spot{Place: e.body(agent)}, Carrier: city.None, Passenger: city.None}
}

// noteFires starts the clocks of new fires, and marks all changes as unseen.
func (e *env) noteFires() {
	for _, building := range e.fire.Changed {
		if e.litAt[building] == 0 && e.fire.Fieryness[building].Alight() {
			e.litAt[building] = max(e.cycle, 1)
			e.lit.Add(building)
		}
		for i := 0; e.litAt[building] > 0 && i < len(e.agents); i++ {
			e.agents[i].stale.Add(building)
		}
	}
}

// showingFromAfar is the proposal's rule: a building that has burned is seen within K times
// its fire's age. It takes one word of a set of such buildings, and keeps those that show.
func (e *env) showingFromAfar(word int, buildings uint64, from city.Point) (showing uint64) {
	if e.cycle+1 < firstDistantSight {
		return 0
	}
	sites, litAt, now, k := e.City.Sites[word<<6:], e.litAt[word<<6:], e.cycle+1, e.FireSight
	for ; buildings != 0; buildings &= buildings - 1 {
		i := bits.TrailingZeros64(buildings)
		reach := k * float64(now-litAt[i])
		// This form compiles to no branch, which would be hard to predict.
		var shows uint64
		if float64(from.SquaredDistance(sites[i])) <= reach*reach {
			shows = 1
		}
		showing |= shows << (i & 63)
	}
	return showing
}

func (e *env) seeDistantFires(a *agent) {
	for word, stale := range a.stale {
		stale &^= e.sight.tooFar[word]
		if stale == 0 {
			continue
		}
		showing := e.showingFromAfar(word, stale, a.At)
		e.sight.tooFar[word] |= stale &^ showing
		a.stale[word] &^= showing
		for ; showing != 0; showing &= showing - 1 {
			building := int16(word<<6 + bits.TrailingZeros64(showing))
			a.SeeFire(building, e.fire.Fieryness[building])
		}
	}
}

// appearance is a human as another, or itself, sees it. It may use the space given.
func (e *env) appearance(viewer, human int16, space *belief.Person) *belief.Person {
	p := &e.humans[human].Person
	if !e.rounding || human == viewer {
		return p
	}
	*space = *p
	// The living never look dead.
	space.HP, space.Damage = max((p.HP+500)/1000*1000, min(p.HP, 1)), (p.Damage+5)/10*10
	return space
}
