package belief

import (
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/injury"
	"hamelin/envs/rescue/radio"
)

// Crowd is the humans in close sight of one spot, grouped by what can be learned
// from them. Platoons that share a spot share one Crowd, which saves the grouping.
type Crowd struct {
	// fit holds the platoons of each kind that could work.
	fit       [city.Civilian][]seenPlatoon
	civilians []int16
	victims   []Person
}

type seenPlatoon struct {
	at    city.Point
	place city.Ref
	slot  int16
}

// Clear empties the crowd.
func (c *Crowd) Clear() {
	for kind := range c.fit {
		c.fit[kind] = c.fit[kind][:0]
	}
	c.civilians, c.victims = c.civilians[:0], c.victims[:0]
}

// Add notes a human as others see it.
func (c *Crowd) Add(in *city.City, p *Person) {
	place := p.Spot.Place
	if p.Kind == city.Civilian {
		c.civilians = append(c.civilians, p.Human)
	} else if p.HP > 0 && p.Buriedness == 0 && p.Passenger == city.None && (p.Kind != city.FireBrigade || p.Water > 0) {
		c.fit[p.Kind] = append(c.fit[p.Kind], seenPlatoon{in.Middle(place), place, p.Slot})
	}
	if p.IsVictim(in) {
		c.victims = append(c.victims, *p)
	}
}

// IsVictim reports whether a living human lies in a building, and cannot leave without help.
func (p *Person) IsVictim(in *city.City) bool {
	needsHelp := p.Buriedness > 0 || p.Damage > 0 && p.Kind == city.Civilian
	return needsHelp && p.Spot.Place.Sort == city.InBuilding && p.HP > 0 && p.Carrier == city.None && !in.IsRefuge(p.Spot.Place)
}

// SeeCrowd notes the humans in close sight, among whom is the agent itself.
func (u *Updater) SeeCrowd(c *Crowd) {
	for _, civilian := range c.civilians {
		u.search.met[civilian] = true
	}
	if !u.Self.Centre {
		u.seeMates(c.fit[u.Self.Kind])
	}
	for i := range c.victims {
		victim := &c.victims[i]
		if victim.Human == u.Self.Human {
			victim = &u.Self // which is never rounded
		}
		u.seeVictim(victim)
		u.noteSighting(victim)
	}
}

func (b *Belief) seeVictim(p *Person) {
	building := p.Spot.Place.Index
	known := b.Victims.Find(building)
	if known == nil {
		known = b.Victims.add(building, b.Cycle)
		known.Seen = b.Cycle
		b.victimsInSight = append(b.victimsInSight, building)
	}
	deadline := injury.Forecast(b.Cycle-1, b.Cycles, p.HP, p.Damage)
	if p.Kind != city.Civilian {
		// A platoon is worth digging out for its work, even if it is not hurt.
		deadline = min(deadline, b.Cycles)
	}
	known.Worth++
	seen := Target{Work: int16(p.Buriedness), Deadline: deadline, Human: p.Human}
	if known.Human == city.None || b.triage(&seen) < b.triage(known) {
		known.Work, known.Deadline, known.Human = seen.Work, seen.Deadline, seen.Human
	}
}

// triage decides which of a building's victims is remembered: the lightly buried
// before the deeply, and last those who need no help or are beyond it.
func (b *Belief) triage(victim *Target) int64 {
	rank := int64(victim.Work)<<32 | int64(victim.Deadline)<<16 | int64(victim.Human)
	if victim.Deadline > b.Cycles || victim.Deadline < b.Cycle+victim.Work/2 {
		rank += 1 << 48
	}
	return rank
}

// settleVictims notes a building in sight whose victims are new, or gone.
func (b *Belief) settleVictims(building int16) {
	victim := b.Victims.Find(building)
	news := News{Kind: radio.NobodyBuried, Subject: city.BuildingRef(building)}
	switch {
	case victim.Human == city.None:
		b.Victims.remove(building)
	case victim.Since == b.Cycle && victim.Reported == 0:
		news.Kind, news.Deadline = radio.BurialKind(victim.Work), victim.Deadline
		b.search.explainCries(b.City, building)
	default:
		return
	}
	b.addNews(VictimNews, news)
}
