package training

import (
	"math/rand/v2"

	"hamelin/agents/learned"
	"hamelin/agents/nn"
	"hamelin/envs/vector"
	"hamelin/internal/workers"
)

// leastShard is the fewest rows of a minibatch that are worth a thread.
const leastShard = 64

// cacheLines, at the end of what one thread writes, keeps it apart from the next one's.
type cacheLines [128]byte

// trainer holds the networks, and the threads that play and learn.
type trainer struct {
	*Job
	Done              Tally
	students          []*student
	workers           []*worker
	shards            []*shard
	playing, learning *workers.Pool
	rewards           moments // since the last report
}

// Tally is how far a run has come.
type Tally struct {
	// Steps counts agents' decisions.
	Steps   int     `json:"steps"`
	Seconds float64 `json:"seconds"`
}

// newTrainer takes its networks from start, unless that is the zero Checkpoint.
func newTrainer(job *Job, start *learned.Checkpoint, done Tally) (*trainer, error) {
	roles, err := job.cast()
	if err != nil {
		return nil, err
	}
	t := &trainer{Job: job, Done: done}
	// Hashed, so that runs with neighbouring seeds share nothing, nor a resumed run with its past.
	random := rand.New(rand.NewPCG(vector.TrainingSeed(job.Seed, 0), vector.TrainingSeed(job.Seed, uint64(done.Steps)+1)))
	counts, total := job.envCounts(roles[0])
	threads := min(job.threads(), total)
	for range min(threads, max(job.Minibatch/leastShard, 1)) {
		t.shards = append(t.shards, &shard{source: *rand.NewPCG(random.Uint64(), random.Uint64())})
	}
	for _, role := range roles {
		s, err := newStudent(job, role, len(t.shards), start, random)
		if err != nil {
			return nil, err
		}
		t.students = append(t.students, s)
		if err := t.checkStudents(); err != nil {
			return nil, err
		}
	}
	if err := t.checkEnvs(roles, counts); err != nil {
		return nil, err
	}
	for range threads {
		w := &worker{job: job, source: *rand.NewPCG(random.Uint64(), random.Uint64())}
		for _, s := range t.students {
			w.trails = append(w.trails, newTrail(s))
		}
		t.workers = append(t.workers, w)
	}
	// With two pools, each one's idle helpers would poll while the other's wait for a core.
	t.playing = workers.New(threads, threads)
	if t.learning = t.playing; len(t.shards) < threads {
		t.learning = workers.New(len(t.shards), len(t.shards))
	}
	if err := t.openArenas(counts); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

// openArenas deals each setup's envs to the workers in turn.
func (t *trainer) openArenas(counts []int) error {
	next := 0
	for i := range t.setups {
		for k := range min(counts[i], len(t.workers)) {
			share := (counts[i] - k + len(t.workers) - 1) / len(t.workers)
			if err := t.workers[(next+k)%len(t.workers)].open(i, share); err != nil {
				return err
			}
		}
		next += counts[i]
	}
	return nil
}

func (t *trainer) close() {
	if t.playing.Close(); t.learning != t.playing {
		t.learning.Close()
	}
	for _, w := range t.workers {
		for _, a := range w.arenas {
			a.Close()
		}
	}
}

// policy returns the networks as they stand, without copying them.
func (t *trainer) policy() *learned.Checkpoint {
	setup := t.setups[0]
	c := &learned.Checkpoint{
		Game: setup.Game.Name, ViewVersion: setup.Views[0].Version, Hold: hold(setup),
		Networks: map[string]*nn.Network{}, Notes: map[string]string{},
	}
	for _, s := range t.students {
		c.Networks[s.name] = s.policy.Network
	}
	return c
}
