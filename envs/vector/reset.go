package vector

import (
	"cmp"
	"fmt"
	"slices"

	"hamelin/envs"
)

// Restart says how to reset a batch. The zero value gives every env the next
// episode of its stream of seeds.
type Restart struct {
	// Seed, if not nil, starts a new stream in each env. Env 0 plays the seed itself
	// first. No two envs share a stream, and neither do two seeds.
	Seed *uint64
	// Seeds, if not nil, has an entry for each env. Any but nil is that env's next
	// episode and, unless Seed is set, starts a new stream.
	Seeds []*uint64
	// Mask, if not nil, picks the envs to reset. The others are observed again.
	Mask []bool
	// Params changes parameters in the envs that are reset, and Changes in those that each
	// names. See SetParams.
	Params  envs.Params
	Changes []Change
}

// Reset starts new episodes and writes the frame. An error changes nothing, unless
// Ready then reports it too.
func (b *Batch) Reset(r Restart, frame *Frame) error {
	if r.Seeds != nil && len(r.Seeds) != len(b.games) {
		return fmt.Errorf("seeds has %d entries; there are %d envs", len(r.Seeds), len(b.games))
	}
	if r.Mask != nil && len(r.Mask) != len(b.games) {
		return fmt.Errorf("mask has %d entries; there are %d envs", len(r.Mask), len(b.games))
	}
	if slices.Contains(r.Mask, false) {
		if err := b.Ready(); err != nil {
			return fmt.Errorf("mask leaves out some envs, but this reset must cover them all: %w", err)
		}
	}
	if err := b.changeParams(&r); err != nil {
		return err
	}
	b.pool.Run(func(_, env int) {
		if r.Mask == nil || r.Mask[env] {
			g := &b.games[env]
			b.begin(g, r.nextSeed(g))
		}
	})
	if b.interrupted() {
		return b.abandon(ErrInterrupted)
	}
	b.notReady = nil
	if len(b.distributions) > 1 && r.Mask == nil {
		b.releaseSpare()
	}
	b.reorder(len(b.games))
	return b.Observe(frame)
}

// nextSeed moves an env's stream on or starts a new one, and picks the episode.
func (r *Restart) nextSeed(g *game) uint64 {
	var own *uint64
	if r.Seeds != nil {
		own = r.Seeds[g.index]
	}
	switch {
	case r.Seed != nil:
		g.stream, g.episodes = envSeed(*r.Seed, g.index), 0
	case own != nil:
		g.stream, g.episodes = *own, 0
	default:
		return g.nextInStream()
	}
	return *cmp.Or(own, &g.stream)
}

func (g *game) nextInStream() uint64 {
	g.episodes++
	return TrainingSeed(g.stream, g.episodes)
}

func (b *Batch) changeParams(r *Restart) error {
	changes := r.Changes
	if len(r.Params) > 0 {
		picked, _ := b.Picked(r.Mask) // Reset has checked the mask.
		changes = slices.Concat([]Change{{picked, r.Params}}, changes)
	}
	if len(changes) == 0 {
		return nil
	}
	return b.SetParams(changes...)
}

func (b *Batch) beginNext(g *game) { b.begin(g, g.nextInStream()) }

func (b *Batch) begin(g *game, seed uint64) {
	if b.interrupted() {
		return
	}
	seed = b.config.Split.Seed(seed)
	b.switchTo(g, b.draw(g, seed))
	g.Reset(seed)
	g.reported, g.steps = false, 0
	clear(g.returns)
	for _, p := range b.adviserSets {
		p.forget(g.index)
	}
	b.runToCaller(g)
	g.startedOutgrown = b.outgrown(g) != ""
}

// runToCaller ticks until it is the turn of one of the caller's roles. A role whose
// agents have all died keeps its turns, so that its rewards come when they would have.
func (b *Batch) runToCaller(g *game) {
	for {
		for i := range b.played {
			p := &b.played[i]
			if g.due(p.Role) && (!p.OpenRoster || len(g.Env.Agents(p.Role)) > 0) {
				return
			}
		}
		if g.Tick() {
			return
		}
	}
}
