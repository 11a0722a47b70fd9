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
	source                 rand.PCG
	samples                []*ppo.Sample
	policyLoss, criticLoss ppo.Loss
	_                      padding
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
// and hands them to the shards. It returns their number.
func (t *trainer) prepare(role int) (count int) {
	l := t.learners[role]
	var returns ppo.Moments
	for _, w := range t.workers {
		returns.Merge(w.samplers[role].returns)
		t.rewards.Merge(w.samplers[role].rewards)
	}
	scale := l.RewardScale(returns)
	t.playing.Run(func(_, i int) { t.workers[i].samplers[role].estimate(float32(t.Lambda), scale) })
	var advantages [][]ppo.Moments
	for _, w := range t.workers {
		advantages = append(advantages, w.samplers[role].advantages)
		count += len(w.samplers[role].samples)
	}
	l.standardiser.Update(advantages...)
	t.learning.Run(func(_, i int) {
		list := t.shards[i].samples[:0]
		for w := i; w < len(t.workers); w += len(t.shards) {
			samples := t.workers[w].samplers[role].samples
			l.standardiser.Apply(samples)
			for k := range samples {
				list = append(list, &samples[k])
			}
		}
		t.shards[i].samples = list
	})
	return count
}

// update goes over a role's samples for some epochs, with a step of the optimiser
// for each minibatch. An epoch takes no more than about most of them, drawn at random.
// It fails, before the step, if a number stops being finite.
func (t *trainer) update(ctx context.Context, role, samples, most int, now schedule) error {
	l, minibatches := t.learners[role], max((samples+t.Minibatch/2)/t.Minibatch, 1)
	forPolicy, forCritic := now.Objective, ppo.Objective{Value: now.Value}
	if l.critic != nil {
		forPolicy.Value = 0
	}
	var minibatch int
	portion := func(sh *shard) []*ppo.Sample {
		return sh.samples[minibatch*len(sh.samples)/minibatches : (minibatch+1)*len(sh.samples)/minibatches]
	}
	differentiate := func(_, i int) {
		sh := t.shards[i]
		if minibatch == 0 {
			rand.New(&sh.source).Shuffle(len(sh.samples), func(a, b int) { sh.samples[a], sh.samples[b] = sh.samples[b], sh.samples[a] })
		}
		sh.policyLoss = ppo.Loss{Objective: forPolicy, Samples: portion(sh)}
		l.policy.graphs[i].Differentiate(&sh.policyLoss)
		if l.critic != nil {
			sh.criticLoss = ppo.Loss{Objective: forCritic, Samples: portion(sh)}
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
