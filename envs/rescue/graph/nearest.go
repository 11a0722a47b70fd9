package graph

import (
	"math"

	"hamelin/envs/rescue/city"
)

// key sorts things by their distance, and then by their number. The bits of a float that
// is not negative are in the order of its values.
type key uint64

func keyOf(from, to city.Point, number uint32) key {
	return key(math.Float32bits(float32(from.SquaredDistance(to))))<<32 | key(number)
}

func (k key) place() place { return place(k) }

// insert adds a key to a sorted list. It is quickest for keys that come nearly in order.
func insert(sorted []key, k key) []key {
	sorted = append(sorted, k)
	i := len(sorted) - 1
	for ; i > 0 && sorted[i-1] > k; i-- {
		sorted[i] = sorted[i-1]
	}
	sorted[i] = k
	return sorted
}

// keepNearest is insert for keys in any order, and a list that holds at most limit of them.
func keepNearest(sorted []key, k key, limit int) []key {
	if len(sorted) < limit {
		sorted = append(sorted, math.MaxUint64)
	} else if limit == 0 || k >= sorted[limit-1] {
		return sorted
	}
	// Going through the whole list is quicker than a branch that cannot be predicted.
	var previous key
	for i, next := range sorted {
		sorted[i], previous = min(next, max(previous, k)), next
	}
	return sorted
}

// merge adds one sorted list to another.
func merge(sorted, more []key) []key {
	i := len(sorted) - 1
	sorted = append(sorted, more...)
	for j := len(more) - 1; j >= 0; j-- {
		for ; i >= 0 && sorted[i] > more[j]; i-- {
			sorted[i+j+1] = sorted[i]
		}
		sorted[i+j+1] = more[j]
	}
	return sorted
}

// offset gives the way from one point to another, with its length squashed.
func offset(from, to city.Point) (east, north, distance float32) {
	length := float32(math.Sqrt(float64(float32(from.SquaredDistance(to)))))
	scale := 1 / (length + halfDistance)
	// Taking the distance from 1 keeps it in the order of the lengths, despite rounding.
	return float32(to.X-from.X) * scale, float32(to.Y-from.Y) * scale, max(1-float32(halfDistance*scale), 0)
}
