package chemotaxis

import game "hamelin/envs/chemotaxis"

// shortestPart is the fewest turns for which an unfinished chain is worth playing.
const shortestPart = 20

// chain leads agents along any shortest path, from one colour's peak to the next.
type chain struct {
	*planner
	// reach is the farthest ahead of an agent that a drop is tried.
	reach int
}

func (chain) leads(walker) bool { return true }

func (c chain) steer(w walker, next state) walker {
	m := next.mode()
	reliable := m.style == climbing || m.ttl > 0 && int(w.age) < c.uncuedSteps()
	w.wrong = !reliable || !c.board.Nearer(w.cell, next.heading())
	if w.wrong {
		next = climber(next.chainColour(), c.board.Onward(w.cell, w.state.heading()))
	}
	w.cell, w.state, w.age = c.board.Next(w.cell, next.heading()), next, min(w.age+1, longestRoute)
	return w
}

// chainColour is the colour that the agent climbs, or would begin with.
func (s state) chainColour() game.Colour {
	if s == newborn || s.mode().style != climbing {
		return game.Blue
	}
	return s.mode().colour
}

// propose puts a drop some way down a shortest path, early enough to be sensed.
func (c chain) propose(w walker, turn, attempt int) cue {
	steps, colour := 1+c.random.IntN(c.reach), w.state.chainColour()
	if attempt == lastResort {
		steps = 1
	} else if attempt%4 == 3 {
		steps = 1 + c.random.IntN(1+attempt%3*2)
	}
	if w.state != newborn && c.random.IntN(3) > 0 {
		colour = following(colour)
	}
	cell, heading, taken := w.cell, w.state.heading(), 0
	for direct := c.random.IntN(2) == 0; taken < steps && cell != c.board.Target(); taken++ {
		if !direct {
			heading = game.Directions[c.random.IntN(4)]
		}
		heading = c.board.Onward(cell, heading)
		cell = c.board.Next(cell, heading)
	}
	return cue{turn - (taken - 1) - c.random.IntN(1+2*taken*taken/5), cell, colour}
}

// tryChain builds one chain. The less there is to spend, the farther apart its
// drops must lie and the more care each one gets.
func (p *planner) tryChain() {
	const reaches = 5
	way, stream := p.way, p.needed*p.period
	// Roughly, a drop with a reach of k serves k cells for k*k/2 turns.
	reach := 5
	for reach < 28 && 3*(way/reach+1)*(1+2*stream/(reach*reach)) > p.budget {
		reach++
	}
	reach = reach*(2+p.random.IntN(reaches))/4 + 3
	care := min(p.chains, 8)
	if p.chainShare == 1 {
		// Drops are plentiful, so many quick tries beat a few careful ones.
		care = 1
	}
	p.chains++
	options := buildOptions{
		draws:     4 + reach*(1+p.random.IntN(2+care))/2,
		horizon:   8 + reach*(1+p.random.IntN(3)),
		retries:   3 + care + min(p.needed/40, 20),
		tolerated: min(care, 1) * p.drawTolerated(way),
	}
	draft := schedule{first: p.now}
	if p.chains == 1 && p.best.cutOn > 0 {
		draft = scheduleOf(p.now, p.best.schedule.cues(p.now))
	}
	result := p.timeline().build(chain{p, reach}, draft, way, options)
	// A chain that got stuck with budget to spare may well do better next time.
	p.chainShare = max(p.chainShare, min(result.share*float64(p.budget)/float64(p.line.schedule.cost+1), 1))
	if result.cutOn > p.now+shortestPart && !finishes(p.bestScore) && float64(p.line.schedule.cost) <= result.share*float64(p.budget) {
		// The budget is enough, and only time is short: the rest can be built in play.
		p.best = plan{schedule: p.line.schedule, cutOn: result.cutOn}
	} else if p.promising(result) {
		p.consider(plan{schedule: p.line.schedule})
	}
}
