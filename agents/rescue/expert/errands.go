package expert

import (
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
	// toBrigade is where a brigade began, and toWater the refuge nearest to the last errand.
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

// What an errand is worth, in metres of driving. A force searches if none is worth its way.
const (
	requestWorth = 1100
	escortWorth  = 900
	fireWorth    = 370
	brigadeWorth = 3000
	waterWorth   = 650
	refugeWorth  = 700
	sameErrand   = 125
	// perCycleAsked raises a request until someone comes, however far away it is.
	perCycleAsked = 20
	// perNearerMate counts against an errand at first, and fades within rivalCycles.
	perNearerMate = 130
	rivalCycles   = 12
)

const (
	// An errand is kept for errandCycles, but a request only for requestCycles, since
	// whoever is still stuck asks again.
	errandCycles  = 40
	requestCycles = 12
	// coveredRange is how far around its errand a force also takes on the requests, in millimetres.
	coveredRange = 30000
)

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
		// Someone beside the agent asks it to lead the way.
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
		covered := e.Place == place || e.Purpose == request && at.Within(p.City.Middle(e.Place), int32(coveredRange))
		if covered && (e.Place != p.Errand || e.Place == place && slot < p.Self.Slot) {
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
	worths := [purposes]int{
		request: requestWorth, escort: escortWorth, toFire: fireWorth, toBrigade: brigadeWorth, toWater: waterWorth, toRefuge: refugeWorth,
	}
	most := 0
	for i := range p.errands {
		e := &p.errands[i]
		if e.Taker != city.None || p.costs[p.nodeOf(e.Place)] == city.Unreachable {
			continue
		}
		age := p.now - int(e.Since)
		worth := worths[e.Purpose] - p.metresTo(e.Place)
		if e.Purpose == request {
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
