package nn

import (
	"math"

	"hamelin/internal/linalg"
)

// Example is one decision to learn from.
type Example struct {
	Observation []float32
	Mask        []bool
	// Action is what was done, with probability e^LogProb. Advice is what a teacher would have done.
	Action, Advice             []float64
	LogProb, Advantage, Return float32
}

// Objective weighs the terms of the loss. A term of weight zero reads nothing of an Example.
type Objective struct {
	// Policy is PPO's clipped surrogate, and Imitation the cross-entropy with the advice.
	Policy, Imitation float32
	// Value is the squared error of the value. Entropy is a bonus.
	Value, Entropy float32
	// Clip bounds how far from 1 a ratio of probabilities is rewarded for going.
	Clip float32
}

// Losses holds sums over examples of each term, before its weight, and of two diagnostics.
type Losses struct {
	Examples, Policy, Imitation, Value, Entropy float64
	// KL estimates the divergence from the policy that acted, and Clipped counts ratios past the clip.
	KL, Clipped float64
}

// Add merges other into l.
func (l *Losses) Add(other Losses) {
	*l = Losses{
		l.Examples + other.Examples, l.Policy + other.Policy, l.Imitation + other.Imitation,
		l.Value + other.Value, l.Entropy + other.Entropy, l.KL + other.KL, l.Clipped + other.Clipped,
	}
}

// loss finds the loss and its gradient in one pass over a model's output.
type loss struct {
	Objective
	sums     Losses
	examples []*Example
	policy   *softmax
	gradient linalg.Matrix
	parts    []partStatistics
}

type partStatistics struct{ scale, logTotal, entropy float32 }

func (p *program) loss(l *loss, output *value) *value {
	l.gradient.Cols, l.parts = output.Cols, make([]partStatistics, l.policy.parts())
	return p.apply(1, &op{
		name: "loss", inputs: []*value{output},
		forward: func(out *value) {
			l.policy.compute(output.Matrix)
			l.gradient.Resize(output.Rows)
			out.Resize(1)
			out.Data[0] = 0
			for i, example := range l.examples {
				out.Data[0] += l.ofPolicy(i, example) + l.ofValue(i, example, output.Row(i)[output.Cols-1])
			}
			l.sums.Examples += float64(len(l.examples))
		},
		// The loss is the root of its graph, so the gradient that arrives is 1.
		backward: func(out, _ *value) []*value {
			return []*value{p.apply(output.Cols, &op{
				name: "beforeLoss", inputs: []*value{out}, forward: func(out *value) { out.Matrix = l.gradient },
			})}
		},
	})
}

func (l *loss) ofValue(i int, example *Example, value float32) float32 {
	miss := value - example.Return
	l.gradient.Row(i)[l.gradient.Cols-1] = 2 * l.Value * miss
	l.sums.Value += float64(miss * miss)
	return l.Value * miss * miss
}

func (l *loss) ofPolicy(i int, example *Example) float32 {
	s := l.policy
	var entropy, logProb, crossEntropy float32
	for k := range l.parts {
		shifted, odds := s.part(&s.shifted, i, k), s.part(&s.odds, i, k)
		var total, weighted float32
		for j, v := range odds {
			total, weighted = total+v, weighted+v*shifted[j]
		}
		logTotal := log(total)
		l.parts[k] = partStatistics{1 / total, logTotal, logTotal - weighted/total}
		entropy += l.parts[k].entropy
		if l.Policy != 0 {
			logProb += shifted[int(example.Action[k])] - logTotal
		}
		if l.Imitation != 0 {
			crossEntropy -= shifted[int(example.Advice[k])] - logTotal
		}
	}
	surrogate, pull := l.surrogate(example, logProb)
	for k, part := range l.parts {
		shifted, odds, gradient := s.part(&s.shifted, i, k), s.part(&s.odds, i, k), s.part(&l.gradient, i, k)
		constant := part.scale * (pull + l.Imitation + l.Entropy*(part.entropy-part.logTotal))
		slope := part.scale * l.Entropy
		for j, v := range odds {
			gradient[j] = v * (constant + slope*shifted[j])
		}
		if l.Policy != 0 {
			gradient[int(example.Action[k])] -= pull
		}
		if l.Imitation != 0 {
			gradient[int(example.Advice[k])] -= l.Imitation
		}
	}
	l.sums.Policy += float64(surrogate)
	l.sums.Imitation += float64(crossEntropy)
	l.sums.Entropy += float64(entropy)
	return l.Policy*surrogate + l.Imitation*crossEntropy - l.Entropy*entropy
}

// surrogate returns PPO's term, and how hard it pulls the action's log-probability up.
func (l *loss) surrogate(example *Example, logProb float32) (term, pull float32) {
	if l.Policy == 0 {
		return 0, 0
	}
	change := logProb - example.LogProb
	ratio := float32(math.Exp(float64(change)))
	l.sums.KL += float64(ratio - 1 - change)
	gain := ratio * example.Advantage
	if ratio < 1-l.Clip || ratio > 1+l.Clip {
		l.sums.Clipped++
		if clipped := min(max(ratio, 1-l.Clip), 1+l.Clip) * example.Advantage; clipped < gain {
			return -clipped, 0
		}
	}
	return -gain, l.Policy * gain
}
