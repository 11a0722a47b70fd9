package city

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"hamelin/internal/simd"
)

// Unreachable is the distance between nodes that no roads join.
const Unreachable = math.MaxUint16

// nearestKept is the most buildings that Distances lists.
const nearestKept = 200

// Distances describes the city from one node, with no regard to blockades.
type Distances struct {
	// To holds the cost of the shortest way to each node.
	To []uint16
	// Buildings lists the nearest buildings, nearest first.
	Buildings []int16

	ready atomic.Bool
}

// Prefetch starts to load the costs into the cache, unless they are too many to be read densely.
func (d *Distances) Prefetch() {
	if len(d.To) <= 2048 {
		simd.PrefetchAll(d.To)
	}
}

// distanceTable fills its rows when they are first asked for, so that a map
// opens quickly and a large one only pays for the parts that are played on.
type distanceTable struct {
	rows []Distances

	filling  sync.Mutex
	frontier Frontier
	// costs and buildings are the room that rows have not yet taken.
	costs     []uint16
	buildings []int16
}

func newDistanceTable(c *City) *distanceTable {
	return &distanceTable{rows: make([]Distances, len(c.Nodes)), frontier: make(Frontier, 0, len(c.Nodes))}
}

// DistanceBytes is the memory that the distances from all nodes take.
func (c *City) DistanceBytes() int { return 2 * len(c.Nodes) * (len(c.Nodes) + c.nearestKept()) }

func (c *City) nearestKept() int { return min(len(c.Buildings), nearestKept) }

// makeRoom takes the table's memory in a few large parts, as rows are filled. A pool
// holds many cities that have hardly been played on.
func (t *distanceTable) makeRoom(c *City) {
	const parts = 8
	n := len(c.Nodes)
	rows := (n + parts - 1) / parts
	t.costs, t.buildings = make([]uint16, rows*n), make([]int16, rows*c.nearestKept())
}

// From returns the distances from a node.
func (c *City) From(node int16) *Distances {
	row := &c.distances.rows[node]
	if !row.ready.Load() {
		c.fillRow(row, node)
	}
	return row
}

func (c *City) fillRow(row *Distances, from int16) {
	t := c.distances
	t.filling.Lock()
	defer t.filling.Unlock()
	if row.ready.Load() {
		return
	}
	if len(t.costs) == 0 {
		t.makeRoom(c)
	}
	n, kept := len(c.Nodes), c.nearestKept()
	row.To, t.costs = t.costs[:n:n], t.costs[n:]
	row.Buildings, t.buildings = c.measure(from, row.To, &t.frontier, t.buildings[:0:kept]), t.buildings[kept:]
	row.ready.Store(true)
}

// NearestBuildings lists more buildings than Distances does, up to a limit. It keeps nothing.
func (c *City) NearestBuildings(from int16, limit int) []int16 {
	return c.measure(from, make([]uint16, len(c.Nodes)), new(Frontier), make([]int16, 0, min(limit, len(c.Buildings))))
}

// measure fills in the costs from a node, and a list to its capacity with the nearest buildings.
func (c *City) measure(from int16, costs []uint16, frontier *Frontier, buildings []int16) []int16 {
	c.spread(costs, frontier, []int16{from}, func(node int16) {
		if len(buildings) == cap(buildings) {
			return
		}
		for _, b := range c.Nodes[node].Doors {
			if c.Doorstep[b] == node && len(buildings) < cap(buildings) {
				buildings = append(buildings, b)
			}
		}
	})
	return buildings
}

// spread is Dijkstra's search from some nodes. It visits nearer nodes first.
func (c *City) spread(costs []uint16, frontier *Frontier, from []int16, visit func(node int16)) {
	for i := range costs {
		costs[i] = Unreachable
	}
	for _, node := range from {
		costs[node] = 0
		frontier.Push(0, node)
	}
	for len(*frontier) > 0 {
		cost, node := frontier.Pop()
		if cost > int32(costs[node]) {
			continue
		}
		visit(node)
		for _, link := range c.Links(node) {
			if next := cost + int32(link.Cost); next < int32(costs[link.To]) {
				costs[link.To] = uint16(next)
				frontier.Push(next, link.To)
			}
		}
	}
}

// findWaysHome builds the tree along which civilians walk.
func (c *City) findWaysHome() {
	for i := range c.Nodes {
		c.Nodes[i].Homeward, c.Nodes[i].Refuge = None, None
	}
	var doors []int16
	for _, refuge := range c.Refuges {
		for _, node := range c.Buildings[refuge].Entrances {
			c.Nodes[node].Refuge = refuge
			doors = append(doors, node)
		}
	}
	costs := make([]uint16, len(c.Nodes))
	c.spread(costs, new(Frontier), doors, func(node int16) {
		if costs[node] > 0 {
			n, link := &c.Nodes[node], c.Along(c.Downhill(node, costs))[0]
			n.Homeward, n.Refuge = link.Road, c.Nodes[link.To].Refuge
		}
	})
	for i := range c.Buildings {
		b := &c.Buildings[i]
		b.Exit = slices.MinFunc(b.Entrances, func(m, n int16) int { return cmp.Compare(costs[m], costs[n]) })
	}
}

// Frontier is a heap of nodes, cheapest first. Unlike container/heap it does
// not allocate.
type Frontier []uint64

// Push adds a node.
func (f *Frontier) Push(cost int32, node int16) {
	entry := uint64(cost)<<16 | uint64(node)
	heap := append(*f, entry)
	i := len(heap) - 1
	for ; i > 0 && heap[(i-1)/2] > entry; i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i], *f = entry, heap
}

// Pop removes the cheapest node.
func (f *Frontier) Pop() (cost int32, node int16) {
	heap := *f
	top, last, n := heap[0], heap[len(heap)-1], len(heap)-1
	i := 0
	for child := 1; child < n; child = 2*i + 1 {
		if heap[child+1] < heap[child] {
			child++
		}
		if last <= heap[child] {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i], *f = last, heap[:n]
	return int32(top >> 16), int16(uint16(top))
}
