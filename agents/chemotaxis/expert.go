package chemotaxis

import (
	"math"

	game "hamelin/envs/chemotaxis"
	"hamelin/envs/codec"
)

// maxRepairs bounds the new plans made because the game left the last one. Each
// gets less time than the one before, and waits longer.
const maxRepairs = 6

// expert plans before the first turn, then watches that the game follows the plan.
type expert struct {
	sight   game.Sight
	seed    uint64
	plan    plan
	shadows shadows
	// It last decided on decidedOn, to make a drop that would leave expectedBudget.
	decidedOn, expectedBudget int
	decided                   game.Drop
	// extendOn is when the next part of a long game must be planned, and finishOn
	// when the plan's part is over.
	extendOn, finishOn int
	// offPlan says that a repair is due, which may be made from repairOn, and
	// doomed that the last plan was not expected to finish.
	offPlan, doomed   bool
	repairs, repairOn int
	// strangers says that the agents do not speak the expert's language.
	strangers bool
	greedy    greedy
}

func newExpert(sight game.Sight) game.Controller { return &expert{sight: sight} }

// expertBytes is mostly the schedule, which has an entry for each turn. The planner
// does not count: it lives for one call, so there is at most one for each thread.
func expertBytes(s game.Settings, size int) int {
	const fixed, perTurn = 600, 6
	if s.Budget == 0 {
		return fixed
	}
	planned := min(s.Goal*s.Period, maxAllowance/fewestRehearsals/(size*size+400)) + 2*size
	// The smaller the map, the more often the beacon's long schedule is kept.
	return fixed + perTurn*(planned+3*min(s.Budget, beaconDrops)*beaconInterval/(size+1))
}

func (e *expert) Start(seed uint64) {
	*e = expert{sight: e.sight, seed: seed, shadows: shadows{all: e.shadows.all[:0], spare: e.shadows.spare}}
	e.shadows.meet(e.sight, false)
	e.plan.schedule = beacon(e.sight)
	e.replan(maxAllowance)
}

func (e *expert) replan(allowance int) {
	e.extendOn, e.finishOn, e.offPlan, e.doomed = math.MaxInt, math.MaxInt, false, false
	if e.sight.BudgetLeft() == 0 {
		return
	}
	p := newPlanner(e.sight, e.shadows.memories(), e.seed, allowance)
	if e.plan.schedule.isRamp() {
		e.plan.schedule = beacon(e.sight)
	}
	e.plan.schedule = scheduleOf(p.now, e.plan.schedule.cues(p.now))
	e.plan = p.choose(e.plan)
	// The next part is planned early, since a drop takes time to spread.
	switch last := p.lastBirth(e.sight.Alive()); {
	case e.plan.schedule.isRamp():
		// It serves the whole game.
	case e.plan.cutOn > p.now+shortestPart:
		e.extendOn = e.plan.cutOn - (e.plan.cutOn-p.now)/4
	case !finishes(p.bestScore):
		e.plan.cutOn, e.offPlan, e.doomed = 0, true, true
	case e.sight.Delivered()+p.needed < e.sight.Settings().Goal && last > p.now:
		e.extendOn, e.repairs = last-(last-p.now)/8, 0
	default:
		e.finishOn = p.bestScore
	}
}

func (e *expert) Decide() game.Drop {
	turn := e.sight.Turn()
	if e.sight.BudgetLeft() == 0 || e.sight.Delivered() >= e.sight.Settings().Goal {
		return game.Drop{}
	}
	if e.overslept() {
		e.Start(e.seed)
	}
	if e.decidedOn > 0 && !e.strangers {
		obeyed := e.obeyed()
		surprise := e.shadows.meet(e.sight, obeyed)
		e.strangers = surprise == foreign
		if e.plan.schedule.isRamp() {
			// Only the loss of its flag, or of its first drop, undoes a ramp.
			e.sight.Smell(e.sight.Board().Start(), &e.shadows.sense)
			e.offPlan = !sensesRampFlag(&e.shadows.sense)
		} else {
			e.offPlan = e.offPlan || !obeyed || surprise == strayed || turn > e.finishOn
		}
	}
	if e.strangers {
		e.greedy.sight = e.sight
		return e.greedy.Decide()
	}
	if turn >= e.extendOn {
		e.replan(maxAllowance / 4)
	} else if e.offPlan && e.decidedOn > 0 && e.repairs < maxRepairs && turn >= e.repairOn {
		e.repairs++
		e.repairOn = turn + 4<<e.repairs
		e.replan(maxAllowance / 4 / e.repairs)
	}
	drop := e.plan.schedule.at(turn)
	if e.plan.schedule.isRamp() {
		drop = rampDrop(e.sight, &e.plan.schedule)
	} else if e.mustHerd() {
		drop = e.herd(drop)
	}
	for i := range e.shadows.all {
		e.shadows.advance(e.sight, i, drop)
	}
	e.decidedOn, e.decided, e.expectedBudget = turn, drop, e.sight.BudgetLeft()-drop.Cost()
	return drop
}

// obeyed reports whether the last turn's drop was the one decided.
func (e *expert) obeyed() bool {
	return e.sight.Turn() == e.decidedOn+1 && e.sight.BudgetLeft() == e.expectedBudget &&
		(e.decided.Cost() == 0 || e.sight.LastDrop() == e.decided)
}

// overslept reports whether turns have passed since Start without a decision.
func (e *expert) overslept() bool { return e.decidedOn == 0 && e.plan.schedule.first < e.sight.Turn() }

func (e *expert) mustHerd() bool {
	// Nudges would pull agents off a route, which need not be a shortest path.
	onRoute := len(e.plan.route.posts) > 0 && !e.doomed && e.repairs < maxRepairs
	return e.offPlan && !onRoute && e.sight.BudgetLeft() >= 2*(e.sight.Settings().Goal-e.sight.Delivered())
}

// herd stands in for a plan that no longer holds: like greedy, it nudges the
// oldest agent that is about to go wrong.
func (e *expert) herd(planned game.Drop) game.Drop {
	i, way := firstAstray(e.sight, func(i int, _ game.Agent) game.Move { return e.shadows.foretell(e.sight, i, planned).heading() })
	if way == game.Stay {
		return planned
	}
	m := e.shadows.all[i].Mind
	drop := game.DropOf(m.chainColour(), e.sight.Board().Next(e.sight.Agent(i).Cell, way))
	if m != newborn && way == m.heading().Back() {
		drop.Doses[following(m.chainColour())] = 1
	}
	return drop
}

func (e *expert) Codec(c *codec.Codec) {
	c.Values(&e.seed, &e.decidedOn, &e.expectedBudget, &e.decided, &e.extendOn, &e.finishOn,
		&e.offPlan, &e.doomed, &e.plan.cutOn, &e.repairs, &e.repairOn, &e.strangers)
	b := e.sight.Board()
	c.Require(e.decidedOn >= 0 && e.repairs >= 0 && (e.decided.Cost() == 0 || isOpen(b, e.decided.Cell)), "the expert's last decision is out of range")
	e.plan.schedule.archive(c, e.sight)
	e.plan.route.archive(c, b)
	codec.Slice(c, &e.shadows.all)
	for _, s := range e.shadows.all {
		c.Require(s.Mind <= lastMind, "an agent's byte is unknown to the expert")
	}
	willMeet := e.decidedOn > 0 || e.overslept() || e.strangers || e.sight.BudgetLeft() == 0
	c.Require(willMeet || len(e.shadows.all) == e.sight.Alive(), "the expert does not know the agents")
}

func isOpen(b *game.Board, c game.Cell) bool { return c >= 0 && int(c) < b.Cells() && b.Open(c) }
