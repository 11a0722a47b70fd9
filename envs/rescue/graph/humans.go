package graph

import (
	"math"
	"slices"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/injury"
)

// person is a human in sight, or a victim as they were seen some cycles ago.
type person struct {
	belief.Person
	at  city.Point
	age int16
}

// findPeople lists all the other humans that the agent knows of.
func (o *observer) findPeople() {
	a := o.agent
	o.people = o.people[:0]
	for p, at := range a.HumansInSight {
		if p.Human != a.Self.Human {
			o.people = append(o.people, person{Person: p, at: at})
		}
	}
	if !o.memory {
		return
	}
	inSight := o.people
	for i := range a.Sightings {
		s := &a.Sightings[i]
		if s.Cycle == a.Cycle || s.Human == a.Self.Human || slices.ContainsFunc(inSight, func(p person) bool { return p.Human == s.Human }) {
			continue
		}
		o.people = append(o.people, person{at: a.City.Sites[s.Building], age: a.Cycle - s.Cycle, Person: belief.Person{
			AgentID: a.Who(s.Human), Human: s.Human, Spot: city.Spot{Place: city.BuildingRef(s.Building)},
			HP: int32(s.HP), Damage: int32(s.Damage), Buriedness: int32(s.Buriedness), Carrier: city.None, Passenger: city.None,
		}})
	}
}

// keepNearestPeople fills humanRows. At one distance the buried come first and then the highest
// numbers, which are the civilians', so that a crowd of mates cannot hide a patient.
func (o *observer) keepNearestPeople() {
	keys := o.spare
	for i := range o.people {
		p := &o.people[i]
		tie := uint32(math.MaxInt16-p.Human)<<16 | uint32(i)
		if p.Buriedness == 0 {
			tie |= 1 << 31
		}
		keys = append(keys, keyOf(o.agent.At, p.at, tie))
	}
	keys = nearest(keys, o.humans)
	o.humanRows = o.humanRows[:0]
	for _, k := range keys {
		o.humanRows = append(o.humanRows, &o.people[uint16(k)])
	}
	o.spare = keys[:0]
}

func (o *observer) writeHumans(table []float32) {
	a := o.agent
	for i, p := range o.humanRows {
		row := (*[len(humanColumns)]float32)(table[i*len(humanColumns):])
		east, north, distance := offset(a.At, p.at)
		*row = [...]float32{
			0, 0, 0, 0, slotOf(p.AgentID), east, north, distance, flag(p.Spot.Place == a.Self.Spot.Place),
			float32(p.HP) / injury.FullHP, squash(p.Damage, halfDamage), squash(p.Buriedness, halfBuriedness), tankShare(a.Static, &p.Person),
			flag(p.Passenger != city.None), flag(p.Carrier != city.None), squash(p.age, halfAge),
		}
		row[p.Kind] = 1
	}
}

// slotOf tells the agents of one kind apart. Civilians have no slot.
func slotOf(id belief.AgentID) float32 {
	return flag(id.Kind != city.Civilian) * squash(id.Slot, halfSlot)
}

// writeVictims sums up each building's victims in its row: their number, the least
// buriedness and the most damage.
func (o *observer) writeVictims(places []float32) {
	const perVictim = 0.25
	a := o.agent
	for i := range o.people {
		p := &o.people[i]
		if !p.IsVictim(a.City) {
			continue
		}
		row := o.placeRow(places, o.atlas.place(p.Spot.Place))
		if row == nil {
			continue
		}
		if depth := squash(p.Buriedness, halfBuriedness); row[placeVictims] == 0 || depth < row[placeBuriedness] {
			row[placeBuriedness] = depth
		}
		row[placeVictims], row[placeAge] = min(row[placeVictims]+perVictim, 1), squash(p.age, halfAge)
		row[placeDamage] = max(row[placeDamage], squash(p.Damage, halfDamage))
	}
	if !o.memory {
		return
	}
	// Of some the agent has only heard.
	for i := range a.Victims.All {
		victim := &a.Victims.All[i]
		if row := o.placeRow(places, o.atlas.building(victim.Index)); row != nil && row[placeVictims] == 0 && victim.Seen != a.Cycle {
			row[placeVictims], row[placeBuriedness], row[placeAge] = perVictim, squash(victim.Work, halfBuriedness), o.age(victim)
		}
	}
}

// treatment is what an ambulance can do for a human: rescue, load, or nothing.
func (o *observer) treatment(p *person) act.Action {
	a, patient := o.agent, city.HumanRef(p.Human)
	switch here := a.Self.Spot.Place; {
	case !a.CanAct() || p.age > 0:
	case p.Buriedness > 0 && p.Spot.Place == here:
		return act.Rescue.On(patient)
	case p.Buriedness == 0 && !a.Carrying() && p.Carrier == city.None && p.Passenger == city.None && a.CanLoadFrom(here, p.Spot.Place):
		return act.Load.On(patient)
	}
	return act.Action{}
}
