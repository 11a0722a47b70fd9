package expert

import (
	"math"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// quickClearing is the most cycles that a force spends on a road that is not in its way.
const quickClearing = 3

func (p *planner) policeAction() act.Action {
	if road, found := p.roadToClear(); found {
		return act.Clear.On(city.RoadRef(road))
	}
	p.reviewErrands()
	if p.onLiaisonDuty() {
		return p.toHub()
	}
	if e := p.chooseErrand(); e != nil {
		if e.Place != p.Errand {
			p.announce(radio.WillGoTo, e.Place, pressing)
		}
		p.Errand = e.Place
		return p.goTo(e.Place)
	}
	p.Errand = city.Ref{}
	// Roads that nobody has checked come before a second look for victims.
	lookout, searching := p.nextLookout()
	if searching && !p.sectors[p.Sector].Searched {
		return p.goTo(lookout)
	}
	if road, found := p.roadToCheck(); found {
		return p.goTo(city.RoadRef(road))
	}
	return p.searchOrPark()
}

// roadToClear returns a closed road within reach that is worth the time.
func (p *planner) roadToClear() (road int16, found bool) {
	here := p.Self.Spot.Place
	for i := range p.Blockades.All {
		b := &p.Blockades.All[i]
		if !p.City.Beside(here, b.Index) {
			continue
		}
		// A queue may keep the force too far back to see the blockade.
		queued := p.Refusal() == act.Jammed || p.Last == act.Clear.On(city.RoadRef(b.Index)) && p.Refusal() == act.Accepted
		if (b.Seen == p.Cycle || queued) && (here.Sort == city.OnRoad || int(b.Work) <= quickClearing || b.Reported > 0) {
			return b.Index, true
		}
	}
	if here.Sort == city.OnRoad && p.Refusal() == act.Jammed && p.roads[here.Index] != knownOpen {
		return here.Index, true
	}
	return 0, false
}

// planOpening lists the first errands: the ways to the refuges, and to one brigade each.
func (p *planner) planOpening() {
	for _, refuge := range p.City.Refuges {
		p.addErrand(city.BuildingRef(refuge), toRefuge)
	}
	if start, found := p.partner(); found {
		p.addErrand(city.NodeRef(p.nodeOf(start.Place)), toBrigade)
	}
}

// partner pairs the forces with the brigades, nearest first, and returns where the agent's began.
func (p *planner) partner() (start city.Spot, found bool) {
	var brigadePaired, forcePaired [city.MaxPlatoons]bool
	starts := p.startsOf(city.FireBrigade)
	for range min(len(starts), len(p.mates)) {
		force, brigade, least := 0, 0, int64(math.MaxInt64)
		for b, start := range starts {
			at := p.City.Locate(start)
			for f := 0; f < len(p.mates) && !brigadePaired[b]; f++ {
				if distance := p.mates[f].At.SquaredDistance(at); !forcePaired[f] && distance < least {
					force, brigade, least = f, b, distance
				}
			}
		}
		if force == int(p.Self.Slot) {
			return starts[brigade], true
		}
		brigadePaired[brigade], forcePaired[force] = true, true
	}
	return start, false
}

// roadToCheck returns a road near the agent's home that it does not know to be open.
func (p *planner) roadToCheck() (road int16, found bool) {
	if p.Goal.Sort == city.OnRoad && p.roads[p.Goal.Index] != knownOpen && p.Goal != p.Self.Spot.Place && !p.avoids(p.Goal) {
		return p.Goal.Index, true
	}
	least, fromHome := math.MaxInt, p.City.CostsFrom(p.Home)
	for i, state := range p.roads {
		if state == knownOpen {
			continue
		}
		node := p.City.Roads[i].Ends[city.Head]
		cost := int(p.costs[node]) + int(fromHome[node])
		if place := city.RoadRef(int16(i)); cost < least && p.costs[node] != city.Unreachable && place != p.Self.Spot.Place && !p.avoids(place) {
			road, least = int16(i), cost
		}
	}
	return road, least != math.MaxInt
}
