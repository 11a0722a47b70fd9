package vector

import (
	"slices"

	"hamelin/envs"
	"hamelin/internal/aligned"
)

// Observe writes a frame that shows the envs as they stand, with no rewards and
// no ends. It changes nothing.
func (b *Batch) Observe(frame *Frame) error {
	if err := b.Ready(); err != nil {
		return err
	}
	b.frame, b.finished = frame, 0
	frame.Episodes = frame.Episodes[:0]
	b.clearResults(0, len(b.games))
	for env := range b.games {
		b.games[env].dropResults()
		if b.games[env].reported {
			b.finished++
		}
	}
	return b.observeAll()
}

func (b *Batch) observeAll() error {
	if b.config.Packed {
		if err := b.packRows(); err != nil {
			return b.abandon(err)
		}
	}
	b.pool.Repeat(&b.observeJob)
	return nil
}

// packRows lays out the frame for the agents that there now are.
func (b *Batch) packRows() error {
	for i := range b.played {
		p := &b.played[i]
		for env := range b.games {
			g := &b.games[env]
			p.firstRow[env+1] = p.firstRow[env] + int32(len(b.acting(g, p)))
			if p.sparse {
				p.firstResult[env+1] = p.firstResult[env] + int32(len(g.results[i].Reward))
			}
		}
		if err := b.growCapacity(p); err != nil {
			return err
		}
	}
	b.frame.grow(b.frameBytes)
	b.layOut(b.frame, b.setup.Spec, false)
	for i := range b.played {
		copy(b.frame.Roles[i].FirstResult, b.played[i].firstResult)
	}
	return nil
}

func (b *Batch) observeChunk(worker, from, to int) {
	for _, env := range b.order.envs[from:to] {
		b.observe(&b.games[env], &b.scratch[worker])
	}
}

// observe fills in an env's part of a frame whose results have been cleared.
func (b *Batch) observe(g *game, s *scratch) {
	env := g.index
	for i := range b.played {
		p, r := &b.played[i], &b.frame.Roles[i]
		view, h, slots := &g.callerViews[i], g.holdsOf(p.Role), b.acting(g, p)
		if p.sparse {
			g.results[i].copyTo(r, p.firstResult[env])
			g.results[i].inUse = slotsInUse(g.Env.Agents(p.Role))
		} else {
			active := row(r.Active, env, p.Slots)
			for _, slot := range slots {
				active[slot] = true
			}
		}
		if b.config.Packed {
			from, to := int(p.firstRow[env]), int(p.firstRow[env+1])
			for k, slot := range slots {
				r.Env[from+k], r.Slot[from+k] = int32(env), slot
			}
			obs, mask := r.Obs[from*p.rowBytes:to*p.rowBytes], r.Mask[from*p.maskSize:to*p.maskSize]
			if h != nil && len(slots) > 0 {
				h.Observe(obs, mask)
			} else {
				observeRows(view, obs, mask)
			}
			continue
		}
		if g.reported {
			slots = g.Env.Agents(p.Role)
		}
		obs, mask := row(r.Obs, env, p.Slots*p.rowBytes), row(r.Mask, env, p.Slots*p.maskSize)
		switch {
		case len(slots) == p.Slots && inOrder(slots):
			observeRows(view, obs, mask)
		case h != nil && !g.reported:
			observeDue(h, p, slots, row(r.Active, env, p.Slots), obs, mask)
		default:
			observeSlots(view, p, slots, obs, mask, s)
		}
	}
	if b.config.State {
		b.writeState(g, row(b.frame.State, env, len(b.frame.State)/len(b.games)), s)
	}
	if b.config.EpisodeInfo {
		b.frame.Seed[env], b.frame.Length[env], b.frame.Score[env] = g.seed, int64(g.steps), b.outcome(g).Score
	}
}

// observeRows has the view write one row for each of its agents, if any is wanted.
func observeRows(view *BoundView, obs envs.Observations, mask []bool) {
	if len(obs) > 0 {
		view.Observe(obs, mask)
	}
}

// observeDue fills all slots, where only some agents are due.
func observeDue(h *holds, p *Played, due []int32, active []bool, obs envs.Observations, mask []bool) {
	for slot := range active {
		if !active[slot] {
			clear(row(obs, slot, p.rowBytes))
			copy(row(mask, slot, p.maskSize), p.emptyMask)
		}
	}
	for k, slot := range due {
		h.observeDue(k, int(slot), obs, mask)
	}
}

// observeSlots fills as many slots as obs has rows. Slots is either all of the role's
// agents or empty, and mask may be nil.
func observeSlots(view *BoundView, p *Played, slots []int32, obs envs.Observations, mask []bool, s *scratch) {
	n, width, written := len(slots), len(obs)/p.rowBytes, 0
	fits := n <= width && len(mask) == width*p.maskSize
	direct := fits && inOrder(slots)
	if fits && !direct && view.single != nil && slices.IsSorted(slots) && int(slots[n-1]) < width {
		observeSingly(view, p, slots, obs, mask)
		return
	}
	if direct {
		observeRows(view, obs[:n*p.rowBytes], mask[:n*p.maskSize])
		written = n
	}
	clear(obs[written*p.rowBytes:])
	for at := written * p.maskSize; at < len(mask); at += p.maskSize {
		copy(mask[at:], p.emptyMask)
	}
	if direct {
		return
	}
	s.obs, s.mask = resized(s.obs, (n*p.rowBytes+7)/8), resized(s.mask, n*p.maskSize)
	rows := aligned.Raw(s.obs)[:n*p.rowBytes]
	observeRows(view, rows, s.mask)
	for i, slot := range slots {
		if int(slot) >= width {
			continue
		}
		copy(row(obs, int(slot), p.rowBytes), row(rows, i, p.rowBytes))
		if mask != nil {
			copy(row(mask, int(slot), p.maskSize), row(s.mask, i, p.maskSize))
		}
	}
}

// observeSingly has each agent written straight into its slot, which spares a copy. The slots rise.
func observeSingly(view *BoundView, p *Played, slots []int32, obs envs.Observations, mask []bool) {
	agent := 0
	for slot := range len(obs) / p.rowBytes {
		slotObs, slotMask := row(obs, slot, p.rowBytes), row(mask, slot, p.maskSize)
		if agent < len(slots) && int(slots[agent]) == slot {
			view.single.ObserveAgent(agent, slotObs, slotMask)
			agent++
		} else {
			clear(slotObs)
			copy(slotMask, p.emptyMask)
		}
	}
}
