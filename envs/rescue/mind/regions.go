package mind

import (
	"slices"

	"hamelin/envs/rescue/city"
)

// regions labels the nodes so that two have the same label if the agent knows of
// nothing that parts them. A road that is open one way joins its nodes.
type regions struct {
	label []int16
	// Labels from unused upward, and those in spare, belong to no node.
	unused int16
	spare  []int16
	// basis spans the closed roads' words in City.Loops, or is empty until next needed.
	basis []uint64
}

func newRegions(c *city.City) regions {
	return regions{label: make([]int16, len(c.Nodes)), spare: make([]int16, 0, 64), basis: make([]uint64, 0, 64)}
}

func (r *regions) reset(c *city.City) {
	copy(r.label, c.Islands)
	r.unused, r.spare, r.basis = int16(len(r.label)), r.spare[:0], r.basis[:0]
}

func (r *regions) freshLabel() int16 {
	if n := len(r.spare); n > 0 {
		label := r.spare[n-1]
		r.spare = r.spare[:n-1]
		return label
	}
	r.unused++
	return r.unused - 1
}

// Reaches reports whether the agent knows of no blockade that cuts it off from a node.
func (m *Mind) Reaches(node int16) bool {
	label := m.regions.label[node]
	// Whether a node is in reach is hard to predict, so this avoids a branch.
	return min(uint16(label^m.menu.regions[0]), uint16(label^m.menu.regions[1])) == 0
}

func (m *Mind) reachesPlace(place city.Ref) bool {
	s := m.scratch
	s.doors[1] = m.goalDoors(s.doors[1][:0], place)
	return slices.ContainsFunc(s.doors[1], func(d door) bool { return m.Reaches(d.node) })
}

// Divides reports whether a closed road has no known way around it.
func (m *Mind) Divides(road int16) bool {
	ends := m.City.Roads[road].Ends
	return m.regions.label[ends[city.Head]] != m.regions.label[ends[city.Tail]]
}

// setClosure changes the belief about a road.
func (m *Mind) setClosure(road int16, now city.Closure) {
	switch was := m.closures[road]; {
	case m.Self.Centre:
	case was != city.Closed && now == city.Closed:
		m.closures[road] = now
		m.part(road)
	case was == city.Closed && now != city.Closed:
		m.join(road)
	}
	m.closures[road] = now
}

// part gives a new label to the smaller side of a road that has closed, unless
// there is a way around.
func (m *Mind) part(road int16) {
	if !m.mayCut(road) {
		return
	}
	if pocket, _ := m.smallerSide(road); pocket != nil {
		m.regions.relabel(pocket, m.regions.freshLabel())
	}
}

// mayCut spares the search for a way around. A road can only complete a cut if its
// word in City.Loops is the XOR of those of some other closed roads.
func (m *Mind) mayCut(road int16) bool {
	r := &m.regions
	if len(r.basis) == 0 {
		for i := range m.Blockades.All {
			if other := m.Blockades.All[i].Index; other != road && m.closures[other] == city.Closed {
				r.extendBasis(m.City.Loops[other])
			}
		}
	}
	return !r.extendBasis(m.City.Loops[road])
}

// extendBasis adds a word unless it is the XOR of some that are there. This is
// Gaussian elimination, in which each word of the basis clears its own top bit.
func (r *regions) extendBasis(word uint64) (added bool) {
	for _, b := range r.basis {
		word = min(word, word^b)
	}
	if word != 0 {
		r.basis = append(r.basis, word)
	}
	return word != 0
}

// join merges the regions on both sides of a road that is about to open.
func (m *Mind) join(road int16) {
	r := &m.regions
	if !m.Divides(road) {
		// Only in a cut do the other roads' words make up for this one.
		r.basis = r.basis[:0]
		return
	}
	pocket, outside := m.smallerSide(road)
	r.spare = append(r.spare, r.label[pocket[0]])
	r.relabel(pocket, r.label[outside])
}

func (r *regions) relabel(nodes []int16, label int16) {
	for _, node := range nodes {
		r.label[node] = label
	}
}

// smallerSide floods from both ends of a road in turn. It returns nil if the floods
// meet, or else the nodes of the one that ran out first, and the start of the other.
func (m *Mind) smallerSide(road int16) (pocket []int16, outside int16) {
	s, graph, closures, starts := m.scratch, &m.City.Graph, m.closures, m.City.Roads[road].Ends
	stamp := s.freshStamps()
	for side, node := range starts {
		s.queues[side], s.marks[node].stamp = append(s.queues[side][:0], node), stamp+uint32(side)
	}
	for next := 0; ; next++ {
		for side := range starts {
			queue, own := s.queues[side], stamp+uint32(side)
			if next == len(queue) {
				return queue, starts[1-side]
			}
			for _, link := range graph.Links(queue[next]) {
				mark := &s.marks[link.To]
				if mark.stamp == own || closures[link.Road] == city.Closed {
					continue
				}
				if mark.stamp == own^1 {
					return nil, city.None
				}
				mark.stamp, queue = own, append(queue, link.To)
			}
			s.queues[side] = queue
		}
	}
}
