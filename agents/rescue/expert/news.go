package expert

import (
	"slices"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/radio"
)

// isSectorNews reports whether a sentence says that nobody is left to be found in the sector
// around a node.
func isSectorNews(kind radio.Kind, subject city.Ref) bool {
	return kind == radio.NobodyBuried && subject.Sort == city.AtNode
}

// topic says who needs a kind of sentence, how soon, and for how many cycles it is news.
type topic struct {
	audience kinds
	urgency  urgency
	cycles   int
}

func topicOf(sentence radio.Kind, subject city.Ref) topic {
	switch kind, deadline := sentence.Prognosis(); {
	case deadline > 0 && deadline < earlyDeadline:
		return topic{ambulances, pressing, 40}
	case deadline > 0 || kind == radio.LoadAt:
		return topic{ambulances, ordinary, 150}
	case kind <= radio.BuriedLightly:
		return topic{ambulances, minor, 60}
	case isSectorNews(kind, subject):
		return topic{everyone, minor, 20}
	case kind == radio.NobodyBuried:
		return topic{ambulances, minor, 10}
	case kind <= radio.BurnsHard:
		return topic{brigades | police, pressing, 8}
	case kind == radio.Extinguish:
		return topic{brigades, ordinary, 2}
	case kind == radio.NotBurning:
		return topic{brigades, ordinary, 4}
	case kind == radio.Clear || kind == radio.GoTo:
		return topic{police, pressing, 8}
	case kind == radio.Passable:
		return topic{brigades | ambulances, ordinary, 4}
	default:
		return topic{}
	}
}

// earlyDeadline parts the badly hurt, who die within about 80 cycles, from the rest.
const earlyDeadline = 100

// linked returns the kinds that the agent reaches by radio, directly or through centres.
func (p *planner) linked() kinds {
	linked := p.ownKind()
	for kind, centre := range p.tables.centreOf {
		if centre != city.None && p.tables.centreOf[p.Self.Kind] != city.None || p.Team[kind] == 0 {
			linked |= 1 << kind
		}
	}
	return linked
}

// tell queues a sentence for the radio.
func (p *planner) tell(kind radio.Kind, subject city.Ref) {
	t := topicOf(kind, subject)
	p.enqueue(message{Speech: act.Speech{Channel: act.Tell, Kind: kind, Subject: subject}, Audience: t.audience, Urgency: t.urgency}, t.cycles)
}

// report spreads something that a platoon has found out for itself.
func (p *planner) report(kind radio.Kind, subject city.Ref) {
	p.tell(kind, subject)
	p.sayToUnlinked(kind, subject)
}

// listen takes in the last cycle's sentences, and passes them on where needed.
func (p *planner) listen() {
	for i := range p.Heard {
		h := &p.Heard[i]
		if h.From.Kind == city.Civilian || !p.City.Has(h.Subject) {
			continue
		}
		isNews := p.understand(h)
		if p.Self.Centre {
			p.relay(h)
			continue
		}
		audience := topicOf(h.Kind, h.Subject).audience
		switch {
		case h.From.Kind == p.Self.Kind:
			p.withdraw(act.Speech{Channel: act.Tell, Kind: h.Kind, Subject: h.Subject})
			if isNews {
				p.sayToUnlinked(h.Kind, h.Subject)
			}
		case isNews && audience&p.ownKind() != 0 && p.linked()&(1<<h.From.Kind) == 0:
			p.tell(h.Kind, h.Subject)
		}
	}
}

// understand notes what a sentence means, and reports whether it may be new to the agent.
func (p *planner) understand(h *belief.Heard) bool {
	kind, _ := h.Kind.Prognosis()
	switch inBuilding := h.Subject.Sort == city.InBuilding; {
	case inBuilding && (kind <= radio.BuriedLightly || kind == radio.LoadAt):
		return p.hearOfVictim(h)
	case inBuilding && kind == radio.NobodyBuried:
		p.dropVictims(h.Subject.Index)
	case isSectorNews(kind, h.Subject):
		p.hearOfSector(h.Subject.Index)
	case kind == radio.Passable && h.Subject.Sort == city.OnRoad && !p.Self.Centre:
		p.roads[h.Subject.Index] = knownOpen
	}
	if p.Self.Centre {
		return true
	}
	if h.From.Kind == p.Self.Kind && !h.From.Centre {
		p.hearMate(h)
	}
	if p.Self.Kind == city.PoliceForce {
		p.hearErrand(h)
	}
	return true
}

// relay has the first centre of each kind pass news between its platoons and the other centres.
func (p *planner) relay(h *belief.Heard) {
	audience := topicOf(h.Kind, h.Subject).audience
	wanted := audience & p.ownKind()
	if h.From.Kind == p.Self.Kind {
		wanted = audience & p.linked() &^ p.ownKind()
	}
	if wanted != 0 && p.Self.Slot == p.tables.centreOf[p.Self.Kind] {
		p.tell(h.Kind, h.Subject)
	}
}

// reportFires passes on the outbreaks, and their ends, that the agent has seen itself.
func (p *planner) reportFires() {
	for _, n := range p.News(belief.FireNews) {
		switch {
		case n.Source != belief.OwnEyes:
		case p.Self.Centre:
			p.tell(n.Kind, n.Subject)
		default:
			p.report(n.Kind, n.Subject)
		}
	}
}

// youngFire is the age under which the spread of a fire is news.
const youngFire = 4

// reportIgnitions tells the brigades of the fires that spread close by, before they show from afar.
func (p *planner) reportIgnitions() {
	for i := range p.Fires.All {
		f := &p.Fires.All[i]
		if p.burnt[f.Index] {
			continue
		}
		p.burnt[f.Index] = true
		place := city.BuildingRef(f.Index)
		if f.Reported == 0 && p.Fieryness(f.Index) == fire.Heating && p.longestUnseen(f.Index, p.At) < youngFire && !p.hasJustHeardOf(place) {
			p.report(radio.Extinguish, place)
		}
	}
}

func (p *planner) hasJustHeardOf(subject city.Ref) bool {
	return slices.ContainsFunc(p.Heard, func(h belief.Heard) bool { return h.Subject == subject })
}
