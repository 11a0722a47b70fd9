package chemotaxis

import (
	"slices"

	game "hamelin/envs/chemotaxis"
)

// buildOptions say how hard to look for each drop.
type buildOptions struct {
	// draws is the number of cues tried for a mistake.
	draws int
	// horizon is the number of turns over which they are compared.
	horizon int
	// retries is how often the same stretch may be erased and built again.
	retries int
	// tolerated is the number of mistakes that may be left, at the cost of an agent each.
	tolerated int
}

// buildResult is how far a schedule got.
type buildResult struct {
	// share of the game that is free of mistakes; 1 if all of it is.
	share float64
	// cutOn is the turn that it had reached if the allowance ran out, and otherwise 0.
	cutOn int
	// fixed holds the walkers whose mistakes cost a drop.
	fixed []walker
	// stuck holds those that no drop could help.
	stuck []walker
}

// build completes a draft, fixing the first mistake until none is left.
// length is the number of steps that a walker takes.
func (t *timeline) build(g guide, draft schedule, length int, options buildOptions) (result buildResult) {
	t.restart(g, draft)
	options.horizon = min(options.horizon, len(t.frames)/2)
	lastFixes := map[game.Cell]cue{}
	frontier, retries, settled, began := 0, 0, t.now, t.spent
	for turn := t.now; ; {
		f := t.frame(turn)
		if len(f.before) == 0 && turn > t.lastBirth {
			result.share = 1
			return result
		}
		i := slices.IndexFunc(f.after, func(w walker) bool { return w.wrong })
		if i < 0 {
			turn++
			continue
		}
		w := f.before[i]
		result.share = min(float64(turn-t.now)/float64(max(t.lastBirth-t.now, 0)+length+1), 0.999)
		if t.schedule.cost >= t.budget || t.overspent(draft.cost, result.share) {
			return result
		}
		if t.exhausted() {
			result.cutOn = turn
			return result
		}
		effort := options
		// One schedule may take about a third of the allowance.
		if float64(t.spent-began) > (result.share+0.05)*float64(t.allowance)/3 {
			effort.draws, effort.horizon = min(options.draws, 3), options.horizon/2
		}
		if c, ok := t.findFix(w, turn, effort, lastFixes); ok {
			t.change(c.turn, game.DropOf(c.colour, c.cell))
			result.fixed = append(result.fixed, w)
			turn = max(c.turn, settled)
			continue
		}
		if turn > frontier {
			frontier, retries = turn+10, 0
		}
		retries++
		if retries > options.retries {
			result.stuck = append(result.stuck, w)
			if turn > t.lastBirth || len(result.stuck) > min(options.tolerated, 2+int(2*result.share*float64(options.tolerated))) {
				return result
			}
			t.abandon(turn)
			turn++
			settled, retries = turn, 0
			continue
		}
		clear(lastFixes)
		back := max(turn-8*retries, t.earliest(), settled)
		for erased := back; erased <= turn; erased++ {
			t.change(erased, game.Drop{})
		}
		// With the turns free again, this mistake is fixed before the others.
		if c := g.propose(w, turn, lastResort); c.turn >= back && retries%2 == 1 {
			t.change(c.turn, game.DropOf(c.colour, c.cell))
		}
		turn = back
	}
}

// overspent reports whether the budget is sure to run out at this rate.
func (t *timeline) overspent(drafted int, share float64) bool {
	return float64(t.schedule.cost-drafted-20) > float64(t.budget-drafted)*(float64(1.2*share)+0.02)
}

// findFix looks for the cue that fixes a walker's mistake and leaves the fewest
// others. What helped last time on the same cell is tried first, and often does.
func (t *timeline) findFix(w walker, turn int, options buildOptions, lastFixes map[game.Cell]cue) (found cue, ok bool) {
	// So many more cues are drawn if none has worked.
	const extraDraws = 12
	t.frame(turn + options.horizon)
	best, draws := rejected, options.draws
	var tried []cue
	try := func(c cue) {
		c.turn = min(max(c.turn, t.earliest()), turn)
		for c.turn >= t.earliest() && !t.schedule.free(c.turn) {
			c.turn--
		}
		if c.turn < t.earliest() || !t.board.Open(c.cell) || slices.Contains(tried, c) {
			return
		}
		tried = append(tried, c)
		if score := t.evaluate(c, turn, options.horizon, best); score < best {
			found, best = c, score
		}
	}
	if old, known := lastFixes[w.cell]; known {
		try(cue{turn + old.turn, old.cell, old.colour})
		if best < rejected {
			draws /= 4
		}
	}
	for attempt := 0; best > 0 && (attempt < draws || best == rejected && attempt < options.draws+extraDraws); attempt++ {
		if best < rejected && attempt >= draws/2 {
			try(t.jitter(found, turn-found.turn))
		} else {
			try(t.guide.propose(w, turn, attempt))
		}
	}
	if best < rejected {
		lastFixes[w.cell] = cue{found.turn - turn, found.cell, found.colour}
	}
	return found, best < rejected
}

// jitter moves a cue a little in space, or in time in proportion to its lead.
func (p *planner) jitter(c cue, lead int) cue {
	steps := p.random.IntN(4)
	if steps == 0 || p.random.IntN(2) == 0 {
		reach := 2 + lead/3
		c.turn += p.random.IntN(2*reach+1) - reach
	}
	c.cell = p.randomWalk(c.cell, steps)
	return c
}

// randomWalk takes random steps from an open cell.
func (p *planner) randomWalk(from game.Cell, steps int) game.Cell {
	for steps > 0 {
		if m := game.Directions[p.random.IntN(4)]; p.board.Exits(from).Has(m) {
			from = p.board.Next(from, m)
			steps--
		}
	}
	return from
}
