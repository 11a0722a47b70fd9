package vector

import (
	"fmt"

	"hamelin/envs"
)

// sparseResults holds one env's results for a sparse role, from the step until
// their place in the frame is known.
type sparseResults struct {
	envs.Rewards
	// inUse is the slots in use when the env was last observed. An agent that has
	// left since is paid among them.
	inUse int
}

// reset makes zeroed results for the first slots.
func (r *sparseResults) reset(slots int, refusals bool) {
	r.Reward, r.Done = zeroed(r.Reward, slots), zeroed(r.Done, slots)
	if refusals {
		r.Refusal = zeroed(r.Refusal, slots)
	}
}

func zeroed[T any](s []T, n int) []T {
	s = resized(s, n)
	clear(s)
	return s
}

func (g *game) dropResults() {
	for i := range g.results {
		g.results[i].reset(0, true)
	}
}

func (r *sparseResults) copyTo(frame *RoleFrame, first int32) {
	copy(frame.Reward[first:], r.Reward)
	copy(frame.SlotDone[first:], r.Done)
	if len(r.Refusal) > 0 {
		copy(frame.Refusal[first:], r.Refusal)
	}
}

// growCapacity doubles the room of a sparse role that needs more.
func (b *Batch) growCapacity(p *Played) error {
	n, old := len(b.games), p.Capacity
	needed := int(max(p.firstRow[n], p.firstResult[n]))
	if needed <= old {
		return nil
	}
	p.Capacity = min(max(needed, 2*old), n*p.Slots)
	needs := b.needs(b.distributions, b.adviserSets)
	if err := b.reserve(needs); err != nil {
		p.Capacity = old
		return fmt.Errorf("no room for %d agents of role %s: %w", needed, p.Name, err)
	}
	b.frameBytes = needs.FrameBytes
	return nil
}
