package chemotaxis

import (
	"slices"

	game "hamelin/envs/chemotaxis"
)

// tryEdit changes the best schedule at random, and keeps the result if it is no
// worse. On the smallest budgets this finds what no planned route does.
func (p *planner) tryEdit() {
	cues := p.best.schedule.cues(p.now)
	if len(cues) <= 2 && p.random.IntN(2) == 0 {
		cues = nil
	}
	switch kind := p.random.IntN(8); {
	case len(cues) == 0 || kind < 3:
		if len(cues) > 0 && len(cues) >= p.budget {
			i := p.random.IntN(len(cues))
			cues = slices.Delete(cues, i, i+1)
		}
		cues = append(cues, p.anyCue())
	case kind == 3:
		cues[p.random.IntN(len(cues))].colour = game.Colours[p.random.IntN(len(game.Colours))]
	default:
		c := &cues[p.random.IntN(len(cues))]
		*c = p.jitter(*c, p.random.IntN(60))
	}
	p.consider(plan{schedule: scheduleOf(p.now, cues)})
}

const beaconDrops, beaconInterval = 20, 100

// beacon is the schedule to beat: blue on the target now and then, which draws the
// agents that come near.
func beacon(known game.ControllerKnowledge) schedule {
	s := schedule{first: known.Turn()}
	for i := range min(known.BudgetLeft(), beaconDrops) {
		s.add(cue{s.first + i*beaconInterval, known.Board().Target(), game.Blue})
	}
	return s
}

// anyCue draws a drop near the start, near the target, or where an agent passed
// in the best simulation.
func (p *planner) anyCue() cue {
	colour := game.Colours[p.random.IntN(len(game.Colours))]
	switch kind := p.random.IntN(6); {
	case kind == 0:
		return cue{p.now + p.random.IntN(2)*p.random.IntN(p.needed*p.period), p.randomWalk(p.board.Start(), p.random.IntN(12)), colour}
	case kind == 2 && p.random.IntN(2) == 0:
		return cue{p.now, p.randomWalk(p.board.Start(), p.random.IntN(4*p.board.Size())), colour}
	case kind == 1 || len(p.visits) == 0:
		return cue{p.now + p.random.IntN(max(p.cutoff()-p.now, 1))/(1+p.random.IntN(8)), p.randomWalk(p.board.Target(), p.random.IntN(6)), game.Blue}
	}
	visits := p.visits
	if p.budget <= 2 && p.random.IntN(4) > 0 {
		// A lone drop serves the whole stream only if it is there when the first agents pass.
		visits = visits[:min(len(visits), p.way+p.period)]
	}
	c := visits[p.random.IntN(len(visits))]
	return cue{c.turn - p.random.IntN(2)*p.random.IntN(40), p.randomWalk(c.cell, p.random.IntN(2)*p.random.IntN(4)), colour}
}
