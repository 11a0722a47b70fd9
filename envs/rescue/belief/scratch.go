package belief

import (
	"sync"

	"hamelin/envs/rescue/city"
)

// Scratch is working space that the beliefs of one game share. It keeps nothing
// from one call to the next.
type Scratch struct {
	links     []city.Link
	endpoints [2][]endpoint
}

// NewScratch returns working space for a city.
func NewScratch(c *city.City) *Scratch {
	return &Scratch{links: make([]city.Link, 0, len(c.Nodes))}
}

// explorer is the working space of a search through the graph. Explorers are pooled, since a
// thread's own stays in its cache from one game to the next.
type explorer struct {
	// A node has been reached if its stamp is the search's. Only then does its mark count.
	stamp    uint32
	stamps   [city.MaxNodes]uint32
	marks    [city.MaxNodes]mark
	queues   [2][city.MaxNodes + 1]int16
	frontier city.Frontier
}

var explorers = sync.Pool{New: func() any { return &explorer{frontier: make(city.Frontier, 0, 1024)} }}

// newExplorer returns one in which no node has its stamp, or the next. It goes back to the pool.
func newExplorer() *explorer {
	x := explorers.Get().(*explorer)
	x.stamp += 2
	if x.stamp == 0 {
		clear(x.stamps[:])
		x.stamp = 2
	}
	return x
}
