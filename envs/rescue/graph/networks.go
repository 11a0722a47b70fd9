package graph

import (
	"slices"

	"hamelin/envs/rescue/city"
)

// networks holds, for each place, the lowest node that roads join it to. It is nil if
// they join all places.
type networks []int16

// several marks a building whose doors open onto more than one network.
const several = -1

func newNetworks(c *city.City) networks {
	if slices.Max(c.Islands) == 0 {
		return nil
	}
	n := networks(slices.Clone(c.Islands))
	for i := range c.Buildings {
		doors := c.Buildings[i].Entrances
		own := n[doors[0]]
		if slices.ContainsFunc(doors, func(node int16) bool { return n[node] != own }) {
			own = several
		}
		n = append(n, own)
	}
	for i := range c.Roads {
		n = append(n, n[c.Roads[i].Ends[0]])
	}
	return n
}

// join reports whether a move may lead from one place to the other, blockades aside.
func (n networks) join(from, to place) bool {
	return n == nil || n[from] == n[to] || n[from] == several || n[to] == several
}
