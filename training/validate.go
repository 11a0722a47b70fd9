package training

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"hamelin/agents/learned"
	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/internal/workers"
)

const (
	// validationRoot names the held-out seeds. They are never trained on, and are
	// not those of `hamelin eval`, which choosing the best policy would flatter.
	validationRoot = 0x76616c6964617465
)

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

// validate plays the same seeds every time, each to its end.
func (t *trainer) validate(ctx context.Context, policy *learned.Checkpoint) (Result, error) {
	team := envs.JointPolicy{ForRole: func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		if policy.Networks[setup.Spec.Roles[role].Name] == nil {
			return t.others.ForRole(setup, role)
		}
		return policy.PolicyFactory(learned.Sample)(setup, role)
	}}
	lineups := make([][]*envs.RolePolicy, len(t.setups))
	for i, setup := range t.setups {
		var err error
		if lineups[i], err = team.ForRoles(setup); err != nil {
			return Result{}, err
		}
	}
	each := (t.Episodes + len(t.setups) - 1) / len(t.setups)
	outcomes := make([]envs.Outcome, each*len(t.setups))
	pool := workers.New(t.threads(), len(outcomes))
	defer pool.Close()
	pool.Run(func(_, i int) {
		m := vector.NewMatch(t.setups[i/each], lineups[i/each])
		m.Reset(vector.EvaluationSeed(validationRoot, uint64(i)))
		for !m.Tick() && ctx.Err() == nil {
		}
		outcomes[i] = m.Env.Outcome()
	})
	return summarize(outcomes, each), ctx.Err()
}

// summarize takes runs of each outcomes, a run for every setup.
func summarize(outcomes []envs.Outcome, each int) (r Result) {
	means := make([]float64, len(outcomes)/each)
	for i, o := range outcomes {
		means[i/each] += o.Score / float64(each)
		r.Progress += o.Progress
		if o.Terminated {
			r.Finished++
		}
	}
	r.Progress, r.Finished = r.Progress/float64(len(outcomes)), r.Finished/float64(len(outcomes))
	r.arithmetic = stat.Mean(means, nil)
	r.Score, r.geometric = r.arithmetic, len(means) > 1 && slices.Min(means) > 0
	if r.geometric {
		r.Score = stat.GeometricMean(means, nil)
	}
	return r
}
