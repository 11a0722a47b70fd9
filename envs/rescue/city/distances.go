package city

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// Unreachable is the distance between nodes that no roads join.
const Unreachable = math.MaxUint16

// nearbyKept is the most buildings that Nearby lists.
const nearbyKept = 200

// lazyTable has a row for each node, which is filled when it is first asked for. So a map
// opens quickly, and a large one only pays for the parts that are played on.
type lazyTable[T any] struct {
	rows  []lazyRow[T]
	width int

	// filling guards the memory that rows have not yet taken, and the working space.
	filling  sync.Mutex
	room     []T
	frontier Frontier
	spent    []uint16
}

type lazyRow[T any] struct {
	values []T
	ready  atomic.Bool
}

func newLazyTable[T any](nodes, width int) *lazyTable[T] {
	return &lazyTable[T]{rows: make([]lazyRow[T], nodes), width: width, frontier: make(Frontier, 0, 256), spent: make([]uint16, nodes)}
}

// row returns a node's row. The first time, fill appends it to an empty one.
func (t *lazyTable[T]) row(node int16, fill func(row []T) []T) []T {
	row := &t.rows[node]
	if !row.ready.Load() {
		t.fillRow(row, fill)
	}
	return row.values
}

func (t *lazyTable[T]) fillRow(row *lazyRow[T], fill func(row []T) []T) {
	t.filling.Lock()
	defer t.filling.Unlock()
	if row.ready.Load() {
		return
	}
	if len(t.room) == 0 {
		// Memory is taken in a few large parts. A pool holds many cities that have hardly been played on.
		const parts = 10
		t.room = make([]T, (len(t.rows)+parts-1)/parts*t.width)
	}
	row.values, t.room = fill(t.room[:0:t.width]), t.room[t.width:]
	row.ready.Store(true)
}

func (c *City) makeDistanceTables() {
	n := len(c.Nodes)
	c.costs, c.nearby = newLazyTable[uint16](n, n), newLazyTable[int16](n, min(len(c.Buildings), nearbyKept))
	c.nearest = new(sync.Map)
}

// DistanceBytes is the memory that CostsFrom and Nearby take, once asked about all nodes.
func (c *City) DistanceBytes() int { return 2 * len(c.Nodes) * (c.costs.width + c.nearby.width) }

// CostsFrom returns the cost of the shortest way from a node to each, with no regard to blockades.
func (c *City) CostsFrom(node int16) []uint16 {
	return c.costs.row(node, func(row []uint16) []uint16 {
		c.spread(c.costs.spent, &c.costs.frontier, []int16{node}, func(int16) bool { return true })
		return append(row, c.costs.spent...)
	})
}

// Nearby lists the first few hundred NearestBuildings, for any node.
func (c *City) Nearby(node int16) []int16 {
	return c.nearby.row(node, func(row []int16) []int16 { return c.fillNearest(row, node, c.nearby.spent, &c.nearby.frontier) })
}

// NearestBuildings lists buildings by the way to them from a node, nearest first, and more than one
// agent can search in a game. It keeps the list, so it is for a few nodes, such as the Districts.
func (c *City) NearestBuildings(from int16) []int16 {
	const most = 1024
	list, known := c.nearest.Load(from)
	if !known {
		list = c.fillNearest(make([]int16, 0, min(most, len(c.Buildings))), from, make([]uint16, len(c.Nodes)), new(Frontier))
		c.nearest.Store(from, list)
	}
	return list.([]int16)
}

// fillNearest fills a list as far as its capacity.
func (c *City) fillNearest(buildings []int16, from int16, costs []uint16, frontier *Frontier) []int16 {
	c.spread(costs, frontier, []int16{from}, func(node int16) bool {
		for _, b := range c.Nodes[node].Doors {
			if c.Doorstep[b] == node && len(buildings) < cap(buildings) {
				buildings = append(buildings, b)
			}
		}
		return len(buildings) < cap(buildings)
	})
	return buildings
}

// spread is Dijkstra's search from some nodes. It visits nearer nodes first, for as long as that gives true.
func (c *City) spread(costs []uint16, frontier *Frontier, from []int16, visit func(node int16) bool) {
	for i := range costs {
		costs[i] = Unreachable
	}
	*frontier = (*frontier)[:0]
	for _, node := range from {
		costs[node] = 0
		frontier.Push(0, node)
	}
	for len(*frontier) > 0 {
		cost, node := frontier.Pop()
		if cost > int32(costs[node]) {
			continue
		}
		if !visit(node) {
			return
		}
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
	c.spread(costs, new(Frontier), doors, func(node int16) bool {
		if costs[node] > 0 {
			n, link := &c.Nodes[node], c.Along(c.Downhill(node, costs))[0]
			n.Homeward, n.Refuge = link.Road, c.Nodes[link.To].Refuge
		}
		return true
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
