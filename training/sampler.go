package training

import (
	"math/rand/v2"

	"hamelin/agents/nn"
	"hamelin/training/ppo"
)

// sampler plays one role's networks for one worker, and records the rollout.
type sampler struct {
	ppo.Buffer
	layout nn.Layout
	// critic is the actor itself, unless the role has a network for its values.
	actor, critic *nn.Actor
	// evaluated counts the transitions whose value is known.
	evaluated int

	rewards, returns ppo.Moments
	samples          []ppo.Sample
	advantages       []ppo.Moments // by setup
	_                padding
}

func newSampler(l *learner) *sampler {
	const spare = 6 // moments, as padding
	setups := len(l.standardiser)
	s := &sampler{
		Buffer: ppo.Buffer{Shape: l.shape, Gamma: l.gamma}, layout: l.policy.Layout,
		actor: nn.NewActor(l.policy.Network), advantages: make([]ppo.Moments, setups, setups+spare),
	}
	s.critic = s.actor
	if l.critic != nil {
		s.critic = nn.NewActor(l.critic.Network)
	}
	return s
}

// evaluate runs the networks on the new transitions, and returns the index of the first.
func (s *sampler) evaluate() (first int) {
	first, s.evaluated = s.evaluated, len(s.Transitions)
	if first == s.evaluated {
		return first
	}
	run := func(actor *nn.Actor) {
		actor.Reset()
		for i := first; i < s.evaluated; i++ {
			actor.Add(nn.Input{Observation: s.Input(i), Mask: s.Mask(i)})
		}
		actor.Run()
	}
	run(s.actor)
	if s.critic != s.actor {
		run(s.critic)
	}
	for i := first; i < s.evaluated; i++ {
		s.Transitions[i].Value = s.critic.Value(i - first)
	}
	return first
}

// act appends the actions of the new transitions. Advice has a row for each, or
// is empty, and each action is the teacher's with the chance beta.
func (s *sampler) act(actions []float64, source *rand.PCG, advice []float64, beta float64) []float64 {
	first := s.evaluate()
	for i := first; i < s.evaluated; i++ {
		action := s.Action(i)
		if len(advice) > 0 {
			copy(s.Advice(i), row(advice, i-first, len(action)))
			s.replaceMasked(s.Advice(i), s.Mask(i))
		}
		if beta > 0 && float64(source.Uint64()>>11)/(1<<53) < beta {
			copy(action, s.Advice(i))
		} else {
			s.actor.Sample(i-first, source, action)
		}
		s.Transitions[i].LogProb = s.actor.LogProb(i-first, action)
		actions = append(actions, action...)
	}
	return actions
}

// replaceMasked replaces each masked choice by choice 0, which does nothing too and can be learned.
func (s *sampler) replaceMasked(action []float64, mask []bool) {
	for k := 0; len(mask) > 0; k++ {
		if !mask[int(action[k])] {
			action[k] = 0
		}
		mask = mask[s.layout.Choices(s.layout.Parts[k]):]
	}
}

func (s *sampler) estimate(lambda, rewardScale float32) {
	s.samples = s.Estimate(s.samples[:0], lambda, rewardScale)
	clear(s.advantages)
	for i := range s.samples {
		s.advantages[s.samples[i].Group].Add(s.samples[i].Advantage)
	}
}

func row[T any](rows []T, i, width int) []T { return rows[i*width : (i+1)*width] }
