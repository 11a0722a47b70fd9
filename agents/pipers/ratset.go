package pipers

import (
	"iter"
	"math/bits"
	"slices"
)

// ratSet has a bit for each rat.
type ratSet []uint64

func wordsFor(rats int) int { return (rats + 63) / 64 }

func (s ratSet) has(rat int32) bool { return s[rat>>6]>>(rat&63)&1 != 0 }
func (s ratSet) add(rat int32)      { s[rat>>6] |= 1 << (rat & 63) }

// unite overwrites s with the union of rows, each as long as s.
func (s ratSet) unite(rows []uint64) {
	for w := range s {
		var word uint64
		for i := w; i < len(rows); i += len(s) {
			word |= rows[i]
		}
		s[w] = word
	}
}

// subtract overwrites s with the rats that are in a but not in b.
func (s ratSet) subtract(a, b ratSet) {
	for w := range s {
		s[w] = a[w] &^ b[w]
	}
}

func (s ratSet) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func (s ratSet) all() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for w, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(int32(w<<6 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// nth returns the member that has n others before it.
func (s ratSet) nth(n int) int32 {
	w := 0
	for ; n >= bits.OnesCount64(s[w]); w++ {
		n -= bits.OnesCount64(s[w])
	}
	word := s[w]
	for range n {
		word &= word - 1
	}
	return int32(w<<6 + bits.TrailingZeros64(word))
}

// resized returns a slice of length n that reuses s where it can.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
