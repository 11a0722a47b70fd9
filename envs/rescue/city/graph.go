package city

import "slices"

// Graph joins the nodes by roads. Most nodes have two roads, and lie on a chain from one
// junction to another. Searches take a chain at a time.
type Graph struct {
	// links and stretches hold those of node n from first[n] to first[n+1].
	links      []Link
	stretches  []Stretch
	first      []int32
	isJunction []bool
	// through leaves out the stretches that lead to dead ends, of which some maps have one for each
	// building. Those of node n are from exits[n].first to exits[n+1].first.
	through []Stretch
	exits   []exits
	// chained holds every link again, chain after chain, and positions says where each road is
	// in it, toward each of its ends.
	chained   []Link
	positions [][2]uint16
}

type exits struct {
	first uint16
	// deadEnd is the cost of the node's longest stretch to a dead end.
	deadEnd uint16
}

// Link is a road as seen from one of its nodes.
type Link struct {
	Road, To int16
	Cost     uint16
	// Toward is the end of the road at which To lies.
	Toward End
}

// Stretch is the links that lead from a node to the next junction.
type Stretch struct {
	// First is the position of its first link. The others follow it.
	First uint16
	// Cost is that of all its links.
	Cost     uint16
	Junction int16
	Length   uint8
}

// MaxStretch is the most links in a Stretch. A longer chain is cut by further junctions.
const MaxStretch = 56

func newGraph(byNode [][]Link, roads int) Graph {
	g := Graph{links: slices.Concat(byNode...), first: []int32{0}, positions: make([][2]uint16, roads)}
	for node, links := range byNode {
		g.first = append(g.first, g.first[node]+int32(len(links)))
	}
	g.stretches, g.chained = make([]Stretch, len(g.links)), make([]Link, 0, len(g.links))
	g.isJunction = g.findJunctions()
	for node := range int16(len(byNode)) {
		if g.isJunction[node] {
			for _, link := range g.Links(node) {
				g.addChain(node, link)
			}
		}
	}
	g.setDeadEndsApart()
	return g
}

func (g *Graph) setDeadEndsApart() {
	g.exits = make([]exits, len(g.first))
	for node := range int16(len(g.first) - 1) {
		for _, s := range g.Stretches(node) {
			if len(g.Links(s.Junction)) == 1 {
				g.exits[node].deadEnd = max(g.exits[node].deadEnd, s.Cost)
			} else {
				g.through = append(g.through, s)
			}
		}
		g.exits[node+1].first = uint16(len(g.through))
	}
}

// findJunctions picks the nodes without exactly two roads, and enough others to cut long
// chains and rings.
func (g *Graph) findJunctions() []bool {
	isJunction, passed := make([]bool, len(g.first)-1), make([]bool, len(g.first)-1)
	for node := range int16(len(isJunction)) {
		isJunction[node] = len(g.Links(node)) != 2
	}
	walkFrom := func(junction int16) {
		for _, link := range g.Links(junction) {
			for length := 1; !isJunction[link.To] && !passed[link.To]; length++ {
				passed[link.To], isJunction[link.To] = true, length%MaxStretch == 0
				link = g.onward(link)
			}
		}
	}
	for node := range int16(len(isJunction)) {
		if len(g.Links(node)) != 2 {
			walkFrom(node)
		}
	}
	for node := range int16(len(isJunction)) {
		if !isJunction[node] && !passed[node] {
			isJunction[node] = true
			walkFrom(node)
		}
	}
	return isJunction
}

// onward returns the link that follows another through a node with two roads.
func (g *Graph) onward(link Link) Link {
	both := g.Links(link.To)
	if both[0].Road == link.Road {
		return both[1]
	}
	return both[0]
}

// addChain lists the links from a junction to the next, and the stretch that each begins.
func (g *Graph) addChain(from int16, link Link) {
	rest := Stretch{First: uint16(len(g.chained))}
	for ; ; link = g.onward(link) {
		g.chained = append(g.chained, link)
		rest.Length, rest.Cost = rest.Length+1, rest.Cost+link.Cost
		if g.isJunction[link.To] {
			break
		}
	}
	rest.Junction = link.To
	for _, link := range g.Along(rest) {
		g.positions[link.Road][link.Toward] = rest.First
		g.Stretches(from)[slices.Index(g.Links(from), link)] = rest
		from, rest = link.To, rest.After(1, link.Cost)
	}
}

// After returns what is left of a stretch after some of its links, which have that cost.
func (s Stretch) After(links uint8, cost uint16) Stretch {
	return Stretch{s.First + uint16(links), s.Cost - cost, s.Junction, s.Length - links}
}

// Links lists the roads that meet at a node.
func (g *Graph) Links(node int16) []Link { return g.links[g.first[node]:g.first[node+1]] }

// Stretches lists the stretch that each of a node's Links begins.
func (g *Graph) Stretches(node int16) []Stretch { return g.stretches[g.first[node]:g.first[node+1]] }

// Through lists a node's Stretches without those to dead ends.
func (g *Graph) Through(node int16) []Stretch {
	return g.through[g.exits[node].first:g.exits[node+1].first]
}

// Toward lists those of a node's Stretches that may lead to a goal at some cost from it.
func (g *Graph) Toward(node int16, cost int32) []Stretch {
	if cost <= int32(g.exits[node].deadEnd) {
		return g.Stretches(node)
	}
	return g.Through(node)
}

// Chained lists all links by their positions.
func (g *Graph) Chained() []Link { return g.chained }

// Along lists the links of a stretch.
func (g *Graph) Along(s Stretch) []Link { return g.chained[s.First:][:s.Length] }

// Position is that of the link along a road toward one of its ends.
func (g *Graph) Position(road int16, toward End) uint16 { return g.positions[road][toward&1] }

// Downhill returns the stretch by which a shortest way leaves a node for where the costs were
// measured from. The node must be reachable, and not that place.
func (g *Graph) Downhill(node int16, costs []uint16) Stretch {
	links, stretches := g.Links(node), g.Stretches(node)
	for i := 1; i < len(links); i++ {
		if int32(costs[links[i].To])+int32(links[i].Cost) == int32(costs[node]) {
			return stretches[i]
		}
	}
	return stretches[0]
}

// findIslands gives each node the lowest one that roads join it to.
func (c *City) findIslands() {
	c.Islands = slices.Repeat([]int16{None}, len(c.Nodes))
	var visit func(node, island int16)
	visit = func(node, island int16) {
		if c.Islands[node] != None {
			return
		}
		c.Islands[node] = island
		for _, link := range c.Links(node) {
			visit(link.To, island)
		}
	}
	for node := range int16(len(c.Nodes)) {
		visit(node, node)
	}
}
