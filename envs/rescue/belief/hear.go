package belief

import (
	"cmp"

	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/radio"
)

// askAgain is the cycles after which a repeated request is news to a centre again.
const askAgain = 8

// Hear takes in a sentence. Team kinds below radio.FirstPrognosis are listed in
// Heard and Mentions, and change nothing else.
func (u *Updater) Hear(h *Heard) {
	u.Heard = append(u.Heard, *h)
	if u.City.Has(h.Subject) {
		u.noteMention(h)
	}
	source := Elsewhere
	if h.From.Kind == u.Self.Kind {
		source = OwnKind
	}
	switch {
	case h.Kind == radio.HelpMe && h.From.Kind == city.Civilian:
		u.hearCry(h.Sender.Index)
	case h.Subject.Sort == city.InBuilding:
		u.hearOfBuilding(h, source)
	case h.Subject.Sort == city.OnRoad:
		u.hearOfRoad(h, source)
	}
}

func (b *Belief) hearOfBuilding(h *Heard, source Source) {
	building := h.Subject.Index
	switch kind, _ := h.Kind.Prognosis(); kind {
	case radio.BuriedDeeply, radio.Buried, radio.BuriedLightly, radio.RescueAt, radio.LoadAt:
		b.hearOfVictim(h, source)
	case radio.RescuingAt, radio.LoadingAt:
		b.hearOfVictim(h, source)
		b.hearClaim(h, city.AmbulanceTeam, diggingClaim, true)
	case radio.WillRescueAt, radio.WillLoadAt:
		b.hearClaim(h, city.AmbulanceTeam, drivingClaim, false)
	case radio.NobodyBuried, radio.LoadedAt:
		b.dropNews(VictimNews, h.Subject)
		b.search.markSearched(building)
		if b.Victims.Find(building) != nil {
			b.Victims.remove(building)
			b.forgetSightings(building)
			b.addNews(VictimNews, News{Kind: radio.NobodyBuried, Subject: h.Subject, Source: source})
		}
	case radio.StartsBurning, radio.Burns, radio.BurnsHard:
		b.hearOfFire(building, fire.Heating+fire.Fieryness(h.Kind-radio.StartsBurning), source)
	case radio.Extinguish:
		b.hearOfFire(building, fire.Heating, source)
	case radio.Extinguishing, radio.WillExtinguish:
		if b.fieryness[building] == fire.Intact {
			b.hearOfFire(building, fire.Heating, source)
		}
		b.hearClaim(h, city.FireBrigade, hosingClaim, true)
	case radio.NotBurning:
		if was := b.fieryness[building]; was.Alight() {
			b.believeFire(building, fire.Singed+was-fire.Heating, source)
		}
	}
}

func (b *Belief) hearOfVictim(h *Heard, source Source) {
	building := h.Subject.Index
	kind, deadline := h.Kind.Prognosis()
	if known := b.Victims.Find(building); known != nil {
		known.Deadline, known.Reported = cmp.Or(known.Deadline, deadline), b.Cycle
		if h.From.Centre && !b.Self.Centre {
			b.dropNews(VictimNews, h.Subject) // the centre has it
		}
		return
	}
	if b.City.IsRefuge(h.Subject) {
		return
	}
	victim := b.Victims.add(building, b.Cycle)
	victim.Reported, victim.Deadline, victim.Worth, victim.Work = b.Cycle, deadline, 1, kind.Buriedness()
	b.search.markSearched(building)
	b.search.explainCries(b.City, building)
	if kind != radio.RescuingAt && kind != radio.LoadingAt {
		b.addNews(VictimNews, News{Kind: kind, Subject: h.Subject, Source: source, Deadline: deadline})
	}
}

func (b *Belief) hearOfFire(building int16, fieryness fire.Fieryness, source Source) {
	if was := b.fieryness[building]; !was.Alight() && was != fire.BurntOut && b.City.Buildings[building].Use == city.Ordinary {
		b.believeFire(building, fieryness, source)
	} else if !b.Self.Centre {
		b.dropNews(FireNews, city.BuildingRef(building))
	}
}

func (b *Belief) hearOfRoad(h *Heard, source Source) {
	road := h.Subject.Index
	was := b.closures[road]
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
		b.hearClaim(h, city.PoliceForce, drivingClaim, false)
	case radio.Clearing:
		b.hearClaim(h, city.PoliceForce, clearingClaim, true)
	}
	if now != was {
		b.believeRoad(road, now, source)
	}
	blockade := b.Blockades.Find(road)
	if blockade == nil {
		return
	}
	switch h.Kind {
	case radio.Clear:
		b.dropNews(RoadNews, h.Subject) // the request implies that the road is closed
		if blockade.Reported == 0 || b.Cycle >= blockade.Reported+askAgain || !b.Self.Centre {
			blockade.Reported, blockade.Deadline = b.Cycle, b.Cycle+BlockadeMemory
			b.addNews(Requests, News{Kind: radio.Clear, Subject: h.Subject, Source: source, Pressing: true})
		}
	case radio.Clearing:
		blockade.Deadline = b.Cycle + blockade.Work - 1
	}
}
