package belief

import (
	"slices"

	"hamelin/envs/rescue/city"
)

// search is what an agent knows of where victims may still be found.
type search struct {
	// cries counts, for each building, the cries that may have come from it, or
	// holds Searched.
	cries []uint8
	// suspects lists the buildings with cries.
	suspects []int16
	// met says which civilians the agent has seen: their cries tell it nothing.
	met []bool
	// searched counts the buildings that are Searched.
	searched int
}

// Searched stands in Cries for a building that the agent has no reason to look into:
// it has seen it, heard what it holds, or knows that it has burned.
const Searched = 255

const maxSuspects = 24

// Cries holds, for each building, how many cries may have come from it, or Searched.
func (b *Belief) Cries() []uint8 { return b.search.cries }

// Suspects lists the buildings from which cries may have come.
func (b *Belief) Suspects() []int16 { return b.search.suspects }

// HasSearched reports whether a building is Searched.
func (b *Belief) HasSearched(building int16) bool { return b.search.cries[building] == Searched }

// SearchedShare is the share of the buildings that are Searched.
func (b *Belief) SearchedShare() float32 {
	return float32(b.search.searched) / float32(len(b.search.cries))
}

func (s *search) markSearched(building int16) {
	cries := s.cries[building]
	if cries == Searched {
		return
	}
	s.cries[building] = Searched
	s.searched++
	if cries > 0 {
		s.suspects = slices.DeleteFunc(s.suspects, func(suspect int16) bool { return suspect == building })
	}
}

// hearCry suspects the buildings around, since a cry does not say where it is from.
func (b *Belief) hearCry(human int16) {
	s := &b.search
	if s.met[human] || b.Self.Centre {
		return
	}
	// The exits are still those of the last cycle, when the cry was made.
	for _, building := range b.City.Nodes[b.NearestNode()].Earshot {
		if s.cries[building] == 0 && len(s.suspects) < maxSuspects {
			s.suspects = append(s.suspects, building)
			s.cries[building]++
		} else if s.cries[building] > 0 && s.cries[building] < Searched-1 {
			s.cries[building]++
		}
	}
}

// explainCries puts the cries around a building down to the victim found there.
func (s *search) explainCries(c *city.City, building int16) {
	s.suspects = slices.DeleteFunc(s.suspects, func(suspect int16) bool {
		near := c.Sites[suspect].Within(c.Sites[building], 2*city.VoiceRange)
		if near {
			s.cries[suspect] = 0
		}
		return near
	})
}
