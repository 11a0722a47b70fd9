package expert

import (
	"cmp"
	"math"
	"slices"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// What a searcher weighs, in metres of driving.
const (
	// homePull is the percent for which a sector's distance from home counts.
	homePull = 150
	// These are for each building in sight of a lookout. Only wooden ones are likely to bury anyone.
	perWooden     = 100
	perOther      = 50
	perCry        = 30
	mostCries     = 3
	lookoutCutOff = 500
	sameLookout   = 40
)

const (
	// skipCycles is how long a sector is left when the rest of it is out of reach.
	skipCycles = 15
	// secondLookEnds is the cycle from which others' sectors are not searched again.
	secondLookEnds = 160
)

// progress is what an agent knows of the search of a sector.
type progress struct {
	// Searched says that someone has been through it, and Seen that the agent has itself.
	Searched, Seen bool
	// SkipUntil is when to try again, if what is left of it is out of reach.
	SkipUntil int16
}

// chooseHome gives each platoon in turn the nearest share of the city that is left. Every
// kind covers all of the city, since any may be kept busy.
func (p *planner) chooseHome() (home int16) {
	var room [city.MaxPlatoons]int16
	left, nodes := append(room[:0], p.tables.homes...), p.City.Nodes
	for _, m := range p.mates[:p.Self.Slot+1] {
		home = slices.MinFunc(left, func(a, b int16) int {
			return cmp.Compare(m.At.SquaredDistance(nodes[a].At), m.At.SquaredDistance(nodes[b].At))
		})
		i := slices.Index(left, home)
		left = slices.Delete(left, i, i+1)
	}
	return home
}

// searchOrPark is what a platoon does when it has no work: it searches, or else waits out of the way.
func (p *planner) searchOrPark() act.Action {
	if p.Self.Damage > 0 && p.hasRefuge() {
		return p.toRefuge()
	}
	if lookout, found := p.nextLookout(); found {
		return p.goTo(lookout)
	}
	return p.park()
}

// nextLookout returns the next place from which to look for victims.
func (p *planner) nextLookout() (city.Ref, bool) {
	const tries, rethinkEvery = 4, 4
	if !p.hasRefuge() || p.Civilians == 0 || p.Team[city.AmbulanceTeam] == 0 {
		return city.Ref{}, false
	}
	if p.Sector != city.None && (p.sectorIsDone(p.Sector) || p.sectors[p.Sector].Searched && p.now%rethinkEvery == 0) {
		p.Sector = city.None
	}
	for range tries {
		if p.Sector == city.None {
			p.Sector = p.chooseSector()
		}
		if p.Sector == city.None {
			break
		}
		if place, found := p.lookoutIn(&p.tables.sectors[p.Sector]); found {
			return place, true
		}
		p.sectors[p.Sector].SkipUntil, p.Sector = int16(p.now+skipCycles), city.None
	}
	return city.Ref{}, false
}

// lookoutIn leaves the places behind blockades to the police.
func (p *planner) lookoutIn(s *sector) (best city.Ref, found bool) {
	least := math.MaxInt
	for _, place := range s.lookouts {
		gain := p.gainAt(place)
		if gain == 0 || !p.mayGoTo(place) {
			continue
		}
		cost := p.metresTo(place) - gain
		if !p.ReachesPlace(place) {
			if p.Self.Kind != city.PoliceForce {
				continue
			}
			cost += lookoutCutOff
		}
		if place == p.Goal {
			cost -= sameLookout
		}
		if cost < least {
			best, least = place, cost
		}
	}
	return best, least != math.MaxInt
}

// gainAt is the worth of the buildings that are left to search in sight of a place.
func (p *planner) gainAt(place city.Ref) (gain int) {
	for _, b := range p.City.Around(place).Buildings {
		switch cries := perCry * min(int(p.Cries()[b]), mostCries); {
		case p.HasSearched(b):
		case p.City.Buildings[b].Material == city.Wood:
			gain += perWooden + cries
		default:
			gain += perOther + cries
		}
	}
	return gain
}

// sectorIsDone reports whether the agent has seen all of a sector, and says so if that is news.
func (p *planner) sectorIsDone(index int16) bool {
	s, buildings := &p.sectors[index], p.tables.sectors[index].buildings
	if !s.Seen && !slices.ContainsFunc(buildings, func(b int16) bool { return !p.HasSearched(b) }) {
		if !s.Searched && len(buildings) > 0 {
			p.report(radio.NobodyBuried, city.NodeRef(p.tables.sectors[index].middle))
		}
		s.Searched, s.Seen = true, true
	}
	return s.Seen
}

func (p *planner) hearOfSector(middle int16) {
	for i := range p.sectors {
		if p.tables.sectors[i].middle == middle {
			p.sectors[i].Searched = true
		}
	}
}

// chooseSector prefers the sectors that nobody has searched. After them it goes over the
// others' again, since news gets lost.
func (p *planner) chooseSector() int16 {
	const secondLook = 1 << 20
	best, least, fromHome := int16(city.None), math.MaxInt, p.City.CostsFrom(p.Home)
	for i := range int16(len(p.sectors)) {
		s := &p.tables.sectors[i]
		if p.costs[s.middle] == city.Unreachable || p.Cycle < p.sectors[i].SkipUntil || p.sectorIsDone(i) {
			continue
		}
		cost := p.tables.metres(p.costs[s.middle])
		if p.Self.Kind != city.AmbulanceTeam {
			cost += homePull * p.tables.metres(fromHome[s.middle]) / 100
		}
		if p.sectors[i].Searched {
			if p.now > secondLookEnds {
				continue
			}
			cost += secondLook
		}
		if cost < least && (p.Self.Kind == city.PoliceForce || slices.ContainsFunc(s.buildings, p.canSearch)) {
			best, least = i, cost
		}
	}
	return best
}

func (p *planner) canSearch(building int16) bool {
	return !p.HasSearched(building) && p.Reaches(p.City.Doorstep[building])
}
