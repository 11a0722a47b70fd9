package vector

import (
	"fmt"

	"hamelin/envs"
)

// Needs is what a batch will cost.
type Needs struct {
	EnvBytes, FrameBytes int
	// Ticks is the work of one step: the envs times the ticks that an action is held.
	Ticks int
}

// needs is the cost of the batch with these distributions and these advisers, if every
// env draws the largest variant.
func (b *Batch) needs(distributions []*distribution, adviserSets []*adviserSet) Needs {
	var setups setupMeter
	n, largest, hold, spares, bytes := b.config.Envs, 0, 0, 0, 0
	for _, d := range distributions {
		setups.add(d.grid.Setups...)
		for i := range d.variants {
			v := &d.variants[i]
			largest, hold = max(largest, v.bytes), max(hold, b.hold(v.Setup))
			spares, bytes = spares+len(v.spare)*v.spares, bytes+len(v.spare)*v.spares*v.bytes
		}
	}
	for _, set := range adviserSets {
		bytes += max((n+spares)*set.envBytes, set.restoredBytes)
	}
	return Needs{bytes + setups.bytes + n*largest, b.measureFrame(b.setup.Spec), n * hold}
}

func (b *Batch) instanceBytes(setup *envs.Setup, others []*envs.RolePolicy) int {
	const gameBytes = 512 // a game and its Match
	bytes := setup.Spec.EnvBytes + envs.PolicyBytes(others) + gameBytes
	for _, p := range b.played {
		bytes += setup.Views[p.Role].Bytes
	}
	return bytes
}

// setupMeter adds up the memory of setups, and counts what they share once.
type setupMeter struct {
	bytes  int
	shared map[any]bool
}

func (m *setupMeter) add(setups ...*envs.Setup) {
	const setupBytes = 8 << 10
	if m.shared == nil {
		m.shared = map[any]bool{}
	}
	for _, setup := range setups {
		viewBytes := 0
		for _, view := range setup.Views {
			viewBytes = max(viewBytes, view.SharedBytes)
		}
		m.bytes += setupBytes + viewBytes
		if spec := setup.Spec; !m.shared[spec.Shared] {
			m.shared[spec.Shared] = true
			m.bytes += spec.SharedBytes
		}
	}
}

// GridBytes is about the memory of a grid itself, without any envs.
func GridBytes(grid *envs.ParamGrid) int {
	var setups setupMeter
	setups.add(grid.Setups...)
	return setups.bytes
}

// Progress follows the opening of a batch's grid. It stops that if the batch is
// interrupted, or as soon as Admit refuses the setups so far.
func (c *Config) Progress() envs.Progress { return c.progress(Needs{}, nil) }

// progress is for setups that come on top of what a batch holds.
func (c *Config) progress(held Needs, distributions []*distribution) envs.Progress {
	var setups setupMeter
	for _, d := range distributions {
		setups.add(d.grid.Setups...)
	}
	setups.bytes = 0
	return func(setup *envs.Setup) error {
		if c.Interrupted != nil && c.Interrupted() {
			return ErrInterrupted
		}
		if c.Admit == nil {
			return nil
		}
		setups.add(setup)
		return c.Admit(Needs{held.EnvBytes + setups.bytes, held.FrameBytes, held.Ticks})
	}
}

// reserve asks for room for a change. The batch keeps the room that it has, in
// case the change fails.
func (b *Batch) reserve(needs Needs) error {
	if b.config.Admit == nil {
		return nil
	}
	needs = Needs{max(needs.EnvBytes, b.reserved.EnvBytes), max(needs.FrameBytes, b.reserved.FrameBytes), max(needs.Ticks, b.reserved.Ticks)}
	err := b.config.Admit(needs)
	if err == nil {
		b.reserved = needs
	}
	return err
}

// withRosterAdvice adds to a refusal of memory how to spend less on empty slots.
func (b *Batch) withRosterAdvice(refusal error) error {
	for _, p := range b.played {
		if p.OpenRoster && !b.config.Packed {
			return fmt.Errorf("%w; role %s has %d slots in each env: packed=True keeps only the living agents, and a smaller %s= cuts the episodes that outgrow it",
				refusal, p.Name, p.Slots, envs.SlotsParam)
		}
	}
	return refusal
}

// releaseSpare gives back the room that the batch does not need as it stands.
func (b *Batch) releaseSpare() {
	b.reserved, b.distributions = Needs{}, inUse(b.games)
	_ = b.reserve(b.needs(b.distributions, b.adviserSets)) // no more than was granted
}
