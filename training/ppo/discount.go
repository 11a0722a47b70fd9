package ppo

import "math"

// Discount says how much less later rewards and advantages count.
type Discount struct {
	// Gamma and Lambda are for each decision or, if MeanHold is set, for that many ticks.
	Gamma, Lambda float32
	// MeanHold is zero unless agents choose their holds.
	MeanHold float64
}

// over compounds Gamma or Lambda over some ticks.
func (d *Discount) over(factor float32, ticks int32) float32 {
	if d.MeanHold == 0 && ticks == 1 {
		return factor
	}
	return float32(math.Pow(float64(factor), float64(ticks)/max(d.MeanHold, 1)))
}

// mean is the mean discount of the first ticks. A hold's reward comes as a plain sum, and
// this weighs it as if it had come evenly, so that no length of hold gains by the discount.
func (d *Discount) mean(ticks int32) float32 {
	if ticks <= 1 || d.Gamma == 1 {
		return 1
	}
	perTick := math.Log(float64(d.Gamma)) / d.MeanHold
	return float32(math.Expm1(float64(ticks)*perTick) / math.Expm1(perTick) / float64(ticks))
}
