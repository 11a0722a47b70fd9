package agents

import (
	"math/rand/v2"
	"slices"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/internal/aligned"
)

// Idle readies the policy that does nothing: the all-zero action of the default view.
func Idle(setup *envs.Setup, role int) (envs.RolePolicy, error) {
	view, err := setup.DefaultView(role)
	idle := envs.PolicyFunc(func(actions []float64) { clear(actions) })
	return envs.RolePolicy{View: view, New: func(any) envs.Policy { return idle }}, err
}

// Random readies the policy that picks evenly among the default view's choices
// that are not masked.
func Random(setup *envs.Setup, role int) (envs.RolePolicy, error) {
	view, err := setup.DefaultView(role)
	if err != nil {
		return envs.RolePolicy{}, err
	}
	rowBytes := view.Observation.Size() * view.DType.Size()
	policy := envs.RolePolicy{View: view, Hold: view.Hold, New: func(input any) envs.Policy {
		p := &random{view: input.(envs.EnvView), space: view.Action, rowBytes: rowBytes}
		p.draw = rand.New(&p.source)
		return p
	}}
	if view.Action.Masked {
		policy.Bytes = setup.Spec.Roles[role].Slots * (rowBytes + view.Action.MaskSize())
	}
	return policy, nil
}

type random struct {
	view     envs.EnvView
	space    envs.ActionSpace
	rowBytes int
	source   rand.PCG
	draw     *rand.Rand
	obs      []float64 // aligned for either type of value
	mask     []bool
}

func (p *random) Start(seed uint64) { p.source.Seed(seed, seed) }

func (p *random) Codec(c *codec.Codec) { c.Values(&p.source) }

func (p *random) Decide(actions []float64) {
	if p.space.Masked {
		agents := len(actions) / len(p.space.Parts)
		bytes, flags := agents*p.rowBytes, agents*p.space.MaskSize()
		words := (bytes + 7) / 8
		p.obs = slices.Grow(p.obs[:0], words)[:words]
		p.mask = slices.Grow(p.mask[:0], flags)[:flags]
		p.view.Observe(aligned.Raw(p.obs)[:bytes], p.mask)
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
