package expert

import (
	"math"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// Where centres are missing, one platoon of each kind stands in for them. These liaisons meet
// in a building, the hub, and say aloud what their own kinds have told them. When there is
// no hub, each platoon says its news to whomever it meets.
const (
	// leastForLiaison is the smallest team that can spare a liaison.
	leastForLiaison = 3
	// The hub is open for hubCycles, and hubCyclesEach more for each ambulance.
	hubCycles     = 60
	hubCyclesEach = 5
	// A liaison cannot tell whether it was heard, so it speaks of a victim liaisonRepeats
	// times, repeatAfter cycles apart.
	liaisonRepeats = 2
	repeatAfter    = 15
)

// appointLiaisons picks the three platoons that started closest together. All agents
// know where the platoons started, so all pick the same.
func (p *planner) appointLiaisons() {
	if p.Self.Centre || p.Silent || p.Hearing == 0 || len(p.City.Refuges) == 0 || p.allLinked() || p.Team[city.AmbulanceTeam] < leastForLiaison {
		return
	}
	best := math.MaxInt
	for slot, start := range p.startsOf(city.AmbulanceTeam) {
		hub := p.City.Nearby(p.nodeOf(start.Place))
		if len(hub) == 0 {
			continue
		}
		brigade, toBrigade := p.nearestStart(city.FireBrigade, hub[0])
		force, toForce := p.nearestStart(city.PoliceForce, hub[0])
		if cost := toBrigade + toForce + p.distanceOfStart(start, hub[0]); cost < best {
			liaisons := [...]int{city.FireBrigade: brigade, city.PoliceForce: force, city.AmbulanceTeam: slot}
			best, p.Hub, p.IsLiaison = cost, hub[0], liaisons[p.Self.Kind] == int(p.Self.Slot)
		}
	}
	if max(p.Team[city.FireBrigade], p.Team[city.PoliceForce]) >= leastForLiaison {
		p.HubCloses = int16(hubCycles + hubCyclesEach*p.Team[city.AmbulanceTeam])
	}
}

func (p *planner) allLinked() bool {
	for kind, centre := range p.tables.centreOf {
		if centre == city.None && p.Team[kind] > 0 {
			return false
		}
	}
	return true
}

func (p *planner) startsOf(kind city.Kind) []city.Spot {
	return p.Starts[p.FirstOf(kind):][:p.Team[kind]]
}

// nearestStart returns the platoon of a kind that began nearest to a building, or None if
// the kind can spare nobody.
func (p *planner) nearestStart(kind city.Kind, building int16) (slot, metres int) {
	if p.Team[kind] < leastForLiaison {
		return city.None, 0
	}
	metres = math.MaxInt
	for i, start := range p.startsOf(kind) {
		if distance := p.distanceOfStart(start, building); distance < metres {
			slot, metres = i, distance
		}
	}
	return slot, metres
}

// distanceOfStart counts a platoon that began indoors as far away, since it may be buried.
func (p *planner) distanceOfStart(start city.Spot, building int16) int {
	const perhapsBuried = 1000
	metres := p.tables.metres(p.City.CostsFrom(p.City.Doorstep[building])[p.nodeOf(start.Place)])
	if start.Place.Sort == city.InBuilding && p.City.Buildings[start.Place.Index].Use == city.Ordinary {
		metres += perhapsBuried
	}
	return metres
}

func (p *planner) hubIsOpen() bool {
	return p.Cycle < p.HubCloses && !p.Fieryness(p.Hub).Alight()
}

func (p *planner) onLiaisonDuty() bool { return p.IsLiaison && p.hubIsOpen() }

// liaisonsTurn reports whether all others keep silent in this cycle, so that the liaisons are heard.
func (p *planner) liaisonsTurn() bool { return p.hubIsOpen() && p.now%2 == 1 }

func (p *planner) toHub() act.Action { return p.goTo(city.BuildingRef(p.Hub)) }

// sayToUnlinked queues news to be said to the kinds that the radio does not reach.
func (p *planner) sayToUnlinked(kind radio.Kind, subject city.Ref) {
	t := topicOf(kind, subject)
	m := message{Speech: act.Speech{Channel: act.Say, Kind: kind, Subject: subject}, Audience: t.audience &^ p.linked(), Urgency: t.urgency}
	if m.Audience == 0 || t.urgency == minor || p.hubIsOpen() && !p.IsLiaison {
		return
	}
	if p.onLiaisonDuty() && t.audience == ambulances {
		m.Times = uint8(liaisonRepeats)
	}
	p.enqueue(m, t.cycles)
}
