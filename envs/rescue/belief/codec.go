package belief

import (
	"bytes"

	"hamelin/envs/codec"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/radio"
)

// ValidRef reports whether a Ref is zero or points to a place or a human of the game.
func (s *Static) ValidRef(ref city.Ref) bool {
	return ref == city.Ref{} || s.City.Has(ref) ||
		ref.Sort == city.Human && ref.Index >= 0 && int(ref.Index) < s.Humans()
}

// ValidSentence reports whether someone in the game could have spoken a sentence.
func (s *Static) ValidSentence(h *Heard) bool {
	return h.WellFormed() && s.ValidRef(h.Subject) && s.ValidRef(h.Sender) && h.From.Slot >= 0 && int(h.From.Slot) < s.slotsLike(h.From)
}

// slotsLike counts the slots of the same sort as an id's: centres, civilians, or platoons of its kind.
func (s *Static) slotsLike(id AgentID) int {
	switch {
	case id.Kind < city.Civilian && id.Centre:
		return len(s.Centres)
	case id.Kind < city.Civilian:
		return s.Team[id.Kind]
	case id.Kind == city.Civilian && !id.Centre:
		return s.Civilians
	default:
		return 0
	}
}

// Codec saves or loads the belief. The game holds the agent's own state and the
// clock, and passes them in.
func (u *Updater) Codec(c *codec.Codec, cycle int16, self *Person) {
	if c.Decoding() {
		u.Reset()
		u.Cycle, u.Self, u.At = cycle, *self, u.City.Locate(self.Spot)
	}
	if c.Version() == 1 {
		c.Skip(2) // a district, which follows from the starts
	}
	c.Values(&u.Last, &u.Destination, &u.Announced, u.Mates, u.search.cries)
	c.Values(u.fieryness, u.closures, u.search.met)
	codec.Slice(c, &u.search.suspects)
	codec.Slice(c, &u.Heard)
	for _, targets := range []*Targets{&u.Fires, &u.Victims, &u.Blockades} {
		codec.Slice(c, &targets.All)
	}
	for topic := range u.news {
		codec.Slice(c, &u.news[topic])
	}
	if c.Version() != 1 {
		codec.Slice(c, &u.Sightings)
		c.Values(&u.mentions)
	}
	if c.Decoding() && c.OK() && c.Require(u.indexTargets() && u.validTargets() && u.validMemories() && u.validRecollections(), "an agent's knowledge is impossible") {
		u.rebuild()
	}
}

func within(index int16, n int) bool { return index >= 0 && int(index) < n }

func (b *Belief) indexTargets() bool {
	for _, targets := range []*Targets{&b.Fires, &b.Victims, &b.Blockades} {
		for i, target := range targets.All {
			if !within(target.Index, len(targets.position)) || targets.position[target.Index] != 0 ||
				!within(target.Human+1, len(b.search.met)+1) || !within(target.Work, MaxCycles+1) || target.Worth < 0 || !within(target.Deadline, 3*MaxCycles) ||
				!within(target.Since, int(b.Cycle)+1) || !within(target.Reported, int(b.Cycle)+1) {
				return false
			}
			targets.position[target.Index] = int16(i + 1)
		}
	}
	return true
}

// validTargets checks that the targets are those of the believed fires and closures,
// and that a victim beside the agent has been seen.
func (b *Belief) validTargets() bool {
	for building, fieryness := range b.fieryness {
		if fieryness > fire.BurntOut || fieryness.Alight() != (b.Fires.position[building] > 0) {
			return false
		}
	}
	for road, closure := range b.closures {
		if closure > city.Closed || (closure != city.Open) != (b.Blockades.position[road] > 0) {
			return false
		}
	}
	here := b.Self.Spot.Place
	if here.Sort == city.InBuilding && b.Victims.Find(here.Index) != nil {
		return b.Victims.Find(here.Index).Human != city.None
	}
	return true
}

func (b *Belief) validMemories() bool {
	ok := b.Last.Command < act.Commands && b.ValidRef(b.Last.Target) &&
		(b.City.Has(b.Destination) || b.Destination == city.Ref{} && b.Last.Command != act.Move)
	for _, mate := range b.Mates {
		ok = ok && (mate.Until == 0 || within(mate.Job, len(b.Jobs().position)))
	}
	for _, building := range b.search.suspects {
		ok = ok && within(building, len(b.fieryness))
	}
	for _, h := range b.Heard {
		ok = ok && b.ValidSentence(&h)
	}
	for topic, queue := range b.news {
		ok = ok && len(queue) <= queueLengths[topic]
		for _, n := range queue {
			ok = ok && n.Topic == Topic(topic) && n.Kind < radio.FirstReserved && n.Source <= Elsewhere && b.City.Has(n.Subject) &&
				within(n.Learned, int(b.Cycle)+1) && within(n.Said, int(b.Cycle)+1) && within(n.Deadline, 3*MaxCycles)
		}
	}
	return ok
}

// rebuild works out again what follows from the rest.
func (b *Belief) rebuild() {
	b.search.searched = bytes.Count(b.search.cries, []byte{Searched})
	if b.Self.Centre {
		return
	}
	for slot, mate := range b.Mates {
		if mate.Until != 0 {
			b.claimants.Add(int16(slot))
		}
	}
	for _, target := range b.Blockades.All {
		closure := b.closures[target.Index]
		b.closures[target.Index] = city.Open
		b.setClosure(target.Index, closure)
	}
	b.findExits()
}
