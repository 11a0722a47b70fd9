package training

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	"hamelin/agents/learned"
	"hamelin/agents/nn"
	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/evaluation"
	"hamelin/internal/memory"
	"hamelin/internal/workers"
	"hamelin/training/ppo"
)

// minShard is the fewest rows of a minibatch that are worth a thread.
const minShard = 64

// padding, at the end of what one thread writes, prevents false sharing with the next one's.
type padding [128]byte

// trainer holds the networks, and the threads that play and learn.
type trainer struct {
	*Job
	done Tally
	// deadline is zero unless the run is timed.
	deadline          time.Time
	view              *envs.RoleView
	learners          []*learner
	workers           []*worker
	shards            []*shard
	playing, learning *workers.Pool
	// samples are those of the role that is learning.
	samples []*ppo.Sample
	// stage is the index of the one that is being played.
	stage int
	// originNotes tell of what went into the networks besides PPO on the run's own task.
	originNotes map[string]string
	// sums are those of the last iteration.
	sums
}

// Tally is how far a run has come.
type Tally struct {
	// Steps counts agents' decisions.
	Steps   int     `json:"steps"`
	Seconds float64 `json:"seconds"`
}

// newTrainer takes its networks from start, unless that is nil.
func newTrainer(job *Job, start *learned.Checkpoint, done Tally, stage int) (*trainer, error) {
	roles, err := job.selectRoles()
	if err != nil {
		return nil, err
	}
	t := &trainer{Job: job, done: done, stage: stage, originNotes: job.originNotesAfter(start)}
	if t.view, err = job.sharedView(roles); err != nil {
		return nil, err
	}
	// Hashed, so that runs with neighbouring seeds share nothing, nor a resumed run with its past.
	random := rand.New(rand.NewPCG(vector.TrainingSeed(job.Seed, 0), vector.TrainingSeed(job.Seed, uint64(done.Steps)+1)))
	threads := min(job.threads(), job.Envs)
	for range min(threads, max(job.Minibatch/minShard, 1)) {
		t.shards = append(t.shards, &shard{source: *rand.NewPCG(random.Uint64(), random.Uint64())})
	}
	for _, role := range roles {
		l, err := newLearner(job, role, len(t.shards), start, random)
		if err != nil {
			return nil, err
		}
		t.learners = append(t.learners, l)
		if err := t.checkWeights(); err != nil {
			return nil, err
		}
	}
	if err := t.checkMemory(roles, memory.Available()); err != nil {
		return nil, err
	}
	for range threads {
		t.workers = append(t.workers, &worker{job: job, source: *rand.NewPCG(random.Uint64(), random.Uint64())})
	}
	// One pool serves both where it can: idle threads of a second would spin on the cores that the first needs.
	t.playing = workers.New(threads, threads)
	t.learning = t.playing
	if len(t.shards) < threads {
		t.learning = workers.New(len(t.shards), len(t.shards))
	}
	if err := t.openEnvs(roles[0]); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

// openEnvs shares the envs out among the workers. Each is opened on a goroutine of its own,
// since small objects that one thread allocates in turn would share cache lines.
func (t *trainer) openEnvs(role int) error {
	errs := make([]error, len(t.workers))
	var group sync.WaitGroup
	for i, w := range t.workers {
		group.Go(func() {
			for _, l := range t.learners {
				w.samplers = append(w.samplers, newSampler(l))
			}
			errs[i] = w.open((t.Envs+i)/len(t.workers), role, t.stages[t.stage])
		})
	}
	group.Wait()
	return cmp.Or(errs...)
}

func (t *trainer) close() {
	t.playing.Close()
	if t.learning != t.playing {
		t.learning.Close()
	}
	for _, w := range t.workers {
		if w.batch != nil {
			w.batch.Close()
		}
	}
}

// untilDeadline ends a context once a timed run is past its end by a margin.
func (t *trainer) untilDeadline(ctx context.Context, margin time.Duration) (context.Context, context.CancelFunc) {
	if t.deadline.IsZero() {
		return ctx, func() {}
	}
	return context.WithDeadline(ctx, t.deadline.Add(margin))
}

func (t *trainer) totalSteps() int { return t.earlierSteps + t.done.Steps }

// policy returns the networks as they stand, without copying them.
func (t *trainer) policy() *learned.Checkpoint {
	c := &learned.Checkpoint{
		Game: t.Game, View: t.view.Name, ViewVersion: t.view.Version, ViewParams: t.viewParams(), Hold: t.view.Hold, Blind: t.Blind,
		Networks: map[string]*nn.Network{}, Extras: map[string]*nn.Network{},
		Notes: map[string]string{
			"command": t.Command, "seed": strconv.FormatUint(t.Seed, 10),
			evaluation.StepsNote: strconv.Itoa(t.done.Steps), evaluation.TotalStepsNote: strconv.Itoa(t.totalSteps()),
			evaluation.UnfinishedNote: "true",
		},
	}
	maps.Copy(c.Notes, t.originNotes)
	if t.label != "" {
		c.Notes[evaluation.TaskNote] = t.label
	}
	if t.Critic || t.ValueWeight == 0 {
		c.Notes[learned.UntrainedValue] = "true"
	}
	for _, l := range t.learners {
		c.Networks[l.name] = l.policy.Network
	}
	return c
}
