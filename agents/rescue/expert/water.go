package expert

import (
	"math"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

const (
	// topUpBelow is the percent of a tank under which a brigade with no fire to fight refills.
	topUpBelow = 45
	// A brigade leaves the water with enoughLitres, and litresPerDrive more for each further cycle
	// that it has to drive. Once at the fires, it drives on with leastPerDrive for each.
	enoughLitres   = 10000
	litresPerDrive = 1000
	leastPerDrive  = 1000
	// It always goes to a cluster of up to smallCluster fires that it could end with spareLitres left.
	spareLitres  = 2000
	smallCluster = 3
	// sourceCutOff is the cycles that a blockade adds to the way to water.
	sourceCutOff = 13
)

// isWorthTheDrive reports whether a brigade has the water to turn to a fire now, and not refill first.
func (p *planner) isWorthTheDrive(b *blaze) bool {
	water := int(p.Self.Water)
	switch {
	case p.At.Within(b.at, city.HoseRange) || p.Self.Water == p.Tank:
		return true
	case p.firesAround(b.building) <= smallCluster && water >= b.litres+spareLitres:
		return true
	case p.Refilling:
		return water >= enoughLitres+(b.cycles-1)*litresPerDrive
	default:
		return water > (b.cycles-1)*leastPerDrive
	}
}

// waterSource returns the refuge or hydrant that would have the tank back soonest.
func (p *planner) waterSource() (best city.Ref, found bool) {
	if here := p.Self.Spot.Place; p.RefillAt(here) > 0 && p.Refilling && p.Last.Command == act.Rest {
		return here, true
	}
	least := math.MaxInt
	consider := func(place city.Ref, litres int32) {
		if litres == 0 || p.costs[p.nodeOf(place)] == city.Unreachable || p.avoids(place) {
			return
		}
		cycles := int((p.Tank - p.Self.Water) / litres)
		if !p.ReachesPlace(place) {
			cycles += sourceCutOff
		}
		if cost := cycles*p.metresPerCycle() + 2*p.metresTo(place); cost < least {
			best, least = place, cost
		}
	}
	for _, refuge := range p.City.Refuges {
		consider(city.BuildingRef(refuge), p.Refill)
	}
	for _, hydrant := range p.Hydrants {
		consider(city.NodeRef(hydrant), p.HydrantRefill)
	}
	return best, least != math.MaxInt
}

func (p *planner) refill(source city.Ref) act.Action {
	if self := p.self(); self.State != away {
		*self = mate{At: p.City.Middle(source), Job: city.None, Since: p.Cycle, State: away}
		p.announce(radio.WillGoTo, source, pressing)
	}
	p.Refilling = true
	return p.goTo(source)
}
