package expert

import (
	"math"
	"slices"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// A brigade takes the fire with most worth for its cost, which is in litres.
const (
	// leastCost stands for the cycle that even the smallest fire takes.
	leastCost = 1900
	// moveCost is for leaving a stand, and metreCost for each metre of the way.
	moveCost  = 2400
	metreCost = 33
	// rubbleCost is added to metreCost at first, and fades as the police work.
	rubbleCost   = 160
	rubbleCycles = 220
	// litresWeight is the percent for which the fire's own need counts.
	litresWeight = 40
	// comingLitres is what a mate who is on the way will pour.
	comingLitres = 2100
	fireCutOff   = 9000
	// sameFire is the percent of its cost that the fire of the last cycle has.
	sameFire = 90
	// mateArrives is the cycles after which a mate is taken to be at the stand that it
	// named, and mateLasts those for which it is taken to stay.
	mateArrives = 2
	mateLasts   = 16
)

// What a brigade weighs in choosing a stand, in metres of driving.
const (
	perFireInRange = 50
	perMetreAway   = 340 // for each 100 from the fire
	standCutOff    = 1000
	sameStand      = 55
	untriedStand   = 46
	onlyLane       = 270
	indoors        = 30
)

func (p *planner) brigadeAction() act.Action {
	p.estimateFires()
	if p.Refilling && p.Self.Water == p.Tank || p.Self.Water == 0 {
		p.Refilling = p.Self.Water < p.Tank
	}
	if p.Self.Water > 0 && len(p.Fires.All) > 0 {
		p.listBlazes()
		p.assignMates()
		if b := p.chooseBlaze(p.At, true, p.currentBlaze()); b != nil && p.leavesRefillFor(b) {
			p.Refilling, p.Blaze = false, b.building
			return p.attack(b)
		}
	}
	if p.Refilling || int(p.Self.Water)*100 < int(p.Tank)*topUpBelow {
		if source, found := p.waterSource(); found {
			return p.refill(source)
		}
	}
	p.self().State = free
	return p.pastime()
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
		b := p.chooseBlaze(m.At, arrived && senior && m.At.Within(p.At, city.HoseRange), nil)
		switch {
		case b == nil:
		case !arrived || !m.At.Within(b.at, city.HoseRange):
			b.coming++
		default:
			p.fires[b.building].Water += int32(mateWater)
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
func (p *planner) chooseBlaze(at city.Point, mayMove bool, current *blaze) (best *blaze) {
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
		}
		if litres <= 0 {
			continue
		}
		cost += leastCost + litres*litresWeight/100
		if b == current {
			cost = cost * sameFire / 100
		}
		if merit := 1 + b.worth*belief.Hose/cost; merit > most {
			best, most = b, merit
		}
	}
	return best
}

// currentBlaze returns the fire that the agent has been hosing or making for, or nil.
func (p *planner) currentBlaze() *blaze {
	for i := range p.blazes {
		if p.blazes[i].building == p.Blaze {
			return &p.blazes[i]
		}
	}
	return nil
}

// priceWay works out what it would cost the agent to drive to a fire.
func (p *planner) priceWay(b *blaze) {
	metres := max(p.metresTo(city.BuildingRef(b.building))-city.HoseRange/1000, 0)
	b.cycles = p.driveCycles(metres)
	b.travel = moveCost + metreCost*metres + rubbleCost*metres*max(rubbleCycles-p.now, 0)/rubbleCycles
	if !p.Reaches(p.City.Doorstep[b.building]) && !p.canApproach(b.building) {
		b.travel += fireCutOff
	} else if p.now < rubbleCycles && slices.ContainsFunc(p.City.Buildings[b.building].Stands, p.hasBeenAt) {
		b.travel = moveCost + metreCost*metres
	}
}

func (p *planner) canApproach(building int16) bool {
	for _, stand := range p.tables.stands[building] {
		if p.Reaches(p.nodeOf(stand)) {
			return true
		}
	}
	return false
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
		return p.pastime()
	}
	if at := p.City.Middle(stand); self.State != driving || self.At != at {
		*self = mate{At: at, Job: city.None, Since: p.Cycle, State: driving}
		p.announce(radio.WillGoTo, stand, pressing)
	}
	return p.goTo(stand)
}

// chooseStand picks a place from which to hose a fire, and those around it afterwards.
func (p *planner) chooseStand(b *blaze) (best city.Ref, found bool) {
	least := math.MaxInt
	for _, stand := range p.tables.stands[b.building] {
		if p.costs[p.nodeOf(stand)] == city.Unreachable || p.avoids(stand) {
			continue
		}
		at := p.City.Middle(stand)
		cost := p.metresTo(stand) + perMetreAway*int(at.Distance(b.at))/100_000
		switch {
		case stand.Sort != city.InBuilding:
			if p.plugsLane(stand.Index) {
				cost += onlyLane
			}
		case !p.hasRefuge():
			continue
		case p.Fieryness(stand.Index).Alight():
			continue
		default:
			cost += indoors
		}
		if !p.Reaches(p.nodeOf(stand)) {
			cost += standCutOff
		}
		if !p.hasBeenAt(p.nodeOf(stand)) {
			cost += untriedStand * max(rubbleCycles-p.now, 0) / rubbleCycles
		}
		if stand == p.Goal {
			cost -= sameStand
		}
		for i := range p.blazes {
			if other := &p.blazes[i]; at.Within(other.at, city.HoseRange) {
				cost -= perFireInRange * min(other.worth, b.worth) / max(b.worth, 1)
			}
		}
		if cost < least {
			best, least = stand, cost
		}
	}
	return best, least != math.MaxInt
}

// plugsLane reports whether a car that stands at a node may hold up others.
func (p *planner) plugsLane(node int16) bool {
	for _, link := range p.City.Links(node) {
		if p.Jams && p.City.Roads[link.Road].Lanes[link.Toward] == 1 {
			return true
		}
	}
	return false
}
