package training

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"hamelin/agents/learned"
	"hamelin/agents/nn"
)

const (
	// saveEvery bounds the work that a killed run loses.
	saveEvery = 5 * time.Second
	// learnPerEvaluation is how many times longer than an evaluation took a run
	// with a time limit learns before the next, unless that is its last.
	learnPerEvaluation = 4
)

// Status is how a run stands.
type Status struct {
	Tally
	// Share is the part of the run that is done.
	Share       float64
	Imitating   bool
	Evaluations int
	// Latest and Best are nil until the first evaluation.
	Latest, Best *Result
}

// run is a trainer that keeps a folder up to date.
type run struct {
	*trainer
	folder  *Folder
	history []Row
	best    *Result
}

// Train runs a job in a folder, going on from the folder's run if it was opened
// to resume. If the context ends, it saves the run and returns the context's error.
func Train(ctx context.Context, folder *Folder, job *Job) (Status, error) {
	r, err := start(ctx, folder, job)
	if err != nil {
		return Status{Tally: folder.state.Done}, err
	}
	defer r.close()
	err = r.loop(ctx)
	if err == nil || errors.Is(err, ctx.Err()) {
		if failure := r.save(); failure != nil {
			err = failure
		}
	}
	return r.status(), err
}

func start(ctx context.Context, folder *Folder, job *Job) (*run, error) {
	from := cmp.Or(folder.latest, job.from)
	t, err := newTrainer(job, from, folder.state.Done)
	if err != nil {
		return nil, err
	}
	r := &run{trainer: t, folder: folder, history: folder.state.History}
	// A checkpoint's networks keep their shape, whatever the settings say.
	r.Hidden, r.Scorer = t.students[0].policy.Hidden, t.students[0].policy.Scorer
	if folder.latest != nil {
		err = r.resume(ctx)
	} else {
		err = folder.create()
	}
	if err == nil {
		err = r.save()
	}
	if err != nil {
		t.close()
		return nil, err
	}
	return r, nil
}

func (r *run) resume(ctx context.Context) error {
	state := &r.folder.state
	for _, s := range r.students {
		if err := s.recall(r.folder.latest.Extras, state.Students[s.name]); err != nil {
			return fmt.Errorf("cannot resume from %s: %w", r.folder.Path(LatestFile), err)
		}
	}
	if len(r.students) != len(state.Students) {
		return errors.New("a resumed run keeps its roles; to change them, start a new run with --from")
	}
	if !state.Imitating {
		// A run that is made longer does not go back to school.
		r.Imitate = min(r.Imitate, r.share())
	}
	if r.folder.best == nil || len(r.history) == 0 {
		return nil
	}
	// The setups may have changed, so the old best has to earn its score again.
	best, err := r.validate(ctx, r.folder.best)
	r.best = &best
	return err
}

func (r *run) share() float64 {
	if r.Minutes > 0 {
		return min(r.Done.Seconds/(60*r.Minutes), 1)
	}
	return min(float64(r.Done.Steps)/float64(r.Steps), 1)
}

func (r *run) status() Status {
	s := Status{Tally: r.Done, Share: r.share(), Imitating: r.share() < r.Imitate || r.Imitate == 1, Evaluations: len(r.history), Best: r.best}
	if len(r.history) > 0 {
		s.Latest = &r.history[len(r.history)-1].Result
	}
	return s
}

func (r *run) loop(ctx context.Context) error {
	began, before, saved, rested := time.Now(), r.Done.Seconds, time.Now(), time.Now()
	stage := func() int { return int(r.share() * float64(r.Evaluations)) }
	// The last evaluation is never skipped, even if the run was stopped in the middle of it.
	for reported, since := min(stage(), r.Evaluations-1), r.Done; reported < r.Evaluations; {
		if err := ctx.Err(); err != nil {
			return err
		}
		if r.share() < 1 {
			if err := r.iterate(r.lessonAt(r.share(), r.Imitate)); err != nil {
				return err
			}
		} else if n := len(r.history); n > 0 && r.history[n-1].Steps == r.Done.Steps {
			break
		}
		now := time.Now()
		r.Done.Seconds = before + now.Sub(began).Seconds()
		if stage() > reported && (r.Minutes == 0 || r.share() == 1 || now.After(rested)) {
			if err := r.report(ctx, since); err != nil {
				return err
			}
			if err := r.save(); err != nil {
				return err
			}
			reported, saved = stage(), time.Now()
			rested, r.Done.Seconds = saved.Add(learnPerEvaluation*saved.Sub(now)), before+saved.Sub(began).Seconds()
			since = r.Done
		}
		if time.Since(saved) > saveEvery {
			if err := r.save(); err != nil {
				return err
			}
			saved = time.Now()
		}
		if r.Watch != nil {
			r.Watch(r.status())
		}
	}
	return nil
}

// report evaluates the policy, keeps it if it is the best, and adds a row to the history.
func (r *run) report(ctx context.Context, since Tally) error {
	result, err := r.validate(ctx, r.policy())
	if err != nil {
		return err
	}
	var losses nn.Losses
	for _, sh := range r.shards {
		losses.Add(sh.losses)
		sh.losses = nn.Losses{}
	}
	r.history = append(r.history, newRow(since, r.Done, result, r.rewards.mean(), losses))
	r.rewards = moments{}
	if r.best != nil && !result.beats(*r.best, r.setups[0].Game.Scoring) {
		return nil
	}
	r.best = &result
	return r.savePolicy()
}

func (r *run) described() *learned.Checkpoint {
	c := r.policy()
	c.Notes["command"], c.Notes["steps"] = r.Command, fmt.Sprint(r.Done.Steps)
	return c
}

func (r *run) savePolicy() error { return r.folder.write(PolicyFile, r.described().Encode()) }

// save writes all that a resumed run needs into one file, and then what is derived from it.
func (r *run) save() error {
	latest := r.described()
	latest.Extras = map[string]*nn.Network{}
	state := runState{
		Version: runVersion, Settings: r.Settings, Done: r.Done, Imitating: r.status().Imitating,
		Students: map[string]studentState{}, History: r.history,
	}
	for _, s := range r.students {
		s.remember(latest.Extras)
		state.Students[s.name] = s.studentState
	}
	err := r.folder.writeLatest(latest, state)
	if err == nil && r.best == nil {
		err = r.savePolicy()
	}
	if err == nil {
		err = r.folder.write(MetricsFile, metrics(r.history))
	}
	if err == nil {
		err = r.folder.write(CurveFile, curve(r.history, r.setups[0].Game))
	}
	return err
}
