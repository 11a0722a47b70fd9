package city

import "math/rand/v2"

// Graph lists each node's links in one array, which keeps a search within few
// cache lines.
type Graph struct {
	// links holds those of node n from first[n] to first[n+1].
	links []Link
	first []int32
}

// Link is a road as seen from one of its nodes.
type Link struct {
	Road, To int16
	Cost     uint16
	// Toward is the end of the road at which To lies.
	Toward End
}

func newGraph(byNode [][]Link) Graph {
	g := Graph{first: []int32{0}}
	for _, links := range byNode {
		g.links = append(g.links, links...)
		g.first = append(g.first, int32(len(g.links)))
	}
	return g
}

// Links lists the roads that meet at a node.
func (g *Graph) Links(node int16) []Link { return g.links[g.first[node]:g.first[node+1]] }

// findIslandsAndLoops searches depth first. A road that closes a loop draws a word,
// which is XORed into every road of that loop. A cut crosses each loop an even
// number of times, so its words cancel.
func (c *City) findIslandsAndLoops() {
	c.Islands, c.Loops = make([]int16, len(c.Nodes)), make([]uint64, len(c.Roads))
	visited, random := make([]bool, len(c.Nodes)), rand.NewPCG(1, 1)
	var visit func(node, by, island int16) (loops uint64)
	visit = func(node, by, island int16) (loops uint64) {
		visited[node], c.Islands[node] = true, island
		for _, link := range c.Links(node) {
			switch {
			case link.Road == by:
				continue
			case !visited[link.To]:
				c.Loops[link.Road] = visit(link.To, link.Road, island)
			case c.Loops[link.Road] == 0:
				c.Loops[link.Road] = random.Uint64() | 1
			}
			loops ^= c.Loops[link.Road]
		}
		return loops
	}
	for node := range int16(len(c.Nodes)) {
		if !visited[node] {
			visit(node, None, node)
		}
	}
}
