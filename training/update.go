package training

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"hamelin/training/ppo"
)

const (
	// maxImbalance bounds how many times more samples one role learns from than another.
	maxImbalance = 2
	// lastUpdateTime is how long past a timed run's end it may learn from its last rollout.
	lastUpdateTime = time.Second
)

// shard is one thread's part of every minibatch.
type shard struct {
	source rand.PCG
	// sequences holds the shard's samples, and shuffled the same in the order of this epoch.
	sequences  [][]*ppo.Sample
	shuffled   []*ppo.Sample
	policyLoss ppo.Loss
	criticLoss ppo.CriticLoss
	_          padding
}

func (sh *shard) take(samples []*ppo.Sample) {
	sh.sequences = sh.sequences[:0]
	for len(samples) > 0 {
		length := nextSequence(samples, 1)
		sh.sequences, samples = append(sh.sequences, samples[:length]), samples[length:]
	}
}

func (sh *shard) shuffle() {
	list := sh.sequences
	rand.New(&sh.source).Shuffle(len(list), func(a, b int) { list[a], list[b] = list[b], list[a] })
	sh.shuffled = sh.shuffled[:0]
	for _, sequence := range list {
		sh.shuffled = append(sh.shuffled, sequence...)
	}
}

// portion returns the i-th of some nearly equal parts, each made of whole sequences.
func portion(samples []*ppo.Sample, i, parts int) []*ppo.Sample {
	return samples[nextSequence(samples, i*len(samples)/parts):nextSequence(samples, (i+1)*len(samples)/parts)]
}

// nextSequence finds the first sequence that starts at or after a place, or else the end.
func nextSequence(samples []*ppo.Sample, from int) int {
	for from < len(samples) && !samples[from].StartsSequence {
		from++
	}
	return from
}

// iterate plays one rollout of about so many steps, and learns from it. It stops
// early, with the networks intact, if the context ends or the time is up.
func (t *trainer) iterate(ctx context.Context, steps int, now schedule) error {
	t.sums = sums{}
	quota := (steps + len(t.workers) - 1) / len(t.workers)
	playing, cancel := t.untilDeadline(ctx, 0)
	defer cancel()
	updating, cancel := t.untilDeadline(ctx, lastUpdateTime)
	defer cancel()
	t.playing.Run(func(_, i int) { t.workers[i].err = t.workers[i].collect(playing, quota, now) })
	for _, w := range t.workers {
		if w.err != nil {
			return w.err
		}
		t.done.Steps += w.steps
	}
	// A crowd of agents would otherwise take all the time from a role that has one.
	most := math.MaxInt
	for role := range t.learners {
		transitions := 0
		for _, w := range t.workers {
			transitions += len(w.samplers[role].Transitions)
		}
		most = min(most, max(maxImbalance*transitions, t.Minibatch))
	}
	for role := range t.learners {
		samples := t.prepare(role)
		if err := t.update(updating, role, samples, most, now); err != nil {
			return fmt.Errorf("%w for role %s after %d steps: %w", ErrDiverged, t.learners[role].name, t.done.Steps, err)
		}
	}
	return nil
}

// prepare turns a role's transitions into samples with standardised advantages,
// and shares them out evenly among the shards. It returns their number.
func (t *trainer) prepare(role int) int {
	l := t.learners[role]
	var returns ppo.Moments
	for _, w := range t.workers {
		returns.Merge(w.samplers[role].returns)
		t.rewards.Merge(w.samplers[role].rewards)
	}
	scale := l.RewardScale(returns)
	t.playing.Run(func(_, i int) { t.workers[i].samplers[role].estimate(scale, l.sequence) })
	var advantages [][]ppo.Moments
	t.samples = t.samples[:0]
	for _, w := range t.workers {
		advantages = append(advantages, w.samplers[role].advantages)
		t.samples = append(t.samples, w.samplers[role].samples...)
	}
	l.standardiser.Update(advantages...)
	t.learning.Run(func(_, i int) {
		own := portion(t.samples, i, len(t.shards))
		l.standardiser.Apply(own)
		t.shards[i].take(own)
	})
	return len(t.samples)
}

// update goes over a role's samples for some epochs, with a step of the optimiser
// for each minibatch. An epoch takes no more than about most of them, drawn at random.
// It fails, before the step, if a number stops being finite.
func (t *trainer) update(ctx context.Context, role, samples, most int, now schedule) error {
	l, minibatches := t.learners[role], max((samples+t.Minibatch/2)/t.Minibatch, 1)
	forPolicy, forCritic := now.Objective, ppo.Objective{Value: now.Value}
	forPolicy.NoBonus = l.noBonus
	if l.critic != nil {
		forPolicy.Value = 0
	}
	var minibatch int
	differentiate := func(_, i int) {
		sh := t.shards[i]
		if minibatch == 0 {
			sh.shuffle()
		}
		sh.policyLoss = ppo.Loss{Objective: forPolicy, Samples: portion(sh.shuffled, minibatch, minibatches)}
		l.policy.graphs[i].Differentiate(&sh.policyLoss)
		if l.critic != nil {
			sh.criticLoss.Loss = ppo.Loss{Objective: forCritic, Samples: sh.policyLoss.Samples}
			l.critic.graphs[i].Differentiate(&sh.criticLoss)
			sh.policyLoss.Totals.Value = sh.criticLoss.Totals.Value
		}
	}
	perEpoch := min(minibatches, (most+t.Minibatch-1)/t.Minibatch)
	for step := 0; step < t.Epochs*perEpoch && ctx.Err() == nil; step++ {
		minibatch = step % perEpoch
		t.learning.Run(differentiate)
		count := 0
		for _, sh := range t.shards {
			count += sh.policyLoss.Len()
			t.losses.Add(sh.policyLoss.Totals)
		}
		if err := t.checkFinite(); err != nil {
			return err
		}
		for _, m := range [...]*model{l.policy, l.critic} {
			if m != nil && count > 0 {
				if err := m.descend(count, now.rate, t.MaxNorm); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
