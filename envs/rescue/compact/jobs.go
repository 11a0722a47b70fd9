package compact

import (
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/internal/keysort"
)

// The loops over all targets sum their costs with flags, since branches there are hard to predict.

func (m *Menu) describe(o *Option, target *belief.Target) {
	o.Crew, o.Seniors, o.Sure = target.Crew, target.Seniors, target.Seen > 0
	o.Age, o.Work, o.Worth = float32(m.Cycle-target.Since), float32(target.Work), float32(target.Worth)
}

// hoseWork estimates the cycles of one hose that put a fire out. A fire warms by
// about 30 degrees a cycle until it is several hundred degrees hot.
func (s *site) hoseWork(age int16) float32 {
	degrees := min(15+30*int32(age), 500)
	return float32(s.capacity * float32(degrees) * (1.0 / fire.Quench / belief.Hose))
}

// offerFires lists the fires that threaten most for the time that they take.
func (m *Menu) offerFires(rows []Option) {
	if m.Self.Water == 0 {
		return
	}
	fires, all := m.fires, m.Fires.All
	clear(fires)
	for i := range all {
		fires.Add(all[i].Index)
	}
	list := newShortlist(len(all))
	defer shortlists.Put(list)
	m.weighFires(list.keys)
	for i, key := range list.cheapest(len(rows)) {
		o, target := &rows[i], &all[uint16(key)]
		m.approachFire(o, Job, target.Index)
		if m.At.Within(m.City.Sites[target.Index], city.HoseRange) {
			o.Current = false
			m.arrive(o, act.Extinguish.On(o.Subject))
		}
		m.describe(o, target)
		o.Work, o.Urgency = m.sites[target.Index].hoseWork(m.Cycle-target.Since), float32(m.Fieryness(target.Index))
		o.Margin = float32(m.Self.Water)/belief.Hose - o.Work/float32(1+int(o.Crew))
		o.Fires = float32(fires.CountShared(m.City.Vicinity(target.Index)))
	}
}

func (m *Menu) weighFires(keys []keysort.Key) {
	all, sites, at, cycle := m.Fires.All[:len(keys)], m.sites, m.At, m.Cycle
	costs, unit, reach := m.costs, float32(m.City.CostUnit), m.Reach()
	for i := range all {
		target, site := &all[i], &sites[all[i].Index]
		away := flag(!at.Within(site.at, city.HoseRange))
		cycles := 1 + site.hoseWork(cycle-target.Since) + away*(1+driving(costs[site.doorstep], unit)) + 4*away*flag(!reach.Has(site.doorstep))
		keys[i] = keyOf(i, cycles/float32(target.Worth+site.area+1))
	}
	// The fire that is being hosed costs nothing.
	if m.Last.Command == act.Extinguish && m.Last.Target.Sort == city.InBuilding {
		if i := m.Fires.Position(m.Last.Target.Index); i != city.None {
			keys[i] = keyOf(i, 0)
		}
	}
}

// asked is 1 for a road that someone has just asked for, and fades to 0.
func (m *Menu) asked(target *belief.Target) float32 {
	const lasts = 25
	left := max(target.Reported+lasts-m.Cycle, 0)
	if target.Reported == 0 {
		left = 0
	}
	return float32(left) / lasts
}

// atHand reports whether the police can clear a road now, and see that it needs it.
func (m *Menu) atHand(target *belief.Target) bool {
	return target.Seen == m.Cycle && m.City.Beside(m.Self.Spot.Place, target.Index)
}

// offerBlockades lists the nearest closed roads, and those that were asked for.
func (m *Menu) offerBlockades(rows []Option) {
	list := newShortlist(len(m.Blockades.All))
	defer shortlists.Put(list)
	for i := range m.Blockades.All {
		target := &m.Blockades.All[i]
		ends := m.City.Roads[target.Index].Ends
		far := min(m.remoteness(ends[city.Head]), m.remoteness(ends[city.Tail]))
		cost := driving(uint16(far), float32(m.City.CostUnit)) + float32(target.Crew) - float32(2*m.asked(target)) + 0.5*flag(far >= cutOff)
		if m.atHand(target) || m.Destination == city.RoadRef(target.Index) {
			cost -= 10
		}
		list.keys[i] = keyOf(i, cost)
	}
	for i, key := range list.cheapest(len(rows)) {
		target := &m.Blockades.All[uint16(key)]
		o, road := &rows[i], city.RoadRef(target.Index)
		m.approach(o, Job, road, road, m.City.Roads[target.Index].Ends[:])
		if m.atHand(target) {
			m.arrive(o, act.Clear.On(road))
		}
		m.describe(o, target)
		o.Demand = m.asked(target)
		if m.Divides(target.Index) {
			o.Worth = 1
		}
		if m.onTheWay(target.Index) {
			o.Urgency = 1
		}
	}
}

// onTheWay reports whether a road lies on the shortest way to the agent's Destination.
func (m *Menu) onTheWay(road int16) bool {
	if !m.City.Has(m.Destination) {
		return false
	}
	goal := m.Destination.Index
	switch m.Destination.Sort {
	case city.OnRoad:
		goal = m.City.Roads[goal].Ends[city.Head]
	case city.InBuilding:
		goal = m.City.Doorstep[goal]
	}
	r, toGoal := &m.City.Roads[road], m.CostsFrom(goal)
	near, far := r.Ends[city.Head], r.Ends[city.Tail]
	if m.costs[near] > m.costs[far] {
		near, far = far, near
	}
	return int32(m.costs[near])+int32(r.Cost)+int32(toGoal[far]) == int32(toGoal[m.NearestNode()])
}

// usualDeadline is that of a victim of whom nothing more is known.
const usualDeadline = 200

// delivery is the cycles from the end of digging to safety in a refuge.
const delivery = 4

// timeLeft is the cycles that a victim is expected to live.
func (m *Menu) timeLeft(target *belief.Target) int16 {
	// Whoever has outlived the usual deadline may last to the end.
	left := max(usualDeadline-m.Cycle, (m.Cycles-m.Cycle)/2)
	if known := max(target.Deadline-m.Cycle, 0); target.Deadline > 0 {
		left = known
	}
	return left
}

// offerVictims lists the victims who are quickest to save and least able to wait.
func (m *Menu) offerVictims(rows []Option) {
	if m.Carrying() {
		return
	}
	list := newShortlist(len(m.Victims.All))
	defer shortlists.Put(list)
	for i := range m.Victims.All {
		target := &m.Victims.All[i]
		door, left := m.City.Doorstep[target.Index], m.timeLeft(target)
		outlives, beyondHelp := flag(target.Deadline > m.Cycles), flag(int(left-delivery)*len(m.Mates) < int(target.Work))
		cost := float32(target.Work+left+20*int16(target.Crew)) + m.travel(door) + 20*flag(!m.Reaches(door))
		cost += 400 * flag(outlives+beyondHelp+flag(m.Fieryness(target.Index).Alight()) > 0)
		if place := city.BuildingRef(target.Index); place == m.Self.Spot.Place || place == m.Destination {
			cost -= 1000
		}
		list.keys[i] = keyOf(i, cost)
	}
	// Mates in sight know the same victims, and those with lower slots choose first.
	seniors := m.seniorsInSight()
	for i, key := range list.cheapest(len(rows)) {
		o, target := &rows[i], &m.Victims.All[uint16(key)]
		m.visit(o, Job, target.Index)
		if o.Subject == m.Self.Spot.Place {
			action := act.Rescue.On(city.HumanRef(target.Human))
			if target.Work == 0 {
				action.Command = act.Load
			}
			m.arrive(o, action)
		}
		m.describe(o, target)
		o.Urgency, o.Fires = float32(m.timeLeft(target)), m.firesBeside(target.Index)
		spare := o.Urgency - o.Travel - delivery
		o.Margin, o.Demand = spare-o.Work/float32(1+int(o.Crew)), o.Work/max(spare, 0.01)
		if seniors > 0 && (o.Crew == 0 || o.Ready()) {
			o.Rivals = uint8(min(seniors, int(o.Demand)+1))
			seniors -= int(o.Rivals)
		}
	}
}

// seniorsInSight counts the mates with a lower slot that could work beside the agent.
func (m *Menu) seniorsInSight() (n int) {
	for i := range m.Mates[:m.Self.Slot] {
		if m.Mates[i].Seen == m.Cycle {
			n++
		}
	}
	return n
}
