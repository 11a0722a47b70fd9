package evaluation

import (
	"cmp"
	"math"
	"slices"
)

// Standing is how a policy did over all the configurations.
type Standing struct {
	// Rank starts at 1. Equal policies share it.
	Rank   int    `json:"rank"`
	Policy string `json:"policy"`
	// GeometricMean is that of the configurations' means. It is left out, and
	// the arithmetic mean ranks, if the tournament has a negative score.
	GeometricMean *Estimate `json:"geometric_mean,omitempty"`
	// Led counts the configurations in which no other policy did better.
	Led      int            `json:"led"`
	Games    int            `json:"games"`
	Finished int            `json:"finished"`
	Class    *ClassStanding `json:"class,omitempty"`

	index int     // into Tournament.Policies
	total Summary // Mean and Progress rank the policy
}

// Estimate is a value with its interval.
type Estimate struct {
	Value float64  `json:"value"`
	CI95  Interval `json:"ci95"`
}

func (e Estimate) over(divisor float64) Estimate {
	return Estimate{e.Value / divisor, Interval{e.CI95[0] / divisor, e.CI95[1] / divisor}}
}

// ClassStanding compares a policy with a class table.
type ClassStanding struct {
	// OverBest and OverBound are geometric means of the policy's mean over the row's figure.
	OverBest  Estimate `json:"over_best"`
	OverBound Estimate `json:"over_bound"`
	// Tally counts rows against the class's best.
	Tally
	// RowsFinished counts the rows in which every game was finished.
	RowsFinished int `json:"rows_finished"`
}

// logMeans adds up the logarithms of a policy's replicates over the configurations.
type logMeans [resamples]float64

func (l *logMeans) add(means replicates) {
	for i, mean := range means {
		l[i] += math.Log(max(mean, 0))
	}
}

func (r *Report) compareResults(a, b Result) int { return r.compareSummaries(a.Summary, b.Summary) }

func (r *Report) compareSummaries(a, b Summary) int {
	return cmp.Or(compareScores(r.Scoring, a.Mean, b.Mean), cmp.Compare(a.Progress, b.Progress))
}

func (r *Report) hasNegativeScore() bool {
	return slices.ContainsFunc(r.Results, func(result Result) bool {
		return slices.ContainsFunc(result.Episodes, func(e Episode) bool { return e.Score < 0 })
	})
}

func (r *Report) rank(overall []logMeans) {
	geometric := !r.hasNegativeScore()
	for p := range r.tournament.Policies {
		s := r.standing(p)
		if geometric {
			s.GeometricMean = new(r.geometricEstimate(p, &overall[p]))
			s.total.Mean = s.GeometricMean.Value
			if r.isSuite() {
				s.Class = r.classStanding(p, *s.GeometricMean)
			}
		}
		r.Ranking = append(r.Ranking, s)
	}
	slices.SortStableFunc(r.Ranking, func(a, b Standing) int { return r.compareSummaries(b.total, a.total) })
	for i := range r.Ranking {
		if r.Ranking[i].Rank = i + 1; i > 0 && r.Ranking[i].total == r.Ranking[i-1].total {
			r.Ranking[i].Rank = r.Ranking[i-1].Rank
		}
	}
}

func (r *Report) standing(policy int) Standing {
	s := Standing{Policy: r.tournament.Policies[policy].Name, index: policy}
	for c := range r.tournament.Configs {
		result := r.resultsOf(c)[policy]
		s.total.Mean += result.Mean
		s.total.Progress += result.Progress
		if r.compareResults(result, r.leaderOf(c)) == 0 {
			s.Led++
		}
		for _, e := range result.Episodes {
			if s.Games++; e.Finished {
				s.Finished++
			}
		}
	}
	return s
}

func (r *Report) geometricEstimate(policy int, logs *logMeans) Estimate {
	if only := r.Results[policy]; len(r.tournament.Configs) == 1 {
		return Estimate{only.Mean, only.CI95} // without the rounding of a logarithm
	}
	value := r.geometricMean(policy, func(result Result) float64 { return result.Mean })
	means := make(replicates, resamples)
	for i, sum := range logs {
		means[i] = math.Exp(sum / float64(len(r.tournament.Configs)))
	}
	return Estimate{value, means.interval(value, r.tournament.Episodes)}
}

// geometricMean takes a figure from each of a policy's results.
func (r *Report) geometricMean(policy int, figure func(Result) float64) float64 {
	sum := 0.0
	for c := range r.tournament.Configs {
		sum += math.Log(figure(r.resultsOf(c)[policy]))
	}
	return math.Exp(sum / float64(len(r.tournament.Configs)))
}

func (r *Report) classStanding(policy int, mean Estimate) *ClassStanding {
	s := &ClassStanding{
		OverBest:  mean.over(r.geometricMean(policy, func(result Result) float64 { return result.Class.Best })),
		OverBound: mean.over(r.geometricMean(policy, func(result Result) float64 { return result.Class.Bound })),
	}
	for c := range r.tournament.Configs {
		result := r.resultsOf(c)[policy]
		s.add(compareScores(r.Scoring, result.Mean, result.Class.Best))
		if result.FinishRate == 1 {
			s.RowsFinished++
		}
	}
	return s
}
