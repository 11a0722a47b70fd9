package mind

import (
	"math"
	"slices"

	"hamelin/envs/rescue/city"
)

// search is what an agent knows of where victims may still be found.
type search struct {
	// cries counts, for each building, the cries that may have come from it, or
	// holds ruledOut.
	cries []uint8
	// suspects lists buildings with cries.
	suspects []int16
	// met says which civilians the agent has seen: their cries tell it nothing.
	met []bool
	// district lists the buildings around the agent's post, from the first that is
	// not ruled out.
	district []int16
	// done counts the buildings that are ruled out.
	done int
}

const (
	ruledOut    = 255
	maxSuspects = 24
)

func newSearch(b *Briefing) search {
	return search{
		cries: make([]uint8, len(b.City.Buildings)), suspects: make([]int16, 0, maxSuspects),
		met: make([]bool, b.Platoons()+b.Civilians),
	}
}

func (s *search) reset(district []int16) {
	clear(s.cries)
	clear(s.met)
	s.suspects, s.district, s.done = s.suspects[:0], district, 0
}

// rule takes a building off the list of those to search.
func (s *search) rule(building int16) {
	cries := s.cries[building]
	if cries == ruledOut {
		return
	}
	s.cries[building] = ruledOut
	s.done++
	if cries > 0 {
		s.suspects = slices.DeleteFunc(s.suspects, func(suspect int16) bool { return suspect == building })
	}
	s.advance()
}

func (s *search) advance() {
	for len(s.district) > 0 && s.cries[s.district[0]] == ruledOut {
		s.district = s.district[1:]
	}
}

// Searched reports whether the agent has no reason to look inside a building.
func (m *Mind) Searched(building int16) bool { return m.search.cries[building] == ruledOut }

// Progress is the share of the buildings that are Searched.
func (m *Mind) Progress() float32 { return float32(m.search.done) / float32(len(m.search.cries)) }

// hearCry suspects the buildings around, since a cry does not say where it is from.
func (m *Mind) hearCry(human int16) {
	s := &m.search
	if s.met[human] || m.Self.Centre {
		return
	}
	// The cry was heard where the agent stood in the last cycle.
	for _, building := range m.City.Nodes[m.exits[0].node].Earshot {
		if s.cries[building] == 0 && len(s.suspects) < maxSuspects {
			s.suspects = append(s.suspects, building)
			s.cries[building]++
		} else if s.cries[building] > 0 && s.cries[building] < ruledOut-1 {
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

// yield counts the buildings that a visit to one would rule out.
func (m *Mind) yield(building int16) (n int32) {
	cries := m.search.cries
	for _, b := range m.City.Around(city.BuildingRef(building)).Buildings {
		if cries[b] != ruledOut {
			n++
		}
	}
	return n
}

// firstUnsearched returns the first building of a list that is left to search, or
// None. It passes over a few that are out of reach.
func (m *Mind) firstUnsearched(buildings []int16) int16 {
	const maxPassed = 8
	first, passed := int16(city.None), 0
	for _, b := range buildings {
		if m.Searched(b) {
			continue
		}
		if m.Reaches(m.City.Doorstep[b]) {
			return b
		}
		if passed == 0 {
			first = b
		}
		if passed++; passed == maxPassed {
			break
		}
	}
	return first
}

// nearestUnsearched is firstUnsearched among the buildings close by.
func (m *Mind) nearestUnsearched() int16 {
	const closeBy = 96
	buildings := m.City.From(m.exits[0].node).Buildings
	return m.firstUnsearched(buildings[:min(closeBy, len(buildings))])
}

// loudest returns the suspect with the most cries, the nearest among equals, or None.
func (m *Mind) loudest() int16 {
	if len(m.search.suspects) == 0 {
		return city.None
	}
	best, cries, doorsteps := int64(math.MaxInt64), m.search.cries, m.City.Doorstep
	for _, b := range m.search.suspects {
		// From the top bit down: out of reach, few cries, distance, the building.
		far := int64(m.remoteness(doorsteps[b]))
		best = min(best, far&cutOff<<24|int64(ruledOut-cries[b])<<32|far&^cutOff<<16|int64(b))
	}
	return int16(best)
}
