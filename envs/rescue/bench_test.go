package rescue

import (
	"math/rand/v2"
	"testing"
)

// BenchmarkRandomCycle is the start of training: the default city burns unchecked.
func BenchmarkRandomCycle(b *testing.B) {
	e, random := start(b, nil, 0), rand.New(rand.NewPCG(1, 2))
	obs, mask, actions := make([]float32, 16*platoonSize), make([]bool, 16*platoonMask), make([]float64, 64)
	for seed := uint64(1); b.Loop(); {
		for role := range e.spec.Roles {
			n, space := len(e.Agents(role)), e.compactView(role).Action
			e.ObserveCompact(role, obs[:n*e.compactView(role).Observation.Size()], mask[:n*space.MaskSize()])
			for i := range n * len(space.Parts) {
				actions[i] = float64(random.IntN(space.Parts[i%len(space.Parts)].Choices))
			}
			e.actCompact(role, actions)
		}
		if e.Tick() {
			seed++
			e.Reset(seed)
		}
	}
}
