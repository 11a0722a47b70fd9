package ppo

import (
	"hamelin/agents/nn"
	"hamelin/internal/simd"
)

// CriticInput is room for what a central critic reads: an agent's observation, then the game's state.
type CriticInput []float32

// Of returns a sample's input, which is valid until the next call.
func (c *CriticInput) Of(sample *Sample) nn.Input {
	*c = append(append((*c)[:0], sample.Observation...), sample.State...)
	return nn.Input{Observation: *c}
}

// CriticLoss is the Loss of a central critic.
type CriticLoss struct {
	Loss
	input CriticInput
}

// Input is what the critic reads of a sample.
func (l *CriticLoss) Input(i int) nn.Input {
	if coming := l.prefetchAfter(i); coming != nil {
		simd.Prefetch(coming.State)
	}
	return l.input.Of(l.Samples[i])
}
