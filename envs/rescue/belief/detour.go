package belief

import (
	"slices"

	"hamelin/envs/rescue/city"
)

// mark is a search's note on a node.
type mark struct {
	cost int32
	// The node was reached from another by some links, of which the last is road.
	from, road int16
	links      uint8
	// rest is what follows them on their stretch. It is empty at a junction, and at a start.
	rest [1]city.Stretch
}

// heuristic holds the distances without blockades to two goals.
type heuristic struct{ first, second []uint16 }

// left is the least cost that is left from a node.
func (h *heuristic) left(node int16) int32 { return int32(min(h.first[node], h.second[node])) }

// detour is an A* search to the nearest endpoint of the goal, or one other. Of several shortest
// ways it finds the one that it would if it visited every node, as the tests' plain search does.
// But it visits only the junctions, and a node in each chain that keeps them in that order.
func (b *Belief) detour(starts, ends []endpoint, nearest int16) (Route, bool) {
	other := nearest
	for _, end := range ends {
		if end.node != nearest && b.regions.label[end.node] == b.regions.label[nearest] {
			other = end.node
		}
	}
	h := heuristic{b.CostsFrom(nearest), b.CostsFrom(other)}
	x := newTraversal()
	defer traversals.Put(x)
	x.frontier = x.frontier[:0]
	for _, start := range starts {
		x.stamps[start.node], x.marks[start.node] = x.stamp, mark{cost: start.cost, from: city.None, road: city.None}
		x.frontier.Push(start.cost+h.left(start.node), start.node)
	}
	for len(x.frontier) > 0 {
		estimate, node := x.frontier.Pop()
		if estimate > x.marks[node].cost+h.left(node) {
			continue
		}
		for ; node != city.None; node = b.expand(x, &h, node) {
			if h.left(node) == 0 {
				return b.retrace(x, node), true
			}
		}
	}
	return Route{}, false
}

// expand marks the nodes that follow one. The first that leaves the estimate alone is the best
// there is, so it is returned and does not go through the heap.
func (b *Belief) expand(x *traversal, h *heuristic, from int16) (best int16) {
	here, left, chained := &x.marks[from], h.left(from), b.City.Chained()
	stretches, inChain := here.rest[:], here.rest[0].Length > 0
	if !inChain {
		stretches = b.City.Toward(from, left)
	}
	best = city.None
	for _, s := range stretches {
		open, link := b.barred.open(s), &chained[s.First]
		if open == 0 || link.Road == here.road || x.reachedFor(link.To, here.cost+int32(link.Cost)) {
			continue
		}
		links, cost := uint8(1), link.Cost
		keepsEstimate := left == int32(cost)+h.left(link.To)
		switch {
		case keepsEstimate && inChain && left == int32(s.Cost)+h.left(s.Junction):
			links, cost = s.Length, s.Cost
		case keepsEstimate:
		case open+1 < s.Length && left > int32(s.Cost):
			// It is blocked, and too short to hold the goal.
			continue
		default:
			links, cost = h.climb(b.City.Along(s))
		}
		link = &chained[s.First+uint16(links)-1]
		total := here.cost + int32(cost)
		if open < links || x.reachedFor(link.To, total) {
			continue
		}
		x.stamps[link.To] = x.stamp
		next := &x.marks[link.To]
		next.cost, next.from, next.road, next.links, next.rest[0] = total, from, link.Road, links, s.After(links, cost)
		if keepsEstimate && best == city.None {
			best = link.To
		} else {
			x.frontier.Push(total+h.left(link.To), link.To)
		}
	}
	return best
}

// reachedFor reports whether a way to a node is known that has at most some cost.
func (x *traversal) reachedFor(node int16, cost int32) bool {
	return x.stamps[node] == x.stamp && x.marks[node].cost <= cost
}

// climb takes the first link of a stretch, and the next for as long as they raise the estimate.
// It stops at a goal, and short of the junction.
func (h *heuristic) climb(stretch []city.Link) (links uint8, cost uint16) {
	links, cost = 1, stretch[0].Cost
	for left := h.left(stretch[0].To); int(links) < len(stretch)-1 && left > 0; links++ {
		link := &stretch[links]
		next := h.left(link.To)
		if left == int32(link.Cost)+next {
			break
		}
		left, cost = next, cost+link.Cost
	}
	return links, cost
}

func (b *Belief) retrace(x *traversal, node int16) Route {
	links, chained := b.scratch.links[:0], b.City.Chained()
	for m := &x.marks[node]; m.from != city.None; m = &x.marks[node] {
		for back := range uint16(m.links) {
			links = append(links, chained[m.rest[0].First-1-back])
		}
		node = m.from
	}
	slices.Reverse(links)
	return Route{node, links}
}
