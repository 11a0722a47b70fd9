package keysort

import (
	"math/rand/v2"
	"slices"
	"testing"

	"hamelin/internal/simd"
)

func TestSmallestMatchesAPlainSort(t *testing.T) {
	check := func() {
		random := rand.New(rand.NewPCG(1, 2))
		for n := range 400 {
			for _, limit := range []int{0, 1, 8, random.IntN(n + 1), n, n + 5} {
				// Small keys repeat, and are denormal as floats.
				keys, below := make([]Key, n, Room(n)), []Key{20, Last + 1}[random.IntN(2)]
				for i := range keys {
					keys[i] = Key(random.Uint64N(uint64(below)))
				}
				want := slices.Sorted(slices.Values(keys))[:min(limit, n)]
				if got := Smallest(keys, limit); !slices.Equal(got, want) {
					t.Fatalf("the smallest %d of %d are %v; want %v", limit, n, got, want)
				}
			}
		}
	}
	check()
	simd.Portably(check)
}
