package expert

import (
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

const (
	// How far a car gets in a cycle, with its halts.
	freeMetresPerCycle = 210
	jamsMetresPerCycle = 170
	// A platoon asks for the police when it is cut off from its work, or has met askAfter
	// blockades on one trip. It then waits askEvery cycles before it asks again.
	askAfter = 12
	askEvery = 10
	// retryAfter is the cycles that it spends nearby before it tries a blockade again.
	retryAfter = 2
	// waitForPolice is how long it stays at a blockade that the police have come to.
	waitForPolice = 3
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

// mayGoTo reports whether roads lead to a place, and nothing speaks against going there.
func (p *planner) mayGoTo(place city.Ref) bool {
	return p.costs[p.nodeOf(place)] != city.Unreachable && !p.avoids(place) && (place.Sort != city.InBuilding || p.canEnter(place.Index))
}

// fading returns a cost that falls evenly to nothing by a cycle.
func (p *planner) fading(cost, gone int) int { return cost * max(gone-p.now, 0) / gone }

// goTo drives to a place and rests there. A platoon that is cut off from it waits for the
// police off the road, since a queue at the blockade would keep them away too.
func (p *planner) goTo(place city.Ref) act.Action {
	if place == p.Self.Spot.Place {
		p.Setbacks = 0
		return act.Action{}
	}
	if p.Cycle < p.BackUntil {
		return p.stayAt(p.wayBack())
	}
	if p.Self.Kind == city.PoliceForce {
		return act.Move.On(place)
	}
	if p.policeAtHand && p.atBlockade() {
		// The force is asked to lead the way.
		p.enqueue(message{Speech: act.Speech{Channel: act.Say, Kind: radio.GoTo, Subject: place}, Audience: police}, 0)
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
			return p.stayAt(p.wayBack())
		}
	}
	return act.Move.On(place)
}

// wayBack returns where the agent came from, which the opposite lanes lead back to.
func (p *planner) wayBack() city.Ref {
	if p.Origin.Sort == city.InBuilding && !p.canEnter(p.Origin.Index) {
		return city.NodeRef(p.nodeOf(p.Origin))
	}
	return p.Origin
}

// atBlockade reports whether a blockade has just stopped the agent, and is still there.
func (p *planner) atBlockade() bool {
	here := p.Self.Spot.Place
	return here.Sort == city.OnRoad && p.Closure(here.Index) != city.Open && p.now < int(p.BlockedAt)+waitForPolice
}

func (p *planner) stayAt(place city.Ref) act.Action {
	if place == p.Self.Spot.Place {
		return act.Action{}
	}
	return act.Move.On(place)
}

// askForPolice leaves the radio to those with work to do, unless the agent has long been stuck.
func (p *planner) askForPolice(goal city.Ref) {
	searching := p.self().State == free && !p.Carrying() && !p.IsLiaison
	if p.Cycle < p.AskAt || searching && int(p.Setbacks) < askAfter {
		return
	}
	p.AskAt, p.Setbacks = int16(p.now+askEvery), 0
	p.report(radio.Clear, p.Self.Spot.Place)
	if !searching {
		p.report(radio.GoTo, goal)
	}
}
