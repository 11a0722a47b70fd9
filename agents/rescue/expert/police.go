package expert

import (
	"math"
	"slices"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// purpose is why the police should go somewhere.
type purpose uint8

const (
	// request is a road at which someone is stuck, and escort the place that they are making for.
	request purpose = iota
	escort
	toFire
	toBrigade
	toWater
	toRefuge
	purposes
)

// errand is a place to which the police should open the way, by driving there.
type errand struct {
	Place city.Ref
	// Then is where the one who asked is going.
	Then    city.Ref
	Purpose purpose
	// Since is when the agent learned of it, and Asked when it was last reminded.
	Since, Asked int16
	// Taker is the mate who has claimed it, or None.
	Taker int16
}

const maxErrands = 64

// What a police force weighs, in metres of driving. It searches if no errand is worth its way.
const (
	requestWorth  = 1100
	escortWorth   = 600
	fireWorth     = 370
	refugeWorth   = 700
	brigadeWorth  = 1600
	waterWorth    = 320
	coveredMetres = 30
	requestCycles = 12
	perCycleAsked = 20
	sameErrand    = 150
	// perNearerMate counts against an errand at first, and fades within rivalCycles.
	perNearerMate = 150
	rivalCycles   = 12
	// errandCycles is how long an errand is remembered, and errandClaim how long a claim to it.
	errandCycles = 40
	// quickClearing is the most cycles that a force spends on a road that is not in its way.
	quickClearing = 3
	// sweepPull is the percent for which a road's distance from home counts.
	sweepPull = 100
)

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
	return p.pastime()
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
	var paired [2][city.MaxPlatoons]bool
	starts := p.startsOf(city.FireBrigade)
	for range min(len(starts), len(p.mates)) {
		force, brigade, least := 0, 0, int64(math.MaxInt64)
		for b, start := range starts {
			at := p.City.Locate(start)
			for f := 0; f < len(p.mates) && !paired[0][b]; f++ {
				if distance := p.mates[f].At.SquaredDistance(at); !paired[1][f] && distance < least {
					force, brigade, least = f, b, distance
				}
			}
		}
		if force == int(p.Self.Slot) {
			return starts[brigade], true
		}
		paired[0][brigade], paired[1][force] = true, true
	}
	return start, false
}

func (p *planner) addErrand(place city.Ref, why purpose) {
	if e := p.errandAt(place); e != nil {
		e.Purpose, e.Asked = min(e.Purpose, why), p.Cycle
	} else if len(p.errands) < maxErrands {
		p.errands = append(p.errands, errand{Place: place, Purpose: why, Since: p.Cycle, Asked: p.Cycle, Taker: city.None})
	}
}

func (p *planner) errandAt(place city.Ref) *errand {
	for i := range p.errands {
		if p.errands[i].Place == place {
			return &p.errands[i]
		}
	}
	return nil
}

func (p *planner) hearErrand(h *belief.Heard) {
	switch last := len(p.errands) - 1; {
	case h.Kind == radio.Clear && h.Subject.Sort == city.OnRoad && p.roads[h.Subject.Index] != knownOpen:
		p.addErrand(h.Subject, request)
	case h.Kind == radio.WillGoTo && h.From.Kind == city.PoliceForce:
		p.hearTaken(h.Subject, h.From.Slot)
	case h.Kind == radio.GoTo && h.From.Kind != city.PoliceForce:
		if p.Self.Spot.Place.Sort == city.OnRoad || slices.ContainsFunc(p.errands, func(e errand) bool { return e.Purpose == toBrigade }) {
			p.errands = slices.DeleteFunc(p.errands, func(e errand) bool { return e.Purpose == toBrigade || e.Purpose == escort })
			p.addErrand(city.NodeRef(p.nodeOf(h.Subject)), escort)
		}
	case h.Kind == radio.GoTo && last >= 0:
		// The goal follows the request that it belongs to.
		if e := &p.errands[last]; e.Purpose == request && int(e.Since) >= p.now-1 {
			e.Then = h.Subject
		}
	}
}

// hearTaken notes that a mate has taken an errand, and so has ended or given up its last.
func (p *planner) hearTaken(place city.Ref, slot int16) {
	p.errands = slices.DeleteFunc(p.errands, func(e errand) bool { return e.Taker == slot && e.Place != place })
	at := p.City.Middle(place)
	for i := range p.errands {
		e := &p.errands[i]
		if e.Place == place && (p.Errand != place || slot < p.Self.Slot) || e.Place != p.Errand && e.Purpose == request && at.Within(p.City.Middle(e.Place), int32(coveredMetres*1000)) {
			e.Taker = slot
		}
	}
}

// reviewErrands adds the new outbreaks, and drops the errands that are done or old.
func (p *planner) reviewErrands() {
	for i := range p.Fires.All {
		f := &p.Fires.All[i]
		if f.Reported > p.ErrandsReviewed && p.Team[city.FireBrigade] > 0 {
			p.addErrand(city.NodeRef(p.City.Doorstep[f.Index]), toFire)
		}
	}
	p.ErrandsReviewed = p.Cycle
	for i := len(p.errands) - 1; i >= 0; i-- {
		e := p.errands[i]
		done := p.isDone(&e)
		if done || p.isStale(&e) {
			p.errands = slices.Delete(p.errands, i, i+1)
		}
		if done {
			p.followUp(&e)
		}
	}
}

func (p *planner) isDone(e *errand) bool {
	switch {
	case e.Place == p.Self.Spot.Place:
		return true
	case e.Purpose == request:
		return p.roads[e.Place.Index] == knownOpen
	default:
		return e.Purpose == toFire && p.At.Within(p.City.Middle(e.Place), city.HoseRange/2)
	}
}

func (p *planner) isStale(e *errand) bool {
	lasts := errandCycles
	if e.Purpose == request && e.Place != p.Errand {
		lasts = requestCycles
	}
	return p.now > int(e.Asked)+lasts || p.avoids(e.Place)
}

// followUp goes on from an errand: with whoever was stuck, or from a fire to the nearest water.
func (p *planner) followUp(e *errand) {
	switch refuge := p.City.Nodes[p.NearestNode()].Refuge; {
	case e.Purpose == request && p.Last == act.Clear.On(e.Place):
		p.report(radio.Passable, e.Place)
		if e.Then.Sort != city.Nothing {
			p.addErrand(city.NodeRef(p.nodeOf(e.Then)), escort)
		}
	case (e.Purpose == escort || e.Purpose == toFire) && e.Place == p.Errand && refuge != city.None:
		p.addErrand(city.NodeRef(p.City.Doorstep[refuge]), toWater)
	}
}

func (p *planner) chooseErrand() (best *errand) {
	worths, most := [purposes]int{request: requestWorth, escort: escortWorth, toFire: fireWorth, toWater: waterWorth, toBrigade: brigadeWorth, toRefuge: refugeWorth}, 0
	for i := range p.errands {
		e := &p.errands[i]
		if e.Taker != city.None || p.costs[p.nodeOf(e.Place)] == city.Unreachable {
			continue
		}
		age := p.now - int(e.Since)
		worth := worths[e.Purpose] - p.metresTo(e.Place)
		if e.Purpose == request {
			// However far away, someone must come in the end.
			worth += age * perCycleAsked
		}
		if e.Place == p.Errand {
			worth += sameErrand
		} else if e.Purpose != escort && e.Purpose != toBrigade && e.Purpose != toWater {
			worth -= perNearerMate * p.nearerMates(p.City.Middle(e.Place)) * max(rivalCycles-age, 0) / rivalCycles
		}
		if worth > most {
			best, most = e, worth
		}
	}
	return best
}

func (p *planner) nearerMates(to city.Point) (n int) {
	own := p.At.SquaredDistance(to)
	for slot := range p.mates {
		if slot != int(p.Self.Slot) && p.mates[slot].At.SquaredDistance(to) < own {
			n++
		}
	}
	return n
}

// roadToCheck returns a road near the agent's home that it does not know to be open.
func (p *planner) roadToCheck() (road int16, found bool) {
	if p.Goal.Sort == city.OnRoad && p.roads[p.Goal.Index] != knownOpen && p.Goal != p.Self.Spot.Place && !p.avoids(p.Goal) {
		return p.Goal.Index, true
	}
	least, fromHome := math.MaxInt, p.City.From(p.Home).To
	for i, state := range p.roads {
		if state == knownOpen {
			continue
		}
		node := p.City.Roads[i].Ends[city.Head]
		cost := 100*int(p.costs[node]) + sweepPull*int(fromHome[node])
		if place := city.RoadRef(int16(i)); cost < least && p.costs[node] != city.Unreachable && place != p.Self.Spot.Place && !p.avoids(place) {
			road, least = int16(i), cost
		}
	}
	return road, least != math.MaxInt
}
