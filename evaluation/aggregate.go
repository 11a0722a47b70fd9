package evaluation

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// BenchmarkResult is the outcome of a Benchmark. It marshals as `hamelin eval TASK --json`.
type BenchmarkResult struct {
	Tasks    []string `json:"tasks"`
	Seed     uint64   `json:"seed"`
	Episodes int      `json:"episodes"`
	// Partial says that the benchmark was interrupted. ByTask then has the whole tasks
	// alone, and Ranking, Overall and Scores are empty.
	Partial bool `json:"partial"`
	// Results has an entry for each task and policy or run, and Pairs for each task and
	// two fixed policies.
	Results []Result `json:"results"`
	Pairs   []Pair   `json:"pairs"`
	// ByTask has an entry for each task and method. The methods vary fastest.
	ByTask []TaskScore `json:"by_task"`
	// Ranking has an entry for each method, the best first, and Overall one for every two.
	Ranking []MethodStanding `json:"ranking"`
	Overall []MethodPair     `json:"overall"`
	// Winner is the method that is significantly better than every other, if any is.
	Winner string `json:"winner,omitempty"`
	// Scores holds each method's normalised scores by run and task, as rliable takes them.
	Scores map[string][][]float64 `json:"scores"`

	Benchmark Benchmark `json:"-"`
	// Comparisons has one for each task of which a game was played.
	Comparisons []*Comparison `json:"-"`
}

// TaskScore is a method's mean normalised score on one task.
type TaskScore struct {
	Task   string `json:"task"`
	Policy string `json:"policy"`
	// Runs is the number of training runs, and zero for a fixed policy.
	Runs int `json:"runs"`
	Estimate
}

// Aggregate is a figure over all runs and tasks.
type Aggregate struct {
	Estimate
	// Rliable is the plain stratified bootstrap's interval, which papers quote. It leaves out
	// the luck of the episodes, and is too narrow with few runs. A fixed policy has none.
	Rliable *Interval `json:"rliable_ci95"`
}

// MethodStanding is how a method did over all the tasks.
type MethodStanding struct {
	// Rank starts at 1, and goes by IQM. Equal methods share it.
	Rank   int    `json:"rank"`
	Policy string `json:"policy"`
	// Runs is the number of training runs on each task, and zero for a fixed policy.
	Runs int `json:"runs"`
	// Covers says which kinds of luck the intervals allow for.
	Covers  string         `json:"covers"`
	IQM     Aggregate      `json:"iqm"`
	Mean    Aggregate      `json:"mean"`
	Profile []ProfilePoint `json:"profile"`
}

// ProfilePoint is the share of a method's runs, over all tasks, that score above a threshold.
type ProfilePoint struct {
	Threshold float64 `json:"threshold"`
	Aggregate
}

// MethodPair compares a method with one that ranks no higher.
type MethodPair struct {
	Policy  string `json:"policy"`
	Against string `json:"against"`
	// Difference is that of the IQMs. Significant says that its interval excludes zero.
	Difference  Aggregate `json:"difference"`
	Significant bool      `json:"significant"`
	// Better is Policy, unless the two are level.
	Better string `json:"better,omitempty"`
	// Improvement is the chance that a run of Policy beats a run of Against, on a task
	// picked at random. A tie counts half.
	Improvement Aggregate `json:"probability_of_improvement"`
}

// Compare computes the statistics over tasks, from what Tournament.Compare gave for each.
// After an interruption, the tasks without a game are left out.
func (b Benchmark) Compare(ctx context.Context, played []*Comparison) (*BenchmarkResult, error) {
	if err := b.Check(); err != nil {
		return nil, err
	}
	r := &BenchmarkResult{Seed: b[0].Seed, Episodes: b[0].Episodes, Benchmark: b, Comparisons: played, Pairs: []Pair{},
		ByTask: []TaskScore{}, Ranking: []MethodStanding{}, Overall: []MethodPair{}, Scores: map[string][][]float64{}}
	for _, t := range b {
		r.Tasks = append(r.Tasks, t.Task())
	}
	whole := slices.DeleteFunc(slices.Clone(played), func(c *Comparison) bool { return c.Partial })
	r.Partial = len(whole) < len(b)
	for _, c := range played {
		r.Results, r.Pairs = append(r.Results, c.Results...), append(r.Pairs, c.Pairs...)
	}
	for _, c := range whole {
		for _, name := range b[0].Methods() {
			m := newMethod(name, c)
			r.ByTask = append(r.ByTask, TaskScore{c.Tournament.Task(), name, m.runs, m.average(scoreMatrix.mean).Estimate})
		}
	}
	if r.Partial {
		return r, nil
	}
	var methods []*method
	for _, name := range b[0].Methods() {
		m := newMethod(name, whole...)
		methods, r.Scores[name] = append(methods, m), m.scores.byRun()
	}
	return r, r.rank(ctx, methods)
}

func (r *BenchmarkResult) rank(ctx context.Context, methods []*method) error {
	slices.SortStableFunc(methods, func(a, b *method) int { return cmp.Compare(b.scores.iqm(), a.scores.iqm()) })
	thresholds := profileThresholds(methods)
	for i, m := range methods {
		s := MethodStanding{Rank: i + 1, Policy: m.name, Runs: m.runs, Covers: m.covers(),
			IQM: m.average(scoreMatrix.iqm), Mean: m.average(scoreMatrix.mean)}
		if i > 0 && s.IQM.Value == r.Ranking[i-1].IQM.Value {
			s.Rank = r.Ranking[i-1].Rank
		}
		for _, threshold := range thresholds {
			s.Profile = append(s.Profile, ProfilePoint{threshold, m.shareAbove(threshold)})
		}
		r.Ranking = append(r.Ranking, s)
		for _, rival := range methods[i+1:] {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			pair := MethodPair{Policy: m.name, Against: rival.name, Difference: m.lead(rival), Improvement: m.improvement(rival)}
			pair.Significant = pair.Difference.excludesZero()
			if pair.Difference.Value > 0 {
				pair.Better = m.name
			}
			r.Overall = append(r.Overall, pair)
		}
	}
	if len(methods) > 1 && r.Closest().Significant {
		r.Winner = methods[0].name
	}
	return nil
}

// Closest is the leader's contest that is most in doubt. It needs two methods in the Ranking.
func (r *BenchmarkResult) Closest() MethodPair {
	contests := r.Overall[:len(r.Ranking)-1]
	inDoubt := slices.IndexFunc(contests, func(p MethodPair) bool { return !p.Significant })
	return contests[max(inDoubt, 0)]
}

// profileThresholds goes from 0 to 1 in hundredths, and starts below any negative score.
func profileThresholds(methods []*method) (thresholds []float64) {
	const stepsBelowZero = 20
	lowest := 0.0
	for _, m := range methods {
		lowest = min(lowest, slices.Min(m.scores.flat()))
	}
	for i := stepsBelowZero; i > 0 && lowest < 0; i-- {
		thresholds = append(thresholds, (math.Ceil(100*lowest)-1)/100*float64(i)/stepsBelowZero)
	}
	for i := range 101 {
		thresholds = append(thresholds, float64(i)/100)
	}
	return thresholds
}
