package pipers

import (
	"hamelin/envs"
	"hamelin/envs/pipers/internal/arith"
)

func stateSpace(s Settings) envs.Space {
	return envs.Space{
		{Name: "time", High: 1},
		{Name: "rats_left", High: 1},
		{Name: "pipers", Kind: envs.Entities, Shape: []int{s.Pipers, 3}, Low: -1, High: 1},
		{Name: "rats", Kind: envs.Entities, Shape: []int{s.Rats, 5}, Low: -1, High: 1},
	}
}

// State gives each piper's place and music, and each rat's place, direction and
// whether it listens. Places run from -1 to 1, and a removed rat is all zeros.
func (e *env) State(state []float32) {
	scaled := func(x float64) float32 { return float32(x/e.Field.Half - 1) }
	state = append(state[:0], float32(e.tick)/float32(e.Limit), float32(e.remaining)/float32(e.Rats))
	for _, p := range e.pipers {
		state = append(state, scaled(p.At.X), scaled(p.At.Y), arith.Bit[float32](p.Playing))
	}
	for i := range e.Rats {
		if e.rats.removed(i) {
			state = append(state, 0, 0, 0, 0, 0)
			continue
		}
		way := strides[e.rats.heading[i]].Scale(1 / WalkSpeed)
		state = append(state, scaled(e.rats.x[i]), scaled(e.rats.y[i]),
			float32(way.X), float32(way.Y), arith.Bit[float32](e.rats.leader[i] != Nobody))
	}
}
