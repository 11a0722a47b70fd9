package mind

import (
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
	// met says which humans the agent has seen: their cries tell it nothing.
	met []bool
	// done counts the buildings that are ruled out, and passed those at the start
	// of the list of buildings around the agent's post.
	done, passed int
}

const (
	ruledOut    = 255
	maxSuspects = 48
)

func newSearch(b *Briefing) search {
	return search{
		cries: make([]uint8, len(b.City.Buildings)), suspects: make([]int16, 0, maxSuspects),
		met: make([]bool, b.Platoons()+b.Civilians),
	}
}

func (s *search) reset() {
	clear(s.cries)
	clear(s.met)
	s.suspects, s.done, s.passed = s.suspects[:0], 0, 0
}

// rule takes a building off the list of those to search.
func (s *search) rule(building int16) {
	if s.cries[building] != ruledOut {
		s.cries[building] = ruledOut
		s.done++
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
		near := c.Buildings[suspect].At.Within(c.Buildings[building].At, 2*city.VoiceRange)
		if near && s.cries[suspect] != ruledOut {
			s.cries[suspect] = 0
		}
		return near
	})
}

func (s *search) settle(m *Mind) {
	s.suspects = slices.DeleteFunc(s.suspects, m.Searched)
	for district := m.City.From(m.Post).Buildings; s.passed < len(district) && m.Searched(district[s.passed]); {
		s.passed++
	}
}

// yield counts the buildings that a visit to one would rule out.
func (m *Mind) yield(building int16) (n int32) {
	for _, b := range m.City.Around(city.BuildingRef(building)).Buildings {
		if !m.Searched(b) {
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
		if m.Reaches(m.City.Buildings[b].Entrances[0]) {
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

// loudest returns the suspect with the most cries, the nearest among equals, or None.
func (m *Mind) loudest() int16 {
	best, bestRank := int16(city.None), int64(-1)
	for _, b := range m.search.suspects {
		door := m.City.Buildings[b].Entrances[0]
		rank := int64(m.search.cries[b])<<16 | int64(city.Unreachable-m.menu.costs[door])
		if m.Reaches(door) {
			rank += 1 << 32
		}
		if rank > bestRank {
			best, bestRank = b, rank
		}
	}
	return best
}
