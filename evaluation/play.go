// Package evaluation compares policies: all of them play the same fixed seeds
// to the end, and a Report gives paired statistics as a table, CSV or a web page.
package evaluation

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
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
	// Thinking is the policy's time in seconds, and the one field that varies
	// between runs.
	Thinking float64 `json:"thinking"`
}

// Seeds lists the first n evaluation seeds of a root. Training never uses them.
func Seeds(root uint64, n int) []uint64 {
	seeds := make([]uint64, n)
	for i := range seeds {
		seeds[i] = vector.EvaluationSeed(root, uint64(i))
	}
	return seeds
}

// Play has a full lineup play each seed to the end. Zero threads is every core.
func Play(ctx context.Context, setup *envs.Setup, lineup []*envs.RolePolicy, seeds []uint64, threads int) ([]Episode, error) {
	return playAll(ctx, []fixture{{setup, lineup}}, seeds, threads, func() bool { return true })
}

// PlayFor is like Play, but starts no more episodes once the time is up. It
// returns those of the first seeds: at least one, and each played to its end.
func PlayFor(ctx context.Context, limit time.Duration, setup *envs.Setup, lineup []*envs.RolePolicy, seeds []uint64, threads int) ([]Episode, error) {
	start := time.Now()
	return playAll(ctx, []fixture{{setup, lineup}}, seeds, threads, func() bool { return time.Since(start) < limit })
}

// Score plays like Play and sums the episodes up. With Seeds, it is how a
// trainer judges a policy on games that it has not trained on.
func Score(ctx context.Context, setup *envs.Setup, lineup []*envs.RolePolicy, seeds []uint64, threads int) (Summary, error) {
	if err := checkEpisodes(len(seeds)); err != nil {
		return Summary{}, err
	}
	episodes, err := Play(ctx, setup, lineup, seeds, threads)
	if err != nil {
		return Summary{}, err
	}
	summary, _ := summarize(episodes)
	return summary, nil
}

// fixture is one policy in one configuration.
type fixture struct {
	setup  *envs.Setup
	lineup []*envs.RolePolicy
}

// playAll hands out single episodes, since their lengths differ a thousandfold.
// A worker calls goOn after each. The seeds vary fastest in the result.
func playAll(ctx context.Context, fixtures []fixture, seeds []uint64, threads int, goOn func() bool) ([]Episode, error) {
	if threads < 0 {
		return nil, fmt.Errorf("threads is %d; allowed: 1 or more, or 0 for every core", threads)
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	played := make([]Episode, len(fixtures)*len(seeds))
	var next atomic.Int64
	work := func() {
		var match *vector.Match
		at, episode := -1, 0
		defer func() {
			if cause := recover(); cause != nil {
				fail(fmt.Errorf("the game or a policy failed on seed %d: %v", seeds[episode], cause))
			}
		}()
		for ctx.Err() == nil {
			job := int(next.Add(1)) - 1
			if job >= len(played) {
				return
			}
			if episode = job % len(seeds); at != job/len(seeds) {
				at = job / len(seeds)
				match = vector.NewMatch(fixtures[at].setup, fixtures[at].lineup)
				match.Timed = true
			}
			if played[job] = playOne(ctx, match, seeds[episode]); !goOn() {
				return
			}
		}
	}
	// More workers than cores would count their waiting as thinking.
	cores := runtime.GOMAXPROCS(0)
	var workers sync.WaitGroup
	for range min(cmp.Or(threads, cores), cores) {
		workers.Go(work)
	}
	workers.Wait()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return played[:min(int(next.Load()), len(played))], nil
}

func playOne(ctx context.Context, match *vector.Match, seed uint64) Episode {
	match.Reset(seed)
	for !match.Tick() && ctx.Err() == nil {
	}
	o := match.Env.Outcome()
	return Episode{Seed: seed, Score: o.Score, Finished: o.Terminated, Progress: o.Progress,
		Bound: o.Bound, Clock: o.Clock, Thinking: match.Thinking.Seconds()}
}
