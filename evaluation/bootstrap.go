package evaluation

import (
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// replicates is the number of bootstrap samples behind an interval.
const replicates = 2000

// method is what one method scored on some tasks, with bootstrap samples of that.
type method struct {
	name string
	// runs is zero for a fixed policy, whose scores are those of one run.
	runs   int
	scores scoreMatrix
	// episodes holds, for each task, each seed's mean over the runs.
	episodes []sample
	// floor is 0, or the lowest score of an episode.
	floor float64
	// samples resample the runs and the episodes, and rliableSamples the runs alone.
	// Each is nil where the data cannot support an interval.
	samples, rliableSamples []scoreMatrix
}

// newMethod takes comparisons that lack no game.
func newMethod(name string, tasks ...*Comparison) *method {
	m := &method{name: name, runs: len(tasks[0].Tournament.runsOf(name))}
	for _, c := range tasks {
		var (
			means    []float64
			episodes sample
		)
		for _, result := range c.Results {
			if result.Policy == name {
				scores := normalisedScores(result.Episodes)
				means = append(means, scores.mean())
				episodes.add(scores, 1/float64(max(m.runs, 1)))
				m.floor = min(m.floor, scores.low)
			}
		}
		m.scores, m.episodes = append(m.scores, means), append(m.episodes, episodes)
	}
	seed, episodes := tasks[0].Seed, float64(tasks[0].Tournament.Episodes)
	if m.runs > 1 {
		m.rliableSamples = m.resample(seed, 1, 0)
	}
	if m.runs != 1 && episodes >= minEpisodes {
		m.samples = m.resample(seed, m.runStretch(), stretch(episodes, episodes-1))
	}
	return m
}

func (m *method) covers() string {
	switch {
	case m.runs == 1:
		return "none: 1 run"
	case m.samples == nil:
		return "none: too few episodes"
	case m.runs == 0:
		return "episodes only"
	}
	return fmt.Sprintf("%d runs and episodes", m.runs)
}

// stretch is how much too narrow a bootstrap of n values is: it divides their variance by n
// and not n-1, and it follows the normal distribution and not Student's.
func stretch(n, freedom float64) float64 {
	return math.Sqrt(n/(n-1)) * distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(0.975) / z95
}

// runStretch serves both the mean and the IQM, which only feels the middle half of the scores.
func (m *method) runStretch() float64 {
	if m.runs == 0 {
		return 1
	}
	sorted := slices.Sorted(slices.Values(m.scores.flat()))
	cut := len(sorted) / 4
	freedom := min(m.scores.freedom(math.Inf(-1), math.Inf(1)), m.scores.freedom(sorted[cut], sorted[len(sorted)-1-cut]))
	return stretch(float64(m.runs), freedom)
}

// resample draws each task's runs with replacement, and moves them together so that the
// change of their mean is stretched. It moves them too by a stretch of what drawing the episodes
// changes. All methods draw the same episodes, since they played the same seeds.
func (m *method) resample(seed uint64, runStretch, episodeStretch float64) []scoreMatrix {
	forEpisodes := rand.New(rand.NewPCG(seed, math.MaxUint64))
	forRuns := rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(m.name)))))
	surplus := make([]float64, len(m.episodes[0].values)) // how often each episode is drawn, less one
	samples := make([]scoreMatrix, replicates)
	for i := range samples {
		for e := range surplus {
			surplus[e] = -1
		}
		for range surplus {
			surplus[forEpisodes.IntN(len(surplus))]++
		}
		for task, runs := range m.scores {
			drawn := make([]float64, len(runs))
			for run := range drawn {
				drawn[run] = runs[forRuns.IntN(len(runs))]
			}
			shift := (runStretch-1)*(stat.Mean(drawn, nil)-stat.Mean(runs, nil)) +
				episodeStretch*floats.Dot(surplus, m.episodes[task].values)/float64(len(surplus))
			for run, score := range drawn {
				drawn[run] = min(max(score+shift, m.floor), max(score, 1))
			}
			samples[i] = append(samples[i], drawn)
		}
	}
	return samples
}

// pulledToward gives the scores as they would be if episodes that are too rare to have been
// seen scored at an extreme.
func (m *method) pulledToward(extreme float64) (pulled scoreMatrix) {
	share := unseenShare(len(m.episodes) * len(m.episodes[0].values))
	for _, runs := range m.scores {
		runs = slices.Clone(runs)
		for i, score := range runs {
			runs[i] += share * (extreme - score)
		}
		pulled = append(pulled, runs)
	}
	return pulled
}

// isOneSample reports whether the method is a fixed policy on one task. Its IQM is then a
// plain mean of episodes, and gets the interval that its Result has.
func (m *method) isOneSample() bool { return m.runs == 0 && len(m.scores) == 1 }

// average estimates the mean or the IQM.
func (m *method) average(figure func(scoreMatrix) float64) Aggregate {
	if m.isOneSample() {
		return Aggregate{Estimate: m.episodes[0].estimate()}
	}
	return bootstrap(m, m, func(s, _ scoreMatrix) float64 { return figure(s) })
}

func (m *method) shareAbove(threshold float64) Aggregate {
	a := bootstrap(m, m, func(s, _ scoreMatrix) float64 { return s.shareAbove(threshold) })
	a.allowForUnseenRuns(m)
	return a
}

// lead estimates how far the method's IQM is above a rival's.
func (m *method) lead(rival *method) Aggregate {
	if m.isOneSample() && rival.isOneSample() {
		difference := m.episodes[0].minus(rival.episodes[0]).estimate()
		difference.Value = m.scores.iqm() - rival.scores.iqm() // rounded as the ranking is
		return Aggregate{Estimate: difference}
	}
	return bootstrap(m, rival, func(ours, theirs scoreMatrix) float64 { return ours.iqm() - theirs.iqm() })
}

func (m *method) improvement(rival *method) Aggregate {
	a := bootstrap(m, rival, scoreMatrix.improvement)
	a.allowForUnseenRuns(m)
	a.allowForUnseenRuns(rival)
	return a
}

// bootstrap estimates a figure of two methods' scores by the percentiles of its samples. It
// widens the interval for unseen episodes, since a bootstrap is certain of whatever all its draws agree on.
func bootstrap(a, b *method, figure func(a, b scoreMatrix) float64) Aggregate {
	percentiles := func(ofA, ofB []scoreMatrix) *Interval {
		if ofA == nil || ofB == nil {
			return nil
		}
		values := make([]float64, replicates)
		for i := range values {
			values[i] = figure(ofA[i], ofB[i])
		}
		slices.Sort(values)
		return &Interval{values[replicates/40], values[replicates-1-replicates/40]}
	}
	result := Aggregate{Estimate: Estimate{figure(a.scores, b.scores), percentiles(a.samples, b.samples)}}
	result.widen(result.Value, figure(a.pulledToward(a.floor), b.scores), figure(a.pulledToward(1), b.scores),
		figure(a.scores, b.pulledToward(b.floor)), figure(a.scores, b.pulledToward(1)))
	if a.runs > 0 || b.runs > 0 {
		result.Rliable = percentiles(a.overRuns(), b.overRuns())
	}
	return result
}

// overRuns gives the rliableSamples, in which a fixed policy never changes.
func (m *method) overRuns() []scoreMatrix {
	if m.runs == 0 {
		return slices.Repeat([]scoreMatrix{m.scores}, replicates)
	}
	return m.rliableSamples
}

// unseenShare is the largest share of outcomes that n draws might well have missed.
func unseenShare(n int) float64 { return shareInterval(0, n)[1] }

// allowForUnseenRuns widens the interval of a share of runs, for runs unlike any that the method had.
func (e *Estimate) allowForUnseenRuns(m *method) {
	if m.runs > 0 {
		share := unseenShare(m.runs * len(m.scores))
		e.widen(e.Value*(1-share), e.Value*(1-share)+share)
	}
}

// widen makes the interval, if there is one, hold the values.
func (e *Estimate) widen(values ...float64) {
	if e.CI95 != nil {
		e.CI95 = &Interval{min(e.CI95[0], slices.Min(values)), max(e.CI95[1], slices.Max(values))}
	}
}
