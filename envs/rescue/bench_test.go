package rescue

import (
	"testing"

	"hamelin/envs"
	"hamelin/internal/aligned"
)

// BenchmarkRandomCycle is the start of training: the default city burns unchecked.
func BenchmarkRandomCycle(b *testing.B) {
	for _, traffic := range []string{"jams", "free"} {
		b.Run(traffic, func(b *testing.B) { playAtRandom(b, playCompact(start(b, envs.Params{"traffic": traffic}, 0))) })
	}
}

func playAtRandom(b *testing.B, e *randomPlayer) {
	obs, mask, choices, native := make([]float32, 8192), make([]bool, 512), make([]float64, 64), make([]float64, 512)
	for seed := uint64(1); b.Loop(); {
		for role, view := range e.views {
			n, space := len(e.Agents(role)), &e.spaces[role].Action
			view.Observe(aligned.Raw(obs[:n*e.spaces[role].Observation.Size()]), mask[:n*space.MaskSize()])
			for i := range n * len(space.Parts) {
				choices[i] = float64(e.random.IntN(space.Parts[i%len(space.Parts)].Choices))
			}
			view.(envs.ActionTranslator).Decode(choices, native)
			e.Act(role, native)
		}
		if e.Tick() {
			seed++
			e.Reset(seed)
		}
	}
}
