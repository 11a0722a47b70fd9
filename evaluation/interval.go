package evaluation

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"
)

const (
	// minEpisodes is the fewest that give a mean an interval. The mean of a race's
	// finished games, whose times have a long tail, needs minFinished.
	minEpisodes, minFinished = 8, 20
	// minVaried is how many values must differ from their median to show their spread.
	minVaried = 6
	// An unseen value is taken to lie at most this many times as far from the mean
	// as the farthest seen. A race's times have the longer tail. Both were chosen
	// by simulation on the built-in policies.
	scoreReach, timeReach = 1.5, 3
	// unfinishedPerLate is how many unfinished games make it likely that another is
	// finished close to the limit. It was chosen in the same way.
	unfinishedPerLate = 30
	// z95 is the normal distribution's 97.5% quantile.
	z95 = 1.959964
)

// Interval is a 95% confidence interval.
type Interval [2]float64

// Estimate is a value with its interval, which is nil where the data cannot support one.
type Estimate struct {
	Value float64   `json:"value"`
	CI95  *Interval `json:"ci95"`
}

// Times multiplies the estimate by a positive factor.
func (e Estimate) Times(factor float64) Estimate {
	e.Value *= factor
	if e.CI95 != nil {
		e.CI95 = &Interval{e.CI95[0] * factor, e.CI95[1] * factor}
	}
	return e
}

// excludesZero reports whether a difference is beyond chance.
func (e Estimate) excludesZero() bool { return e.CI95 != nil && (e.CI95[0] > 0 || e.CI95[1] < 0) }

// shareInterval is Clopper and Pearson's exact interval for k successes in n trials.
func shareInterval(k, n int) *Interval {
	interval := Interval{0, 1}
	if k > 0 {
		interval[0] = mathext.InvRegIncBeta(float64(k), float64(n-k+1), 0.025)
	}
	if k < n {
		interval[1] = mathext.InvRegIncBeta(float64(k+1), float64(n-k), 0.975)
	}
	return &interval
}

// sample holds one figure of each episode. Low and high are the extremes that an
// unseen episode might have, and are infinite if nothing is known of them.
type sample struct {
	values    []float64
	low, high float64
}

func (s sample) mean() float64 { return stat.Mean(s.values, nil) }

// estimate gives the mean with Gaffke's interval, which allows for rare outcomes
// that the sample lacks: each end is a quantile of the Bayesian bootstrap of the
// values together with one more at that extreme.
func (s sample) estimate() Estimate {
	e := Estimate{Value: s.mean()}
	if len(s.values) >= minEpisodes && s.low < s.high && s.high-s.low < math.Inf(1) {
		// The quantiles are approximate, and can lie just beyond the extremes.
		low, high := min(s.low, slices.Min(s.values)), max(s.high, slices.Max(s.values))
		e.CI95 = &Interval{
			min(max(s.bootstrapQuantile(low, -z95), low), e.Value),
			max(min(s.bootstrapQuantile(high, z95), high), e.Value),
		}
	}
	return e
}

// bootstrapQuantile needs no resampling. The bootstrap's first three moments are
// known, and Wilson and Hilferty's formula turns a normal quantile z into that of
// the gamma distribution that has them.
func (s sample) bootstrapQuantile(extra, z float64) float64 {
	values := append(slices.Clip(s.values), extra)
	n := float64(len(values))
	mean, variance := stat.PopMeanVariance(values, nil)
	deviation := math.Sqrt(variance / (n + 1))
	if !(deviation > 1e-12*math.Abs(mean)) {
		return mean
	}
	skew := 2 * stat.MomentAbout(3, values, mean, nil) / ((n + 1) * (n + 2)) / (deviation * deviation * deviation)
	u := z/6 - skew/36
	return mean + 2*deviation*u*(3+3*skew*u+skew*skew*u*u)
}

// narrowed judges the extremes by the values, if those vary enough.
func (s sample) narrowed(reach float64) sample {
	sorted := slices.Sorted(slices.Values(s.values))
	median, varied := sorted[len(sorted)/2], 0
	for _, value := range sorted {
		if value != median {
			varied++
		}
	}
	if varied >= minVaried {
		mean := s.mean()
		s.low = max(s.low, mean-reach*(mean-sorted[0]))
		s.high = min(s.high, mean+reach*(sorted[len(sorted)-1]-mean))
	}
	return s
}

// minus subtracts seed by seed. In an unseen pair, one side has an extreme value
// and the other an ordinary one.
func (s sample) minus(other sample) sample {
	difference := sample{
		values: make([]float64, len(s.values)),
		low:    min(s.low-other.mean(), s.mean()-other.high),
		high:   max(s.high-other.mean(), s.mean()-other.low),
	}
	for i, value := range s.values {
		difference.values[i] = value - other.values[i]
	}
	return difference
}

// add adds a multiple of another sample, seed by seed.
func (s *sample) add(other sample, weight float64) {
	if s.values == nil {
		s.values = make([]float64, len(other.values))
	}
	for i, value := range other.values {
		s.values[i] += weight * value
	}
	s.low += weight * other.low
	s.high += weight * other.high
}

// interquartileMean drops a quarter of the scores, rounded down, from each end, as
// rliable does.
func interquartileMean(scores []float64) float64 {
	cut := len(scores) / 4
	return stat.Mean(slices.Sorted(slices.Values(scores))[cut:len(scores)-cut], nil)
}
