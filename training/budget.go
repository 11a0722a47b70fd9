package training

import (
	"context"
	"errors"
	"time"
)

const (
	// A timed run learns this many times as long as an evaluation took, before the next.
	learnPerEvaluation = 4
	// minLastEvaluation is the least time that the last evaluation is given.
	minLastEvaluation = 2 * time.Second
	// maxBaselineTime is the most that the end of a run waits for the curve's lines.
	maxBaselineTime = time.Minute
	// graceSteps is what held-out races that are not finished may take in even the shortest run.
	graceSteps = 100_000
)

// raceBudget keeps the steps of held-out races that are not finished to about half of those
// that are learned from. An untrained policy may never finish one, and their limits are long.
// It counts steps and not time, so that a seed still fixes the run.
type raceBudget struct {
	// origin is the run's steps when this process took it up.
	origin, spent int
}

func (b *raceBudget) left(steps int) int { return graceSteps + (steps-b.origin)/2 - b.spent }

// forLast is larger, since the last evaluation is usually of the policy that is kept.
func (b *raceBudget) forLast(steps int) int { return max(b.left(steps), graceSteps) + steps/4 }

// evaluationBudget keeps a timed run's evaluations to about a fifth of its time,
// and stops those that would overrun. It leaves other runs alone.
type evaluationBudget struct {
	deadline time.Time
	// allowance is the part of the run's time that evaluations may take.
	allowance time.Duration
	// ended and took describe the latest evaluation, and longest those that were not stopped.
	ended         time.Time
	took, longest time.Duration
}

func newEvaluationBudget(deadline time.Time) *evaluationBudget {
	return &evaluationBudget{deadline: deadline, allowance: time.Until(deadline) / (1 + learnPerEvaluation), ended: time.Now()}
}

func (b *evaluationBudget) allows() bool {
	return b.deadline.IsZero() || time.Since(b.ended) >= learnPerEvaluation*b.took
}

func (b *evaluationBudget) forFirstBaselines() time.Duration {
	if b.deadline.IsZero() {
		return minLastEvaluation
	}
	return min(b.allowance/4, minLastEvaluation)
}

func (b *evaluationBudget) forLastBaselines() time.Duration {
	if b.deadline.IsZero() {
		return maxBaselineTime
	}
	return min(max(b.allowance, minLastEvaluation)-b.took, maxBaselineTime)
}

// forNext leaves the time for one more rollout, in which a curriculum can still reach its last stage.
func (b *evaluationBudget) forNext(rollout time.Duration) time.Duration {
	return min(time.Since(b.ended), b.allowance, time.Until(b.deadline.Add(-rollout)))
}

// forLast is long enough that, if an earlier policy could be scored, this one can be too.
func (b *evaluationBudget) forLast() time.Duration {
	return max(minLastEvaluation, b.allowance, 3*b.longest)
}

// spend runs an evaluation. In a timed run, one that passes the limit is no error, and has no result.
func (b *evaluationBudget) spend(ctx context.Context, limit time.Duration, evaluate func(context.Context) error) error {
	if b.deadline.IsZero() {
		return evaluate(ctx)
	}
	began := time.Now()
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := evaluate(limited)
	b.ended, b.took = time.Now(), time.Since(began)
	if err == nil {
		b.longest = max(b.longest, b.took)
	} else if errors.Is(err, context.DeadlineExceeded) {
		return ctx.Err()
	}
	return err
}
