package vector

import (
	"fmt"
	"math"
	"slices"

	"hamelin/envs"
)

// ActionRows is the number of rows of actions that a played role's next step takes.
func (b *Batch) ActionRows(played int) int {
	p := &b.played[played]
	if b.config.Packed {
		return int(p.firstRow[len(b.games)])
	}
	return len(b.games) * p.Slots
}

// Step takes actions for each played role, in rows that match the last frame's
// observations, and writes the next frame. Rows of slots that do not act are
// ignored. An error changes nothing, unless Ready then reports it too.
func (b *Batch) Step(actions [][]float64, frame *Frame) error {
	if err := b.checkStep(actions); err != nil {
		return err
	}
	b.actions, b.frame = actions, frame
	if b.order.shuffled {
		b.pool.Repeat(&b.clearJob)
	}
	b.pool.Repeat(&b.stepJob)
	if b.interrupted() {
		return b.abandon(ErrInterrupted)
	}
	if b.config.Packed {
		if err := b.observeAll(); err != nil {
			return err
		}
	}
	frame.Episodes = frame.Episodes[:0]
	for env, terminated := range frame.Terminated {
		if terminated || frame.Truncated[env] {
			frame.Episodes = append(frame.Episodes, &b.games[env].last)
		}
	}
	b.finished = len(frame.Episodes)
	b.reorder(b.finished)
	return nil
}

func (b *Batch) checkStep(actions [][]float64) error {
	if err := b.Ready(); err != nil {
		return err
	}
	if b.config.Autoreset == Disabled && b.finished > 0 {
		env := slices.IndexFunc(b.games, func(g game) bool { return g.reported })
		return fmt.Errorf("the episode of env %d has ended and %w; reset it before the next step", env, ErrEpisodeEnded)
	}
	if len(actions) != len(b.played) {
		return fmt.Errorf("%w: they are for %d roles; the caller plays %d", ErrBadActions, len(actions), len(b.played))
	}
	for i := range b.played {
		if err := b.checkActions(&b.played[i], actions[i], b.ActionRows(i)); err != nil {
			return err
		}
	}
	return nil
}

// checkActions looks at the envs only when it meets a bad value, since they lie
// in the workers' caches.
func (b *Batch) checkActions(p *Played, actions []float64, rows int) error {
	parts := len(p.Action.Parts)
	if len(actions) != rows*parts {
		return fmt.Errorf("%w: role %s has %d values; expected %d rows of %d", ErrBadActions, p.Name, len(actions), rows, parts)
	}
	if p.Action.ContainsAll(actions) {
		return nil
	}
	for env := range b.games {
		for i, slot := range b.acting(&b.games[env], p) {
			if err := p.Action.Check(row(actions, b.rowOf(p, env, i, slot), parts)); err != nil {
				return fmt.Errorf("%w: role %s, env %d, slot %d: %w", ErrBadActions, p.Name, env, slot, err)
			}
		}
	}
	return nil
}

// acting lists a played role's slots that act on the next step.
func (b *Batch) acting(g *game, p *Played) []int32 {
	if g.reported || g.startedOutgrown {
		return nil
	}
	if h := g.holdsOf(p.Role); h != nil {
		return h.Due()
	}
	return g.Acting(p.Role)
}

// rowOf finds the caller's row for the i-th acting agent of an env.
func (b *Batch) rowOf(p *Played, env, i int, slot int32) int {
	if b.config.Packed {
		return int(p.firstRow[env]) + i
	}
	return env*p.Slots + int(slot)
}

// stepChunk takes each env through the whole step while it is in the cache.
func (b *Batch) stepChunk(worker, from, to int) {
	s := &b.scratch[worker]
	if !b.order.shuffled {
		b.clearResults(from, to)
	}
	chunk := b.order.envs[from:to]
	for i, env := range chunk {
		g := &b.games[env]
		switch {
		case !g.reported:
			b.advance(g, s)
		case b.config.Autoreset == Wait:
			g.dropResults()
		default:
			g.dropResults()
			b.beginNext(g)
		}
		if i+1 < len(chunk) {
			b.games[chunk[i+1]].prefetch()
		}
		if !b.config.Packed {
			b.observe(g, s)
		}
	}
}

func (b *Batch) clearResults(from, to int) {
	clear(b.frame.Terminated[from:to])
	clear(b.frame.Truncated[from:to])
	if b.frame.Ticks != nil {
		clear(b.frame.Ticks[from:to])
	}
	for i := range b.played {
		if b.played[i].sparse {
			continue
		}
		r, slots := &b.frame.Roles[i], b.played[i].Slots
		clear(r.Active[from*slots : to*slots])
		clear(r.Reward[from*slots : to*slots])
		clear(r.SlotDone[from*slots : to*slots])
		if r.Refusal != nil {
			clear(r.Refusal[from*slots : to*slots])
		}
	}
}

func (b *Batch) advance(g *game, s *scratch) {
	before := g.ticks
	if !g.startedOutgrown {
		b.act(g, s)
		g.tickTimes(b.hold(g.Setup))
		b.runToCaller(g)
	}
	if b.frame.Ticks != nil {
		b.frame.Ticks[g.index] = int32(g.ticks - before)
	}
	g.steps++
	reason := b.cutShort(g)
	s.rewards.Last = g.ended || reason != ""
	b.collect(g, &s.rewards)
	if s.rewards.Last {
		b.finish(g, reason, s)
	}
}

func (b *Batch) act(g *game, s *scratch) {
	for i := range b.played {
		p := &b.played[i]
		slots := b.acting(g, p)
		if len(slots) == 0 {
			continue
		}
		actions := b.actionsOf(g, i, slots, s)
		if h := g.holdsOf(p.Role); h != nil {
			g.Act(p.Role, h.begin(actions, &s.native))
		} else {
			g.Act(p.Role, g.callerViews[i].Decode(actions, &s.native))
		}
	}
}

// actionsOf returns the caller's actions for an env's acting slots, end to end.
func (b *Batch) actionsOf(g *game, played int, slots []int32, s *scratch) []float64 {
	p := &b.played[played]
	parts := len(p.Action.Parts)
	if b.config.Packed || inOrder(slots) {
		return b.actions[played][b.rowOf(p, g.index, 0, 0)*parts:][:len(slots)*parts]
	}
	s.actions = s.actions[:0]
	for k, slot := range slots {
		s.actions = append(s.actions, row(b.actions[played], b.rowOf(p, g.index, k, slot), parts)...)
	}
	return s.actions
}

func (b *Batch) collect(g *game, rewards *envs.Rewards) {
	for i := range b.played {
		p, r := &b.played[i], &b.frame.Roles[i]
		if p.sparse {
			results := &g.results[i]
			slots := max(results.inUse, slotsInUse(g.Env.Agents(p.Role)))
			results.reset(min(slots, p.Slots), len(b.setup.Spec.Refusals) > 0)
			rewards.Reward, rewards.Done, rewards.Refusal = results.Reward, results.Done, results.Refusal
		} else {
			from, to := g.index*p.Slots, (g.index+1)*p.Slots
			if !p.OpenRoster {
				to = from + g.Setup.Spec.Roles[p.Role].Slots // The team may be smaller than the slots.
			}
			rewards.Reward, rewards.Done = r.Reward[from:to], r.SlotDone[from:to]
			if r.Refusal != nil {
				rewards.Refusal = r.Refusal[from:to]
			}
		}
		g.Env.CollectRewards(p.Role, rewards)
		if h := g.holdsOf(p.Role); h != nil {
			h.accrue(rewards)
		}
		total := g.returns[i]
		for _, reward := range rewards.Reward {
			total += float64(reward)
		}
		g.returns[i] = total
	}
}

// cutShort gives the reason, if any, why an episode cannot go on in this batch.
func (b *Batch) cutShort(g *game) string {
	// A restored episode can be past the bound already.
	reason := b.outgrown(g)
	if reason == "" && b.config.MaxSteps > 0 && g.steps >= b.config.MaxSteps {
		return "the episode reached max_steps"
	}
	return reason
}

// outcome scores the episode as if it stopped now. A cut for want of slots says
// nothing about how the game would have gone, so it gives no score.
func (b *Batch) outcome(g *game) envs.Outcome {
	outcome := g.Env.Outcome()
	if !g.ended && b.outgrown(g) != "" {
		outcome.Score = math.NaN()
	}
	return outcome
}

// finish reports the end of an episode and, with SameStep, starts the next.
func (b *Batch) finish(g *game, reason string, s *scratch) {
	e := &g.last
	e.Outcome, e.Env, e.Seed, e.Steps, e.Reason = b.outcome(g), g.index, g.seed, g.steps, ""
	e.Variant, e.Returns = g.variant, append(e.Returns[:0], g.returns...)
	if !g.ended {
		e.Truncated, e.Reason = true, reason
		if g.Observer != nil {
			g.Observer.Stopped()
		}
	}
	b.frame.Terminated[g.index], b.frame.Truncated[g.index] = e.Terminated, e.Truncated
	g.reported = true
	if b.config.Autoreset == SameStep {
		b.observeFinal(g, s)
		b.beginNext(g)
	}
}

// observeFinal keeps the end of an episode, which the next is about to replace.
func (b *Batch) observeFinal(g *game, s *scratch) {
	e := &g.last
	e.FinalObs, e.FinalMask = resized(e.FinalObs, len(b.played)), resized(e.FinalMask, len(b.played))
	for i := range b.played {
		p := &b.played[i]
		agents, width := g.Env.Agents(p.Role), p.Slots
		if b.config.EpisodeInfo && p.Action.Masked {
			e.FinalMask[i] = resized(e.FinalMask[i], width*p.maskSize)
		} else if p.sparse {
			width = min(width, slotsInUse(agents))
		}
		e.FinalObs[i] = resized(e.FinalObs[i], width*p.rowBytes)
		observeSlots(&g.callerViews[i], p, agents, e.FinalObs[i], e.FinalMask[i], s)
	}
	if b.config.State {
		e.FinalState = resized(e.FinalState, b.setup.Spec.State.Size())
		b.writeState(g, e.FinalState, s)
	}
}

// inOrder reports whether row i belongs to slot i.
func inOrder(slots []int32) bool {
	for i, slot := range slots {
		if int(slot) != i {
			return false
		}
	}
	return true
}
