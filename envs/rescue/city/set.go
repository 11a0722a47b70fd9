package city

import "math/bits"

// Set holds indices, as one bit each.
type Set []uint64

// NewSet returns an empty set with room for the indices below n.
func NewSet(n int) Set { return make(Set, (n+63)/64) }

// Add puts an index in the set.
func (s Set) Add(index int16) { s[index>>6] |= 1 << (index & 63) }

// Remove takes an index out of the set.
func (s Set) Remove(index int16) { s[index>>6] &^= 1 << (index & 63) }

// Has reports whether an index is in the set.
func (s Set) Has(index int16) bool { return s[index>>6]&(1<<(index&63)) != 0 }

// All visits the indices in rising order. The one being visited may be removed.
func (s Set) All(yield func(int16) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(int16(i<<6 + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

// CountShared counts the indices that are also in another set with the same room.
func (s Set) CountShared(other Set) (n int) {
	for i, word := range other[:len(s)] {
		n += bits.OnesCount64(word & s[i])
	}
	return n
}
