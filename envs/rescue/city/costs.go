package city

import "hamelin/internal/simd"

const blendWidth = 16

// CostCache gives what CostsFrom does, but has the city keep only the rows of its junctions. Those
// are a tenth of a usual map's, and stay in the processor's cache. It is not safe for concurrent use.
type CostCache struct {
	city *City
	// latest is the row that was last returned.
	latest int
	nodes  [2]int16
	rows   [2][]uint16
}

// NewCostCache returns an empty cache.
func NewCostCache(c *City) CostCache {
	n := len(c.Nodes)
	return CostCache{city: c, nodes: [2]int16{None, None}, rows: [2][]uint16{make([]uint16, n), make([]uint16, n)}}
}

// From returns the costs from a node. They hold while at most one other node is asked for.
func (cache *CostCache) From(node int16) []uint16 {
	c := cache.city
	// Without the kernel, working a row out each time would be too slow.
	if c.isJunction[node] || !simd.AVX2 || len(c.Nodes) < blendWidth {
		return c.CostsFrom(node)
	}
	if cache.nodes[cache.latest] != node {
		cache.latest ^= 1
	}
	row := cache.rows[cache.latest]
	if cache.nodes[cache.latest] != node {
		cache.nodes[cache.latest] = node
		c.blendCosts(row, node)
	}
	return row
}

// blendCosts works out the costs from a node inside a chain. A way from it either passes one of
// the chain's junctions, or stays on the chain.
func (c *City) blendCosts(costs []uint16, node int16) {
	ways := c.Stretches(node)
	blendAVX2(costs, c.CostsFrom(ways[0].Junction), c.CostsFrom(ways[1].Junction), ways[0].Cost, ways[1].Cost)
	costs[node] = 0
	for _, way := range ways {
		var cost uint16
		for _, link := range c.Along(way) {
			cost += link.Cost
			costs[link.To] = min(costs[link.To], cost)
		}
	}
}
