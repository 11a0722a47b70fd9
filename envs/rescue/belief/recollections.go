package belief

import (
	"slices"

	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/injury"
	"hamelin/envs/rescue/radio"
)

// The rest of a belief draws conclusions. This part keeps what came in, as it came.

// MaxSightings and MaxMentions are how many of each an agent remembers. The oldest make room.
const (
	MaxSightings = 64
	MaxMentions  = 32
)

// Sighting is a victim as the agent last saw them.
type Sighting struct {
	Human, Building, Cycle int16
	HP, Damage, Buriedness int16
}

// Mention is a sentence about a place, and the cycle before which it arrived.
type Mention struct {
	Kind  radio.Kind
	From  AgentID
	Place city.Ref
	Cycle int16
}

// mentions is a ring, in which Next is the oldest.
type mentions struct {
	Ring [MaxMentions]Mention
	Next uint8
}

// Mentions visits the sentences about places that the agent has heard, newest first.
func (b *Belief) Mentions(yield func(*Mention) bool) {
	for back := range uint8(MaxMentions) {
		m := &b.mentions.Ring[(b.mentions.Next-1-back)%MaxMentions]
		if m.Place.Sort == city.Nothing || !yield(m) {
			return
		}
	}
}

func (b *Belief) noteMention(h *Heard) {
	b.mentions.Ring[b.mentions.Next%MaxMentions] = Mention{h.Kind, h.From, h.Subject, b.Cycle}
	b.mentions.Next++
}

func (b *Belief) noteSighting(p *Person) {
	b.Sightings = slices.DeleteFunc(b.Sightings, func(s Sighting) bool { return s.Human == p.Human })
	if len(b.Sightings) == MaxSightings {
		b.Sightings = slices.Delete(b.Sightings, 0, 1)
	}
	b.Sightings = append(b.Sightings, Sighting{p.Human, p.Spot.Place.Index, b.Cycle, int16(p.HP), int16(min(p.Damage, injury.FullHP)), int16(p.Buriedness)})
}

func (b *Belief) forgetSightings(building int16) {
	b.Sightings = slices.DeleteFunc(b.Sightings, func(s Sighting) bool { return s.Building == building })
}

func (b *Belief) validRecollections() bool {
	ok := len(b.Sightings) <= MaxSightings
	for _, s := range b.Sightings {
		ok = ok && within(s.Human, b.Humans()) && within(s.Building, len(b.fieryness)) &&
			within(s.Cycle, int(b.Cycle)+1) && s.HP >= 0 && s.HP <= injury.FullHP && s.Damage >= 0 && s.Buriedness >= 0
	}
	for m := range b.Mentions {
		ok = ok && m.Kind < radio.Kinds && m.From.Kind < city.Kinds && m.From.Slot >= 0 && b.City.Has(m.Place) && within(m.Cycle, int(b.Cycle)+1)
	}
	return ok
}
