package belief

import (
	"sync"

	"hamelin/envs/rescue/city"
)

// scratch is working space that the beliefs of one game share. It keeps nothing
// that an agent has learned.
type scratch struct {
	links     []city.Link
	endpoints [2][]endpoint
	costs     city.CostCache
}

// CostsFrom is City.CostsFrom, in less memory. The costs hold while the game's agents ask for at
// most one other node, and make no Plan.
func (b *Belief) CostsFrom(node int16) []uint16 { return b.scratch.costs.From(node) }

// traversal is the working space of a search through the graph. Traversals are pooled, since a
// thread's own stays in its cache from one game to the next.
type traversal struct {
	// A node has been reached if its stamp is the search's. Only then does its mark count.
	stamp    uint32
	stamps   [city.MaxNodes]uint32
	marks    [city.MaxNodes]mark
	queues   [2][city.MaxNodes + 1]int16
	frontier city.Frontier
}

var traversals = sync.Pool{New: func() any { return &traversal{frontier: make(city.Frontier, 0, 1024)} }}

// newTraversal returns one in which no node has its stamp, or the next. It goes back to the pool.
func newTraversal() *traversal {
	x := traversals.Get().(*traversal)
	x.stamp += 2
	if x.stamp == 0 {
		clear(x.stamps[:])
		x.stamp = 2
	}
	return x
}
