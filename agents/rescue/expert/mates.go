package expert

import (
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

const (
	// nearlyOut is the digging that may seem to be left when a mate has in fact finished.
	nearlyOut = 10
	// deliveringCycles is how long a mate is taken to be away with a victim.
	deliveringCycles = 4
	// An ambulance says so if it is lateCycles late. Otherwise it is taken to have arrived.
	lateCycles = 3
)

// mate is what a platoon knows of one of its kind.
type mate struct {
	// At is where the mate is, or will be soon.
	At city.Point
	// Job is the building of an ambulance's victim, or None.
	Job int16
	// Since is when it was last seen or heard to be at its work, or on the way there.
	Since int16
	// Due is when an ambulance that is on its way should arrive.
	Due   int16
	State mateState
}

type mateState uint8

const (
	free mateState = iota
	driving
	working
	// away is delivering, refilling or stuck.
	away
)

func (p *planner) self() *mate { return &p.mates[p.Self.Slot] }

// hearMate notes what a mate says of its own work.
func (p *planner) hearMate(h *belief.Heard) {
	m, state := &p.mates[h.From.Slot], working
	switch h.Kind {
	case radio.RescuingAt, radio.WeAreAt, radio.Clearing:
	case radio.WillRescueAt, radio.WillGoTo:
		state = driving
	case radio.Clear:
		state = away
	case radio.NobodyBuried:
		state = free
	default:
		return
	}
	if p.Self.Kind == city.FireBrigade && p.RefillAt(h.Subject) > 0 && state == driving {
		state = away
	}
	job := int16(city.None)
	if h.Subject.Sort == city.InBuilding && (h.Kind == radio.RescuingAt || h.Kind == radio.WillRescueAt) {
		job = h.Subject.Index
	}
	if m.State == working && m.Job != city.None && m.Job != job {
		p.noteLeaving(m.Job)
	}
	at := p.City.Middle(h.Subject)
	*m = mate{At: at, Job: job, Since: p.Cycle, Due: p.arrival(m.At, at), State: state}
}

func (p *planner) seeMate(person *belief.Person) {
	m, place := &p.mates[person.Slot], person.Spot.Place
	switch {
	case person.Buriedness > 0 || person.Passenger != city.None || person.Kind == city.FireBrigade && person.Water == 0:
		*m = mate{At: p.At, Job: city.None, Since: p.Cycle, State: away}
	case person.Kind == city.FireBrigade && p.RefillAt(place) == 0:
		*m = mate{At: p.City.Locate(person.Spot), Job: city.None, Since: p.Cycle, State: working}
	case person.Kind == city.AmbulanceTeam && place.Sort == city.InBuilding && (place.Index == m.Job || place == p.Self.Spot.Place):
		*m = mate{At: p.City.Middle(place), Job: place.Index, Since: p.Cycle, State: working}
	case m.State == free:
		m.At = p.City.Locate(person.Spot)
	}
}

// followDigging moves the mates' work on by a cycle, so that they need not report on it.
func (p *planner) followDigging() {
	for slot := range p.mates {
		m := &p.mates[slot]
		age := p.now - int(m.Since)
		switch {
		case slot == int(p.Self.Slot):
		case m.State == away && age > deliveringCycles:
			m.State, m.Job = free, city.None
		case m.State == driving && p.Cycle > m.Due+int16(lateCycles):
			m.State = working
		case m.State == working && m.Job != city.None:
			v := p.firstAt(m.Job)
			if v != nil && v.Work > 0 {
				v.Work--
				continue
			}
			if v != nil {
				v.Gone = true
			}
			m.State, m.Job, m.Since = away, city.None, p.Cycle
		}
	}
}

// noteLeaving takes a victim who was nearly out to be saved, since a digger has left.
func (p *planner) noteLeaving(building int16) {
	if v := p.firstAt(building); v != nil && int(v.Work) <= nearlyOut {
		v.Gone = true
	}
}
