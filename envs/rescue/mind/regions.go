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
}

func newRegions(c *city.City) regions {
	return regions{label: make([]int16, len(c.Nodes)), spare: make([]int16, 0, 64)}
}

func (r *regions) reset(c *city.City) {
	for i := range r.label {
		r.label[i] = c.Nodes[i].Island
	}
	r.unused, r.spare = int16(len(r.label)), r.spare[:0]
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
	return label == m.menu.regions[0] || label == m.menu.regions[1]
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

// setClosure changes the belief about a road, and relabels the smaller of the two
// regions that it parts or joins.
func (m *Mind) setClosure(road int16, now city.Closure) {
	was, r := m.closures[road], &m.regions
	if m.Self.Centre || (was == city.Closed) == (now == city.Closed) || was == city.Closed && !m.Divides(road) {
		m.closures[road] = now
		return
	}
	m.closures[road] = city.Closed
	pocket, outside := m.smallerSide(m.City.Roads[road].Ends)
	if m.closures[road] = now; pocket == nil {
		return
	}
	label := r.label[outside]
	if now == city.Closed {
		label = r.freshLabel()
	} else {
		r.spare = append(r.spare, r.label[pocket[0]])
	}
	for _, node := range pocket {
		r.label[node] = label
	}
}

// smallerSide floods from two nodes in turn. It returns nil if the floods meet,
// or else the nodes of the one that ran out first, and the start of the other.
func (m *Mind) smallerSide(starts [2]int16) (pocket []int16, outside int16) {
	s := m.scratch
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
			for _, link := range m.City.Links(queue[next]) {
				mark := &s.marks[link.To]
				if mark.stamp == own || m.closures[link.Road] == city.Closed {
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
