package graph

import (
	"slices"

	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// findSentences lists what the agent has just heard, in the order of hearing, and then
// the earlier sentences about places, newest first.
func (o *observer) findSentences() {
	a := o.agent
	o.sentences = o.sentences[:0]
	for _, h := range a.Heard[:min(len(a.Heard), o.inbox)] {
		m := belief.Mention{Kind: h.Kind, From: h.From, Cycle: a.Cycle}
		if a.City.Has(h.Subject) {
			m.Place = h.Subject
		}
		o.sentences = append(o.sentences, m)
	}
	if !o.memory {
		return
	}
	for m := range a.Mentions {
		if len(o.sentences) == o.inbox {
			return
		}
		if m.Cycle != a.Cycle && !o.superseded(m.Place) {
			o.sentences = append(o.sentences, *m)
		}
	}
}

// superseded reports whether the agent has looked into a place, or the inbox has a newer sentence about it.
func (o *observer) superseded(subject city.Ref) bool {
	if subject.Sort == city.InBuilding && o.agent.HasSearched(subject.Index) {
		return true
	}
	return slices.ContainsFunc(o.sentences, func(newer belief.Mention) bool { return newer.Place == subject })
}

// writeInbox also marks each place with the first sentence about it.
func (o *observer) writeInbox(table, places []float32) {
	for i := range o.sentences {
		m, row := &o.sentences[i], table[i*sentenceWidth:][:sentenceWidth]
		age := squash(o.agent.Cycle-m.Cycle, halfAge)
		var east, north, distance, pointer float32
		if m.Place.Sort != city.Nothing {
			p := o.atlas.place(m.Place)
			east, north, distance = offset(o.agent.At, o.atlas.sites[p].at)
			if placeRow := int(o.rowOf[p]); placeRow > 0 {
				pointer = o.pointers[placeRow]
				o.markHeard(places[(placeRow-1)*o.placeWidth:][:o.placeWidth], m.Kind, age)
			}
		}
		*(*[len(sentenceColumns)]float32)(row) = [...]float32{0, 0, 0, 0, flag(m.From.Centre), slotOf(m.From), age, pointer, east, north, distance}
		digits := row[len(sentenceColumns):]
		row[m.From.Kind], digits[m.Kind/10], digits[10+m.Kind%10] = 1, 1, 1
	}
}

func (o *observer) markHeard(row []float32, kind radio.Kind, age float32) {
	if row[placeHeard] != 0 {
		return
	}
	row[placeHeard] = 1 - age
	if symbol, ok := o.symbolOf(kind); ok {
		for bit := range row[placeSymbol:] {
			row[placeSymbol+bit] = float32(symbol>>bit&1*2 - 1)
		}
	}
}

// symbolOf returns the free symbol that a kind of sentence is, if any.
func (s *settings) symbolOf(kind radio.Kind) (symbol int, ok bool) {
	symbol = int(kind) - int(radio.FirstTeamKind)
	return symbol, symbol >= 0 && symbol < s.symbols
}
