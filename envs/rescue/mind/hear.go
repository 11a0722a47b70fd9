package mind

import (
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/radio"
)

// How long, in cycles, a team-mate's word about its work is believed.
const (
	onItsWay = 6
	digging  = 30
	clearing = 3
	hosing   = 3
)

// askAgain is the cycles after which a repeated request is news to a centre again.
const askAgain = 8

// urgent is the deadline that a request to rescue stands for: that of the worst wounds.
const urgent = 78

// victimKind is the sentence that says most about a victim.
func victimKind(victim *Lead) radio.Kind {
	switch {
	case victim.Work == 0:
		return radio.LoadAt
	case victim.Deadline > 0 && victim.Deadline <= urgent+10:
		return radio.RescueAt
	case victim.Work > 45:
		return radio.BuriedDeeply
	case victim.Work > 25:
		return radio.Buried
	default:
		return radio.BuriedLightly
	}
}

// Hear takes in a sentence. Only the common language changes any belief.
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
	switch h.Kind {
	case radio.BuriedDeeply, radio.Buried, radio.BuriedLightly, radio.RescueAt, radio.LoadAt:
		m.hearOfVictim(h, source)
	case radio.RescuingAt, radio.LoadingAt:
		m.hearOfVictim(h, source)
		m.noteClaim(h.From, building, digging, true)
	case radio.WillRescueAt, radio.WillLoadAt:
		m.noteClaim(h.From, building, onItsWay, false)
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
		m.noteClaim(h.From, building, hosing, true)
	case radio.NotBurning:
		if was := m.fieryness[building]; was.Alight() {
			m.believeFire(building, fire.Singed+was-fire.Heating, source)
		}
	}
}

func (m *Mind) hearOfVictim(h *Heard, source Source) {
	building := h.Subject.Index
	if lead := m.Victims.Find(building); lead != nil {
		if lead.Aired = m.Cycle; h.From.Centre && !m.Self.Centre {
			m.retract(VictimNews, h.Subject) // the centre has it
		}
		return
	}
	if m.City.IsRefuge(h.Subject) {
		return
	}
	lead := m.Victims.add(building, m.Cycle)
	lead.Aired, lead.Worth, lead.Work = m.Cycle, 1, 45
	switch h.Kind {
	case radio.BuriedDeeply, radio.Buried, radio.BuriedLightly:
		lead.Work = [...]int16{60, 30, 20}[h.Kind]
	case radio.LoadAt, radio.LoadingAt:
		lead.Work = 0
	case radio.RescueAt:
		if m.Cycle < urgent {
			lead.Deadline = urgent
		}
	}
	m.search.rule(building)
	m.search.explainCries(m.City, building)
	if h.Kind != radio.RescuingAt && h.Kind != radio.LoadingAt {
		m.post(VictimNews, News{Kind: h.Kind, Subject: h.Subject, Source: source, Deadline: lead.Deadline})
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
	case radio.WillClear:
		m.noteClaim(h.From, road, onItsWay, false)
	case radio.Clearing:
		m.noteClaim(h.From, road, clearing, true)
		lead.Deadline = m.Cycle + lead.Work - 1
	}
}
