package vector

import (
	"errors"
	"fmt"
	"slices"

	"hamelin/envs"
)

// Restart says how to reset a batch. The zero value gives every env the next
// episode of its stream of seeds.
type Restart struct {
	// Seeds, if not nil, has an entry for each env. A seed names that env's
	// episode and starts a new stream; nil continues the stream.
	Seeds []*uint64
	// Mask, if not nil, picks the envs to reset. The others are observed again.
	Mask []bool
	// Params changes parameters, which must leave the spaces alone.
	Params envs.Params
}

// SeedsFrom gives env i the seed first+i.
func SeedsFrom(first uint64, envs int) []*uint64 {
	seeds := make([]*uint64, envs)
	for i := range seeds {
		seeds[i] = new(first + uint64(i))
	}
	return seeds
}

// Reset starts new episodes and writes the frame. An error changes nothing.
func (b *Batch) Reset(r Restart, frame *Frame) error {
	if r.Seeds != nil && len(r.Seeds) != len(b.games) {
		return fmt.Errorf("seeds has %d entries; there are %d envs", len(r.Seeds), len(b.games))
	}
	if r.Mask != nil && len(r.Mask) != len(b.games) {
		return fmt.Errorf("mask has %d entries; there are %d envs", len(r.Mask), len(b.games))
	}
	if slices.Contains(r.Mask, false) {
		if b.Ready() != nil {
			return errors.New("mask leaves out some envs, but the first reset must cover them all")
		}
		if len(r.Params) > 0 {
			return errors.New("mask leaves out some envs, but params can only change for all at once")
		}
	}
	if len(r.Params) > 0 {
		if err := b.reconfigure(r.Params); err != nil {
			return err
		}
	}
	b.pool.Run(func(_, env int) {
		if r.Mask != nil && !r.Mask[env] {
			return
		}
		g := &b.games[env]
		if r.Seeds != nil && r.Seeds[env] != nil {
			g.root, g.episodes = *r.Seeds[env], 0
			b.begin(g, g.root)
		} else {
			b.beginNext(g)
		}
	})
	return b.Observe(frame)
}

func (b *Batch) reconfigure(changes envs.Params) error {
	setup, err := b.setup.With(changes)
	if err != nil {
		return err
	}
	if err := b.fits(setup); err != nil {
		return fmt.Errorf("params cannot change like this in a reset: %w", err)
	}
	others, games, err := b.stage(setup)
	if err != nil {
		return err
	}
	for i := range games {
		games[i].root, games[i].episodes = b.games[i].root, b.games[i].episodes
	}
	b.adopt(setup, others, games)
	b.releaseSpare()
	return nil
}

func (b *Batch) beginNext(g *game) {
	g.episodes++
	b.begin(g, TrainingSeed(g.root, g.episodes))
}

func (b *Batch) begin(g *game, seed uint64) {
	g.Reset(seed)
	g.begun, g.reported, g.steps = true, false, 0
	clear(g.returns)
	for _, p := range b.adviserSets {
		p.forget(g.index)
	}
	b.runToCaller(g)
}

// runToCaller ticks until one of the caller's slots has to act.
func (b *Batch) runToCaller(g *game) {
	for {
		for p := range b.played {
			if len(g.Acting(b.played[p].Role)) > 0 {
				return
			}
		}
		if g.Tick() {
			return
		}
	}
}
