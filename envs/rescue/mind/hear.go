package mind

import (
	"cmp"

	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/radio"
)

// askAgain is the cycles after which a repeated request is news to a centre again.
const askAgain = 8

// Hear takes in a sentence. Team kinds other than a Prognosis change no belief.
func (l *Learner) Hear(h *Heard) {
	l.Heard = append(l.Heard, *h)
	source := Elsewhere
	if h.From.Kind == l.Self.Kind {
		source = OwnKind
	}
	switch {
	case h.Kind == radio.HelpMe && h.From.Kind == city.Civilian:
		l.hearCry(h.Sender.Index)
	case h.Subject.Sort == city.InBuilding:
		l.hearOfBuilding(h, source)
	case h.Subject.Sort == city.OnRoad:
		l.hearOfRoad(h, source)
	}
}

func (m *Mind) hearOfBuilding(h *Heard, source Source) {
	building := h.Subject.Index
	switch kind, _ := Prognosis(h.Kind); kind {
	case radio.BuriedDeeply, radio.Buried, radio.BuriedLightly, radio.RescueAt, radio.LoadAt:
		m.hearOfVictim(h, source)
	case radio.RescuingAt, radio.LoadingAt:
		m.hearOfVictim(h, source)
		m.hearClaim(h, city.AmbulanceTeam, digging, true)
	case radio.WillRescueAt, radio.WillLoadAt:
		m.hearClaim(h, city.AmbulanceTeam, onItsWay, false)
	case radio.NobodyBuried, radio.LoadedAt:
		m.retract(VictimNews, h.Subject)
		m.search.rule(building)
		if m.Victims.Find(building) != nil {
			m.Victims.remove(building)
			m.post(VictimNews, News{Kind: radio.NobodyBuried, Subject: h.Subject, Source: source})
		}
	case radio.StartsBurning, radio.Burns, radio.BurnsHard:
		m.hearOfFire(building, fire.Heating+fire.Fieryness(h.Kind-radio.StartsBurning), source)
	case radio.Extinguish:
		m.hearOfFire(building, fire.Heating, source)
	case radio.Extinguishing, radio.WillExtinguish:
		if m.fieryness[building] == fire.Intact {
			m.hearOfFire(building, fire.Heating, source)
		}
		m.hearClaim(h, city.FireBrigade, hosing, true)
	case radio.NotBurning:
		if was := m.fieryness[building]; was.Alight() {
			m.believeFire(building, fire.Singed+was-fire.Heating, source)
		}
	}
}

func (m *Mind) hearOfVictim(h *Heard, source Source) {
	building := h.Subject.Index
	kind, deadline := Prognosis(h.Kind)
	if lead := m.Victims.Find(building); lead != nil {
		lead.Deadline = cmp.Or(lead.Deadline, deadline)
		if lead.Aired = m.Cycle; h.From.Centre && !m.Self.Centre {
			m.retract(VictimNews, h.Subject) // the centre has it
		}
		return
	}
	if m.City.IsRefuge(h.Subject) {
		return
	}
	lead := m.Victims.add(building, m.Cycle)
	lead.Aired, lead.Deadline, lead.Worth, lead.Work = m.Cycle, deadline, 1, usualDepth
	if kind <= radio.BuriedLightly {
		lead.Work = depths[kind]
	} else if kind == radio.LoadAt || kind == radio.LoadingAt {
		lead.Work = 0
	}
	m.search.rule(building)
	m.search.explainCries(m.City, building)
	if kind != radio.RescuingAt && kind != radio.LoadingAt {
		m.post(VictimNews, News{Kind: kind, Subject: h.Subject, Source: source, Deadline: deadline})
	}
}

func (m *Mind) hearOfFire(building int16, fieryness fire.Fieryness, source Source) {
	if was := m.fieryness[building]; !was.Alight() && was != fire.BurntOut && m.City.Buildings[building].Use == city.Ordinary {
		m.believeFire(building, fieryness, source)
	} else if !m.Self.Centre {
		m.retract(FireNews, city.BuildingRef(building))
	}
}

func (m *Mind) hearOfRoad(h *Heard, source Source) {
	road := h.Subject.Index
	was := m.closures[road]
	now := was
	switch h.Kind {
	case radio.Blocked:
		now = city.Closed
	case radio.BlockedToHead, radio.BlockedToTail:
		now |= city.Closure(h.Kind - radio.Blocked)
	case radio.Passable:
		now = city.Open
	case radio.PassableToHead, radio.PassableToTail:
		now &^= city.Closure(h.Kind - radio.Passable)
	case radio.Clear:
		if was == city.Open {
			now = city.Closed
		}
	case radio.WillClear:
		m.hearClaim(h, city.PoliceForce, onItsWay, false)
	case radio.Clearing:
		m.hearClaim(h, city.PoliceForce, clearing, true)
	}
	if now != was {
		m.believeRoad(road, now, source)
	}
	lead := m.Blockades.Find(road)
	if lead == nil {
		return
	}
	switch h.Kind {
	case radio.Clear:
		m.retract(RoadNews, h.Subject) // the request says as much
		if lead.Aired == 0 || m.Cycle >= lead.Aired+askAgain || !m.Self.Centre {
			lead.Aired, lead.Deadline = m.Cycle, m.Cycle+blockadeMemory
			m.post(Requests, News{Kind: radio.Clear, Subject: h.Subject, Source: source, Pressing: true})
		}
	case radio.Clearing:
		lead.Deadline = m.Cycle + lead.Work - 1
	}
}
