package expert

import (
	"math"
	"slices"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
)

const (
	// careCycles is the life expectancy under which a hurt platoon leaves its work for a refuge.
	careCycles = 200
	// refugeCutOff is the metres that a blockade adds to the way to a refuge.
	refugeCutOff = 1500
)

func (p *planner) hasRefuge() bool { return len(p.City.Refuges) > 0 }

// canEnter reports whether a building is worth the risk of a burn. That is fatal in the end to
// a platoon that cannot get to a refuge.
func (p *planner) canEnter(building int16) bool {
	if p.refugeInReach {
		return !p.Fieryness(building).Alight()
	}
	return p.hasRefuge() && p.isSafe(building)
}

// isSafe reports whether no fire is near a building. The first fires take some cycles to show.
func (p *planner) isSafe(building int16) bool {
	const firesShow = 12
	return p.City.Buildings[building].Use != city.Ordinary || p.now >= firesShow && p.firesAround(building) == 0
}

// findsRefuge reports whether the agent can count on a way to a refuge.
func (p *planner) findsRefuge() bool {
	if p.Team[city.PoliceForce] > 0 {
		return p.hasRefuge()
	}
	return slices.ContainsFunc(p.City.Refuges, func(refuge int16) bool {
		return p.HasSearched(refuge) && p.ReachesPlace(city.BuildingRef(refuge))
	})
}

func (p *planner) needsCare() bool {
	return p.hasRefuge() && (int(p.Self.Damage)*careCycles > int(p.Self.HP) || p.Self.Damage > 0 && p.InRefuge())
}

// toRefuge goes to the nearest refuge, and unloads there.
func (p *planner) toRefuge() act.Action {
	p.self().State, p.self().Job = free, city.None
	if p.Carrying() && (p.InRefuge() || !p.hasRefuge()) {
		return act.Action{Command: act.Unload}
	}
	if road, found := p.roadToClear(); found && p.Self.Kind == city.PoliceForce {
		return act.Clear.On(city.RoadRef(road))
	}
	best, least := city.Ref{}, math.MaxInt
	for _, refuge := range p.City.Refuges {
		place := city.BuildingRef(refuge)
		cost := p.metresTo(place)
		if !p.ReachesPlace(place) {
			cost += refugeCutOff
		}
		if cost < least {
			best, least = place, cost
		}
	}
	return p.goTo(best)
}

// park waits indoors, where a car holds up nobody, if that is safe.
func (p *planner) park() act.Action {
	here := p.Self.Spot.Place
	indoors := here.Sort == city.InBuilding
	if indoors && p.hasRefuge() && p.isSafe(here.Index) {
		return act.Action{}
	}
	if shelter, found := p.nearbyBuilding(p.isSafe); found && p.Jams {
		return p.stayAt(shelter)
	}
	if indoors {
		return act.Move.On(city.NodeRef(p.NearestNode()))
	}
	return act.Action{}
}

// nearbyBuilding returns a building close by that suits, if possible one that is still to be searched.
func (p *planner) nearbyBuilding(suits func(building int16) bool) (place city.Ref, found bool) {
	const closeBy = 16
	buildings := p.City.Nearby(p.NearestNode())
	for _, b := range buildings[:min(closeBy, len(buildings))] {
		if !p.Reaches(p.City.Doorstep[b]) || !p.hasRefuge() || !suits(b) || p.avoids(city.BuildingRef(b)) {
			continue
		}
		if !p.HasSearched(b) {
			return city.BuildingRef(b), true
		}
		if !found || p.isAt(b) {
			place, found = city.BuildingRef(b), true
		}
	}
	return place, found
}
