package vector

import (
	"cmp"
	"slices"
)

// order is that in which the workers take the envs. As episodes draw their variants, the
// envs' instances are shuffled. Taking them by age, which is how they lie in memory, lets
// the processor fetch ahead as it does in a plain batch. Those that share a large map go
// together, while it is in the cache.
type order struct {
	envs []int32
	// shuffled is false while each env is at its own place.
	shuffled bool
	// begun counts the episodes since the last sort.
	begun int
}

func newOrder(count int) order {
	o := order{envs: make([]int32, count)}
	for env := range o.envs {
		o.envs[env] = int32(env)
	}
	return o
}

// reorder notes that some episodes have begun, and sorts the envs once enough have.
func (b *Batch) reorder(begun int) {
	const sortsPerTurnover = 16
	o := &b.order
	o.begun += begun
	if o.begun*sortsPerTurnover < len(b.games) || !o.shuffled && len(b.distributions) == 1 && len(b.distributions[0].variants) == 1 {
		return
	}
	o.begun, o.shuffled = 0, true
	// Each worker keeps to its own envs, or two would write to the same lines of a frame.
	for lane := range b.pool.Threads() {
		from, to := b.pool.Lane(lane)
		slices.SortFunc(o.envs[from:to], func(i, j int32) int { return cmp.Compare(b.games[i].rank, b.games[j].rank) })
	}
}
