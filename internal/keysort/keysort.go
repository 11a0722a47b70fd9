// Package keysort sorts short lists of 64-bit keys with sorting networks. These have no
// branch on the keys, which a processor would mispredict every other time.
package keysort

import (
	"math/bits"

	"hamelin/internal/simd"
)

// Key is what is sorted. It must not be above Last.
type Key uint64

// Last is the bits of infinity, since the kernels compare keys as float64.
const Last Key = 0x7ff0 << 48

const blockSize = 16

type block [blockSize]Key

// Room is the capacity that a list of n keys needs.
func Room(n int) int { return (n + blockSize - 1) &^ (blockSize - 1) }

// Smallest returns the smallest keys in rising order, up to a limit. It works in place, and
// overwrites the list as far as its Room.
func Smallest(keys []Key, limit int) []Key {
	limit = min(limit, len(keys))
	switch {
	case limit == 0:
	case simd.AVX2:
		sortInBlocks(keys, limit)
	default:
		insertEach(keys, limit)
	}
	return keys[:limit]
}

func insertEach(keys []Key, limit int) {
	for n, key := range keys {
		if n >= limit && key >= keys[limit-1] {
			continue
		}
		i := min(n, limit-1)
		for ; i > 0 && keys[i-1] > key; i-- {
			keys[i] = keys[i-1]
		}
		keys[i] = key
	}
}

func sortInBlocks(keys []Key, limit int) {
	padded := keys[:Room(len(keys))]
	for i := len(keys); i < len(padded); i++ {
		padded[i] = Last
	}
	at := func(i int) *block { return (*block)(padded[i*blockSize:]) }
	blocks, kept := len(padded)/blockSize, Room(limit)/blockSize
	for i := range blocks {
		sortAVX2(at(i))
	}
	// This is Batcher's merge exchange (Knuth's algorithm 5.2.2M), with a block for each item.
	top := 1 << bits.Len(uint(kept-1)) / 2
	for p := top; p > 0; p /= 2 {
		for q, r, d := top, 0, p; d > 0; q, r, d = q/2, p, q-p {
			for i := range kept - d {
				if i&p == r {
					mergeAVX2(at(i), at(i+d))
				}
			}
		}
	}
	for i := kept; i < blocks; i++ {
		for j := range kept {
			mergeAVX2(at(j), at(i))
		}
	}
}
