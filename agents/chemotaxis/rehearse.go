package chemotaxis

import (
	"slices"

	game "hamelin/envs/chemotaxis"
)

// lost is the score of a plan that delivers nobody. One that delivers too few
// scores a little less, and one that finishes scores the turn.
const lost = 1 << 40

func finishes(score int) bool { return score < lost/2 }

// cutoff is the turn at which a rehearsal gives up. Lost games are long and
// crowded, so they are played out only when all else has failed.
func (p *planner) cutoff() int {
	const longest = 100_000
	length := p.needed*p.period + p.way + 50
	wait := length + min(length*(1+8*p.spent/p.allowance), longest)
	if p.spent > p.allowance*3/5 {
		wait = length + longest
	}
	return min(p.bestScore, p.now+wait, p.sight.Settings().Limit+1)
}

// consider keeps a plan that beats the best, or equals its finish. A result that
// chance had a part in counts as the worse of two.
func (p *planner) consider(candidate plan) {
	score, lucky := p.rehearse(&candidate.schedule)
	if lucky && score <= p.bestScore {
		again, _ := p.rehearse(&candidate.schedule)
		score = max(score, again)
	}
	if score < p.bestScore || score == p.bestScore && finishes(score) {
		p.best, p.bestScore = candidate, score
		p.best.schedule.drops = slices.Clone(candidate.schedule.drops)
		p.trail, p.passed = p.passed, p.trail
	}
}

// rehearse plays a schedule under the real rules, and also reports whether any
// agent explored.
func (p *planner) rehearse(s *schedule) (score int, lucky bool) {
	p.sandbox.Restart(p.memories, p.random.Uint64())
	instinct := func(s *game.Sense) (game.Move, byte) {
		move, memory := expertInstinct(s)
		lucky = lucky || mind(memory) >= explorer
		return move, memory
	}
	future, cutoff, goal := p.sandbox.Sight(), p.cutoff(), p.sight.Delivered()+p.needed
	planes := min(s.cost+p.sight.Settings().Budget-p.sight.BudgetLeft(), len(game.Colours))
	p.passed = p.passed[:0]
	for ended := false; !ended && future.Delivered() < goal; {
		turn, alive := future.Turn(), future.Alive()
		// The last chance for those yet to be born is a shortest path.
		unborn := goal - future.Delivered() - alive
		if turn > cutoff || unborn > 0 && turn+(unborn-1)*p.period+p.way > cutoff || p.spent > p.allowance*5/4 {
			break
		}
		if alive > 0 {
			p.passed = append(p.passed, cue{turn: turn, cell: future.Agent(turn % 2 * p.random.IntN(alive)).Cell})
		}
		ended = p.sandbox.Play(s.at(turn), instinct)
		p.spend(planes*p.planeCost + stepCost*(1+alive))
	}
	if future.Delivered() < goal {
		return lost - (future.Delivered() - p.sight.Delivered()), false
	}
	return future.Turn() - 1, lucky
}
