package belief

import (
	"slices"

	"hamelin/envs/rescue/city"
)

// regions labels the nodes so that two have the same label if the agent knows of
// nothing that parts them. A road that is open one way joins its nodes.
type regions struct {
	label []int16
	// own holds the label of the agent's nearest exit, and that of another exit if it differs.
	own [2]int16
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
func (b *Belief) Reaches(node int16) bool {
	label := b.regions.label[node]
	// Whether a node is in reach is hard to predict, so this avoids a branch.
	return min(uint16(label^b.regions.own[0]), uint16(label^b.regions.own[1])) == 0
}

// ReachesPlace is Reaches for a node, a road or a building.
func (b *Belief) ReachesPlace(place city.Ref) bool {
	s := b.scratch
	s.endpoints[1] = b.goalEndpoints(s.endpoints[1][:0], place)
	return slices.ContainsFunc(s.endpoints[1], func(d endpoint) bool { return b.Reaches(d.node) })
}

// Divides reports whether a closed road has no known way around it.
func (b *Belief) Divides(road int16) bool {
	ends := b.City.Roads[road].Ends
	return b.regions.label[ends[city.Head]] != b.regions.label[ends[city.Tail]]
}

// setClosure changes the belief about a road.
func (b *Belief) setClosure(road int16, now city.Closure) {
	switch was := b.closures[road]; {
	case b.Self.Centre:
	case was != city.Closed && now == city.Closed:
		b.closures[road] = now
		b.splitRegion(road)
	case was == city.Closed && now != city.Closed:
		b.mergeRegions(road)
	}
	b.closures[road] = now
}

// splitRegion gives a new label to the smaller side of a road that has closed, unless
// there is a way around.
func (b *Belief) splitRegion(road int16) {
	if !b.mayCut(road) {
		return
	}
	if smaller, _ := b.smallerSide(road); smaller != nil {
		b.regions.relabel(smaller, b.regions.freshLabel())
	}
}

// mayCut is a quick test that avoids most searches for a way around. A road can only
// complete a cut if its word in City.Loops is the XOR of those of other closed roads.
func (b *Belief) mayCut(road int16) bool {
	r := &b.regions
	if len(r.basis) == 0 {
		for i := range b.Blockades.All {
			if other := b.Blockades.All[i].Index; other != road && b.closures[other] == city.Closed {
				r.extendBasis(b.City.Loops[other])
			}
		}
	}
	return !r.extendBasis(b.City.Loops[road])
}

// extendBasis adds a word unless it is the XOR of some that are there. This is
// Gaussian elimination, in which each word of the basis clears its own top bit.
func (r *regions) extendBasis(word uint64) (added bool) {
	for _, known := range r.basis {
		word = min(word, word^known)
	}
	if word != 0 {
		r.basis = append(r.basis, word)
	}
	return word != 0
}

// mergeRegions merges the regions on both sides of a road that is about to open.
func (b *Belief) mergeRegions(road int16) {
	r := &b.regions
	if !b.Divides(road) {
		// The basis may hold this road's word, which the other closed roads do not span.
		r.basis = r.basis[:0]
		return
	}
	smaller, outside := b.smallerSide(road)
	r.spare = append(r.spare, r.label[smaller[0]])
	r.relabel(smaller, r.label[outside])
}

func (r *regions) relabel(nodes []int16, label int16) {
	for _, node := range nodes {
		r.label[node] = label
	}
}

// smallerSide floods from both ends of a road in turn. It returns nil if the floods
// meet, or else the nodes of the one that ran out first, and the start of the other.
func (b *Belief) smallerSide(road int16) (smaller []int16, outside int16) {
	s, graph, closures, starts := b.scratch, &b.City.Graph, b.closures, b.City.Roads[road].Ends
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
