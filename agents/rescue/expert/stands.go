package expert

import (
	"math"

	"hamelin/envs/rescue/city"
)

// What a brigade weighs in choosing a stand, in metres of driving.
const (
	// perFireInRange is for each fire that could be hosed from there.
	perFireInRange = 80
	// standDistance is the percent for which its distance from the fire counts.
	standDistance = 230
	standCutOff   = 1100
	sameStand     = 55
	// untriedStand is for one to which no road is known to be open.
	untriedStand = 46
	// onlyLane is for standing where others cannot pass, and indoors for the halt at a door.
	onlyLane = 270
	indoors  = 30
)

// chooseStand picks a place from which to hose a fire, and those around it afterwards.
func (p *planner) chooseStand(b *blaze) (best city.Ref, found bool) {
	least := math.MaxInt
	for _, stand := range p.tables.stands[b.building] {
		if !p.mayGoTo(stand) {
			continue
		}
		if cost := p.standCost(stand, b); cost < least {
			best, least = stand, cost
		}
	}
	return best, least != math.MaxInt
}

func (p *planner) standCost(stand city.Ref, b *blaze) int {
	at := p.City.Middle(stand)
	cost := p.metresTo(stand) + standDistance*int(at.Distance(b.at))/100_000
	switch {
	case stand.Sort == city.InBuilding:
		cost += indoors
	case p.blocksLane(p.nodeOf(stand)):
		cost += onlyLane
	}
	if !p.ReachesPlace(stand) {
		cost += standCutOff
	}
	if !p.hasBeenAt(p.nodeOf(stand)) {
		cost += p.fading(untriedStand, rubbleCycles)
	}
	if stand == p.Goal {
		cost -= sameStand
	}
	for i := range p.blazes {
		if other := &p.blazes[i]; at.Within(other.at, city.HoseRange) {
			cost -= perFireInRange * min(other.worth, b.worth) / max(b.worth, 1)
		}
	}
	return cost
}

// blocksLane reports whether a car that stands at a node may hold up others.
func (p *planner) blocksLane(node int16) bool {
	for _, link := range p.City.Links(node) {
		if p.Jams && p.City.Roads[link.Road].Lanes[link.Toward] == 1 {
			return true
		}
	}
	return false
}

func (p *planner) canApproach(building int16) bool {
	for _, stand := range p.tables.stands[building] {
		if p.Reaches(p.nodeOf(stand)) {
			return true
		}
	}
	return false
}
