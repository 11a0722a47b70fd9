package vector

import (
	"fmt"
	"slices"

	"hamelin/envs"
)

// Change gives some envs new values for some parameters, of which any may be an envs.List.
type Change struct {
	// Envs is nil for all of them.
	Envs   []int
	Params envs.Params
}

// Picked lists the envs that a mask picks, for a Change. A nil mask picks all.
func (b *Batch) Picked(mask []bool) ([]int, error) {
	if mask != nil && len(mask) != len(b.games) {
		return nil, fmt.Errorf("mask has %d entries; there are %d envs", len(mask), len(b.games))
	}
	picked := make([]int, 0, len(b.games))
	for env := range b.games {
		if mask == nil || mask[env] {
			picked = append(picked, env)
		}
	}
	return picked, nil
}

// Grid is that from which an env draws its next episode.
func (b *Batch) Grid(env int) *envs.ParamGrid { return b.games[env].next.grid }

// Variant is that of the episode which an env is playing.
func (b *Batch) Variant(env int) *Variant { return b.games[env].variant }

// SetParams makes the changes in order. Each env takes them up at its next episode.
// They must fit the batch's arrays, and an error changes nothing.
func (b *Batch) SetParams(changes ...Change) error {
	defer b.releaseSpare()
	next := make([]*distribution, len(b.games))
	for env := range next {
		next[env] = b.games[env].next
	}
	b.distributions = inUse(b.games)
	known, progress := b.knownDistributions(), b.config.progress(b.reserved, b.distributions)
	for _, change := range changes {
		if change.Envs == nil {
			change.Envs, _ = b.Picked(nil)
		}
		users := map[*distribution]int{}
		for _, env := range change.Envs {
			if env < 0 || env >= len(next) {
				return fmt.Errorf("a change names env %d; allowed: 0 to %d", env, len(next)-1)
			}
			users[next[env]]++
		}
		changed := map[*distribution]*distribution{}
		for _, env := range change.Envs {
			old := next[env]
			if changed[old] == nil {
				d, err := b.changed(old, change.Params, users[old], known, progress)
				if err != nil {
					return err
				}
				changed[old], known[d.key] = d, d
			}
			next[env] = changed[old]
		}
	}
	games := slices.Clone(b.games)
	for env := range games {
		games[env].next = next[env]
	}
	if err := b.reserve(b.needs(inUse(games), b.adviserSets)); err != nil {
		return err
	}
	b.games = games
	for _, set := range b.adviserSets {
		set.complete = false
	}
	return nil
}

// changed finds or opens a distribution with some parameters changed.
func (b *Batch) changed(old *distribution, changes envs.Params, users int, known knownDistributions, progress envs.Progress) (*distribution, error) {
	params, err := old.grid.Changed(changes)
	if err != nil {
		return nil, err
	}
	if d := known.find(params); d != nil {
		return d, d.grid.CheckUsed(changes)
	}
	grid, err := old.grid.With(changes, progress)
	if err != nil {
		return nil, err
	}
	return b.newDistribution(grid, users)
}
