package rescue

import (
	"math/bits"

	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/mind"
)

// firstDistantSight is the first cycle in which fires show from afar.
const firstDistantSight = 6

// perceive tells each agent what it sees and hears for the coming cycle. It is the
// only way by which the world reaches a mind.
func (e *env) perceive() {
	e.crowd.file(e.humans)
	centres, rest := e.splitSpeech()
	for i := range e.agents {
		if !e.alive(i) {
			continue
		}
		a, heard := &e.agents[i], e.listen(i, centres, rest)
		if a.Self.Centre {
			self := e.centreBody(i)
			a.Wake(e.cycle+1, &self, e.City.Middle(self.Spot.Place))
		} else {
			a.Wake(e.cycle+1, &e.humans[i].Person, e.humans[i].At)
		}
		for _, u := range heard {
			if a.Hear(&u.Heard); u.Subject.Sort == city.InBuilding && e.litAt[u.Subject.Index] > 0 {
				a.doubt(u.Subject.Index)
			}
		}
		e.seeDistantFires(a)
		e.seeClose(a)
		a.Settle()
	}
}

func (e *env) centreBody(agent int) mind.Person {
	return mind.Person{Badge: e.badges[agent], Human: city.None, Spot: city.Spot{Place: e.body(agent)}, Carrier: city.None, Passenger: city.None}
}

func (a *agent) doubt(building int16) { a.stale[building>>6] |= 1 << (building & 63) }

// noteFires starts the clocks of new fires, and marks all changes as unseen.
func (e *env) noteFires() {
	for _, building := range e.fire.Changed {
		if e.litAt[building] == 0 && e.fire.Fieryness[building].Alight() {
			e.litAt[building] = max(e.cycle, 1)
		}
		for i := 0; e.litAt[building] > 0 && i < len(e.agents); i++ {
			e.agents[i].doubt(building)
		}
	}
}

// showsFromAfar is the proposal's rule: a fire is seen within K times its age.
func (e *env) showsFromAfar(building int, from city.Point) bool {
	if e.litAt[building] == 0 || e.cycle+1 < firstDistantSight {
		return false
	}
	reach := e.FireSight * float64(e.cycle+1-e.litAt[building])
	return float64(from.SquaredDistance(e.City.Buildings[building].At)) <= reach*reach
}

func (e *env) seeDistantFires(a *agent) {
	for word, stale := range a.stale {
		for ; stale != 0; stale &= stale - 1 {
			if building := word<<6 + bits.TrailingZeros64(stale); e.showsFromAfar(building, a.At) {
				a.SeeFire(int16(building), e.fire.Fieryness[building])
				a.stale[word] &^= stale & -stale
			}
		}
	}
}

// sees reports whether a place in the agent's Surroundings is in close sight. Only
// from a road does that depend on just where it stands.
func (a *agent) sees(point *city.Point) bool {
	return a.Self.Spot.Place.Sort != city.OnRoad || a.At.Within(*point, city.SightRange)
}

func (e *env) seeClose(a *agent) {
	around := e.City.Around(a.Self.Spot.Place)
	for _, building := range around.Buildings {
		if a.sees(&e.City.Buildings[building].At) {
			a.SeeBuilding(building, e.fire.Fieryness[building])
		}
	}
	for _, road := range around.Roads {
		if a.sees(&e.City.Roads[road].Middle) {
			a.SeeRoad(road, e.closures[road], e.blocks[road])
		}
	}
	var blurred mind.Person
	for _, human := range e.humansAround(a.At) {
		a.SeePerson(e.appearance(a, human, &blurred))
	}
}

// appearance is a human as an agent sees it. It may use the space given.
func (e *env) appearance(a *agent, human int16, space *mind.Person) *mind.Person {
	p := &e.humans[human].Person
	if !e.rounding || human == a.Self.Human {
		return p
	}
	*space = *p
	// The living never look dead.
	space.HP, space.Damage = max((p.HP+500)/1000*1000, min(p.HP, 1)), (p.Damage+5)/10*10
	return space
}

// crowd files the humans under the cells of a grid that wraps around, so that its
// size does not depend on the map.
type crowd struct {
	// first and next chain the humans of a cell, each as its index plus one.
	first [crowdSide * crowdSide]int16
	next  []int16
}

// A cell is 32.768 m wide, so sight spans at most two each way.
const crowdSide, crowdShift = 32, 15

func crowdCell(column, row int32) int32 { return row&(crowdSide-1)*crowdSide + column&(crowdSide-1) }

func (c *crowd) file(humans []human) {
	clear(c.first[:])
	for i := len(humans) - 1; i >= 0; i-- {
		at := humans[i].At
		first := &c.first[crowdCell(at.X>>crowdShift, at.Y>>crowdShift)]
		c.next[i], *first = *first, int16(i+1)
	}
}

// humansAround lists the humans in close sight of a point, until the next call.
func (e *env) humansAround(p city.Point) []int16 {
	found, n := e.indices[:len(e.humans)], 0
	for row := (p.Y - city.SightRange) >> crowdShift; row <= (p.Y+city.SightRange)>>crowdShift; row++ {
		for column := (p.X - city.SightRange) >> crowdShift; column <= (p.X+city.SightRange)>>crowdShift; column++ {
			for link := e.crowd.first[crowdCell(column, row)]; link != 0; link = e.crowd.next[link-1] {
				if found[n] = link - 1; p.Within(e.humans[link-1].At, city.SightRange) {
					n++
				}
			}
		}
	}
	return found[:n]
}
