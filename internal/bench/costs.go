package bench

import (
	"context"
	"runtime"

	"hamelin/envs"
	"hamelin/envs/vector"
)

// PictureSide is the long side of the picture that RenderSeconds draws, in pixels.
const PictureSide = 512

// ResetSeconds measures a reset of one env, without observing it.
func (c *Case) ResetSeconds(ctx context.Context) (float64, error) {
	const seeds = 32
	match := vector.NewMatch(c.Setup, nil)
	seconds, err := timePasses(ctx, c.Duration/4, seeds, nil, func(seed int) { match.Reset(uint64(seed)) })
	return seconds / seeds, err
}

// RenderSeconds measures drawing and rasterising one env in mid-game.
func (c *Case) RenderSeconds(ctx context.Context) (float64, error) {
	match, err := c.midGame(ctx)
	if err != nil {
		return 0, err
	}
	return timePasses(ctx, c.Duration/4, 1, nil, func(int) {
		envs.Draw(match.Env, envs.Viewpoint{}).Render(PictureSide)
	})
}

// Snapshots is the cost of saving and restoring the whole batch.
type Snapshots struct {
	Bytes          int     `json:"bytes"`
	SaveSeconds    float64 `json:"save_seconds"`
	RestoreSeconds float64 `json:"restore_seconds"`
}

// Snapshots measures the batch a few steps into its episodes.
func (c *Case) Snapshots(ctx context.Context) (s Snapshots, err error) {
	const steps = 16
	r, err := c.newHarness()
	if err != nil {
		return s, err
	}
	defer r.Close()
	r.stepAtRandom(steps)
	saved, err := r.Snapshot()
	if err != nil {
		return s, err
	}
	s.Bytes = len(saved)
	s.SaveSeconds, err = timePasses(ctx, c.Duration/4, 1, nil, func(int) { _, _ = r.Snapshot() })
	if err != nil {
		return s, err
	}
	s.RestoreSeconds, err = timePasses(ctx, c.Duration/4, 1, nil, func(int) { must(r.Restore(saved, r.frame)) })
	return s, err
}

// Memory is the heap that one game holds in mid-game, in bytes. What all games
// of a setup share, such as a map, is left out.
type Memory struct {
	// Rules is the env alone. InBatch adds its share of a batch, of the frame
	// with its observations, and of the actions.
	Rules   float64 `json:"rules_bytes"`
	InBatch float64 `json:"in_batch_bytes"`
}

// Memory measures a few games, whatever the number of envs is.
func (c *Case) Memory(ctx context.Context) (m Memory, err error) {
	const games, steps = 16, 50
	recordings, err := c.recordEpisodes(ctx)
	if err != nil {
		return m, err
	}
	m.Rules = heapGrowth(func() any {
		matches := make([]*vector.Match, games)
		for i := range matches {
			t := *recordings[i%len(recordings)]
			t.entries = t.entries[:min(len(t.entries)/2, 4000)]
			matches[i] = vector.NewMatch(c.Setup, nil)
			matches[i].Reset(t.seed)
			t.replay(matches[i])
		}
		return matches
	}) / games
	runtime.KeepAlive(recordings) // freeing them would hide the growth

	few := *c
	few.Batch.Envs, few.Batch.Threads = games, 1 // so there are no threads to close
	m.InBatch = heapGrowth(func() any {
		var r *harness
		r, err = few.newHarness()
		if err != nil {
			return nil
		}
		r.stepAtRandom(steps)
		return []any{r, r.newActions()}
	}) / games
	return m, err
}
