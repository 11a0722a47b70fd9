package mind

import "hamelin/envs/rescue/city"

// Company is the humans in close sight of one spot, sorted by what can be learned
// from them. Platoons gather in crowds, and all who share a spot share this work.
type Company struct {
	// fit holds the platoons of each kind that could work.
	fit       [city.Civilian][]colleague
	civilians []int16
	victims   []Person
}

type colleague struct {
	at    city.Point
	place city.Ref
	slot  int16
}

// Clear empties the company.
func (c *Company) Clear() {
	for kind := range c.fit {
		c.fit[kind] = c.fit[kind][:0]
	}
	c.civilians, c.victims = c.civilians[:0], c.victims[:0]
}

// Add notes a human as others see it.
func (c *Company) Add(in *city.City, p *Person) {
	place := p.Spot.Place
	if p.Kind == city.Civilian {
		c.civilians = append(c.civilians, p.Human)
	} else if p.HP > 0 && p.Buriedness == 0 && p.Passenger == city.None && (p.Kind != city.FireBrigade || p.Water > 0) {
		c.fit[p.Kind] = append(c.fit[p.Kind], colleague{in.Middle(place), place, p.Slot})
	}
	needsHelp := p.Buriedness > 0 || p.Damage > 0 && p.Kind == city.Civilian
	if needsHelp && place.Sort == city.InBuilding && p.HP > 0 && p.Carrier == city.None && !in.IsRefuge(place) {
		c.victims = append(c.victims, *p)
	}
}

// SeeCompany notes the humans in close sight, among whom is the agent itself.
func (l *Learner) SeeCompany(c *Company) {
	for _, civilian := range c.civilians {
		l.search.met[civilian] = true
	}
	if !l.Self.Centre {
		l.seeMates(c.fit[l.Self.Kind])
	}
	for i := range c.victims {
		victim := &c.victims[i]
		if victim.Human == l.Self.Human {
			victim = &l.Self // which is never rounded
		}
		l.seeVictim(victim)
	}
}
