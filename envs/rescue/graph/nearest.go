package graph

import (
	"math"
	"slices"

	"hamelin/envs/rescue/city"
	"hamelin/internal/keysort"
)

// key sorts things by their squared distance, and then by their number. The bits of a float
// that is not negative are in the order of its values.
type key = keysort.Key

func keyOf(from, to city.Point, number uint32) key {
	return key(math.Float32bits(float32(from.SquaredDistance(to))))<<32 | key(number)
}

// nearest returns the smallest keys in order, up to a limit. It may grow the list's capacity.
func nearest(keys []key, limit int) []key {
	return keysort.Smallest(slices.Grow(keys, keysort.Room(len(keys))-len(keys)), limit)
}

// offset gives the way from one point to another, with its length squashed.
func offset(from, to city.Point) (east, north, distance float32) {
	scale := 1 / (float32(math.Sqrt(float64(float32(from.SquaredDistance(to))))) + halfDistance)
	// Taking the distance from 1 keeps it in the order of the lengths, despite rounding.
	distance = 1 - float32(halfDistance*scale)
	if distance < 0 {
		distance = 0
	}
	return float32(to.X-from.X) * scale, float32(to.Y-from.Y) * scale, distance
}
