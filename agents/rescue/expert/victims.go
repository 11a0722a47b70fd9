package expert

import (
	"slices"

	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/injury"
	"hamelin/envs/rescue/radio"
)

const (
	// unburiedDeadline is the guess for someone who is hurt but not buried.
	unburiedDeadline = 200
	// overdueCycles is the guess of what is left to someone who has outlived a deadline.
	overdueCycles = 30
	// platoonSlack is how long a buried platoon should have to wait. It is dug out
	// early for the sake of its work.
	platoonSlack = 40
)

// victim is someone who needs an ambulance. The Belief keeps only one for each building.
type victim struct {
	// Human is None if the agent has only heard of them.
	Building, Human int16
	// Work is their buriedness, and Deadline the cycle of their death without help.
	Work, Deadline int16
	// Seen is when they were last in sight.
	Seen int16
	// Gone says that they are saved or dead. The entry stays, so that old news is not taken for new.
	Gone bool
	// Scheduled says that the last schedule had room for them.
	Scheduled bool
}

// sentence returns the kind of sentence that tells of a victim.
func (p *planner) sentence(v *victim) radio.Kind {
	if v.Deadline > p.Cycles {
		return radio.BurialKind(v.Work)
	}
	return radio.BurialKind(v.Work).WithDeadline(v.Deadline)
}

// alike reports whether a sentence could be about a victim. Digging changes their depth, so
// only the deadline counts.
func (p *planner) alike(v *victim, kind radio.Kind) bool {
	_, told := kind.Prognosis()
	_, known := radio.Buried.WithDeadline(v.Deadline).Prognosis()
	switch {
	case kind == radio.LoadAt:
		return v.Work == 0
	case v.Deadline > p.Cycles:
		return told == 0
	default:
		return told == known
	}
}

// addVictim makes room, if need be, by forgetting one who is gone or else the oldest.
func (p *planner) addVictim(v victim) *victim {
	if len(p.victims) == p.Humans() {
		i := max(slices.IndexFunc(p.victims, func(v victim) bool { return v.Gone }), 0)
		p.victims = slices.Delete(p.victims, i, i+1)
	}
	p.victims = append(p.victims, v)
	return &p.victims[len(p.victims)-1]
}

// hearOfVictim reports whether the victim is new to the agent.
func (p *planner) hearOfVictim(h *belief.Heard) bool {
	kind, deadline := h.Kind.Prognosis()
	for i := range p.victims {
		v := &p.victims[i]
		if v.Building != h.Subject.Index || !p.alike(v, h.Kind) {
			continue
		}
		// Only another ambulance knows better than the agent that there is work left.
		if v.Gone && h.From.Kind == city.AmbulanceTeam && !h.From.Centre && !p.hubIsOpen() {
			v.Gone, v.Human, v.Work = false, city.None, kind.Buriedness()
		}
		return false
	}
	switch {
	case kind == radio.LoadAt:
		deadline = min(int16(max(unburiedDeadline, p.now+overdueCycles)), p.Cycles)
	case deadline == 0:
		deadline = p.Cycles + 1
	case deadline <= p.Cycle:
		deadline = int16(p.now + overdueCycles)
	}
	p.addVictim(victim{Building: h.Subject.Index, Human: city.None, Work: kind.Buriedness(), Deadline: deadline})
	return true
}

// recallVictims takes from the Belief what the agent has missed while it was not asked.
func (p *planner) recallVictims() {
	for _, target := range p.Victims.All {
		if slices.ContainsFunc(p.victims, func(v victim) bool { return v.Building == target.Index }) {
			continue
		}
		v := p.addVictim(victim{Building: target.Index, Human: target.Human, Work: target.Work, Deadline: target.Deadline})
		if v.Deadline == 0 {
			v.Deadline = p.Cycles
		}
		if target.Reported == 0 && !p.Self.Centre {
			p.report(p.sentence(v), city.BuildingRef(v.Building))
		}
	}
}

func (p *planner) dropVictims(building int16) {
	for i := range p.victims {
		if v := &p.victims[i]; v.Building == building {
			v.Gone = true
		}
	}
}

// lookAround notes the humans in sight, and those who should be but are not.
func (p *planner) lookAround() {
	for person := range p.HumansInSight {
		if person.HP == 0 || person.Carrier != city.None {
			continue
		}
		if person.Kind != city.Civilian && person.Human != p.Self.Human {
			p.inSight |= 1 << person.Kind
			p.policeAtHand = p.policeAtHand || person.Kind == city.PoliceForce && person.Spot.Place == p.Self.Spot.Place
			if person.Kind == p.Self.Kind {
				p.seeMate(&person)
			}
		}
		if person.IsVictim(p.City) {
			p.seeVictim(&person)
		}
	}
	if p.Self.Kind == city.AmbulanceTeam {
		p.noteAbsences()
	}
}

func (p *planner) seeVictim(person *belief.Person) {
	seen := victim{Building: person.Spot.Place.Index, Human: person.Human, Work: int16(person.Buriedness), Seen: p.Cycle}
	seen.Deadline = injury.Forecast(p.Cycle-1, p.Cycles, person.HP, person.Damage)
	if person.Kind != city.Civilian {
		seen.Deadline = min(seen.Deadline, int16(p.now+platoonSlack), p.Cycles)
	}
	kind := p.sentence(&seen)
	i := slices.IndexFunc(p.victims, func(v victim) bool { return v.Human == seen.Human })
	if i < 0 {
		i = slices.IndexFunc(p.victims, func(v victim) bool { return v.Building == seen.Building && v.Human == city.None && p.alike(&v, kind) })
	}
	if i >= 0 {
		seen.Scheduled = p.victims[i].Scheduled
		p.victims[i] = seen
	} else {
		p.addVictim(seen)
	}
	callsAgain := person.Human == p.Self.Human && p.now%overdueCycles == 0
	if (i < 0 || callsAgain) && (seen.Work > 0 || seen.Deadline <= p.Cycles) {
		p.report(kind, person.Spot.Place)
	}
}

// noteAbsences has an ambulance drop the victims and diggers that are missing from the
// buildings in sight, and tell its mates of a building that is empty.
func (p *planner) noteAbsences() {
	for i := range p.victims {
		v := &p.victims[i]
		if v.Gone || v.Seen == p.Cycle || !p.At.Within(p.City.Sites[v.Building], city.SightRange) {
			continue
		}
		v.Gone = true
		if p.Victims.Find(v.Building) == nil {
			p.tell(radio.NobodyBuried, city.BuildingRef(v.Building))
		}
	}
	for slot := range p.mates {
		m := &p.mates[slot]
		if slot != int(p.Self.Slot) && m.State == working && m.Since != p.Cycle && p.At.Within(m.At, city.SightRange) {
			m.State, m.Job = free, city.None
		}
	}
}

// firstAt returns the victim whom those in a building dig out first, or nil.
func (p *planner) firstAt(building int16) (first *victim) {
	for i := range p.victims {
		if v := &p.victims[i]; v.Building == building && !v.Gone && (first == nil || v.before(first)) {
			first = v
		}
	}
	return first
}

func (v *victim) before(other *victim) bool {
	if v.Scheduled != other.Scheduled {
		return v.Scheduled
	}
	return v.rank() < other.rank()
}
