package evaluation

import (
	"cmp"
	"math"
	"slices"

	"hamelin/envs"
)

// Summary describes one policy's episodes in one configuration.
type Summary struct {
	// Normalised is the mean of a task's normalised scores.
	Normalised     *float64  `json:"normalised,omitempty"`
	NormalisedCI95 *Interval `json:"normalised_ci95,omitempty"`
	// Mean counts an unfinished race as its limit.
	Mean float64   `json:"mean"`
	CI95 *Interval `json:"ci95"`
	// IQM is the mean of the middle half of the scores.
	IQM            float64   `json:"iqm"`
	FinishRate     float64   `json:"finish_rate"`
	FinishRateCI95 *Interval `json:"finish_rate_ci95"`
	// FinishedMean is the mean of a race's finished games, if it has any.
	FinishedMean *Estimate `json:"finished_mean,omitempty"`
	// Efficiency is a race's mean of bound/time, in which an unfinished game counts as 0.
	Efficiency *Estimate `json:"efficiency,omitempty"`
	// Progress, Bound and Thinking are means over the episodes.
	Progress float64 `json:"progress"`
	Bound    float64 `json:"bound"`
	Thinking float64 `json:"thinking"`
	// ThinkingPerTick is in seconds for each unit of the game's clock.
	ThinkingPerTick float64 `json:"thinking_per_tick"`
	// SlowestDecision is in seconds of processor time. TooSlow says that it passed the game's limit.
	SlowestDecision float64 `json:"slowest_decision"`
	TooSlow         bool    `json:"too_slow"`
}

// Difference is one policy's figures minus another's, on the same seeds.
type Difference struct {
	// Mean is that of the scores.
	Mean float64   `json:"difference"`
	CI95 *Interval `json:"ci95"`
	// FinishedMean is over the races that both finished, if there are any.
	FinishedMean *Estimate `json:"finished_difference,omitempty"`
	Efficiency   *Estimate `json:"efficiency_difference,omitempty"`
	Normalised   *Estimate `json:"normalised_difference,omitempty"`
	// Significant says that the interval excludes zero: a task's of Normalised, a race's of
	// Efficiency, and otherwise that of Mean.
	Significant bool `json:"significant"`
	Tally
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

// CompareEpisodes is positive if a went better: by score, then by the tie-break.
func (c *Comparison) CompareEpisodes(a, b Episode) int {
	return cmp.Or(compareScores(c.Scoring, a.Score, b.Score), cmp.Compare(a.Progress, b.Progress))
}

// scores gives a race's times the whole range up to the limit, since one game in
// a hundred that reaches it can outweigh all the others.
func (c *Comparison) scores(s Series) sample {
	scores := sample{low: math.Inf(-1), high: math.Inf(1)}
	fastest, limit := math.Inf(1), s.Limit
	for _, e := range s.Episodes {
		scores.values = append(scores.values, e.Score)
		fastest = min(fastest, e.Bound)
		if !e.Finished {
			limit = max(limit, e.Score)
		}
	}
	if c.Race {
		scores.low, scores.high = fastest, cmp.Or(limit, math.Inf(1))
	}
	return c.fit(scores)
}

// finishedTimes gives the times of some finished games of a series. Where many
// games are not finished, a few are finished late, so each unfinished game moves
// the upper extreme toward the limit.
func (c *Comparison) finishedTimes(finished, all Series) sample {
	times := c.scores(finished)
	if len(times.values) < minFinished {
		times.high = math.Inf(1)
		return times
	}
	times = times.narrowed(timeReach)
	unfinished := all.where(func(i int) bool { return !all.Episodes[i].Finished })
	if count := float64(len(unfinished.Episodes)); count > 0 {
		times.high += (c.scores(unfinished).high - times.high) * min(count/unfinishedPerLate, 1)
	}
	return times
}

// fit narrows the extremes of any figure but a race's, whose range is known.
func (c *Comparison) fit(s sample) sample {
	if c.Race {
		return s
	}
	return s.narrowed(scoreReach)
}

// headline gives the figure that decides who is better: a race's efficiency, or the score.
func (c *Comparison) headline(s Series) sample {
	if !c.Race {
		return c.scores(s)
	}
	efficiency := sample{values: make([]float64, len(s.Episodes)), low: 0, high: 1}
	for i, e := range s.Episodes {
		efficiency.values[i] = Normalised(c.Scoring, e, 0)
	}
	return efficiency
}

// where returns the series with only the episodes that pass a test.
func (s Series) where(keep func(i int) bool) Series {
	all := s.Episodes
	s.Episodes = nil
	for i, e := range all {
		if keep(i) {
			s.Episodes = append(s.Episodes, e)
		}
	}
	return s
}

// sharedWith keeps the episodes whose seeds the other series has too.
func (s Series) sharedWith(other Series) Series {
	seeds := map[uint64]bool{}
	for _, e := range other.Episodes {
		seeds[e.Seed] = true
	}
	return s.where(func(i int) bool { return seeds[s.Episodes[i].Seed] })
}

func (c *Comparison) isComplete(s Series) bool { return len(s.Episodes) == c.Tournament.Episodes }

// estimator gives no intervals for an interrupted series, whose long games are the
// likeliest to be missing.
func (c *Comparison) estimator(s Series) func(sample) Estimate {
	if c.isComplete(s) {
		return sample.estimate
	}
	return func(s sample) Estimate { return Estimate{Value: s.mean()} }
}

func (c *Comparison) summarize(series Series) Summary {
	estimate, scores := c.estimator(series), c.scores(series)
	mean := estimate(scores)
	s := Summary{Mean: mean.Value, CI95: mean.CI95, IQM: interquartileMean(scores.values)}
	n, clock := len(series.Episodes), 0
	for _, e := range series.Episodes {
		s.Progress += e.Progress
		s.Bound += e.Bound
		s.Thinking += e.Thinking
		s.SlowestDecision = max(s.SlowestDecision, e.Slowest)
		clock += e.Clock
	}
	s.ThinkingPerTick = s.Thinking / float64(max(clock, 1))
	for _, sum := range []*float64{&s.Progress, &s.Bound, &s.Thinking} {
		*sum /= float64(n)
	}
	s.TooSlow = c.Scoring.DecisionLimit > 0 && s.SlowestDecision > c.Scoring.DecisionLimit.Seconds()

	finished := series.where(func(i int) bool { return series.Episodes[i].Finished })
	s.FinishRate = float64(len(finished.Episodes)) / float64(n)
	if c.isComplete(series) {
		s.FinishRateCI95 = shareInterval(len(finished.Episodes), n)
	}
	if c.Tournament.Task() != "" {
		normalised := estimate(normalisedScores(series.Episodes))
		s.Normalised, s.NormalisedCI95 = &normalised.Value, normalised.CI95
	}
	if c.Race {
		s.Efficiency = new(estimate(c.headline(series)))
		if len(finished.Episodes) > 0 {
			s.FinishedMean = new(estimate(c.finishedTimes(finished, series)))
		}
	}
	return s
}

// subtract takes two series of the same seeds.
func (c *Comparison) subtract(a, b Series) Difference {
	estimate := c.estimator(a)
	mean := estimate(c.fit(c.scores(a).minus(c.scores(b))))
	d := Difference{Mean: mean.Value, CI95: mean.CI95, Significant: mean.excludesZero()}
	for i := range a.Episodes {
		d.add(c.CompareEpisodes(a.Episodes[i], b.Episodes[i]))
	}
	if c.Tournament.Task() != "" {
		d.Normalised = new(estimate(normalisedScores(a.Episodes).minus(normalisedScores(b.Episodes))))
		d.Significant = d.Normalised.excludesZero()
	}
	if !c.Race {
		return d
	}
	d.Efficiency = new(estimate(c.headline(a).minus(c.headline(b))))
	d.Significant = d.Efficiency.excludesZero()
	bothFinished := func(i int) bool { return a.Episodes[i].Finished && b.Episodes[i].Finished }
	if finished := a.where(bothFinished); len(finished.Episodes) > 0 {
		// The differences are mostly small and rarely huge, so the extremes come from the times.
		timesA, timesB := c.finishedTimes(finished, a), c.finishedTimes(b.where(bothFinished), b)
		d.FinishedMean = new(estimate(timesA.minus(timesB)))
	}
	return d
}

// anyEpisode reports whether an episode of any series passes a test.
func anyEpisode(all []Series, test func(Episode) bool) bool {
	return slices.ContainsFunc(all, func(s Series) bool { return slices.ContainsFunc(s.Episodes, test) })
}
