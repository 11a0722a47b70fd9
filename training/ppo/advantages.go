package ppo

import (
	"cmp"
	"math"
)

// Measure returns the moments of the rollout's rewards, and of their running
// discounted sums. Call it once for each rollout.
func (b *Buffer) Measure() (rewards, returns Moments) {
	for i := range b.Transitions {
		t := &b.Transitions[i]
		sum := &t.trajectory.discountedSum
		if t.complete() {
			*sum = b.over(b.Gamma, t.ticks)**sum + t.reward
			rewards.Add(t.reward)
			returns.Add(*sum)
		}
		if t.next != pending && (t.next < 0 || b.Transitions[t.next].trajectory != t.trajectory) {
			*sum = 0
		}
	}
	return rewards, returns
}

// Estimate sets the advantage and the return of each complete transition, by generalised advantage estimation.
func (b *Buffer) Estimate(rewardScale float32) {
	for i := len(b.Transitions) - 1; i >= 0; i-- {
		t := &b.Transitions[i]
		if !t.complete() {
			continue
		}
		t.Advantage = rewardScale*t.reward - t.Value
		if t.next != terminated {
			next := &b.Transitions[t.next]
			t.Advantage += b.over(b.Gamma, t.ticks) * (next.Value + b.over(b.Lambda, t.ticks)*next.Advantage)
		}
		t.Return = t.Value + t.Advantage
	}
}

// WeighHolds follows Estimate where holds are chosen. It sets each LogHold, and takes the mean
// advantage per tick out of the advantages. Otherwise, while the values are too high, every
// tick looks like a loss and short holds win.
func (b *Buffer) WeighHolds() {
	var advantages, spans float64
	for i := len(b.Transitions) - 1; i >= 0; i-- {
		t := &b.Transitions[i]
		t.span = 0
		if !t.complete() {
			continue
		}
		t.span = float32(max(t.ticks, 1))
		t.LogHold = float32(math.Log(float64(t.span) / b.MeanHold))
		if t.next != terminated {
			t.span += b.over(b.Gamma*b.Lambda, t.ticks) * b.Transitions[t.next].span
		}
		advantages += float64(t.Advantage)
		spans += float64(t.span)
	}
	perTick := float32(advantages / max(spans, 1))
	for i := range b.Transitions {
		t := &b.Transitions[i]
		t.Advantage -= perTick * t.span
	}
}

// Samples appends the complete transitions, in sequences of one agent's decisions with at
// most this length. They are valid until the buffer changes.
func (b *Buffer) Samples(samples []*Sample, length int) []*Sample {
	for first := range b.Transitions {
		if b.Transitions[first].follows {
			continue
		}
		for i, n := first, 0; i >= 0 && b.Transitions[i].complete(); i, n = int(b.Transitions[i].next), n+1 {
			sample := &b.Transitions[i].Sample
			sample.StartsSequence = n%length == 0
			samples = append(samples, sample)
		}
	}
	return samples
}

// RewardScaler brings returns near 1, so that one set of defaults serves whatever a game's rewards measure.
type RewardScaler struct {
	// ReturnSquare is the running mean square of the returns, over Rollouts rollouts.
	ReturnSquare float64 `json:"return_square"`
	Rollouts     int     `json:"rollouts"`
}

// RewardScale takes in a rollout's returns, and gives the factor for its rewards.
func (s *RewardScaler) RewardScale(returns Moments) float32 {
	const window = 200 // rollouts
	if returns.count > 0 {
		s.Rollouts++
		s.ReturnSquare += (returns.meanSquare() - s.ReturnSquare) / min(float64(s.Rollouts), window)
	}
	return float32(1 / math.Sqrt(s.ReturnSquare+1e-12))
}

// Standardiser holds the recent advantages of each group. Groups are
// standardised apart, or those with the largest rewards would outweigh the rest.
type Standardiser []Moments

// Update takes in a rollout's advantages, as each buffer's moments by group. A
// rollout holds few samples of each of many groups, so those look further back.
func (s Standardiser) Update(buffers ...[]Moments) {
	keep := 1 - 1/float64(len(s))
	for group, old := range s {
		s[group] = Moments{keep * old.count, keep * old.sum, keep * old.squares}
		for _, moments := range buffers {
			s[group].Merge(moments[group])
		}
	}
}

// Apply gives each group's advantages a mean of 0 and a standard deviation of 1.
func (s Standardiser) Apply(samples []*Sample) {
	means, factors := make([]float32, len(s)), make([]float32, len(s))
	for group, m := range s {
		deviation := math.Sqrt(max(m.meanSquare()-m.Mean()*m.Mean(), 0))
		means[group], factors[group] = float32(m.Mean()), float32(1/(deviation+1e-6))
	}
	for _, sample := range samples {
		sample.Advantage = (sample.Advantage - means[sample.Group]) * factors[sample.Group]
	}
}

// Moments holds the count, sum and sum of squares of some numbers.
type Moments struct{ count, sum, squares float64 }

// Add takes in one number.
func (m *Moments) Add(x float32) { m.Merge(Moments{1, float64(x), float64(x) * float64(x)}) }

// Merge takes in all of other's numbers.
func (m *Moments) Merge(other Moments) {
	*m = Moments{m.count + other.count, m.sum + other.sum, m.squares + other.squares}
}

// Mean is 0 for no numbers.
func (m Moments) Mean() float64       { return m.sum / cmp.Or(m.count, 1) }
func (m Moments) meanSquare() float64 { return m.squares / cmp.Or(m.count, 1) }
