package training

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"hamelin/envs"
)

// balancer chooses the setup of each of a worker's episodes, so that all give about as
// many samples. Drawn evenly, long games and large teams would give nearly all of them.
type balancer struct {
	// For each setup: the agents of one env, those of all the envs that now play it, and its samples so far.
	agents, playing, samples []int
	// order breaks ties, so that workers begin with different setups.
	order []int
	// allowed is the part of the order that belongs to the present stage.
	allowed []int
	// chosen holds each env's setup, or -1.
	chosen []int
}

func newBalancer(grid *envs.ParamGrid, role, count int, random *rand.Rand) *balancer {
	const spare = 16 // Every decision writes to samples, so spare capacity keeps other threads off its cache line.
	n := len(grid.Setups)
	b := &balancer{playing: make([]int, n), samples: make([]int, n, n+spare), order: random.Perm(n), chosen: slices.Repeat([]int{-1}, count)}
	for _, setup := range grid.Setups {
		agents := 1
		if r := setup.Spec.Roles[role]; !r.OpenRoster {
			agents = max(r.Slots, 1)
		}
		b.agents = append(b.agents, agents)
	}
	return b
}

// restrict keeps later episodes to the setups of one stage.
func (b *balancer) restrict(s *stage) {
	b.allowed = slices.DeleteFunc(slices.Clone(b.order), func(setup int) bool { return setup < s.first || setup >= s.first+len(s.grid.Setups) })
}

// choose gives an env the setup that has the fewest agents playing, and then the fewest samples.
func (b *balancer) choose(env int) int {
	if old := b.chosen[env]; old >= 0 {
		b.playing[old] -= b.agents[old]
	}
	setup := slices.MinFunc(b.allowed, func(i, j int) int {
		return cmp.Or(cmp.Compare(b.playing[i], b.playing[j]), cmp.Compare(b.samples[i], b.samples[j]))
	})
	b.chosen[env] = setup
	b.playing[setup] += b.agents[setup]
	return setup
}
