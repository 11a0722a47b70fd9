package evaluation

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"hamelin/envs"
)

const (
	resamples = 2000
	// mostDraws bounds a resample. A longer list is resampled in part, and the
	// spread is scaled down to that of the whole.
	mostDraws = 5000
)

// Interval is a 95% confidence interval.
type Interval [2]float64

// Summary describes one policy's episodes in one configuration.
type Summary struct {
	Mean float64  `json:"mean"`
	CI95 Interval `json:"ci95"`
	// IQM is the mean of the middle half of the scores.
	IQM        float64 `json:"iqm"`
	FinishRate float64 `json:"finish_rate"`
	// Progress, Bound and Thinking are means over the episodes.
	Progress float64 `json:"progress"`
	Bound    float64 `json:"bound"`
	Thinking float64 `json:"thinking"`
	// ThinkingPerTick is in seconds for each unit of the game's clock.
	ThinkingPerTick float64 `json:"thinking_per_tick"`
}

func summarize(episodes []Episode) (Summary, replicates) {
	var s Summary
	scores, clock := make([]float64, len(episodes)), 0
	for i, e := range episodes {
		scores[i] = e.Score
		s.Mean += e.Score
		s.Progress += e.Progress
		s.Bound += e.Bound
		s.Thinking += e.Thinking
		clock += e.Clock
		if e.Finished {
			s.FinishRate++
		}
	}
	s.ThinkingPerTick = s.Thinking / float64(max(clock, 1))
	for _, sum := range []*float64{&s.Mean, &s.FinishRate, &s.Progress, &s.Bound, &s.Thinking} {
		*sum /= float64(len(episodes))
	}
	means := bootstrap(scores, s.Mean)
	s.CI95, s.IQM = means.interval(s.Mean, len(scores)), interquartileMean(scores)
	return s, means
}

// interquartileMean weighs a score that straddles a quartile by its part inside.
func interquartileMean(scores []float64) float64 {
	n, sum := float64(len(scores)), 0.0
	for i, score := range slices.Sorted(slices.Values(scores)) {
		inside := min(float64(i+1), 3*n/4) - max(float64(i), n/4)
		sum += float64(max(inside, 0) * score)
	}
	return sum / (n / 2)
}

// replicates holds a statistic's value in each resample of the seeds.
//
// Every list of one length is resampled with the same draws. So a function of
// several means, such as a paired difference or a geometric mean over a grid,
// has as its replicates that function of theirs.
type replicates []float64

func bootstrap(scores []float64, mean float64) replicates {
	n := len(scores)
	draws := min(n, mostDraws)
	scale := math.Sqrt(float64(draws)/float64(n)) / float64(draws)
	source := rand.NewPCG(1, 2)
	means := make(replicates, resamples)
	for r := range means {
		offset := 0.0
		for range draws {
			i, _ := bits.Mul64(source.Uint64(), uint64(n))
			offset += scores[i] - mean
		}
		means[r] = mean + float64(offset*scale)
	}
	return means
}

// interval is the expanded percentile interval of an estimate from n seeds: the
// plain one is too narrow for few seeds, as a normal interval is beside Student's.
func (r replicates) interval(estimate float64, n int) Interval {
	if n < 2 {
		return Interval{estimate, estimate}
	}
	freedom := float64(n - 1)
	t := distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(0.025)
	tail := int(distuv.UnitNormal.CDF(t*math.Sqrt(float64(n)/freedom)) * resamples)
	sorted := slices.Sorted(slices.Values(r))
	return Interval{min(sorted[tail], estimate), max(sorted[resamples-1-tail], estimate)}
}

func (r replicates) minus(other replicates) replicates {
	difference := make(replicates, len(r))
	for i := range r {
		difference[i] = r[i] - other[i]
	}
	return difference
}

// Tally counts comparisons from one side's point of view.
type Tally struct {
	Wins   int `json:"wins"`
	Ties   int `json:"ties"`
	Losses int `json:"losses"`
}

// add counts a comparison, which is positive for a win.
func (t *Tally) add(comparison int) {
	switch {
	case comparison > 0:
		t.Wins++
	case comparison < 0:
		t.Losses++
	default:
		t.Ties++
	}
}

// compareScores is positive if a is the better score.
func compareScores(scoring envs.Scoring, a, b float64) int {
	if scoring.HigherIsBetter {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(b, a)
}

// compareEpisodes is positive if a went better: by score, then by the tie-break.
func compareEpisodes(scoring envs.Scoring, a, b Episode) int {
	return cmp.Or(compareScores(scoring, a.Score, b.Score), cmp.Compare(a.Progress, b.Progress))
}
