package training

import "hamelin/training/ppo"

// schedule holds the hyperparameters of one rollout and its update.
type schedule struct {
	ppo.Objective
	rate float64
	// beta is DAgger's: the chance that an agent takes the teacher's action instead of its own.
	beta float64
}

// scheduleAt gives the schedule once a share of the run is done. Imitation comes
// first, then PPO; within each, the rate falls in a straight line almost to zero.
func (s *Settings) scheduleAt(done float64) schedule {
	const floor, warmUp = 0.02, 0.01
	now := schedule{Objective: ppo.Objective{Value: float32(s.ValueWeight), Clip: float32(s.Clip), HoldBonus: float32(s.HoldBonus)}}
	if done < s.Imitate {
		left := 1 - done/s.Imitate
		now.Imitation, now.Entropy = 1, float32(s.Entropy)
		now.rate = s.ImitationRate * max(left, floor)
		// The learner takes over within the first quarter, so that it learns to mend its own mistakes.
		now.beta = max(4*left-3, 0)
		return now
	}
	done = (done - s.Imitate) / (1 - s.Imitate)
	left := max(1-done, floor)
	now.Policy, now.Imitation, now.Entropy = 1, float32(s.Anchor*left), float32(s.Entropy*left)
	now.rate = s.Rate * min(left, 0.1+done/warmUp)
	return now
}
