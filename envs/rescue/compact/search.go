package compact

import (
	"math"

	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
)

// unsearchedAround counts the buildings that a visit to one would search.
func (m *Menu) unsearchedAround(building int16) (n int32) {
	cries := m.Cries()
	for _, b := range m.City.Around(city.BuildingRef(building)).Buildings {
		n += count(cries[b] != belief.Searched)
	}
	return n
}

// firstUnsearched returns the first building of a list that is left to search, or
// None. It passes over a few that are out of reach.
func (m *Menu) firstUnsearched(buildings []int16) int16 {
	const maxPassed = 8
	first, passed, cries := int16(city.None), 0, m.Cries()
	for _, b := range buildings {
		if cries[b] == belief.Searched {
			continue
		}
		if m.Reaches(m.City.Doorstep[b]) {
			return b
		}
		if passed == 0 {
			first = b
		}
		passed++
		if passed == maxPassed {
			break
		}
	}
	return first
}

// nearestUnsearched is firstUnsearched among the buildings close by.
func (m *Menu) nearestUnsearched() int16 {
	const closeBy = 96
	buildings := m.City.Nearby(m.NearestNode())
	return m.firstUnsearched(buildings[:min(closeBy, len(buildings))])
}

// nextInDistrict is firstUnsearched in the agent's district.
func (m *Menu) nextInDistrict() int16 {
	// A building stays searched, so these need never be looked at again.
	for len(m.district) > 0 && m.HasSearched(m.district[0]) {
		m.district = m.district[1:]
	}
	return m.firstUnsearched(m.district)
}

// loudest returns the suspect with the most cries, the nearest among equals, or None.
func (m *Menu) loudest() int16 {
	if len(m.Suspects()) == 0 {
		return city.None
	}
	best, cries, doorsteps := int64(math.MaxInt64), m.Cries(), m.City.Doorstep
	for _, b := range m.Suspects() {
		// From the top bit down: out of reach, few cries, distance, the building.
		far := int64(m.remoteness(doorsteps[b]))
		best = min(best, far&cutOff<<24|int64(belief.Searched-cries[b])<<32|far&^cutOff<<16|int64(b))
	}
	return int16(best)
}
