package expert

import (
	"slices"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// A brigade takes the fire with most worth for its cost, which is in litres.
const (
	// leastCost stands for the cycle that even the smallest fire takes.
	leastCost = 1700
	// moveCost is for leaving a stand, and metreCost for each metre of the way.
	moveCost  = 2700
	metreCost = 22
	// rubbleCost is added to metreCost at first, and fades as the police work.
	rubbleCost   = 125
	rubbleCycles = 250
	// onTheWay is the percent of its cost that a drive has once it has been begun.
	onTheWay = 40
	// litresWeight is the percent for which the fire's own need counts.
	litresWeight = 26
	// comingLitres is what a mate who is on the way will pour.
	comingLitres = 2200
	// fireCutOff is for a fire to which only the police can open the way.
	fireCutOff = 6000
	// mateArrives is the cycles after which a mate is taken to be at the stand that it
	// named, and mateLasts those for which it is taken to stay.
	mateArrives = 2
	mateLasts   = 16
)

func (p *planner) brigadeAction() act.Action {
	if p.Refilling && p.Self.Water == p.Tank || p.Self.Water == 0 {
		p.Refilling = p.Self.Water < p.Tank
	}
	if p.Self.Water > 0 && len(p.Fires.All) > 0 {
		p.listBlazes()
		p.assignMates()
		if b := p.chooseBlaze(p.At, true); b != nil {
			_, canRefill := p.waterSource()
			p.Refilling = canRefill && !p.isWorthTheDrive(b)
			if !p.Refilling {
				return p.attack(b)
			}
		}
	}
	if p.Refilling || int(p.Self.Water)*100 < int(p.Tank)*topUpBelow {
		if source, found := p.waterSource(); found {
			return p.refill(source)
		}
	}
	p.self().State = free
	return p.searchOrPark()
}

// assignMates works out which fire each mate will choose, as the mate itself does. Lower
// slots choose first, so the agent's own choice can take theirs into account.
func (p *planner) assignMates() {
	for slot := range p.mates {
		m, senior := &p.mates[slot], slot < int(p.Self.Slot)
		if !p.isFighting(slot) {
			continue
		}
		arrived := m.State == working || p.now >= int(m.Since)+mateArrives
		// Only a mate close by would drive the same ways as the agent.
		b := p.chooseBlaze(m.At, arrived && senior && m.At.Within(p.At, city.HoseRange))
		switch {
		case b == nil:
		case !arrived || !m.At.Within(b.at, city.HoseRange):
			// Of two that have set out for one fire, only the junior turns away.
			if senior || !p.isBoundFor(b) {
				b.coming++
			}
		default:
			p.heats[b.building].Water += belief.Hose
			if senior || !p.At.Within(b.at, city.HoseRange) {
				b.hoses++
			}
		}
	}
}

// isFighting reports whether a mate is believed to be at a stand, or on the way to one.
func (p *planner) isFighting(slot int) bool {
	m := &p.mates[slot]
	return slot != int(p.Self.Slot) && (m.State == driving || m.State == working) && p.now <= int(m.Since)+mateLasts
}

// chooseBlaze returns the fire with most worth for its cost to a brigade at a point, or nil.
func (p *planner) chooseBlaze(at city.Point, mayMove bool) (best *blaze) {
	most := 0
	for i := range p.blazes {
		b := &p.blazes[i]
		litres, cost := b.litres-b.hoses*belief.Hose, b.rekindling
		if !at.Within(b.at, city.HoseRange) {
			if !mayMove {
				continue
			}
			litres += b.cycles*(b.growth-b.hoses*belief.Hose) - b.coming*comingLitres
			cost += b.travel
		} else if b.expected {
			continue
		}
		if litres <= 0 {
			continue
		}
		cost += leastCost + litres*litresWeight/100
		if merit := 1 + b.worth*belief.Hose/cost; merit > most {
			best, most = b, merit
		}
	}
	return best
}

// priceWay works out what it would cost the agent to drive to a fire.
func (p *planner) priceWay(b *blaze) {
	metres := max(p.metresTo(city.BuildingRef(b.building))-city.HoseRange/1000, 0)
	b.cycles, b.travel = p.driveCycles(metres), moveCost+metreCost*metres
	rubble := p.fading(rubbleCost*metres, rubbleCycles)
	if !p.Reaches(p.City.Doorstep[b.building]) && !p.canApproach(b.building) {
		b.travel += rubble + fireCutOff
	} else if rubble > 0 && !slices.ContainsFunc(p.City.Buildings[b.building].Stands, p.hasBeenAt) {
		b.travel += rubble
	}
	if p.isBoundFor(b) {
		b.travel = b.travel * onTheWay / 100
	}
}

func (p *planner) attack(b *blaze) act.Action {
	self, here := p.self(), p.Self.Spot.Place
	inRange := p.At.Within(b.at, city.HoseRange)
	if inRange && (here.Sort != city.InBuilding || p.canEnter(here.Index)) {
		if self.State != working && self.At != p.At || p.now > int(self.Since)+mateLasts {
			p.announce(radio.WeAreAt, here, pressing)
			self.Since = p.Cycle
		}
		self.At, self.State, p.Setbacks = p.At, working, 0
		return act.Extinguish.On(city.BuildingRef(b.building))
	}
	stand, found := p.chooseStand(b)
	if !found {
		return p.searchOrPark()
	}
	if at := p.City.Middle(stand); self.State != driving || self.At != at {
		*self = mate{At: at, Job: city.None, Since: p.Cycle, State: driving}
		p.announce(radio.WillGoTo, stand, pressing)
	}
	return p.goTo(stand)
}

// isBoundFor reports whether the agent is on its way to a stand within range of a fire.
func (p *planner) isBoundFor(b *blaze) bool {
	return p.self().State == driving && p.self().At.Within(b.at, city.HoseRange)
}
