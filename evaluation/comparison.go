package evaluation

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"hamelin/envs"
)

// Comparison is the outcome of a tournament. It marshals as `hamelin eval --json`.
type Comparison struct {
	Game    string       `json:"game"`
	Version int          `json:"version"`
	Scoring envs.Scoring `json:"scoring"`
	// Race says that the score is the time on the game's clock.
	Race bool   `json:"race"`
	Seed uint64 `json:"seed"`
	// Partial says that the tournament was interrupted. Results and pairs without
	// an episode are then left out, and only whole configurations are ranked.
	Partial  bool     `json:"partial"`
	Policies []Policy `json:"policies"`
	// Results has an entry for each configuration and policy, and Pairs for each
	// configuration and two policies. The policies vary fastest.
	Results []Result `json:"results"`
	Pairs   []Pair   `json:"pairs"`
	// Ranking has an entry for each policy, the best first.
	Ranking []Standing `json:"ranking"`
	// Overall has an entry for every two policies.
	Overall []OverallPair `json:"overall"`
	// Winner is the policy that is significantly better than every other, if any is.
	Winner string `json:"winner,omitempty"`

	Tournament Tournament `json:"-"`
	// Groups holds the Results and Pairs by configuration.
	Groups []Group `json:"-"`
}

// Group is all that was found in one configuration.
type Group struct {
	Config
	// AllParams has the defaults too, fit for printing.
	AllParams envs.Params
	Results   []Result
	Pairs     []Pair
	// Complete says that every policy played every seed.
	Complete bool
}

// Result is how one policy did in one configuration.
type Result struct {
	// Task is empty for a game, and if a parameter was overridden.
	Task string `json:"task,omitempty"`
	// Params are those that the policy played with. A given one that had no effect on it is nil.
	Params envs.Params `json:"params"`
	Policy string      `json:"policy"`
	// Run and Origins are the Policy's.
	Run     string   `json:"run,omitempty"`
	Origins []Origin `json:"origins,omitempty"`
	Summary
	Class    *Class    `json:"class,omitempty"`
	Episodes []Episode `json:"episodes"`

	// Index is the policy's place in Policies, and Overrides is its Series'.
	Index     int         `json:"-"`
	Overrides envs.Params `json:"-"`
}

// Pair compares a policy with an earlier one, seed by seed. Training runs are in no pair,
// since one run says little of its method.
type Pair struct {
	Task    string      `json:"task,omitempty"`
	Params  envs.Params `json:"params"`
	Policy  string      `json:"policy"`
	Against string      `json:"against"`
	Difference
}

// Compare computes the statistics, wherever the games were played.
func (t Tournament) Compare(ctx context.Context, all []Series) (*Comparison, error) {
	if err := t.checkEpisodes(all); err != nil {
		return nil, err
	}
	if t.Task() != "" {
		if err := t.normalise(all); err != nil {
			return nil, err
		}
	}
	c := &Comparison{Game: t.Game.Name, Version: t.Game.Version, Scoring: t.Game.Scoring, Seed: t.Seed, Policies: t.Policies,
		Pairs: []Pair{}, Ranking: []Standing{}, Overall: []OverallPair{}, Tournament: t}
	c.Race = !c.Scoring.HigherIsBetter && !anyEpisode(all, func(e Episode) bool { return e.Score != float64(e.Clock) })
	totals := make([]total, len(t.Policies))
	for i, config := range t.Configs {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		byPolicy := all[i*len(t.Policies):][:len(t.Policies)]
		group := c.group(config, byPolicy)
		if group.Complete {
			c.addToTotals(totals, group, byPolicy)
		} else {
			c.Partial = true
		}
		if len(group.Results) > 0 {
			c.Groups = append(c.Groups, group)
			c.Results = append(c.Results, group.Results...)
			c.Pairs = append(c.Pairs, group.Pairs...)
		}
	}
	if totals[0].configs > 0 && t.runs() == 0 {
		c.rank(totals, anyEpisode(all, func(e Episode) bool { return e.Score < 0 }))
		c.compareOverall(totals)
	}
	return c, nil
}

func (c *Comparison) group(config Config, byPolicy []Series) Group {
	g := Group{Config: config, AllParams: c.Tournament.withDefaults(config.Params), Complete: true}
	for p, series := range byPolicy {
		g.Complete = g.Complete && c.isComplete(series)
		if len(series.Episodes) == 0 {
			continue
		}
		policy := c.Policies[p]
		result := Result{Task: c.Tournament.Task(), Params: maps.Clone(g.AllParams), Policy: policy.Name, Run: policy.Run, Origins: policy.Origins,
			Summary: c.summarize(series), Class: config.Class, Episodes: series.Episodes, Index: p, Overrides: series.Overrides.Printable()}
		maps.Copy(result.Params, result.Overrides)
		for _, rival := range g.Results {
			a, b := series, byPolicy[rival.Index]
			if !g.Complete {
				a, b = a.sharedWith(b), b.sharedWith(a)
			}
			if len(a.Episodes) > 0 && result.Run == "" && rival.Run == "" {
				g.Pairs = append(g.Pairs, Pair{result.Task, g.AllParams, result.Policy, rival.Policy, c.subtract(a, b)})
			}
		}
		g.Results = append(g.Results, result)
	}
	return g
}

// checkEpisodes makes sure that none is repeated or out of order, since that would
// bias the means and break the pairing.
func (t Tournament) checkEpisodes(all []Series) error {
	if err := t.Check(); err != nil {
		return err
	}
	if err := t.CheckSeries(all); err != nil {
		return err
	}
	if !anyEpisode(all, func(Episode) bool { return true }) {
		return fmt.Errorf("%w: there are none", ErrBadEpisodes)
	}
	seeds := Seeds(t.Seed, t.Episodes)
	for i, series := range all {
		policy, left := t.Policies[i%len(t.Policies)].Name, seeds
		for _, e := range series.Episodes {
			at := slices.Index(left, e.Seed)
			if at < 0 {
				return fmt.Errorf("%w: policy %.200q has not played the %d seeds in order", ErrBadEpisodes, policy, len(seeds))
			}
			left = left[at+1:]
			// Far enough from the largest float for every sum of cubes to be finite.
			size := math.Abs(e.Score) + math.Abs(e.Progress) + math.Abs(e.Bound) + math.Abs(e.Thinking) + math.Abs(e.Slowest)
			if !(size+math.Abs(series.Limit) < 1e50) {
				return fmt.Errorf("%w: policy %.200q has a result that is not a finite number on seed %d", ErrBadEpisodes, policy, e.Seed)
			}
		}
	}
	return nil
}
