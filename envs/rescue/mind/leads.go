package mind

import "hamelin/envs/rescue/city"

// Lead is a known fire, victim or closed road. Its times are cycles; 0 is never.
type Lead struct {
	// Index is the building or the road.
	Index int16
	// Since is when it began, as far as the agent can tell.
	Since int16
	// Seen is when it was last in close sight, and Aired when a sentence last
	// reported it or asked for it.
	Seen, Aired int16
	// Work is a victim's buriedness, or the police cycles that open a road.
	Work int16
	// Deadline is when a victim will die, if known, or a blockade be forgotten.
	Deadline int16
	// Human is the victim, if seen. Of several it is the most promising.
	Human int16
	// Crew counts the team-mates who are at it or on their way, and Seniors those
	// of them with a lower slot.
	Crew, Seniors uint8
	// Worth is the floor area that a fire threatens, or the number of victims.
	Worth int32
}

// Leads is a set of leads.
type Leads struct {
	// All lists them in no particular order.
	All []Lead
	// position is, for each building or road, 1 + its place in All, or 0.
	position []int16
}

// Jobs returns the leads that the agent's own kind works on.
func (m *Mind) Jobs() *Leads {
	switch m.Self.Kind {
	case city.FireBrigade:
		return &m.Fires
	case city.PoliceForce:
		return &m.Blockades
	default:
		return &m.Victims
	}
}

func newLeads(indices, expected int) Leads {
	return Leads{make([]Lead, 0, expected), make([]int16, indices)}
}

// Find returns the lead of a building or road, or nil.
func (l *Leads) Find(index int16) *Lead {
	if at := l.position[index]; at > 0 {
		return &l.All[at-1]
	}
	return nil
}

func (l *Leads) add(index, since int16) *Lead {
	l.All = append(l.All, Lead{Index: index, Since: since, Human: city.None})
	l.position[index] = int16(len(l.All))
	return &l.All[len(l.All)-1]
}

func (l *Leads) remove(index int16) {
	at, last := l.position[index], l.All[len(l.All)-1]
	l.All[at-1], l.position[last.Index] = last, at
	l.All, l.position[index] = l.All[:len(l.All)-1], 0
}

func (l *Leads) clear() {
	l.All = l.All[:0]
	clear(l.position)
}
