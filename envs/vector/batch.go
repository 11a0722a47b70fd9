package vector

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync/atomic"

	"hamelin/envs"
	"hamelin/internal/workers"
)

// Batch steps many envs of one game together. Its results do not depend on the
// thread count or on an env's position. One goroutine may use it at a time.
type Batch struct {
	config Config
	// setup is the Envelope of the grid with which the batch was made.
	setup  *envs.Setup
	played []Played
	// distributions holds all that are in use, and perhaps some that no longer are.
	distributions []*distribution
	games         []game
	adviserSets   []*adviserSet
	reserved      Needs
	frameBytes    int
	// notReady says why all the envs must be reset before anything else.
	notReady error

	pool    *workers.Pool
	scratch []scratch
	order   order
	// instances counts those that have been made.
	instances atomic.Uint32
	// The jobs and their arguments are fields so that a step allocates nothing.
	clearJob, stepJob, observeJob, adviseJob workers.Routine
	frame                                    *Frame
	actions                                  [][]float64
	advising                                 *adviserSet
	finished                                 int // envs that wait for a reset
}

// game is one env of the batch, with what the batch records about it.
type game struct {
	instance
	// lane is the worker that starts on the env.
	index, lane int
	// next is what the next episode draws from.
	next *distribution
	// results follows Batch.played, in a sparse batch.
	results []sparseResults
	// stream and episodes name the next seed.
	stream, episodes uint64
	// reported says that the caller has been told of the episode's end.
	reported bool
	// startedOutgrown says that the slots were too few before the caller's first step,
	// which then only reports the cut.
	startedOutgrown bool
	steps           int
	returns         []float64
	last            Episode
}

// scratch is one worker's buffers.
type scratch struct {
	rewards         envs.Rewards
	actions, native []float64
	obs             []float64 // aligned for either type of value
	mask            []bool
	state           []float32
	_               [64]byte
}

// NewBatch makes the envs. Reset them before the first step, and Close the
// batch when done.
func NewBatch(setup *envs.Setup, config Config) (*Batch, error) {
	return NewVariedBatch(setup.Grid(), config)
}

// NewVariedBatch makes envs in which each episode draws a setup of the grid. The setups
// must agree on the caller's spaces, but for their bounds and the sizes of their teams.
func NewVariedBatch(grid *envs.ParamGrid, config Config) (*Batch, error) {
	setup := Envelope(grid)
	config.Autoreset = cmp.Or(config.Autoreset, SameStep)
	if err := config.check(setup); err != nil {
		return nil, err
	}
	played, err := playedRoles(setup, config)
	if err != nil {
		return nil, err
	}
	b := &Batch{config: config, setup: setup, played: played, order: newOrder(config.Envs), notReady: ErrNotReset}
	threads := runtime.GOMAXPROCS(0)
	if config.Threads > 0 {
		threads = min(config.Threads, max(threads, 4))
	}
	b.pool = workers.New(threads, config.Envs)
	defer func() {
		if b.games == nil { // refused, or a game panicked
			b.Close()
		}
	}()
	d, err := b.newDistribution(grid, config.Envs)
	if err != nil {
		return nil, err
	}
	b.distributions = []*distribution{d}
	b.games, err = b.newGames(b.distributions, func(int) (*Variant, *distribution) { return &d.variants[0], d })
	if err != nil {
		return nil, err
	}
	b.frameBytes = b.measureFrame(setup.Spec)
	for i := range b.played {
		b.played[i].firstRow, b.played[i].firstResult = make([]int32, config.Envs+1), make([]int32, config.Envs+1)
	}
	b.scratch = make([]scratch, b.pool.Threads())
	b.clearJob.Job = func(_, from, to int) { b.clearResults(from, to) }
	b.stepJob.Job, b.observeJob.Job, b.adviseJob.Job = b.stepChunk, b.observeChunk, workers.Job(b.adviseOne).Chunked()
	return b, nil
}

// newGames makes fresh envs, each with its variant and what it draws from next, and
// leaves the batch as it is.
func (b *Batch) newGames(distributions []*distribution, draws func(env int) (*Variant, *distribution)) ([]game, error) {
	if err := b.reserve(b.needs(distributions, nil)); err != nil {
		return nil, b.withRosterAdvice(err)
	}
	games := make([]game, b.config.Envs)
	b.pool.Run(func(_, env int) {
		if b.interrupted() {
			return
		}
		g := &games[env]
		variant, next := draws(env)
		*g = game{instance: b.newInstance(variant), index: env, next: next, stream: rand.Uint64(), returns: make([]float64, len(b.played))}
		if b.config.Sparse {
			g.results = make([]sparseResults, len(b.played))
			for i := range g.results {
				g.results[i].reset(initialSparseRows, false) // so that the envs' results lie in order in memory
			}
		}
	})
	if b.interrupted() {
		return nil, ErrInterrupted
	}
	for lane := range b.pool.Threads() {
		from, to := b.pool.Lane(lane)
		for env := from; env < to; env++ {
			games[env].lane = lane
		}
	}
	return games, nil
}

func (b *Batch) interrupted() bool { return b.config.Interrupted != nil && b.config.Interrupted() }

// abandon records that a reset or a step failed after it had changed some envs.
func (b *Batch) abandon(cause error) error {
	b.notReady = fmt.Errorf("the last reset or step was left unfinished, so reset all the envs or restore a snapshot: %w", cause)
	return b.notReady
}

// Close stops the batch's threads.
func (b *Batch) Close() { b.pool.Close() }

// Setup is the Envelope of the batch's first grid, and never changes. Play or draw each
// Match with its own Setup.
func (b *Batch) Setup() *envs.Setup { return b.setup }

// Config is the configuration, with its defaults filled in.
func (b *Batch) Config() Config { return b.config }

// Played lists the caller's roles. Frames and actions follow this order.
func (b *Batch) Played() []Played { return b.played }

// Match gives one env, to draw or to observe. A Restore replaces it, and so does an
// episode of another Variant; the Observer moves to the new one.
func (b *Batch) Match(env int) *Match { return b.games[env].Match }

// Ready reports an error if the envs must be reset or restored first.
func (b *Batch) Ready() error { return b.notReady }

// hold is the number of ticks in one step of a batch with this setup.
func (b *Batch) hold(setup *envs.Setup) int { return setup.Views[b.played[0].Role].Hold }

// row is the i-th run of a flat array.
func row[T any](flat []T, i, width int) []T { return flat[i*width : (i+1)*width] }
