package expert

import (
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
)

// A car that has been held up for some moves in a row first avoids that lane, then its goal too,
// and then backs out of the queue, since the police may be waiting behind it.
const (
	holdupsBeforeDetour  = 2
	holdupsBeforeBacking = 3
	// These are the cycles for which it does so.
	jamCycles     = 12
	backingCycles = 3
)

// roadState is what an agent has found out about a road. The Belief forgets closed roads after a
// while, and does not tell open ones from unknown ones.
type roadState uint8

const (
	unknown roadState = iota
	knownOpen
	foundClosed
)

// hasBeenAt reports whether the agent knows of an open road to a node.
func (p *planner) hasBeenAt(node int16) bool {
	for _, link := range p.City.Links(node) {
		if p.roads[link.Road] == knownOpen {
			return true
		}
	}
	return false
}

// reviewMove learns from the roads in sight, and from how the last move went.
func (p *planner) reviewMove() {
	here, passed := p.Self.Spot.Place, p.roadsPassed()
	for _, link := range p.route[:passed] {
		p.roads[link.Road] = knownOpen
	}
	for road := range p.RoadsInSight {
		p.roads[road] = knownOpen
		if p.Closure(road) != city.Open {
			p.roads[road] = foundClosed
		}
	}
	if p.Refusal() == act.NotBlocked && here.Sort == city.OnRoad {
		p.roads[here.Index] = knownOpen
	}
	if here.Sort == city.InBuilding || p.Origin.Sort == city.Nothing {
		p.Origin = here
	}
	if p.Last.Command == act.Move {
		p.Detoured = p.Last.Target != p.Goal
		p.countSetbacks()
	}
	p.noteHoldup(p.route[passed:])
}

// roadsPassed counts the roads of the planned route that the agent has left behind.
func (p *planner) roadsPassed() (n int) {
	here := p.Self.Spot.Place
	switch {
	case p.Last != act.Move.On(p.Goal) || p.Decided != p.Cycle-1:
		return 0
	case here.Sort == city.InBuilding && here == p.Goal:
		return len(p.route)
	}
	for i, link := range p.route {
		if here == city.RoadRef(link.Road) {
			return i
		}
		if here == city.NodeRef(link.To) {
			n = i + 1
		}
	}
	return n
}

func (p *planner) countSetbacks() {
	if p.Self.Spot.Place == p.Last.Target && p.Cycle >= p.RetryAt {
		p.Setbacks = 0
	}
	if p.Self.Kind != city.PoliceForce && p.Blocked() {
		p.Setbacks, p.BlockedAt = p.Setbacks+1, p.Cycle
		if int(p.Setbacks) >= askAfter {
			p.askForPolice(p.Destination)
		}
	}
}

// noteHoldup takes the lanes ahead to be jammed when a standing car has stopped several moves.
func (p *planner) noteHoldup(ahead []city.Link) {
	if p.Refusal() != act.Jammed {
		p.Holdups = 0
		return
	}
	p.Holdups++
	if int(p.Holdups) >= holdupsBeforeDetour {
		p.JammedLanes, p.JammedUntil = [2]city.Link{}, int16(p.now+jamCycles)
		copy(p.JammedLanes[:], ahead)
	}
	if int(p.Holdups) > holdupsBeforeDetour {
		p.Avoided = p.Destination
	}
	holdupsPerTry := holdupsBeforeBacking
	if p.Self.Kind == city.PoliceForce {
		holdupsPerTry *= 2
	}
	if int(p.Holdups)%holdupsPerTry == 0 && p.Cycle >= p.BackUntil {
		p.BackUntil = int16(p.now + backingCycles)
		if tries := int(p.Holdups) / holdupsPerTry; tries > 1 {
			p.Origin = p.wayOut(tries)
		}
	}
}

// wayOut returns another place to back out to, when the way to the origin is jammed too. It
// takes the buildings around and the nodes behind the agent in turn.
func (p *planner) wayOut(tries int) city.Ref {
	const choices = 8
	here, buildings := p.Self.Spot.Place, p.City.Nearby(p.NearestNode())
	if tries%2 == 0 && len(buildings) > 0 {
		if b := buildings[(tries/2+int(p.Self.Slot))%min(choices, len(buildings))]; p.Reaches(p.City.Doorstep[b]) {
			return city.BuildingRef(b)
		}
	}
	behind := p.NearestNode()
	if here.Sort == city.OnRoad {
		road := &p.City.Roads[here.Index]
		behind = road.Ends[road.EndAt(p.JammedLanes[0].To).Other()]
	}
	links := p.City.Links(behind)
	if len(links) == 0 {
		return city.NodeRef(behind)
	}
	return city.NodeRef(links[tries/2%len(links)].To)
}

func (p *planner) avoids(place city.Ref) bool { return place == p.Avoided && p.Cycle < p.JammedUntil }
