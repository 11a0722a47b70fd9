package training

import (
	"context"
	"time"

	"hamelin/agents/learned"
)

func (r *run) evaluationsDue() int { return int(r.share() * float64(r.Evaluations)) }

// affordable returns as much of an evaluation as the budgets for races allow, or nil.
func (r *run) affordable() func(context.Context) error {
	switch {
	case r.races.left(r.done.Steps) > 0:
		return r.evaluate
	case r.stages[r.stage] != r.own() && r.stageRaces.left(r.done.Steps) > 0:
		return func(ctx context.Context) error {
			_, err := r.advance(ctx)
			return err
		}
	}
	return nil
}

// evaluate scores the policy, keeps it if it is the best, and adds a row to the history.
func (r *run) evaluate(ctx context.Context) error {
	defer func() { r.done.Seconds = time.Since(r.origin).Seconds() }()
	if r.oldBest != nil {
		best, err := r.score(ctx, r.own(), r.oldBest)
		if err != nil {
			return err
		}
		r.best, r.oldBest = &best, nil
	}
	row := Row{Tally: r.done, Means: r.pending.means(r.since, r.done), Stage: r.stageNumber()}
	var err error
	if row.StageResult, err = r.advance(ctx); err != nil {
		return err
	}
	result, err := r.score(ctx, r.own(), r.policy())
	if err != nil {
		return err
	}
	row.Result = result
	row.played = nil // Only the best one's are needed again.
	r.history = append(r.history, row)
	r.since, r.pending = Tally{r.done.Steps, time.Since(r.origin).Seconds()}, sums{}
	if r.best == nil || result.replaces(*r.best, r.entry.Game.Scoring) {
		r.best = &result
		if err := r.savePolicy(); err != nil {
			return err
		}
	}
	return r.save()
}

// score plays a stage's held-out games, within the budget for races that are not finished.
func (r *run) score(ctx context.Context, s *stage, policy *learned.Checkpoint) (Result, error) {
	races := &r.stageRaces
	if s == r.own() {
		races = &r.races
	}
	allowance := max(races.left(r.done.Steps), 0) // Games that are finished go on even then.
	if r.share() == 1 {
		allowance = races.forLast(r.done.Steps)
	}
	result, err := r.validate(ctx, s, policy.PolicyFactory(learned.Sample), allowance)
	races.spent += result.unfinishedSteps
	return result, err
}
