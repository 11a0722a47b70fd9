package evaluation

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"sync"
	"time"

	"hamelin/envs"
	"hamelin/envs/vector"
)

// Episode is one game played to its end.
type Episode struct {
	Seed  uint64  `json:"seed"`
	Score float64 `json:"score"`
	// Finished says that the rules ended the game, and no limit did.
	Finished bool    `json:"finished"`
	Progress float64 `json:"progress"`
	Bound    float64 `json:"bound"`
	// Clock is the length on the game's own clock.
	Clock int `json:"clock"`
	// Decisions counts those of all the agents.
	Decisions int `json:"-"`
	// Thinking is the policies' time on the wall clock, and Slowest their longest decision
	// in processor time, in seconds. These two alone vary between runs.
	Thinking float64 `json:"thinking"`
	Slowest  float64 `json:"-"`
	// Normalised is set in the Comparison of a task.
	Normalised *float64 `json:"normalised,omitempty"`
}

// unplayed is the Clock of an episode that has not been played to its end.
const unplayed = -1

// Seeds lists the first n evaluation seeds of a root. Training never uses them.
func Seeds(root uint64, n int) []uint64 {
	seeds := make([]uint64, n)
	for i := range seeds {
		seeds[i] = vector.EvaluationSeed(root, uint64(i))
	}
	return seeds
}

// Job asks for one episode for each seed.
type Job struct {
	Setup *envs.Setup
	// Policies has one for every role, as envs.JointPolicy.ForRoles returns them.
	Policies []*envs.RolePolicy
	Seeds    []uint64
}

// Runner plays whole episodes, several at once. The zero value is ready to use.
type Runner struct {
	// Threads is the number of episodes at once. Zero is one for every core.
	Threads int
	// Timed measures each episode's Thinking and Slowest.
	Timed bool
	// TimeBudget, if set, is how long new episodes are started. Those that have
	// started, at least one, are played to their ends.
	TimeBudget time.Duration
	// OnEpisode, if set, is called after each episode, from several goroutines.
	OnEpisode func()
}

// Play returns each job's episodes, in the order of its seeds. If the context
// ends or a game panics, it stops at once, and returns the error together
// with the episodes that had ended.
func (r Runner) Play(ctx context.Context, jobs ...Job) ([][]Episode, error) {
	played, err := r.play(ctx, slices.Values(jobs))
	return append(played, make([][]Episode, len(jobs)-len(played))...), err
}

// assignment is one episode of a job. Threads take single episodes, since their lengths
// differ a thousandfold.
type assignment struct {
	job     *Job
	episode *Episode
}

// play asks for a job only when a thread needs it, and keeps none that is done.
func (r Runner) play(ctx context.Context, jobs iter.Seq[Job]) (played [][]Episode, err error) {
	if r.Threads < 0 {
		return nil, fmt.Errorf("threads is %d; allowed: 1 or more, or 0 for every core", r.Threads)
	}
	start := time.Now()
	pull, stop := iter.Pull(func(yield func(assignment) bool) {
		for job := range jobs {
			episodes := make([]Episode, len(job.Seeds))
			for i, seed := range job.Seeds {
				episodes[i] = Episode{Seed: seed, Clock: unplayed}
			}
			played = append(played, episodes)
			for i := range episodes {
				if !yield(assignment{&job, &episodes[i]}) || r.TimeBudget > 0 && time.Since(start) > r.TimeBudget {
					return
				}
			}
		}
	})
	defer stop()
	var mutex sync.Mutex
	next := func() (assignment, bool) {
		mutex.Lock()
		defer mutex.Unlock()
		return pull()
	}

	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	// More threads than cores would count their waiting as thinking.
	cores := runtime.GOMAXPROCS(0)
	var threads sync.WaitGroup
	for range min(cmp.Or(r.Threads, cores), cores) {
		threads.Go(func() { r.work(ctx, next, fail) })
	}
	threads.Wait()
	for i := range played {
		played[i] = slices.DeleteFunc(played[i], func(e Episode) bool { return e.Clock == unplayed })
	}
	return played, context.Cause(ctx)
}

func (r Runner) work(ctx context.Context, next func() (assignment, bool), fail func(error)) {
	var (
		job   *Job
		match *vector.Match
		seed  uint64
	)
	defer func() {
		if cause := recover(); cause != nil {
			fail(fmt.Errorf("%w on seed %d: %v", ErrPanic, seed, cause))
		}
	}()
	stopped := func() bool { return ctx.Err() != nil }
	for !stopped() {
		a, ok := next()
		if !ok {
			return
		}
		seed = a.episode.Seed
		if a.job != job {
			job, match = a.job, vector.NewMatch(a.job.Setup, a.job.Policies)
			match.Timed, match.Interrupted = r.Timed, stopped
		}
		o, slowest := playTimed(match, seed)
		if !match.Ended() {
			return
		}
		*a.episode = Episode{Seed: seed, Score: o.Score, Finished: o.Terminated, Progress: o.Progress,
			Bound: o.Bound, Clock: o.Clock, Decisions: match.Decisions, Thinking: match.Thinking.Seconds(), Slowest: slowest.Seconds()}
		if r.OnEpisode != nil {
			r.OnEpisode()
		}
	}
}
