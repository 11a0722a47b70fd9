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

// needs is the cost of the batch with this setup, these policies and these advisers.
func (b *Batch) needs(setup *envs.Setup, others []*envs.RolePolicy, adviserSets []*adviserSet) Needs {
	const gameBytes = 512 // a game and its Match
	n, spec := b.config.Envs, setup.Spec
	bytes := n * (spec.EnvBytes + envs.PolicyBytes(others) + gameBytes)
	for _, p := range b.played {
		bytes += n * setup.Views[p.Role].Bytes
	}
	for _, p := range adviserSets {
		bytes += max(n*envs.PolicyBytes(p.policies), p.restoredBytes)
	}
	return Needs{bytes, b.measureFrame(spec), n * b.hold(setup)}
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
	b.reserved = Needs{}
	_ = b.reserve(b.needs(b.setup, b.others, b.adviserSets)) // no more than was granted
}
