// Package agents holds the policies that can play any game.
package agents

import (
	"math/rand/v2"
	"slices"

	"hamelin/envs"
	"hamelin/envs/codec"
)

// Idle recruits the policy that does nothing.
func Idle(*envs.Setup, int) (envs.RolePolicy, error) {
	return envs.RolePolicy{View: envs.Compact, New: func(envs.Env) envs.Policy { return idle{} }}, nil
}

type idle struct{}

func (idle) Start(uint64)             {}
func (idle) Decide(actions []float64) { clear(actions) }
func (idle) Codec(*codec.Codec)       {}

// Random recruits the policy that picks evenly among the compact choices that
// are not void.
func Random(setup *envs.Setup, role int) (envs.RolePolicy, error) {
	r := setup.Spec.Roles[role]
	space, features := r.Action[envs.Compact], r.Observation[envs.Compact].Size()
	player := envs.RolePolicy{View: envs.Compact, Hold: setup.Spec.Hold[envs.Compact], New: func(env envs.Env) envs.Policy {
		p := &random{env: env, role: role, space: space, features: features}
		p.draw = rand.New(&p.source)
		return p
	}}
	if space.Masked {
		player.Bytes = r.Slots * (4*features + space.MaskSize())
	}
	return player, nil
}

type random struct {
	env      envs.Env
	role     int
	space    envs.ActionSpace
	features int
	source   rand.PCG
	draw     *rand.Rand
	obs      []float32
	mask     []bool
}

func (p *random) Start(seed uint64) { p.source.Seed(seed, seed) }

func (p *random) Codec(c *codec.Codec) { c.Values(&p.source) }

func (p *random) Decide(actions []float64) {
	if p.space.Masked {
		agents := len(actions) / len(p.space.Parts)
		features, flags := agents*p.features, agents*p.space.MaskSize()
		p.obs, p.mask = slices.Grow(p.obs[:0], features)[:features], slices.Grow(p.mask[:0], flags)[:flags]
		p.env.ObserveCompact(p.role, p.obs, p.mask)
	}
	Sample(p.draw, p.space, p.mask, actions)
}

// Sample fills rows of actions evenly from a space. The mask has a row for each,
// or is empty.
func Sample(draw *rand.Rand, space envs.ActionSpace, mask []bool, actions []float64) {
	for action := range slices.Chunk(actions, len(space.Parts)) {
		for i, part := range space.Parts {
			switch {
			case part.Choices == 0:
				action[i] = part.Low + float64(draw.Float64()*(part.High-part.Low))
			case len(mask) == 0:
				action[i] = float64(draw.IntN(part.Choices))
			default:
				choice := draw.IntN(part.Choices)
				for !mask[choice] { // ends, since choice 0 is never void
					choice = draw.IntN(part.Choices)
				}
				action[i], mask = float64(choice), mask[part.Choices:]
			}
		}
	}
}
