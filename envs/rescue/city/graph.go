package city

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

// Street is a run of roads from one junction or dead end to the next.
type Street struct {
	// Ends holds those two nodes. In a ring with no junction both are the same.
	Ends [2]int16
}

// traceStreets fills Streets and Junctions, and gives each road its Street.
func (c *City) traceStreets() {
	for i := range c.Roads {
		c.Roads[i].Street = None
	}
	hops := make([][]Link, len(c.Nodes))
	for i := range c.Roads {
		if c.Roads[i].Street != None {
			continue
		}
		number := int16(len(c.Streets))
		c.Roads[i].Street = number
		head := c.follow(c.Roads[i].Ends[Head], number)
		tail := c.follow(c.Roads[i].Ends[Tail], number)
		c.Streets = append(c.Streets, Street{[2]int16{head, tail}})
		hops[head], hops[tail] = append(hops[head], Link{Road: number, To: tail}), append(hops[tail], Link{Road: number, To: head})
	}
	c.Junctions = newGraph(hops)
}

// follow extends a street from a node for as long as there is one way on, and
// returns the node at which it ends.
func (c *City) follow(node, street int16) int16 {
	for links := c.Links(node); len(links) == 2; links = c.Links(node) {
		next := links[0]
		if c.Roads[next.Road].Street == street {
			next = links[1]
		}
		if c.Roads[next.Road].Street == street {
			break
		}
		c.Roads[next.Road].Street, node = street, next.To
	}
	return node
}
