package training

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"hamelin/envs"
	"hamelin/evaluation"
)

// validationRoot names the held-out seeds. They are never trained on, and are
// not those of `hamelin eval`, which choosing the best policy would flatter.
const validationRoot = 0x76616c6964617465

// Result is how a policy did on the held-out seeds.
type Result struct {
	// Score is the mean. Over several setups it is the geometric mean of their
	// means or, unless all of those are positive, the arithmetic one.
	Score    float64 `json:"score"`
	Progress float64 `json:"progress"`
	// Finished is the share of episodes that came to the rules' own end.
	Finished float64 `json:"finished"`

	arithmetic float64
	geometric  bool
}

func (r Result) beats(other Result, scoring envs.Scoring) bool {
	ours, theirs := r.Score, other.Score
	if r.geometric != other.geometric {
		ours, theirs = r.arithmetic, other.arithmetic
	}
	if ours == theirs {
		return r.Progress >= other.Progress
	}
	return ours > theirs == scoring.HigherIsBetter
}

// validate has a policy play the trained roles on the same seeds every time, each game to its end.
func (t *trainer) validate(ctx context.Context, policy envs.PolicyFactory) (Result, error) {
	team := envs.JointPolicy{ForRole: func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		if slices.Contains(t.Roles, setup.Spec.Roles[role].Name) {
			return policy(setup, role)
		}
		return t.others.ForRole(setup, role)
	}}
	each := (t.Episodes + len(t.grid.Setups) - 1) / len(t.grid.Setups)
	seeds := evaluation.Seeds(validationRoot, each*len(t.grid.Setups))
	var jobs []evaluation.Job
	for i, setup := range t.grid.Setups {
		policies, err := team.ForRoles(setup)
		if err != nil {
			return Result{}, err
		}
		jobs = append(jobs, evaluation.Job{Setup: setup, Policies: policies, Seeds: row(seeds, i, each)})
	}
	played, err := evaluation.Runner{Threads: t.Threads}.Play(ctx, jobs...)
	if err != nil {
		return Result{}, err
	}
	return summarise(played), nil
}

// summarise takes equally many episodes of each setup.
func summarise(played [][]evaluation.Episode) (r Result) {
	means := make([]float64, len(played))
	for i, episodes := range played {
		for _, e := range episodes {
			means[i] += e.Score
			r.Progress += e.Progress
			if e.Finished {
				r.Finished++
			}
		}
		means[i] /= float64(len(episodes))
	}
	total := float64(len(played) * len(played[0]))
	r.Progress, r.Finished = r.Progress/total, r.Finished/total
	r.arithmetic = stat.Mean(means, nil)
	r.Score, r.geometric = r.arithmetic, len(means) > 1 && slices.Min(means) > 0
	if r.geometric {
		r.Score = stat.GeometricMean(means, nil)
	}
	return r
}
