package ppo

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

// step records a decision and its reward.
func step(b *Buffer, t *Trajectory, value, reward float32) {
	b.Add(t, nil, nil, nil)
	b.Transitions[len(b.Transitions)-1].Value = value
	b.Reward(t, reward, 0)
}

// estimates lists the advantage and the return of each sample, in the order of their making.
func estimates(b *Buffer, lambda, rewardScale float32) (list []float32) {
	b.Lambda = lambda
	b.Estimate(rewardScale)
	for _, t := range b.Transitions {
		if t.complete() {
			list = append(list, t.Advantage, t.Return)
		}
	}
	return list
}

func TestWorkedAdvantages(t *testing.T) {
	b := &Buffer{Discount: Discount{Gamma: 0.5}}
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
		b := &Buffer{Discount: Discount{Gamma: 0.5}}
		var dead, living Trajectory
		step(b, &dead, 0, -4)
		step(b, &living, 0, -4)
		dead.Die()
		for _, reward := range []float32{-8, -16} {
			b.Reward(&dead, reward, 0)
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
	b := &Buffer{Discount: Discount{Gamma: 0.5}}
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
	b := &Buffer{Discount: Discount{Gamma: 0.5}}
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
	standardise := func(samples ...*Sample) (advantages []float32) {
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
	got := standardise(&Sample{Advantage: 1}, &Sample{Advantage: 5}, &Sample{Advantage: 100, Group: 1}, &Sample{Advantage: 300, Group: 1})
	if want := []float32{-1, 1, -1, 1}; !near(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	// With two groups the past counts half: 1 and 5 by halves, and 7, have a mean of 5 and a variance of 6.
	if got, want := standardise(&Sample{Advantage: 7}), []float32{0.816496}; !near(got, want) {
		t.Errorf("in the next rollout, got %v, want %v", got, want)
	}
}

// An agent pays 1 for each of 8 ticks, and the game then goes on with a value of 0 or 16.
func TestEveryChoiceOfHoldsHasTheSameReturn(t *testing.T) {
	for value, want := range map[float32]float32{0: -1.9921875, 16: -1.9296875} {
		for _, holds := range [][]int32{{1, 1, 1, 1, 1, 1, 1, 1}, {4, 2, 2}, {8}} {
			b := &Buffer{Discount: Discount{Gamma: 0.25, MeanHold: 2}}
			var agent Trajectory
			for _, hold := range holds {
				b.Add(&agent, nil, nil, nil)
				b.Reward(&agent, 0, hold/2) // a team-mate's step
				b.Reward(&agent, -float32(hold), hold-hold/2)
			}
			step(b, &agent, value, 0)
			b.Truncate([]*Trajectory{&agent})
			if got := estimates(b, 1, 1)[1]; !near([]float32{got}, []float32{want}) {
				t.Errorf("the holds %v and the value %v give a return of %v; want %v", holds, value, got, want)
			}
		}
	}
}

func TestLambdaDecaysByTheTicks(t *testing.T) {
	b := &Buffer{Discount: Discount{Gamma: 1, MeanHold: 2}}
	var agent Trajectory
	for _, reward := range []float32{0, 8} {
		b.Add(&agent, nil, nil, nil)
		b.Reward(&agent, reward, 6)
	}
	b.Terminate(&agent)
	if got, want := estimates(b, 0.5, 1), []float32{1, 1, 8, 8}; !near(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Each decision observes its own number, and remembers it.
func TestSequencesFollowOneAgentAndStartFromItsMemory(t *testing.T) {
	b := &Buffer{Shape: Shape{Observation: 1, Memory: 1}}
	var first, second Trajectory
	count := float32(0)
	decide := func(agents ...*Trajectory) {
		for _, agent := range agents {
			count++
			b.Add(agent, []float32{count}, nil, nil)
			b.Transitions[len(b.Transitions)-1].Remember([]float32{count})
		}
	}
	inputs := func() (text string) {
		loss := Loss{Samples: b.Samples(nil, 2)}
		for i := range loss.Len() {
			if input := loss.Input(i); input.State != nil {
				text += fmt.Sprint(" ", input.State)
			}
			text += fmt.Sprint(" ", loss.Input(i).Observation[0])
		}
		return text
	}
	decide(&first, &second, &first, &second, &first)
	b.Terminate(&second)
	decide(&second, &first, &second)
	if got, want := inputs(), " [0] 1 3 [3] 5 [0] 2 4 [0] 6"; got != want {
		t.Errorf("got%s; want%s", got, want)
	}
	b.Reset()
	decide(&first, &second, &first)
	if got, want := inputs(), " [5] 7 9 [6] 8"; got != want {
		t.Errorf("in the next rollout, got%s; want%s", got, want)
	}
}

func TestATeamSharesOneStateAcrossRollouts(t *testing.T) {
	b := &Buffer{}
	teams := make([][2]Trajectory, 2)
	for step := range 3 {
		for env := range teams {
			state := b.AddState([]float32{float32(10*step + env)})
			b.Add(&teams[env][0], nil, state, nil)
			b.Add(&teams[env][1], nil, state, nil)
		}
	}
	b.Reset()
	b.AddState([]float32{-1})
	var got []float32
	for _, t := range b.Transitions {
		got = append(got, t.State...)
	}
	if want := []float32{20, 20, 21, 21}; !slices.Equal(got, want) || b.usedStates != 3 || len(b.states) != 6 {
		t.Errorf("the pending transitions have the states %v, in %d rows of %d; want %v", got, b.usedStates-1, len(b.states), want)
	}
}

// Every tick costs 1, and the values of zero are all too high.
func TestAValueThatIsTooHighFavoursNoHold(t *testing.T) {
	b := &Buffer{Discount: Discount{Gamma: 1, Lambda: 0.5, MeanHold: 2}}
	var agent Trajectory
	for _, hold := range []int32{1, 8, 2} {
		b.Add(&agent, nil, nil, nil)
		b.Reward(&agent, -float32(hold), hold)
	}
	b.Add(&agent, nil, nil, nil)
	b.Estimate(1)
	b.WeighHolds()
	var advantages, logHolds []float32
	for _, sample := range b.Samples(nil, 1) {
		advantages, logHolds = append(advantages, sample.Advantage), append(logHolds, sample.LogHold)
	}
	if !near(advantages, []float32{0, 0, 0}) || !near(logHolds, []float32{-math.Ln2, 2 * math.Ln2, 0}) {
		t.Errorf("the advantages are %v, and the logarithms of the holds %v", advantages, logHolds)
	}
}
