package training

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"hamelin/agents/learned"
	"hamelin/evaluation"
	"hamelin/evaluation/report"
)

// Status is how a run stands.
type Status struct {
	Tally
	// Share is the part of the run that is done.
	Share       float64
	Imitating   bool
	Evaluations int
	// Update describes the last rollout and what was learned from it.
	Update Means
	// Evaluated says that Latest is of the policy as it stands.
	Evaluated bool
	// Final marks one more call of Job.Watch at the end, once the last evaluation is over.
	Final bool
	// Latest and Best are nil until the first evaluation.
	Latest, Best *Result
	// Stage numbers the stage of the curriculum that is being played, from 1. Without one it is 0.
	Stage int
}

// run is a trainer that keeps a folder up to date.
type run struct {
	*trainer
	folder  *Folder
	history []Row
	best    *Result
	// kept is the number of steps after which PolicyFile was written.
	kept int
	// oldBest is a resumed run's best policy, until it is scored again: the setups may have changed.
	oldBest   *learned.Checkpoint
	baselines []report.Baseline
	finished  bool
	// races is for the run's own games. A curriculum's have stageRaces, so that it never waits for those.
	races, stageRaces raceBudget
	// origin is when the run would have begun, had it never been stopped.
	origin, saved time.Time
	// savedSteps is the number of steps after which LatestFile was written.
	savedSteps int
	// since is where the next row of the history starts, and pending what it sums so far.
	since      Tally
	pending    sums
	lastUpdate Means
	// nextRolloutTime is allowed for the next rollout and its update: twice what the last ones took.
	nextRolloutTime time.Duration
	// firstStage is the index of the stage in which this process took the run up.
	firstStage int
}

// Train runs a job in a folder, going on from the folder's run if it was opened
// to resume. If the context ends, it saves the run and returns the context's error.
func Train(ctx context.Context, folder *Folder, job *Job) (Status, error) {
	defer folder.lock.release()
	r, err := start(folder, job)
	if err != nil {
		return Status{Tally: folder.state.Done}, err
	}
	defer r.close()
	err = r.loop(ctx)
	switch {
	case err == nil:
		err = r.save()
	case errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx)): // An evaluation returns the cause.
		err = cmp.Or(r.save(), ctx.Err())
	case errors.Is(err, ErrDiverged):
		err = fmt.Errorf("%w; %s holds the run as it was after %d steps", err, folder.Path(LatestFile), r.savedSteps)
	}
	return r.status(), err
}

// Prepare saves a job in a new folder before its first step. Resuming it then gives
// the same run as Train would have.
func Prepare(folder *Folder, job *Job) error {
	defer folder.lock.release()
	r, err := start(folder, job)
	if err == nil {
		r.close()
	}
	return err
}

// start checks all that can be refused before it writes anything.
func start(folder *Folder, job *Job) (*run, error) {
	done := folder.state.Done
	origin := time.Now().Add(-time.Duration(done.Seconds * float64(time.Second)))
	afterFirstRollout := job.share(Tally{done.Steps + job.rolloutSteps(done), done.Seconds})
	stage := job.unspentStage(resumedStage(&folder.state, job.Curriculum), afterFirstRollout)
	t, err := newTrainer(job, cmp.Or(folder.latest, job.from), done, stage)
	if err != nil {
		return nil, err
	}
	r := &run{trainer: t, folder: folder, history: folder.state.History, origin: origin, since: done, firstStage: stage}
	r.races.origin, r.stageRaces.origin = done.Steps, done.Steps
	if r.Minutes > 0 {
		r.deadline = origin.Add(time.Duration(r.Minutes * float64(time.Minute)))
	}
	if folder.latest != nil {
		err = r.resume()
	}
	for _, step := range []func() error{r.checkUsed, folder.claim, r.save} {
		if err == nil {
			err = step()
		}
	}
	if err != nil {
		t.close()
		return nil, err
	}
	return r, nil
}

func (r *run) resume() error {
	state := &r.folder.state
	if len(r.learners) != len(state.Learners) {
		return errors.New("a resumed run keeps its roles; to change them, start a new run with --from")
	}
	for _, l := range r.learners {
		if err := l.restore(r.folder.latest.Extras, state.Learners[l.name]); err != nil {
			return fmt.Errorf("cannot resume from %s: %w", r.folder.Path(LatestFile), err)
		}
	}
	r.earlierSteps = state.EarlierSteps
	if state.Label == "" {
		r.label = ""
	}
	if !state.Imitating {
		if r.given["--imitate"] && r.Imitate > 0 || r.named("--imitate") && r.Imitate > r.share() {
			return fmt.Errorf("--imitate %w: the run has gone on to PPO; to imitate again, start a new run with --from", ErrUnusedSetting)
		}
		r.Imitate = min(r.Imitate, r.share())
	}
	if err := state.checkInputs(r.Job); err != nil {
		return err
	}
	changed := slices.Contains(slices.Collect(maps.Values(r.given)), true)
	if r.share() == 1 && (state.Finished || changed) {
		return fmt.Errorf("the run in %s %w, after %d steps; to go on, give more --steps or --minutes with --resume", r.folder.dir, ErrFinished, r.done.Steps)
	}
	if len(r.history) > 0 && r.folder.best != nil {
		r.oldBest = r.folder.best
		r.kept, _ = strconv.Atoi(r.oldBest.Notes[evaluation.StepsNote]) // Without it, the curve marks no point.
	}
	return nil
}

func (r *run) share() float64 { return r.Settings.share(r.done) }

func (r *run) status() Status {
	s := Status{Tally: r.done, Share: r.share(), Imitating: r.share() < r.Imitate || r.Imitate == 1, Evaluations: len(r.history), Best: r.best}
	s.Update, s.Evaluated, s.Stage = r.lastUpdate, evaluatedAt(r.history, r.done), r.stageNumber()
	if len(r.history) > 0 {
		s.Latest = &r.history[len(r.history)-1].Result
	}
	return s
}

func (r *run) loop(ctx context.Context) error {
	budget := newEvaluationBudget(r.deadline)
	// A first try, so that the curve has its lines during the run.
	r.scoreBaselines(ctx, budget.forFirstBaselines())
	for evaluated := r.evaluationsDue(); r.share() < 1; {
		if err := cmp.Or(r.learn(ctx), ctx.Err()); err != nil {
			return err
		}
		if evaluate := r.affordable(); evaluate != nil && r.share() < 1 && r.evaluationsDue() > evaluated && budget.allows() {
			if err := budget.spend(ctx, budget.forNext(r.nextRolloutTime), evaluate); err != nil {
				return err
			}
			evaluated = r.evaluationsDue()
		}
		if time.Since(r.saved) > saveInterval {
			if err := r.save(); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		r.watch(false)
	}
	return r.conclude(ctx, budget)
}

// learn plays the next rollout in the stage that is due, and learns from it.
func (r *run) learn(ctx context.Context) error {
	began, steps := time.Now(), r.rolloutSteps(r.done)
	before := Tally{r.done.Steps, time.Since(r.origin).Seconds()}
	r.leaveSpentStages(r.Settings.share(Tally{before.Steps + steps, before.Seconds + r.nextRolloutTime.Seconds()}))
	err := r.iterate(ctx, steps, r.scheduleAt(r.share()))
	r.done.Seconds, r.nextRolloutTime = time.Since(r.origin).Seconds(), 2*time.Since(began)
	r.lastUpdate = r.means(before, r.done)
	r.pending.add(r.sums)
	return err
}

// rolloutSteps is the length of the rollout that comes next.
func (s *Settings) rolloutSteps(done Tally) int {
	if s.Minutes > 0 {
		return s.Rollout
	}
	return min(s.Rollout, s.Steps-done.Steps)
}

// conclude makes the last evaluation, and tells the user what the run fell short of.
func (r *run) conclude(ctx context.Context, budget *evaluationBudget) error {
	// Saved first, since the last evaluation can be long.
	if err := r.save(); err != nil {
		return err
	}
	if !evaluatedAt(r.history, r.done) {
		if err := budget.spend(ctx, budget.forLast(), r.evaluate); err != nil {
			return err
		}
	}
	r.watch(true)
	if !evaluatedAt(r.history, r.done) {
		r.notify("the last evaluation did not fit in the time; give more --minutes or fewer --episodes, or score %s with hamelin eval", r.folder.Path(LatestFile))
	}
	r.notifyOfUnfinishedCurriculum()
	r.scoreBaselines(ctx, budget.forLastBaselines())
	return r.finish()
}

func (r *run) watch(final bool) {
	if r.Watch != nil {
		status := r.status()
		status.Final = final
		r.Watch(status)
	}
}
