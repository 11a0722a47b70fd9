package training

import (
	"fmt"

	"hamelin/training/ppo"
)

// Row is one evaluation, with means over the training since the one before.
type Row struct {
	Tally
	Result
	Speed     float64 `json:"steps_per_second"`
	Reward    float64 `json:"reward"`
	Policy    float64 `json:"policy_loss"`
	Value     float64 `json:"value_loss"`
	Imitation float64 `json:"imitation_loss"`
	Entropy   float64 `json:"entropy"`
	KL        float64 `json:"kl"`
	Clipped   float64 `json:"clipped"`
}

func newRow(since, now Tally, result Result, reward float64, l ppo.Totals) Row {
	n := max(l.Samples, 1)
	return Row{
		Tally: now, Result: result, Speed: float64(now.Steps-since.Steps) / max(now.Seconds-since.Seconds, 1e-9), Reward: reward,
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
