package mind

import (
	"bytes"

	"hamelin/envs/codec"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/radio"
)

// Knows reports whether a Ref is zero or points to a place or a human of the game.
func (b *Briefing) Knows(ref city.Ref) bool {
	return ref == city.Ref{} || b.City.Has(ref) ||
		ref.Sort == city.Human && ref.Index >= 0 && int(ref.Index) < b.Platoons()+b.Civilians
}

// Sound reports whether someone in the game could have spoken a sentence.
func (b *Briefing) Sound(h *Heard) bool {
	return h.WellFormed() && b.Knows(h.Subject) && b.Knows(h.Sender) &&
		(h.From.Kind < city.Civilian || h.From.Kind == city.Civilian && !h.From.Centre)
}

// Codec saves or loads the mind. The game holds the agent's own state and the
// clock, and passes them in.
func (l *Learner) Codec(c *codec.Codec, cycle int16, self *Person) {
	if c.Decoding() {
		l.Reset(0, nil)
		l.Cycle, l.Self, l.At = cycle, *self, l.City.Locate(self.Spot)
	}
	c.Values(&l.Post, &l.Last, &l.Heading, &l.announced, l.mates, l.search.cries)
	c.Values(l.fieryness, l.closures, l.search.met)
	codec.Slice(c, &l.search.suspects)
	codec.Slice(c, &l.Heard)
	for _, leads := range []*Leads{&l.Fires, &l.Victims, &l.Blockades} {
		codec.Slice(c, &leads.All)
	}
	for topic := range l.news {
		codec.Slice(c, &l.news[topic])
	}
	if c.Decoding() && c.OK() && c.Require(l.indexLeads() && l.soundBeliefs() && l.soundMemories(), "an agent's knowledge is impossible") {
		l.rederive()
	}
}

func within(index int16, n int) bool { return index >= 0 && int(index) < n }

func (m *Mind) indexLeads() bool {
	for _, leads := range []*Leads{&m.Fires, &m.Victims, &m.Blockades} {
		for i, lead := range leads.All {
			if !within(lead.Index, len(leads.position)) || leads.position[lead.Index] != 0 ||
				!within(lead.Human+1, len(m.search.met)+1) || !within(lead.Work, Cycles+1) || lead.Worth < 0 || !within(lead.Deadline, 3*Cycles) ||
				!within(lead.Since, int(m.Cycle)+1) || !within(lead.Aired, int(m.Cycle)+1) {
				return false
			}
			leads.position[lead.Index] = int16(i + 1)
		}
	}
	return true
}

// soundBeliefs checks that the leads are those of the believed fires and closures,
// and that a victim beside the agent has been seen.
func (m *Mind) soundBeliefs() bool {
	for b, fieryness := range m.fieryness {
		if fieryness > fire.BurntOut || fieryness.Alight() != (m.Fires.position[b] > 0) {
			return false
		}
	}
	for road, closure := range m.closures {
		if closure > city.Closed || (closure != city.Open) != (m.Blockades.position[road] > 0) {
			return false
		}
	}
	here := m.Self.Spot.Place
	if here.Sort == city.InBuilding && m.Victims.Find(here.Index) != nil {
		return m.Victims.Find(here.Index).Human != city.None
	}
	return true
}

func (m *Mind) soundMemories() bool {
	ok := within(m.Post, len(m.City.Nodes)) && m.Last.Command < Commands && m.Knows(m.Last.Target) &&
		(m.City.Has(m.Heading) || m.Heading == city.Ref{} && m.Last.Command != Move)
	for _, t := range m.mates {
		ok = ok && (t.Until == 0 || within(t.Job, len(m.Jobs().position)))
	}
	for _, building := range m.search.suspects {
		ok = ok && within(building, len(m.fieryness))
	}
	for _, h := range m.Heard {
		ok = ok && m.Sound(&h)
	}
	for topic, queue := range m.news {
		ok = ok && len(queue) <= queueLengths[topic]
		for _, n := range queue {
			ok = ok && n.Topic == Topic(topic) && n.Kind < radio.FirstReserved && n.Source <= Elsewhere && m.City.Has(n.Subject) &&
				within(n.Learned, int(m.Cycle)+1) && within(n.Said, int(m.Cycle)+1) && within(n.Deadline, 3*Cycles)
		}
	}
	return ok
}

// rederive works out again what follows from the rest.
func (m *Mind) rederive() {
	m.search.done = bytes.Count(m.search.cries, []byte{ruledOut})
	m.search.district = m.City.From(m.Post).Buildings
	if m.search.advance(); m.Self.Centre {
		return
	}
	for slot, t := range m.mates {
		if t.Until != 0 {
			m.claimants.Add(int16(slot))
		}
	}
	closures := m.closures
	m.closures = make([]city.Closure, len(closures))
	for _, lead := range m.Blockades.All {
		m.setClosure(lead.Index, closures[lead.Index])
	}
	m.findExits()
}
