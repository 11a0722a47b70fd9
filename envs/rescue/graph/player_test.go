package graph_test

import (
	"math/rand/v2"
	"slices"

	"hamelin/envs"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/compact"
	"hamelin/envs/rescue/graph"
	"hamelin/envs/vector"
	"hamelin/internal/aligned"
)

var game = rescue.Game.WithViews(compact.View, graph.View)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// player plays every role of a match through some views.
type player struct {
	*vector.Match
	spaces  []*envs.RoleView
	views   []vector.BoundView
	choices [][]float64
	random  *rand.Rand

	obs    []float32
	mask   []bool
	native []float64
}

func newPlayer(m *vector.Match, spaces []*envs.RoleView) *player {
	p := &player{Match: m, spaces: spaces, random: rand.New(rand.NewPCG(1, 2))}
	for role, space := range spaces {
		p.views = append(p.views, m.View(space, role))
		p.choices = append(p.choices, make([]float64, len(m.Env.Agents(role))*len(space.Action.Parts)))
	}
	return p
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// observe returns a role's rows, until the next call.
func (p *player) observe(role int) ([]float32, []bool) {
	n, space := len(p.Env.Agents(role)), p.spaces[role]
	p.obs, p.mask = resized(p.obs, n*space.Observation.Size()), resized(p.mask, n*space.Action.MaskSize())
	p.views[role].Observe(aligned.Raw(p.obs), p.mask)
	return p.obs, p.mask
}

func (p *player) decode(role int, choices []float64) []float64 {
	return p.views[role].Decode(choices[:len(p.Env.Agents(role))*len(p.spaces[role].Action.Parts)], &p.native)
}

// choose draws a role's action among the choices that are not masked.
func (p *player) choose(role int) []float64 {
	_, mask := p.observe(role)
	choices := p.choices[role][:0]
	for len(mask) > 0 {
		for _, part := range p.spaces[role].Action.Parts {
			choice := p.random.IntN(part.Choices)
			for !mask[choice] {
				choice = p.random.IntN(part.Choices)
			}
			choices, mask = append(choices, float64(choice)), mask[part.Choices:]
		}
	}
	return choices
}

// step plays a cycle at random, and reports whether the game has ended.
func (p *player) step() bool {
	for role := range p.views {
		p.Env.Act(role, p.decode(role, p.choose(role)))
	}
	return p.Env.Tick()
}
