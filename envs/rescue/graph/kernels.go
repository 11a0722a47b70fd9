package graph

import (
	"hamelin/envs/rescue/city"
	"hamelin/internal/simd"
)

const keysInVector = 4

// vectorised is how many of some keys a kernel takes.
func vectorised(keys []key) int {
	if !simd.AVX2 {
		return 0
	}
	return len(keys) - len(keys)%keysInVector
}

// measure turns places into their keys from a point.
func (a *atlas) measure(keys []key, at city.Point) {
	n := vectorised(keys)
	if n > 0 {
		measureAVX2(keys[:n], a.sites, &at)
	}
	for i := n; i < len(keys); i++ {
		keys[i] = a.key(at, place(keys[i]))
	}
}

// writeSites begins an empty table's rows with each place's fixed columns, and the way to it.
func (a *atlas) writeSites(table []float32, width int, keys []key, at city.Point) {
	n := vectorised(keys)
	if n > 0 {
		writeSitesAVX2(table[:n*width], width, keys[:n], a.sites, &at)
	}
	for i := n; i < len(keys); i++ {
		row, site := (*[placeSymbol]float32)(table[i*width:]), &a.sites[place(keys[i])]
		*(*[placeEast]float32)(row[:]) = site.columns
		row[placeEast], row[placeNorth], row[placeDistance] = offset(at, site.at)
	}
}
