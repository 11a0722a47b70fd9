package compact

import (
	"cmp"
	"slices"
	"sync"

	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
)

// Ranker makes the shortlists of one game's agents. It is safe for concurrent use.
type Ranker struct {
	// districts holds, for each kind of platoon, a node in the middle of each part of
	// the city that its members search.
	districts [city.Civilian][]int16
	sites     func() []site
}

// site is what a brigade weighs of a building, packed to stay in the cache.
type site struct {
	at       city.Point
	capacity float32
	// area is in m².
	area     int32
	doorstep int16
}

func newSites(c *city.City) []site {
	sites := make([]site, len(c.Buildings))
	for i := range sites {
		b := &c.Buildings[i]
		sites[i] = site{b.At, fire.Capacity(b), b.TotalArea / 100, c.Doorstep[i]}
	}
	return sites
}

// NewRanker shares the city out among the platoons, with the kinds evenly mixed.
func NewRanker(s *belief.Static) *Ranker {
	r, platoons := new(Ranker), s.MixedPlatoons()
	r.sites = sync.OnceValue(func() []site { return newSites(s.City) })
	for i, node := range s.City.Districts(len(platoons)) {
		kind := platoons[i].Kind
		r.districts[kind] = append(r.districts[kind], node)
	}
	return r
}

// Menu is one platoon's shortlists. Each is worked out when it is first asked for.
type Menu struct {
	*belief.Belief
	City *city.City

	// ranked is the cycle that options belongs to. It is 0 until the episode has a district.
	ranked int16
	// costs holds the distances from the agent's nearest node.
	costs []uint16
	// district lists the buildings of the agent's district, from the middle outward.
	district []int16
	// Only a brigade has sites, and fires as working space for the set of known fires.
	sites   []site
	fires   city.Set
	options [OptionRows]Option
}

// Menu returns a platoon's shortlists for the coming cycle. They are cached in its
// belief, so a view and a strategy that both ask share the work.
func (r *Ranker) Menu(b *belief.Belief) *Menu {
	m, cached := b.Cache.(*Menu)
	if !cached {
		m = &Menu{Belief: b, City: b.City}
		if b.Self.Kind == city.FireBrigade {
			m.sites, m.fires = r.sites(), city.NewSet(len(b.City.Buildings))
		}
		b.Cache = m
	}
	if m.ranked == 0 {
		m.district, m.ranked = b.City.NearestBuildings(r.districtOf(b)), city.None
	}
	return m
}

// loadCosts comes before any use of costs, which the game's agents share.
func (m *Menu) loadCosts() { m.costs = m.CostsFrom(m.NearestNode()) }

// Clear forgets the last episode.
func (m *Menu) Clear() { m.ranked = 0 }

// districtOf returns the middle of a platoon's district. Each platoon in turn takes the
// nearest that is left for its kind, which all can work out from where they start.
func (r *Ranker) districtOf(b *belief.Belief) (node int16) {
	var room [city.MaxPlatoons]int16
	free, nodes := append(room[:0], r.districts[b.Self.Kind]...), b.City.Nodes
	for _, start := range b.Starts[b.FirstOf(b.Self.Kind):][:b.Self.Slot+1] {
		at := b.City.Locate(start)
		node = slices.MinFunc(free, func(m, n int16) int {
			return cmp.Compare(at.SquaredDistance(nodes[m].At), at.SquaredDistance(nodes[n].At))
		})
		taken := slices.Index(free, node)
		free = slices.Delete(free, taken, taken+1)
	}
	return node
}
