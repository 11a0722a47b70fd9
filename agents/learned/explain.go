package learned

import (
	"slices"

	"hamelin/envs"
)

// UntrainedValue is a key of a Checkpoint's Notes. Any text under it says that training
// left the networks' value output alone, as it does when a separate critic gives the values.
const UntrainedValue = "untrained_value"

func (p *policy) Explain(actions []float64) []envs.Explanation {
	s := p.scratch.Get().(*scratch)
	defer p.scratch.Put(s)
	p.decide(s, actions)
	explanations := make([]envs.Explanation, len(actions)/len(p.Parts))
	for i := range explanations {
		e := &explanations[i]
		e.Observation = slices.Clone(s.observations[i*p.Inputs:][:p.Inputs])
		for part := range p.Parts {
			e.Probabilities = append(e.Probabilities, s.actor.Probabilities(i, part))
		}
		if p.hasValue {
			e.Value = new(s.actor.Value(i))
		}
	}
	return explanations
}
