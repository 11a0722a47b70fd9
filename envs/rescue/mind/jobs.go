package mind

import (
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
)

// shortlist keeps the leads with the lowest costs, cheapest first.
type shortlist struct {
	leads [JobRows]*Lead
	costs [JobRows]float32
	n     int
}

func (s *shortlist) consider(lead *Lead, cost float32, rows int) {
	if s.n == rows && cost >= s.costs[rows-1] {
		return
	}
	i := min(s.n, rows-1)
	for s.n = i + 1; i > 0 && s.costs[i-1] > cost; i-- {
		s.leads[i], s.costs[i] = s.leads[i-1], s.costs[i-1]
	}
	s.leads[i], s.costs[i] = lead, cost
}

func (m *Mind) describe(o *Option, lead *Lead) {
	o.Crew, o.Seniors, o.Sure = lead.Crew, lead.Seniors, lead.Seen > 0
	o.Age, o.Work, o.Worth = float32(m.Cycle-lead.Since), float32(lead.Work), float32(lead.Worth)
}

// hoseWork estimates the cycles of one hose that put a fire out. A fire warms by
// about 30 degrees a cycle until it is several hundred degrees hot.
func (m *Mind) hoseWork(lead *Lead) float32 {
	degrees := min(15+30*int32(m.Cycle-lead.Since), 500)
	return float32(fire.Capacity(&m.City.Buildings[lead.Index]) * float32(degrees) * (1.0 / fire.Quench / Hose))
}

// offerFires lists the fires that threaten most for the time that they take.
func (m *Mind) offerFires(rows []Option) {
	if m.Self.Water == 0 {
		return
	}
	var list shortlist
	fires := m.scratch.fires
	clear(fires)
	for i := range m.Fires.All {
		lead := &m.Fires.All[i]
		fires.Add(lead.Index)
		cycles := 1 + m.hoseWork(lead)
		if !m.At.Within(m.City.Sites[lead.Index], city.HoseRange) {
			if cycles += 1 + m.travel(m.City.Doorstep[lead.Index]); !m.Reaches(m.City.Doorstep[lead.Index]) {
				cycles += 4
			}
		}
		if m.Last == (Deed{Extinguish, city.BuildingRef(lead.Index)}) {
			cycles = 0
		}
		list.consider(lead, cycles/float32(lead.Worth+m.City.Buildings[lead.Index].TotalArea/100+1), len(rows))
	}
	for i, lead := range list.leads[:list.n] {
		o := &rows[i]
		if m.standBy(o, Job, lead.Index); m.At.Within(m.City.Sites[lead.Index], city.HoseRange) {
			o.Current = false
			m.arrive(o, Deed{Extinguish, o.Subject})
		}
		m.describe(o, lead)
		o.Work, o.Urgency = m.hoseWork(lead), float32(m.fieryness[lead.Index])
		o.Margin = float32(m.Self.Water)/Hose - o.Work/float32(1+int(o.Crew))
		o.Fires = float32(fires.CountShared(m.City.Vicinity(lead.Index)))
	}
}

// asked is 1 for a road that someone has just asked for, and fades to 0.
func (m *Mind) asked(lead *Lead) float32 {
	const lasts = 25
	if lead.Aired == 0 {
		return 0
	}
	return float32(max(lead.Aired+lasts-m.Cycle, 0)) / lasts
}

// atHand reports whether the police can clear a road now, and see that it needs it.
func (m *Mind) atHand(lead *Lead) bool {
	return lead.Seen == m.Cycle && m.City.Beside(m.Self.Spot.Place, lead.Index)
}

// offerBlockades lists the nearest closed roads, and those that were asked for.
func (m *Mind) offerBlockades(rows []Option) {
	var list shortlist
	for i := range m.Blockades.All {
		lead := &m.Blockades.All[i]
		node, reachable := m.nearestOf(m.City.Roads[lead.Index].Ends[:])
		cost := m.travel(node) + float32(lead.Crew) - float32(2*m.asked(lead))
		if !reachable {
			cost += 0.5
		}
		if m.atHand(lead) || m.Heading == city.RoadRef(lead.Index) {
			cost -= 10
		}
		list.consider(lead, cost, len(rows))
	}
	for i, lead := range list.leads[:list.n] {
		o, road := &rows[i], city.RoadRef(lead.Index)
		if m.approach(o, Job, road, road, m.City.Roads[lead.Index].Ends[:]); m.atHand(lead) {
			m.arrive(o, Deed{Clear, road})
		}
		m.describe(o, lead)
		if o.Demand = m.asked(lead); m.Divides(lead.Index) {
			o.Worth = 1
		}
		if m.onTheWay(lead.Index) {
			o.Urgency = 1
		}
	}
}

// onTheWay reports whether a road lies on the shortest way to the agent's Heading.
func (m *Mind) onTheWay(road int16) bool {
	if !m.City.Has(m.Heading) {
		return false
	}
	s, r := m.scratch, &m.City.Roads[road]
	s.doors[1] = m.goalDoors(s.doors[1][:0], m.Heading)
	toGoal := m.City.From(s.doors[1][0].node).To
	near, far := r.Ends[city.Head], r.Ends[city.Tail]
	if m.menu.costs[near] > m.menu.costs[far] {
		near, far = far, near
	}
	return int32(m.menu.costs[near])+int32(r.Cost)+int32(toGoal[far]) == int32(toGoal[m.exits[0].node])
}

// The usual victim, of whom nothing more is known.
const usualDepth, usualDeadline = 45, 200

// delivery is the cycles from the end of digging to safety in a refuge.
const delivery = 4

// timeLeft is the cycles that a victim is expected to live.
func (m *Mind) timeLeft(lead *Lead) int16 {
	if lead.Deadline > 0 {
		return max(lead.Deadline-m.Cycle, 0)
	}
	// Whoever has outlived the usual deadline may last to the end.
	return max(usualDeadline-m.Cycle, (Cycles-m.Cycle)/2)
}

// offerVictims lists the victims who are quickest to save and least able to wait.
func (m *Mind) offerVictims(rows []Option) {
	if m.Carrying() {
		return
	}
	var list shortlist
	for i := range m.Victims.All {
		lead := &m.Victims.All[i]
		door, left := m.City.Doorstep[lead.Index], m.timeLeft(lead)
		cost := float32(lead.Work+left+20*int16(lead.Crew)) + m.travel(door)
		if !m.Reaches(door) {
			cost += 20
		}
		if lead.Deadline > Cycles || int(left-delivery)*len(m.mates) < int(lead.Work) || m.fieryness[lead.Index].Alight() {
			cost += 400
		}
		if place := city.BuildingRef(lead.Index); place == m.Self.Spot.Place || place == m.Heading {
			cost -= 1000
		}
		list.consider(lead, cost, len(rows))
	}
	// Seniors in sight know as much, so each will take the best that is left.
	seniors := m.seniorsInSight()
	for i, lead := range list.leads[:list.n] {
		o := &rows[i]
		if m.visit(o, Job, lead.Index); o.Subject == m.Self.Spot.Place {
			deed := Deed{Rescue, city.HumanRef(lead.Human)}
			if lead.Work == 0 {
				deed.Command = Load
			}
			m.arrive(o, deed)
		}
		m.describe(o, lead)
		o.Urgency, o.Fires = float32(m.timeLeft(lead)), m.firesBeside(lead.Index)
		spare := o.Urgency - o.Travel - delivery
		o.Margin, o.Demand = spare-o.Work/float32(1+int(o.Crew)), o.Work/max(spare, 0.01)
		if seniors > 0 && (o.Crew == 0 || o.Ready()) {
			o.Rivals = uint8(min(seniors, int(o.Demand)+1))
			seniors -= int(o.Rivals)
		}
	}
}
