package ppo

import (
	"math"
	"unsafe"

	"hamelin/agents/nn"
	"hamelin/internal/simd"
)

// Sample is one transition to learn from.
type Sample struct {
	Observation []float32
	Mask        []bool
	// Action is what was done, with probability e^LogProb. Advice is what a teacher would have done.
	Action, Advice             []float64
	LogProb, Advantage, Return float32
	// LogHold is the logarithm of a chosen hold over the mean of those on offer, and otherwise zero.
	LogHold float32
	// Group is that of the sample's Trajectory.
	Group int32
	// StartsSequence is false for a sample that is the same agent's next decision after the one before it.
	StartsSequence bool
	// Memory is what a recurrent core held before the decision, and State the whole game, for a critic.
	Memory, State []float32
}

// Objective weighs the terms of the loss.
type Objective struct {
	// Policy is the clipped surrogate, and Imitation the cross-entropy with the advice.
	// At a weight of zero, a sample needs no Action or no Advice.
	Policy, Imitation float32
	// Value is the squared error of the value. Entropy is a bonus.
	Value, Entropy float32
	// HoldBonus times LogHold is added to the advantage. Deciding again is never worse
	// than holding on, so without it holds shrink until each is too short to learn from.
	HoldBonus float32
	// NoBonus holds the parts of the action whose entropy does not count.
	NoBonus nn.PartSet
	// Clip bounds how far from 1 a ratio of probabilities is rewarded for going.
	Clip float32
}

// Totals holds sums over samples of each term, before its weight, and of two diagnostics.
type Totals struct {
	Samples, Policy, Imitation, Value, Entropy float64
	// KL estimates the divergence from the policy that acted, and Clipped counts ratios past the clip.
	KL, Clipped float64
}

// Add merges other into t.
func (t *Totals) Add(other Totals) {
	*t = Totals{
		t.Samples + other.Samples, t.Policy + other.Policy, t.Imitation + other.Imitation,
		t.Value + other.Value, t.Entropy + other.Entropy, t.KL + other.KL, t.Clipped + other.Clipped,
	}
}

// Loss is an objective over a minibatch. It implements nn.Loss.
type Loss struct {
	Objective
	Samples []*Sample
	Totals  Totals
}

// Len is the number of samples.
func (l *Loss) Len() int { return len(l.Samples) }

// Input is what the network reads of a sample.
func (l *Loss) Input(i int) nn.Input {
	l.prefetchAfter(i)
	sample := l.Samples[i]
	input := nn.Input{Observation: sample.Observation, Mask: sample.Mask}
	if sample.StartsSequence {
		input.State = sample.Memory
	}
	return input
}

// prefetchAfter starts to load a later sample, since shuffled ones lie all over a rollout. It returns that sample, or nil.
func (l *Loss) prefetchAfter(i int) *Sample {
	const ahead = 3
	if i+2*ahead >= len(l.Samples) {
		return nil
	}
	simd.Prefetch(unsafe.Slice(l.Samples[i+2*ahead], 1))
	simd.Prefetch(l.Samples[i+ahead].Observation)
	return l.Samples[i+ahead]
}

// Evaluate returns one sample's loss, and adds its terms to the totals.
func (l *Loss) Evaluate(i int, output *nn.Output) float32 {
	sample := l.Samples[i]
	var surrogate, crossEntropy float32
	if l.Policy != 0 {
		var derivative float32
		surrogate, derivative = l.surrogate(output.LogProb(sample.Action)-sample.LogProb, sample.Advantage+l.HoldBonus*sample.LogHold)
		output.BackwardLogProb(sample.Action, l.Policy*derivative)
	}
	if l.Imitation != 0 {
		crossEntropy = -output.LogProb(sample.Advice)
		output.BackwardLogProb(sample.Advice, -l.Imitation)
	}
	output.OmitFromEntropy(l.NoBonus)
	entropy := output.Entropy()
	output.BackwardEntropy(-l.Entropy)
	valueError := output.Value() - sample.Return
	output.BackwardValue(2 * l.Value * valueError)

	l.Totals.Samples++
	l.Totals.Policy += float64(surrogate)
	l.Totals.Imitation += float64(crossEntropy)
	l.Totals.Entropy += float64(entropy)
	l.Totals.Value += float64(valueError * valueError)
	return l.Policy*surrogate + l.Imitation*crossEntropy - l.Entropy*entropy + l.Value*valueError*valueError
}

// surrogate returns the clipped term, and its derivative with respect to the action's log-probability.
func (l *Loss) surrogate(logRatio, advantage float32) (term, derivative float32) {
	ratio := exp(logRatio)
	l.Totals.KL += float64(ratio - 1 - logRatio)
	gain := ratio * advantage
	if ratio < 1-l.Clip || ratio > 1+l.Clip {
		l.Totals.Clipped++
		if clipped := min(max(ratio, 1-l.Clip), 1+l.Clip) * advantage; clipped < gain {
			return -clipped, 0
		}
	}
	return -gain, -gain
}

// exp is quick for the small arguments that clipping leaves, where its series is as exact as a float32.
func exp(x float32) float32 {
	square := x * x
	if square > 0.25 {
		return float32(math.Exp(float64(x)))
	}
	low, high := 1./2+x*(1./6), 1./24+x*(1./120)+square*(1./720+x*(1./5040))
	return 1 + (x + square*(low+square*high))
}
