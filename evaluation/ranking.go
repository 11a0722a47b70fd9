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
	// Efficiency is a race's mean of bound/time over all its games.
	Efficiency *Estimate `json:"efficiency,omitempty"`
	// Led counts the configurations in which no other policy did better.
	Led      int            `json:"led"`
	Games    int            `json:"games"`
	Finished int            `json:"finished"`
	Class    *ClassStanding `json:"class,omitempty"`

	key rankKey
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

// OverallPair compares a policy with an earlier one over all the configurations.
type OverallPair struct {
	Policy  string `json:"policy"`
	Against string `json:"against"`
	// Difference is in a race's efficiency, and otherwise in the score.
	Difference  Estimate `json:"difference"`
	Significant bool     `json:"significant"`
	// Better names the one of the two that is ahead, if either is.
	Better string `json:"better,omitempty"`
}

// rankKey orders policies by a mean score, and then by the tie-break.
type rankKey struct{ score, progress float64 }

func (c *Comparison) compareKeys(a, b rankKey) int {
	return cmp.Or(compareScores(c.Scoring, a.score, b.score), cmp.Compare(a.progress, b.progress))
}

// Leader gives the best result of a configuration.
func (c *Comparison) Leader(g Group) Result { return slices.MaxFunc(g.Results, c.compareResults) }

func (c *Comparison) compareResults(a, b Result) int {
	return c.compareKeys(rankKey{a.Mean, a.Progress}, rankKey{b.Mean, b.Progress})
}

// total adds up one policy's results over the configurations. Its samples go seed
// by seed, since configurations that share a seed share some luck.
type total struct {
	Standing
	class                      ClassStanding
	configs                    int
	logMean, logBest, logBound float64
	// relative holds scores over their configuration's mean.
	headline, relative sample
}

func (c *Comparison) addToTotals(totals []total, g Group, byPolicy []Series) {
	leader := c.Leader(g)
	for p, result := range g.Results {
		t := &totals[p]
		t.configs++
		t.key.score += result.Mean
		t.key.progress += result.Progress
		t.logMean += math.Log(result.Mean)
		t.headline.add(c.headline(byPolicy[p]), 1)
		t.relative.add(c.scores(byPolicy[p]), 1/result.Mean)
		t.Games += len(result.Episodes)
		t.Finished += int(math.Round(result.FinishRate * float64(len(result.Episodes))))
		if c.compareResults(result, leader) == 0 {
			t.Led++
		}
		if g.Class != nil {
			t.logBest += math.Log(g.Class.Best)
			t.logBound += math.Log(g.Class.Bound)
			t.class.add(compareScores(c.Scoring, result.Mean, g.Class.Best))
			if result.FinishRate == 1 {
				t.class.RowsFinished++
			}
		}
	}
}

func (c *Comparison) rank(totals []total, hasNegativeScore bool) {
	for p, t := range totals {
		s, share := t.Standing, 1/float64(t.configs)
		s.Policy = c.Policies[p].Name
		if c.Race {
			s.Efficiency = new(t.headline.estimate().Times(share))
		}
		if !hasNegativeScore {
			s.GeometricMean = new(c.geometricMean(t))
			s.key.score = s.GeometricMean.Value
			if c.Groups[0].Class != nil {
				s.Class = &t.class
				s.Class.OverBest = s.GeometricMean.Times(math.Exp(-t.logBest * share))
				s.Class.OverBound = s.GeometricMean.Times(math.Exp(-t.logBound * share))
			}
		}
		c.Ranking = append(c.Ranking, s)
	}
	slices.SortStableFunc(c.Ranking, func(a, b Standing) int { return c.compareKeys(b.key, a.key) })
	for i := range c.Ranking {
		c.Ranking[i].Rank = i + 1
		if i > 0 && c.Ranking[i].key == c.Ranking[i-1].key {
			c.Ranking[i].Rank = c.Ranking[i-1].Rank
		}
	}
}

// geometricMean takes its interval from the relative scores: to first order, it
// changes by the mean of the configurations' relative changes.
func (c *Comparison) geometricMean(t total) Estimate {
	value := math.Exp(t.logMean / float64(t.configs))
	if t.configs == 1 {
		value = t.key.score // without the rounding of a logarithm
	}
	if value == 0 {
		return Estimate{}
	}
	return Estimate{value, c.fit(t.relative).estimate().Times(value / float64(t.configs)).CI95}
}

func (c *Comparison) compareOverall(totals []total) {
	clearWins := make([]int, len(totals))
	for a := range totals {
		for b := range a {
			difference := c.fit(totals[a].headline.minus(totals[b].headline)).estimate().Times(1 / float64(totals[a].configs))
			pair := OverallPair{Policy: c.Policies[a].Name, Against: c.Policies[b].Name,
				Difference: difference, Significant: difference.excludesZero()}
			better := b
			if (difference.Value > 0) == (c.Race || c.Scoring.HigherIsBetter) {
				better = a
			}
			if difference.Value != 0 {
				pair.Better = c.Policies[better].Name
			}
			if pair.Significant {
				clearWins[better]++
			}
			c.Overall = append(c.Overall, pair)
		}
	}
	if winner := slices.Index(clearWins, len(totals)-1); winner >= 0 && len(totals) > 1 {
		c.Winner = c.Policies[winner].Name
	}
}
