package evaluation

import (
	"context"
	"fmt"
	"math"
	"slices"

	"hamelin/envs"
)

// Report is the outcome of a tournament. It marshals as `hamelin eval --json`.
type Report struct {
	Game    string       `json:"game"`
	Version int          `json:"version"`
	Scoring envs.Scoring `json:"scoring"`
	Seed    uint64       `json:"seed"`
	// Results has an entry for each configuration and policy, and Pairs for each
	// configuration and two policies. The policies vary fastest.
	Results []Result `json:"results"`
	Pairs   []Pair   `json:"pairs"`
	// Ranking has an entry for each policy, the best first.
	Ranking []Standing `json:"ranking"`

	tournament Tournament
	varying    []string
	// folder is where all the maps lie. Tables leave it out.
	folder string
}

// Result is how one policy did in one configuration.
type Result struct {
	Params envs.Params `json:"params"`
	Policy string      `json:"policy"`
	Summary
	Class    *Class    `json:"class,omitempty"`
	Episodes []Episode `json:"episodes"`
}

// Pair compares a policy with an earlier one, seed by seed.
type Pair struct {
	Params  envs.Params `json:"params"`
	Policy  string      `json:"policy"`
	Against string      `json:"against"`
	// Difference is the mean of Policy's score minus Against's.
	Difference float64  `json:"difference"`
	CI95       Interval `json:"ci95"`
	Tally
}

// Report computes the statistics. Played has a list of episodes for each
// configuration and policy, the policies varying fastest, wherever they were played.
func (t Tournament) Report(ctx context.Context, played [][]Episode) (*Report, error) {
	if err := t.checkPlayed(played); err != nil {
		return nil, err
	}
	r := &Report{Game: t.Game.Name, Version: t.Game.Version, Scoring: t.Game.Scoring, Seed: t.Seed,
		Pairs: []Pair{}, tournament: t, varying: t.varying(), folder: t.sharedFolder()}
	overall := make([]logMeans, len(t.Policies))
	means := make([]replicates, len(t.Policies))
	for c, config := range t.Configs {
		params := t.withDefaults(config)
		for p, policy := range t.Policies {
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			result := Result{Params: params, Policy: policy.Name, Class: config.Class, Episodes: played[len(r.Results)]}
			result.Summary, means[p] = summarize(result.Episodes)
			overall[p].add(means[p])
			for earlier, rival := range r.Results[c*len(t.Policies):] {
				r.Pairs = append(r.Pairs, r.pair(result, rival, means[p].minus(means[earlier])))
			}
			r.Results = append(r.Results, result)
		}
	}
	r.rank(overall)
	return r, nil
}

func (r *Report) pair(a, b Result, differences replicates) Pair {
	pair := Pair{Params: a.Params, Policy: a.Policy, Against: b.Policy, Difference: a.Mean - b.Mean}
	pair.CI95 = differences.interval(pair.Difference, len(a.Episodes))
	for i := range a.Episodes {
		pair.add(compareEpisodes(r.Scoring, a.Episodes[i], b.Episodes[i]))
	}
	return pair
}

// checkPlayed makes sure that no episode is missing, repeated or out of order,
// since that would bias the means and break the pairing.
func (t Tournament) checkPlayed(played [][]Episode) error {
	if err := t.Check(); err != nil {
		return err
	}
	if want := len(t.Configs) * len(t.Policies); len(played) != want {
		return fmt.Errorf("there are %d lists of episodes; expected %d, one for each configuration and policy", len(played), want)
	}
	seeds := Seeds(t.Seed, t.Episodes)
	for i, episodes := range played {
		policy := t.Policies[i%len(t.Policies)].Name
		if !slices.EqualFunc(episodes, seeds, func(e Episode, seed uint64) bool { return e.Seed == seed }) {
			return fmt.Errorf("policy %.200q has not played the tournament's %d seeds in order", policy, len(seeds))
		}
		for _, e := range episodes {
			// Far enough from the largest float for every sum to be finite.
			if size := math.Abs(e.Score) + math.Abs(e.Progress) + math.Abs(e.Bound) + math.Abs(e.Thinking); !(size < 1e100) {
				return fmt.Errorf("policy %.200q has a result that is not a finite number on seed %d", policy, e.Seed)
			}
		}
	}
	return nil
}

// resultsOf gives one configuration's results, by policy.
func (r *Report) resultsOf(config int) []Result {
	n := len(r.tournament.Policies)
	return r.Results[config*n:][:n]
}

func (r *Report) pairsOf(config int) []Pair {
	n := len(r.Pairs) / len(r.tournament.Configs)
	return r.Pairs[config*n:][:n]
}

// leaderOf gives the best result of a configuration.
func (r *Report) leaderOf(config int) Result {
	return slices.MaxFunc(r.resultsOf(config), r.compareResults)
}

// isSuite reports whether the configurations are rows of a class table.
func (r *Report) isSuite() bool { return r.Results[0].Class != nil }
