package compact

import (
	"math"
	"slices"
	"sync"

	"hamelin/internal/keysort"
)

// shortlist finds the targets with the lowest costs, and the earliest among equals.
type shortlist struct{ keys []keysort.Key }

var shortlists = sync.Pool{New: func() any { return &shortlist{make([]keysort.Key, 0, 1024)} }}

// newShortlist returns one that needs a key for each of some targets. It goes back to the pool.
func newShortlist(targets int) *shortlist {
	s := shortlists.Get().(*shortlist)
	s.keys = slices.Grow(s.keys[:0], keysort.Room(targets))[:targets]
	return s
}

// keyOf takes a target by its place in its list, which becomes the key's low 16 bits.
func keyOf(target int, cost float32) keysort.Key {
	// This puts the bits of floats in the order of their values.
	bits := math.Float32bits(cost)
	bits ^= uint32(int32(bits)>>31) | 1<<31
	return keysort.Key(bits)<<30 | keysort.Key(target)
}

func (s *shortlist) cheapest(rows int) []keysort.Key { return keysort.Smallest(s.keys, rows) }
