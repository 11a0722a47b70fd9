package training

import (
	"math/rand/v2"

	"hamelin/agents/nn"
	"hamelin/envs"
	"hamelin/training/ppo"
)

// sampler plays one role's networks for one worker, and records the rollout.
type sampler struct {
	ppo.Buffer
	layout nn.Layout
	parts  []envs.Part
	// critic is nil unless the role has a network for its values.
	actor, critic *nn.Actor
	criticInput   ppo.CriticInput
	// evaluated counts the transitions whose value is known.
	evaluated int

	rewards, returns ppo.Moments
	samples          []*ppo.Sample
	advantages       []ppo.Moments // by setup
	_                padding
}

func newSampler(l *learner) *sampler {
	const spare = 6 // Spare capacity keeps other threads off the cache line of the advantages.
	setups := len(l.standardiser)
	s := &sampler{
		Buffer: ppo.Buffer{Shape: l.shape, Discount: l.discount}, layout: l.policy.Layout, parts: l.parts,
		actor: nn.NewActor(l.policy.Network), advantages: make([]ppo.Moments, setups, setups+spare),
	}
	if l.critic != nil {
		s.critic = nn.NewActor(l.critic.Network)
	}
	return s
}

// takeNew returns the transitions that have no value yet.
func (s *sampler) takeNew() []ppo.Transition {
	batch := s.Transitions[s.evaluated:]
	s.evaluated = len(s.Transitions)
	return batch
}

func (s *sampler) runActor(batch []ppo.Transition) {
	s.actor.Reset()
	for i := range batch {
		t := &batch[i]
		s.actor.Add(nn.Input{Observation: t.Observation, Mask: t.Mask, State: t.Memory})
	}
	s.actor.Run()
}

// setValues runs the critic or, without one, reads the actor's last run.
func (s *sampler) setValues(batch []ppo.Transition) {
	source := s.actor
	if s.critic != nil {
		source = s.critic
		source.Reset()
		for i := range batch {
			source.Add(s.criticInput.Of(&batch[i].Sample))
		}
		source.Run()
	}
	for i := range batch {
		batch[i].Value = source.Value(i)
	}
}

// bootstrap gives values to the new transitions, in which no action will be taken.
func (s *sampler) bootstrap() {
	batch := s.takeNew()
	if len(batch) == 0 {
		return
	}
	if s.critic == nil {
		s.runActor(batch)
	}
	s.setValues(batch)
}

// act appends the actions of the new transitions. Advice has a row for each, or
// is empty, and each action is the teacher's with the chance beta.
func (s *sampler) act(actions []float64, source *rand.PCG, advice []float64, beta float64) []float64 {
	batch := s.takeNew()
	if len(batch) == 0 {
		return actions
	}
	s.runActor(batch)
	s.setValues(batch)
	for i := range batch {
		t := &batch[i]
		if len(advice) > 0 {
			advice = advice[copy(t.Advice, advice):]
			s.replaceMasked(t.Advice, t.Mask)
		}
		if beta > 0 && float64(source.Uint64()>>11)/(1<<53) < beta {
			copy(t.Action, t.Advice)
		} else {
			s.actor.Sample(i, source, t.Action)
		}
		t.LogProb = s.actor.LogProb(i, t.Action)
		if len(t.Memory) > 0 {
			t.Remember(s.actor.State(i))
		}
		// The game gets a real number inside its bounds, and the loss the one that was drawn.
		actions = append(actions, t.Action...)
		s.layout.Clip(actions[len(actions)-len(t.Action):])
	}
	return actions
}

// replaceMasked replaces each masked choice by choice 0, which does nothing too and can be learned.
func (s *sampler) replaceMasked(action []float64, mask []bool) {
	for k := 0; len(mask) > 0; k++ {
		choices := s.parts[k].Choices
		if choices > 0 && !mask[int(action[k])] {
			action[k] = 0
		}
		mask = mask[choices:]
	}
}

// estimate turns the rollout into samples, in sequences of at most this length.
func (s *sampler) estimate(rewardScale float32, sequence int) {
	s.Estimate(rewardScale)
	if s.MeanHold > 0 {
		s.WeighHolds()
	}
	s.samples = s.Samples(s.samples[:0], sequence)
	clear(s.advantages)
	for _, sample := range s.samples {
		s.advantages[sample.Group].Add(sample.Advantage)
	}
}

func row[T any](rows []T, i, width int) []T { return rows[i*width : (i+1)*width] }
