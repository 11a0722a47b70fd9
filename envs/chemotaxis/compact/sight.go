package compact

import (
	game "hamelin/envs/chemotaxis"
	"hamelin/internal/simd"
)

// lookAhead is the most cells that the controller counts in a straight line.
const lookAhead = 8

// sight is what lies straight on from a cell, from north to west. The low half of a byte
// counts the open cells, and the high half the moves that follow a shortest path.
type sight [len(game.Directions)]uint8

func (v *controller) Prefetch() { simd.PrefetchSmall(v.sights) }

// sightFrom looks once for each cell of a map, since agents pass the same cells again and again.
func (v *controller) sightFrom(c game.Cell) sight {
	if v.sightsOf != v.known.MapRevision() {
		v.sightsOf = v.known.MapRevision()
		clear(v.sights)
	}
	s, b := &v.sights[c], v.board
	if *s != (sight{}) {
		return *s
	}
	for i, move := range game.Directions {
		free := 0
		for at := c; free < lookAhead && b.Exits(at).Has(move); at = b.Next(at, move) {
			free++
		}
		s[i] = uint8(b.Run(c, move, lookAhead)<<4 | free)
	}
	return *s
}

// sightFloats holds cellNearer, cellRun and cellClear for each byte of a sight.
var sightFloats = func() (table [256][cellOccupied - cellNearer]float32) {
	for seen := range table {
		run, free := seen>>4, seen&15
		table[seen] = [...]float32{sign(run > 0), float32(run) / lookAhead, float32(free) / lookAhead}
	}
	return table
}()
