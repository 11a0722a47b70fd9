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
	// Stage numbers the stage of a curriculum that was being played, from 1. Unless that is
	// the last, StageResult is the held-out result that its threshold applies to.
	Stage       int      `json:"stage,omitempty"`
	StageResult *float64 `json:"stage_result,omitempty"`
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

// metrics writes the history as CSV. A task and a curriculum each add their own columns.
func metrics(history []Row, task, curriculum bool) []byte {
	text := []byte("steps,seconds,score,progress,finished,steps_per_second,reward,policy_loss,value_loss,imitation_loss,entropy,kl,clipped,episodes")
	if task {
		text = append(text, ",normalised"...)
	}
	if curriculum {
		text = append(text, ",stage,stage_result"...)
	}
	for _, r := range history {
		text = fmt.Appendf(text, "\n%d,%.2f,%.6g,%.6g,%.4g,%.0f,%.4g,%.4g,%.4g,%.4g,%.4g,%.4g,%.4g,%s", r.Steps, r.Seconds,
			r.Score, r.Progress, r.Finished, r.Speed, r.Reward, r.Policy, r.Value, r.Imitation, r.Entropy, r.KL, r.Clipped, countCell(r.Episodes))
		if task {
			text = fmt.Appendf(text, ",%s", numberCell(r.Normalised))
		}
		if curriculum {
			text = fmt.Appendf(text, ",%s,%s", countCell(r.Stage), numberCell(r.StageResult))
		}
	}
	return append(text, '\n')
}

// countCell is empty for a row that was written without the count.
func countCell(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n)
}

func numberCell(x *float64) string {
	if x == nil {
		return ""
	}
	return fmt.Sprintf("%.6g", *x)
}
