package rescue

import (
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// News is paid once for each audience: the centres of each kind, and then the platoons whose work it is.
const (
	platoonAudience = int(city.Civilian)
	audiences       = platoonAudience + 1
)

// jobs describes, for each kind of platoon, where its work lies and what it earns to tell of some.
var jobs = [city.Civilian]struct {
	sort    city.Sort
	perNews float32
}{
	// With more, brigades would gain by letting fires spread.
	city.FireBrigade:   {city.InBuilding, 0.3},
	city.PoliceForce:   {city.OnRoad, 1},
	city.AmbulanceTeam: {city.InBuilding, 4},
}

// A free symbol about a place is charged perMention, or perRumour if the speaker knows of no work
// there. Without that, random and repeated sentences crowd the news out of every inbox.
const perMention, perRumour = 0.15, 0.3

// creditSpeech comes after the agents have heard the cycle's sentences.
func (e *env) creditSpeech() {
	for i := range e.agents {
		for k := 0; e.alive(i) && k < len(e.agents[i].Heard); k++ {
			e.creditNews(&e.agents[i].Heard[k], e.ids[i])
		}
	}
	for i := range e.spoken {
		e.chargeSymbol(&e.spoken[i].Heard)
	}
}

func (e *env) creditNews(h *belief.Heard, listener belief.AgentID) {
	audience := platoonAudience
	if listener.Centre {
		audience = int(listener.Kind)
	}
	for kind := range city.Civilian {
		told, concerned := e.credit.told[audience][kind], listener.Centre || listener.Kind == kind
		if concerned && h.Subject.Sort == jobs[kind].sort && !told.Has(h.Subject.Index) && e.tellsOfWork(h, kind) {
			told.Add(h.Subject.Index)
			e.credit.unpaid[e.speaker(h)] += jobs[kind].perNews
		}
	}
}

func (e *env) chargeSymbol(h *belief.Heard) {
	if h.Kind < radio.FirstTeamKind || h.Kind >= radio.FirstPrognosis || !e.City.Has(h.Subject) || !e.alive(e.speaker(h)) {
		return
	}
	charge := float32(perRumour)
	if e.tellsOfWork(h, city.FireBrigade) || e.tellsOfWork(h, city.PoliceForce) || e.tellsOfWork(h, city.AmbulanceTeam) {
		charge = perMention
	}
	e.credit.unpaid[e.speaker(h)] -= charge
}

// speaker returns the agent that sent a sentence, which must be no civilian's.
func (e *env) speaker(h *belief.Heard) int {
	if h.From.Centre {
		return e.first[CentreRole] + int(h.From.Slot)
	}
	return int(h.Sender.Index)
}

// tellsOfWork reports whether a kind of platoon has work at a sentence's subject, and the living speaker
// knows of it. A lucky guess does not count.
func (e *env) tellsOfWork(h *belief.Heard, kind city.Kind) bool {
	if h.Subject.Sort != jobs[kind].sort || !e.alive(e.speaker(h)) {
		return false
	}
	speaker, place := &e.agents[e.speaker(h)], h.Subject.Index
	// A free symbol leaves no trace in a centre's belief.
	wasTold := h.From.Centre && e.credit.told[h.From.Kind][kind].Has(place)
	switch kind {
	case city.FireBrigade:
		return (wasTold || speaker.Fires.Find(place) != nil) && e.fire.Fieryness[place].Alight()
	case city.PoliceForce:
		return (wasTold || speaker.Blockades.Find(place) != nil) && e.closures[place] != city.Open
	default:
		return (wasTold || speaker.Victims.Find(place) != nil) && e.holdsVictim(h.Subject)
	}
}

// holdsVictim leaves out those who have been loaded, or ambulances would learn to carry one from house to house.
func (e *env) holdsVictim(building city.Ref) bool {
	for i := range e.humans {
		if h := &e.humans[i]; h.Spot.Place == building && h.IsVictim(e.City) && e.credit.toLoad.Has(h.Human) {
			return true
		}
	}
	return false
}
