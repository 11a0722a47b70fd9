package ppo

import (
	"slices"
	"testing"
)

// step records a decision and its reward.
func step(b *Buffer, t *Trajectory, value, reward float32) {
	b.Add(t, nil, nil, nil)
	b.Transitions[len(b.Transitions)-1].Value = value
	b.Reward(t, reward)
}

// estimates lists the advantage and the return of each sample, in the order of their making.
func estimates(b *Buffer, lambda, rewardScale float32) (list []float32) {
	for _, s := range slices.Backward(b.Estimate(nil, lambda, rewardScale)) {
		list = append(list, s.Advantage, s.Return)
	}
	return list
}

func TestWorkedAdvantages(t *testing.T) {
	b := &Buffer{Gamma: 0.5}
	var stopped, finished, playing Trajectory
	step(b, &stopped, 1, 1)
	step(b, &finished, 1, 1)
	step(b, &playing, 3, 0.5)
	step(b, &stopped, 4, 0.5)
	step(b, &finished, 4, 0.5)
	step(b, &playing, 2, 9)
	step(b, &stopped, 10, 0)
	b.Truncate([]*Trajectory{&stopped})
	b.Terminate(&finished)
	// With rewards doubled, the errors are 2+2-1, 2+2-1, 1+1-3, 1+5-4 and 1-4. Each adds a quarter of its successor's advantage.
	if got, want := estimates(b, 0.5, 2), []float32{3.5, 4.5, 2.25, 3.25, -1, 2, 2, 6, -3, 1}; !near(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	b.Reset()
	b.Terminate(&playing)
	if got, want := estimates(b, 0.5, 2), []float32{16, 18}; !near(got, want) {
		t.Errorf("in the next rollout, the pending transition gives %v, want %v", got, want)
	}
}

// Both agents are paid -4, -8 and -16, and one dies in the first step.
func TestTheDeadHaveTheReturnOfTheLiving(t *testing.T) {
	for ending, want := range map[string]float32{"terminated": -4 - 4 - 4, "truncated": -4 - 4 - 4 - 5} {
		b := &Buffer{Gamma: 0.5}
		var dead, living Trajectory
		step(b, &dead, 0, -4)
		step(b, &living, 0, -4)
		dead.Die()
		for _, reward := range []float32{-8, -16} {
			b.Reward(&dead, reward)
			step(b, &living, 0, reward)
		}
		if ending == "terminated" {
			b.Terminate(&dead)
			b.Terminate(&living)
		} else {
			step(b, &living, -40, 0)
			b.Truncate([]*Trajectory{&dead, &living})
		}
		if got := estimates(b, 1, 1); got[1] != want || got[3] != want {
			t.Errorf("%s: the dead agent's return is %v, and the living one's %v; want %v", ending, got[1], got[3], want)
		}
	}
}

func TestANewcomerDoesNotContinueTheDead(t *testing.T) {
	b := &Buffer{Gamma: 0.5}
	var slot Trajectory
	step(b, &slot, 0, 1)
	slot.Die()
	step(b, &slot, 100, 2)
	b.Terminate(&slot)
	if got, want := estimates(b, 1, 1), []float32{1, 1, -98, 2}; !near(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWorkedRewardScale(t *testing.T) {
	b := &Buffer{Gamma: 0.5}
	var slot Trajectory
	var scaler RewardScaler
	var got []float32
	// The running returns are 2 and 4, then 2 again in a new episode: mean squares of 10 and 4.
	for _, rewards := range [][]float32{{2, 3}, {2}} {
		b.Reset()
		for _, reward := range rewards {
			step(b, &slot, 0, reward)
		}
		b.Terminate(&slot)
		_, returns := b.Measure()
		got = append(got, scaler.RewardScale(returns))
	}
	if want := []float32{0.316228, 0.377964}; !near(got, want) {
		t.Errorf("got %v, want %v: one over the roots of 10 and 7", got, want)
	}
}

func TestWorkedStandardisation(t *testing.T) {
	s := make(Standardiser, 2)
	standardise := func(samples ...Sample) (advantages []float32) {
		moments := make([]Moments, len(s))
		for _, sample := range samples {
			moments[sample.Group].Add(sample.Advantage)
		}
		s.Update(moments)
		s.Apply(samples)
		for _, sample := range samples {
			advantages = append(advantages, sample.Advantage)
		}
		return advantages
	}
	got := standardise(Sample{Advantage: 1}, Sample{Advantage: 5}, Sample{Advantage: 100, Group: 1}, Sample{Advantage: 300, Group: 1})
	if want := []float32{-1, 1, -1, 1}; !near(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	// With two groups the past counts half: 1 and 5 by halves, and 7, have a mean of 5 and a variance of 6.
	if got, want := standardise(Sample{Advantage: 7}), []float32{0.816496}; !near(got, want) {
		t.Errorf("in the next rollout, got %v, want %v", got, want)
	}
}
