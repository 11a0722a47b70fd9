package training

import (
	"math"
	"math/rand/v2"

	"hamelin/agents/nn"
)

// balance bounds how many times more examples one role learns from than another.
const balance = 2

// lesson is what one rollout and its update aim at.
type lesson struct {
	nn.Objective
	rate float64
	// obedience is the chance that an agent takes the teacher's action instead of its own.
	obedience float64
}

// lessonAt gives the lesson for a share of the run. Imitation comes first, then
// PPO; within each, the rate falls in a straight line almost to zero.
func (s *Settings) lessonAt(done, imitationEnd float64) lesson {
	const floor, warmUp = 0.02, 0.01
	l := lesson{Objective: nn.Objective{Value: float32(s.ValueWeight), Clip: float32(s.Clip)}}
	if done < imitationEnd {
		left := 1 - done/imitationEnd
		// The student soon takes over, so that it learns to mend its own mistakes.
		l.Imitation, l.rate, l.obedience = 1, s.ImitationRate*max(left, floor), max(4*left-3, 0)
		l.Entropy = float32(s.Entropy)
		return l
	}
	done = (done - imitationEnd) / (1 - imitationEnd)
	left := max(1-done, floor)
	l.Policy, l.Imitation, l.Entropy = 1, float32(s.Anchor*left), float32(s.Entropy*left)
	l.rate = s.Rate * min(left, 0.1+done/warmUp)
	return l
}

// shard is one thread's part of every minibatch.
type shard struct {
	source   rand.PCG
	examples []*nn.Example
	losses   nn.Losses
	_        cacheLines
}

// iterate plays one rollout and learns from it.
func (t *trainer) iterate(l lesson) error {
	quota := (t.Rollout + len(t.workers) - 1) / len(t.workers)
	t.playing.Run(func(_, i int) { t.workers[i].err = t.workers[i].collect(quota, l) })
	for _, w := range t.workers {
		if w.err != nil {
			return w.err
		}
		t.Done.Steps += w.made
	}
	// A crowd of agents would otherwise take all the time from a role that has one.
	most := math.MaxInt
	for role := range t.students {
		decisions := 0
		for _, w := range t.workers {
			decisions += len(w.trails[role].decisions)
		}
		most = min(most, max(balance*decisions, t.Minibatch))
	}
	for role := range t.students {
		if err := t.update(role, t.deal(role), most, l); err != nil {
			return err
		}
	}
	return nil
}

// deal turns a role's decisions into examples with standardised advantages, and
// hands them to the shards. It returns their number. Each setup is standardised
// by itself, or those with the largest rewards would drown the rest.
func (t *trainer) deal(role int) int {
	s := t.students[role]
	var returns moments
	for _, w := range t.workers {
		returns.merge(w.trails[role].returns)
		t.rewards.merge(w.trails[role].rewards)
	}
	scale := s.rewardScale(returns)
	t.playing.Run(func(_, i int) { t.workers[i].trails[role].estimate(float32(t.Lambda), scale) })
	count, means, factors := 0, make([]float32, len(s.spreads)), make([]float32, len(s.spreads))
	for setup := range s.spreads {
		// A rollout holds few samples of each of many setups, so those look further back.
		spread := &s.spreads[setup]
		spread.fade(1 - 1/float64(len(s.spreads)))
		for _, w := range t.workers {
			spread.merge(w.trails[role].advantages[setup])
			count += int(w.trails[role].advantages[setup].count)
		}
		means[setup], factors[setup] = float32(spread.mean()), float32(1/(spread.deviation()+1e-6))
	}
	t.learning.Run(func(_, i int) {
		examples := t.shards[i].examples[:0]
		for w := i; w < len(t.workers); w += len(t.shards) {
			trail := t.workers[w].trails[role]
			for k := range trail.examples {
				example := &trail.examples[k]
				example.Advantage = (example.Advantage - means[trail.setups[k]]) * factors[trail.setups[k]]
				examples = append(examples, example)
			}
		}
		t.shards[i].examples = examples
	})
	return count
}

// update goes over a role's examples for some epochs, a step of the optimiser to each
// minibatch. An epoch takes no more than about most of them, drawn at random.
func (t *trainer) update(role, examples, most int, l lesson) error {
	s, minibatches := t.students[role], max((examples+t.Minibatch/2)/t.Minibatch, 1)
	forCritic := nn.Objective{Value: l.Value}
	if s.critic != nil {
		l.Value = 0
	}
	var minibatch int
	portion := func(sh *shard) []*nn.Example {
		return sh.examples[minibatch*len(sh.examples)/minibatches : (minibatch+1)*len(sh.examples)/minibatches]
	}
	differentiate := func(_, i int) {
		sh := t.shards[i]
		if minibatch == 0 {
			rand.New(&sh.source).Shuffle(len(sh.examples), func(a, b int) { sh.examples[a], sh.examples[b] = sh.examples[b], sh.examples[a] })
		}
		_, losses := s.policy.learners[i].Differentiate(portion(sh), l.Objective)
		if s.critic != nil {
			_, critics := s.critic.learners[i].Differentiate(portion(sh), forCritic)
			losses.Value = critics.Value
		}
		sh.losses.Add(losses)
	}
	taken := min(minibatches, (most+t.Minibatch-1)/t.Minibatch)
	for step := range t.Epochs * taken {
		minibatch = step % taken
		count := 0
		for _, sh := range t.shards {
			count += len(portion(sh))
		}
		t.learning.Run(differentiate)
		for _, m := range [...]*model{s.policy, s.critic} {
			if m != nil && count > 0 {
				if err := m.descend(count, l.rate, t.MaxNorm); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
