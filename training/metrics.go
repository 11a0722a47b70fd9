package training

import (
	"fmt"

	"hamelin/training/ppo"
)

// Row is one evaluation, with means over the training since the one before.
type Row struct {
	Tally
	Result
	Means
}

// Means describes a stretch of training.
type Means struct {
	Speed     float64 `json:"steps_per_second"`
	Reward    float64 `json:"reward"`
	Policy    float64 `json:"policy_loss"`
	Value     float64 `json:"value_loss"`
	Imitation float64 `json:"imitation_loss"`
	Entropy   float64 `json:"entropy"`
	KL        float64 `json:"kl"`
	Clipped   float64 `json:"clipped"`
}

// sums adds up the rewards and the losses of a stretch of training.
type sums struct {
	rewards ppo.Moments
	losses  ppo.Totals
}

func (s *sums) add(other sums) {
	s.rewards.Merge(other.rewards)
	s.losses.Add(other.losses)
}

func (s *sums) means(since, now Tally) Means {
	l, n := s.losses, max(s.losses.Samples, 1)
	return Means{
		Speed: float64(now.Steps-since.Steps) / max(now.Seconds-since.Seconds, 1e-9), Reward: s.rewards.Mean(),
		Policy: l.Policy / n, Value: l.Value / n, Imitation: l.Imitation / n, Entropy: l.Entropy / n, KL: l.KL / n, Clipped: l.Clipped / n,
	}
}

func metrics(history []Row) []byte {
	text := []byte("steps,seconds,score,progress,finished,steps_per_second,reward,policy_loss,value_loss,imitation_loss,entropy,kl,clipped\n")
	for _, r := range history {
		text = fmt.Appendf(text, "%d,%.2f,%.6g,%.6g,%.4g,%.0f,%.4g,%.4g,%.4g,%.4g,%.4g,%.4g,%.4g\n", r.Steps, r.Seconds,
			r.Score, r.Progress, r.Finished, r.Speed, r.Reward, r.Policy, r.Value, r.Imitation, r.Entropy, r.KL, r.Clipped)
	}
	return text
}
