package evaluation

import (
	"context"
	"fmt"
	"math"
	"slices"

	"hamelin/agents"
	"hamelin/envs"
)

// Normalised puts an episode's score on a scale that all games share. It is 1 at the
// episode's bound, and depends on no hand-coded policy.
//
// A race, in which lower is better, gets bound/time, and 0 if it is unfinished. Any other
// game gets (score - idle)/(bound - idle), where idle is what doing nothing scores on
// that seed, so a policy that does harm gets less than 0. If idle itself reaches the
// bound, there is nothing to gain: matching it gets 0, and a loss counts as a share of the bound.
func Normalised(scoring envs.Scoring, e Episode, idle float64) float64 {
	switch {
	case !scoring.HigherIsBetter && !e.Finished:
		return 0
	case !scoring.HigherIsBetter:
		return e.Bound / max(e.Score, 1)
	case e.Bound > idle:
		return (e.Score - idle) / (e.Bound - idle)
	default:
		return (e.Score - idle) / max(math.Abs(e.Bound), 1)
	}
}

var idlePolicy = envs.JointPolicy{Name: "idle", ForRole: agents.Idle}

// IdleScores holds, by seed, the idle scores that Normalised needs. A race needs none.
type IdleScores map[uint64]float64

// IdleScores has idle play every role on the jobs' seeds, whatever their policies are.
// No two jobs may share a seed. It plays no race.
func (r Runner) IdleScores(ctx context.Context, jobs ...Job) (IdleScores, error) {
	var idleJobs []Job
	for _, job := range jobs {
		if !job.Setup.Game.Scoring.HigherIsBetter {
			continue
		}
		policies, err := idlePolicy.ForRoles(job.Setup)
		if err != nil {
			return nil, err
		}
		idleJobs = append(idleJobs, Job{Setup: job.Setup, Policies: policies, Seeds: job.Seeds})
	}
	played, err := r.Play(ctx, idleJobs...)
	if err != nil {
		return nil, fmt.Errorf("playing idle, for the normalised score: %w", err)
	}
	scores := IdleScores{}
	for _, episodes := range played {
		for _, e := range episodes {
			scores[e.Seed] = e.Score
		}
	}
	return scores, nil
}

// MeanNormalised has each policy play the jobs' seeds, and gives its mean normalised score.
func (r Runner) MeanNormalised(ctx context.Context, jobs []Job, policies ...envs.JointPolicy) (means []float64, err error) {
	idle, err := r.IdleScores(ctx, jobs...)
	if err != nil {
		return nil, err
	}
	jobs = slices.Clone(jobs)
	for _, policy := range policies {
		for i := range jobs {
			jobs[i].Policies, err = policy.ForRoles(jobs[i].Setup)
			if err != nil {
				return nil, err
			}
		}
		played, err := r.Play(ctx, jobs...)
		if err != nil {
			return nil, err
		}
		var scores sample
		for _, e := range slices.Concat(played...) {
			scores.values = append(scores.values, Normalised(jobs[0].Setup.Game.Scoring, e, idle[e.Seed]))
		}
		means = append(means, scores.mean())
	}
	return means, nil
}
