package chemotaxis

import (
	"slices"

	game "hamelin/envs/chemotaxis"
)

// lost is the score of a plan that delivers nobody. One that delivers too few
// scores a little less, and one that finishes scores the turn.
const lost = 1 << 40

func finishes(score int) bool { return score < lost/2 }

// cutoff is the turn at which a simulation gives up. Lost games are long and
// crowded, so they are played out only when all else has failed.
func (p *planner) cutoff() int {
	const longest = 100_000
	length := p.needed*p.period + p.way + 50
	wait := length + min(length*(1+8*p.spent/p.allowance), longest)
	if p.spent > p.allowance*3/5 {
		wait = length + longest
	}
	return min(p.bestScore, p.now+wait, p.known.Settings().Limit+1)
}

// consider keeps a plan that beats the best, or equals its finish. If the result
// depended on chance, the worse of two runs counts.
func (p *planner) consider(candidate plan) {
	score, byChance := p.simulate(&candidate.schedule)
	if byChance && score <= p.bestScore {
		again, _ := p.simulate(&candidate.schedule)
		score = max(score, again)
	}
	if byChance && p.needed > shortStream {
		// However well it did, explorers will jam a long stream now and then.
		score += slack + 1
	}
	if score < p.bestScore || score == p.bestScore && finishes(score) {
		p.best, p.bestScore = candidate, score
		p.best.schedule.drops = slices.Clone(candidate.schedule.drops)
		p.visits, p.passed = p.passed, p.visits
	}
}

// simulate plays a schedule under the real rules, and also reports whether any
// agent explored.
func (p *planner) simulate(s *schedule) (score int, byChance bool) {
	p.sandbox.Restart(p.memories, p.random.Uint64())
	program := func(s *game.Sense) game.AgentAction {
		action := expertAgent(s)
		byChance = byChance || state(action.Memory) >= explorer
		return action
	}
	future, cutoff, goal := p.sandbox.Knowledge(), p.cutoff(), p.known.Delivered()+p.needed
	planes := min(s.cost+p.known.Settings().Budget-p.known.BudgetLeft(), len(game.Colours))
	p.passed = p.passed[:0]
	for ended := false; !ended && future.Delivered() < goal; {
		turn, alive := future.Turn(), future.Alive()
		// Agents that are not yet born need at least a shortest path.
		unborn := goal - future.Delivered() - alive
		if turn > cutoff || unborn > 0 && turn+(unborn-1)*p.period+p.way > cutoff || p.spent > p.allowance*5/4 {
			break
		}
		if alive > 0 {
			p.passed = append(p.passed, cue{turn: turn, cell: future.Agent(turn % 2 * p.random.IntN(alive)).Cell})
		}
		ended = p.sandbox.Play(s.at(turn), program)
		// A colour that was never dropped is neither diffused nor sensed.
		p.spend(planes*p.planeCost + stepCost*(1+alive)*(1+planes)/4)
	}
	if future.Delivered() < goal {
		return lost - (future.Delivered() - p.known.Delivered()), false
	}
	return future.Turn() - 1, byChance
}
