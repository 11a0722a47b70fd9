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
	// cut holds the links of the roads that are closed both ways.
	cut barriers
}

func (r *regions) reset(c *city.City) {
	copy(r.label, c.Islands)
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

// Reach is the nodes from which an agent knows of no blockade that cuts it off. It holds
// for one cycle.
type Reach struct {
	label       []int16
	near, other int16
}

// Reach returns what Reaches reads, for a loop to keep at hand.
func (b *Belief) Reach() Reach { return Reach{b.regions.label, b.regions.own[0], b.regions.own[1]} }

// Has reports whether a node is in reach.
func (r Reach) Has(node int16) bool {
	label := uint16(r.label[node])
	// The answer is hard to predict, so this avoids a branch.
	return min(label^uint16(r.near), label^uint16(r.other)) == 0
}

// Reaches reports whether a node is in the agent's Reach.
func (b *Belief) Reaches(node int16) bool { return b.Reach().Has(node) }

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
	was := b.closures[road]
	b.closures[road] = now
	if b.Self.Centre {
		return
	}
	if was == city.Closed && now != city.Closed && b.Divides(road) {
		b.mergeRegions(road)
	}
	for end := range city.Tail + 1 {
		position := b.City.Position(road, end)
		b.barred.set(position, now.Toward(end))
		b.regions.cut.set(position, now == city.Closed)
	}
	if was != city.Closed && now == city.Closed {
		b.splitRegion(road)
	}
}

// splitRegion gives a new label to the smaller side of a road that has closed, unless
// there is a way around.
func (b *Belief) splitRegion(road int16) {
	x := newTraversal()
	if smaller, _ := b.smallerSide(x, road); smaller != nil {
		b.relabel(smaller, b.regions.freshLabel())
	}
	traversals.Put(x)
}

// mergeRegions merges the regions on both sides of a road that is about to open.
func (b *Belief) mergeRegions(road int16) {
	r, x := &b.regions, newTraversal()
	smaller, outside := b.smallerSide(x, road)
	r.spare = append(r.spare, r.label[smaller[0]])
	b.relabel(smaller, r.label[outside])
	traversals.Put(x)
}

// relabel labels some nodes, and the stretches from them as far as they are open.
func (b *Belief) relabel(nodes []int16, label int16) {
	labels, chained := b.regions.label, b.City.Chained()
	for _, node := range nodes {
		labels[node] = label
		for _, s := range b.City.Stretches(node) {
			for _, link := range chained[s.First:][:b.regions.cut.open(s)] {
				labels[link.To] = label
			}
		}
	}
}

// smallerSide floods from both ends of a road in turn. It returns nil if the floods meet, or
// else the start and the junctions of the one that ran out first, and the start of the other.
// It passes over dead ends.
func (b *Belief) smallerSide(x *traversal, road int16) (smaller []int16, outside int16) {
	graph, cut, starts := &b.City.Graph, b.regions.cut, b.City.Roads[road].Ends
	lengths := [2]int{1, 1}
	for side, node := range starts {
		x.queues[side][0], x.stamps[node] = node, x.stamp+uint32(side)
	}
	for next := 0; ; next++ {
		for side := range starts {
			queue, n, own := &x.queues[side], lengths[side], x.stamp+uint32(side)
			if next == n {
				return queue[:n], starts[1-side]
			}
			for _, s := range graph.Through(queue[next]) {
				stamp := x.stamps[s.Junction]
				// A closed stretch counts as one to a junction that the flood already has. That
				// and the count of new junctions compile to no branch.
				found := stamp
				if cut.open(s) < s.Length {
					found = own
				}
				if found == own^1 {
					return nil, city.None
				}
				queue[n] = s.Junction
				if found != own {
					n, stamp = n+1, own
				}
				x.stamps[s.Junction] = stamp
			}
			lengths[side] = n
		}
	}
}
