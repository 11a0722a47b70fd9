package expert

import (
	"math"
	"slices"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

const (
	// How far a car gets in a cycle, with its halts.
	freeMetresPerCycle = 210
	jamsMetresPerCycle = 170
	// A platoon asks for the police when it is cut off, or has met askAfter blockades on one trip.
	askAfter = 10
	// retryAfter is the cycles that it spends nearby before it tries a blockade again.
	retryAfter        = 2
	waitForPolice     = 3
	askEvery          = 6
	searcherAsksAfter = 10
	// A car that is held up holdupsBeforeDetour times avoids that lane for plugCycles.
	holdupsBeforeDetour  = 2
	holdupsBeforeBacking = 3
	backingCycles        = 3
	plugCycles           = 12
	// careCycles is the life expectancy under which a hurt platoon leaves its work for a refuge.
	careCycles = 200
	// refugeCutOff is the metres that a blockade adds to the way to a refuge.
	refugeCutOff = 1500
)

// roadState is what an agent has found out about a road. The Belief forgets closed roads after a
// while, and does not tell open ones from unknown ones.
type roadState uint8

const (
	unknown roadState = iota
	knownOpen
	foundClosed
)

// nodeOf returns a node by which a place is reached.
func (p *planner) nodeOf(place city.Ref) int16 {
	switch place.Sort {
	case city.InBuilding:
		return p.City.Doorstep[place.Index]
	case city.OnRoad:
		return p.City.Roads[place.Index].Ends[city.Head]
	default:
		return place.Index
	}
}

func (p *planner) metresTo(place city.Ref) int { return p.tables.metres(p.costs[p.nodeOf(place)]) }

func (p *planner) metresPerCycle() int {
	if p.Jams {
		return jamsMetresPerCycle
	}
	return freeMetresPerCycle
}

func (p *planner) driveCycles(metres int) int { return 1 + metres/p.metresPerCycle() }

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

// hasBeenAt reports whether the agent knows of an open road to a node.
func (p *planner) hasBeenAt(node int16) bool {
	for _, link := range p.City.Links(node) {
		if p.roads[link.Road] == knownOpen {
			return true
		}
	}
	return false
}

func (p *planner) avoids(place city.Ref) bool { return place == p.Avoided && p.Cycle < p.PlugsClear }

func (p *planner) needsCare() bool {
	return p.hasRefuge() && (int(p.Self.Damage)*careCycles > int(p.Self.HP) || p.Self.Damage > 0 && p.InRefuge())
}

// toRefuge goes to the nearest refuge, and unloads there.
func (p *planner) toRefuge() act.Action {
	p.self().State, p.self().Job = free, city.None
	if p.Carrying() && (p.InRefuge() || !p.hasRefuge()) {
		return act.Action{Command: act.Unload}
	}
	if road, found := p.blockadeInTheWay(); found {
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

func (p *planner) blockadeInTheWay() (road int16, found bool) {
	if p.Self.Kind != city.PoliceForce {
		return 0, false
	}
	return p.roadToClear()
}

// goTo drives to a place and rests there. A platoon that is cut off from it waits for the
// police off the road, since a queue at the blockade would keep them away too.
func (p *planner) goTo(place city.Ref) act.Action {
	if place == p.Self.Spot.Place {
		p.Setbacks = 0
		return act.Action{}
	}
	if p.Cycle < p.BackUntil {
		return p.stayAt(p.shelter())
	}
	if p.Self.Kind == city.PoliceForce {
		return act.Move.On(place)
	}
	if p.policeAtHand && p.atBlockade() {
		p.post(letter{Speech: act.Speech{Channel: act.Say, Kind: radio.GoTo, Subject: place}, Audience: police}, 0)
		return act.Action{}
	}
	if p.ReachesPlace(place) {
		return act.Move.On(place)
	}
	if p.Blocked() {
		p.askForPolice(place)
		p.RetryAt = int16(p.now + retryAfter)
	}
	if p.Cycle < p.RetryAt {
		if shelter, found := p.nearbyBuilding(p.canEnter); found {
			return p.stayAt(shelter)
		}
		if p.Jams {
			return p.stayAt(p.shelter())
		}
	}
	return act.Move.On(place)
}

// shelter returns where the agent came from, which the opposite lanes lead back to.
func (p *planner) shelter() city.Ref {
	if p.Origin.Sort == city.InBuilding && !p.canEnter(p.Origin.Index) {
		return city.NodeRef(p.nodeOf(p.Origin))
	}
	return p.Origin
}

// atBlockade reports whether a blockade has stopped the agent, and is still there.
func (p *planner) atBlockade() bool {
	here := p.Self.Spot.Place
	return here.Sort == city.OnRoad && p.Closure(here.Index) != city.Open && p.Blockades.Find(here.Index).Seen == p.Cycle && p.now < int(p.BlockedAt)+waitForPolice
}

func (p *planner) stayAt(place city.Ref) act.Action {
	if place == p.Self.Spot.Place {
		return act.Action{}
	}
	return act.Move.On(place)
}

// nearbyBuilding returns a safe building close by, if possible one that is still to be searched.
func (p *planner) nearbyBuilding(suits func(building int16) bool) (place city.Ref, found bool) {
	const closeBy = 16
	buildings := p.City.From(p.NearestNode()).Buildings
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

// askForPolice leaves the radio to those with work to do, unless the agent has long been stuck.
func (p *planner) askForPolice(goal city.Ref) {
	searching := p.self().State == free && !p.Carrying() && !p.IsLiaison
	if p.Cycle < p.AskAt || searching && int(p.Setbacks) < searcherAsksAfter {
		return
	}
	p.AskAt, p.Setbacks = int16(p.now+askEvery), 0
	p.report(radio.Clear, p.Self.Spot.Place)
	if !searching {
		p.report(radio.GoTo, goal)
	}
}

// reviewMove learns from the roads in sight, and from how far the last move got.
func (p *planner) reviewMove() {
	here, passed := p.Self.Spot.Place, 0
	if p.Last == act.Move.On(p.Goal) && p.Decided == p.Cycle-1 {
		for i, link := range p.route {
			if here == city.RoadRef(link.Road) {
				passed = i
				break
			}
			if here == city.NodeRef(link.To) || here.Sort == city.InBuilding && here == p.Goal {
				passed = i + 1
			}
		}
	}
	for _, link := range p.route[:passed] {
		p.roads[link.Road] = knownOpen
	}
	for road, block := range p.RoadsInSight {
		p.roads[road] = knownOpen
		if p.City.Roads[road].Closure(block) != city.Open {
			p.roads[road] = foundClosed
		}
	}
	if p.Refusal() == act.NotBlocked && here.Sort == city.OnRoad {
		p.roads[here.Index] = knownOpen
	}
	if p.Last.Command == act.Move {
		p.Detoured = p.Last.Target != p.Goal
	}
	if p.Last.Command == act.Move && here == p.Last.Target && p.Cycle >= p.RetryAt {
		p.Setbacks = 0
	}
	if here.Sort == city.InBuilding || p.Origin.Sort == city.Nothing {
		p.Origin = here
	}
	if p.Self.Kind != city.PoliceForce && p.Blocked() {
		p.Setbacks, p.BlockedAt = p.Setbacks+1, p.Cycle
		if int(p.Setbacks) >= askAfter {
			p.askForPolice(p.Destination)
		}
	}
	p.noteHoldup(p.route[passed:])
}

// noteHoldup takes the lanes ahead to be plugged when a standing car has stopped several moves.
func (p *planner) noteHoldup(ahead []city.Link) {
	if p.Refusal() != act.Jammed {
		p.Holdups = 0
		return
	}
	p.Holdups++
	if int(p.Holdups) >= holdupsBeforeDetour {
		p.Plugs, p.PlugsClear = [2]city.Link{}, int16(p.now+plugCycles)
		copy(p.Plugs[:], ahead)
	}
	if int(p.Holdups) > holdupsBeforeDetour {
		p.Avoided = p.Destination
	}
	patience := holdupsBeforeBacking
	if p.Self.Kind == city.PoliceForce {
		patience *= 2
	}
	if int(p.Holdups)%patience == 0 && p.Cycle >= p.BackUntil {
		p.BackUntil = int16(p.now + backingCycles)
	}
}
