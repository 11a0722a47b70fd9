package chemotaxis

import (
	"math"

	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
	"hamelin/envs/codec"
)

// expertVersion is that of the saved state. It rises with any change to Codec, or to
// the meaning of the agents' bytes that are saved there.
const expertVersion = 1

// maxRepairs bounds the new plans made because the game left the last one. Each
// gets less time than the one before, and waits longer.
const maxRepairs = 6

// expert plans before the first turn, then watches that the game follows the plan.
type expert struct {
	known       game.ControllerKnowledge
	interrupted func() bool
	seed        uint64
	plan        plan
	tracker     tracker
	// It last decided on decidedOn, to make a drop that would leave expectedBudget.
	decidedOn, expectedBudget int
	decided                   game.Drop
	// extendOn is when the next part of a long game must be planned, and finishOn
	// when the plan's part is over.
	extendOn, finishOn int
	// offPlan says that a repair is due, which may be made from repairOn, and
	// expectedToFail that the last plan was not expected to finish.
	offPlan, expectedToFail bool
	repairs, repairOn       int
	// foreignAgents says that the agents do not run the expert's program.
	foreignAgents bool
	greedy        greedy
}

func newExpert(known game.ControllerKnowledge) envs.Policy { return &expert{known: known} }

// SetInterrupt makes the expert an envs.Interruptible.
func (e *expert) SetInterrupt(interrupted func() bool) { e.interrupted = interrupted }

// expertBytes is mostly the schedule, which has an entry for each turn. The planner
// does not count: it lives for one call, so there is at most one for each thread.
func expertBytes(rules envs.Rules, _ int) int {
	const fixed, perTurn = 600, 6
	s := game.SettingsOf(rules)
	if s.Budget == 0 {
		return fixed
	}
	planned := min(s.Goal*s.Period, maxAllowance/fewestSimulations/(s.Size*s.Size+400)) + 2*s.Size
	// The smaller the map, the more often the beacon's long schedule is kept.
	return fixed + perTurn*(planned+3*min(s.Budget, beaconDrops)*beaconInterval/(s.Size+1))
}

func (e *expert) Start(seed uint64) {
	*e = expert{known: e.known, interrupted: e.interrupted, seed: seed, tracker: tracker{all: e.tracker.all[:0], spare: e.tracker.spare}}
	e.tracker.match(e.known, false)
	e.plan.schedule = beacon(e.known)
	e.replan(maxAllowance)
}

func (e *expert) replan(allowance int) {
	e.extendOn, e.finishOn, e.offPlan, e.expectedToFail = math.MaxInt, math.MaxInt, false, false
	if e.known.BudgetLeft() == 0 {
		return
	}
	p := newPlanner(e.known, e.tracker.memories(), e.seed, allowance)
	p.interrupted = e.interrupted
	if e.plan.schedule.isRamp() {
		e.plan.schedule = beacon(e.known)
	}
	e.plan.schedule = scheduleOf(p.now, e.plan.schedule.cues(p.now))
	e.plan = p.choose(e.plan)
	// The next part is planned early, since a drop takes time to spread.
	switch last := p.lastBirth(e.known.Alive()); {
	case e.plan.schedule.isRamp():
		// It serves the whole game.
	case e.plan.cutOn > p.now+shortestPart:
		e.extendOn = e.plan.cutOn - (e.plan.cutOn-p.now)/4
	case !finishes(p.bestScore):
		e.plan.cutOn, e.offPlan, e.expectedToFail = 0, true, true
	case e.known.Delivered()+p.needed < e.known.Settings().Goal && last > p.now:
		e.extendOn, e.repairs = last-(last-p.now)/8, 0
	default:
		e.finishOn = p.bestScore
	}
}

func (e *expert) Decide(action []float64) { e.drop().Write(action, e.known.Board()) }

func (e *expert) drop() game.Drop {
	turn := e.known.Turn()
	if e.known.BudgetLeft() == 0 || e.known.Needed() == 0 {
		return game.Drop{}
	}
	if e.missedTurns() {
		e.Start(e.seed)
	}
	if e.decidedOn > 0 && !e.foreignAgents {
		e.checkLastTurn()
	}
	if e.foreignAgents {
		e.greedy.known = e.known
		return e.greedy.drop()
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
		drop = rampDrop(e.known, &e.plan.schedule)
	} else if e.mustNudge() {
		drop = e.nudgeStray(drop)
	}
	for i := range e.tracker.all {
		e.tracker.advance(e.known, i, drop)
	}
	e.decidedOn, e.decided, e.expectedBudget = turn, drop, e.known.BudgetLeft()-drop.Cost()
	return drop
}

// checkLastTurn notes whether the game has left the plan.
func (e *expert) checkLastTurn() {
	obeyed := e.obeyed()
	worst := e.tracker.match(e.known, obeyed)
	e.foreignAgents = worst == foreign
	if e.plan.schedule.isRamp() {
		// A ramp holds for as long as its flag does.
		e.known.SenseAt(e.known.Board().Start(), &e.tracker.sense)
		e.offPlan = !sensesRampFlag(&e.tracker.sense)
		return
	}
	e.offPlan = e.offPlan || !obeyed || worst == strayed || e.known.Turn() > e.finishOn
}

// obeyed reports whether the last turn's drop was the one decided.
func (e *expert) obeyed() bool {
	return e.known.Turn() == e.decidedOn+1 && e.known.BudgetLeft() == e.expectedBudget &&
		(e.decided.Cost() == 0 || e.known.LastDrop() == e.decided)
}

// missedTurns reports whether turns have passed since Start without a decision.
func (e *expert) missedTurns() bool {
	return e.decidedOn == 0 && e.plan.schedule.first < e.known.Turn()
}

func (e *expert) mustNudge() bool {
	// Nudges would pull agents off a route, which need not be a shortest path.
	onRoute := len(e.plan.route.posts) > 0 && !e.expectedToFail && e.repairs < maxRepairs
	return e.offPlan && !onRoute && e.known.BudgetLeft() >= 2*e.known.Needed()
}

// nudgeStray stands in for a plan that no longer holds: like greedy, it nudges the
// oldest agent that is about to go wrong.
func (e *expert) nudgeStray(planned game.Drop) game.Drop {
	i, way := firstAstray(e.known, func(i int, _ game.Agent) game.Move { return e.tracker.predict(e.known, i, planned).heading() })
	if way == game.Stay {
		return planned
	}
	predicted := e.tracker.all[i].State
	drop := game.DropOf(predicted.chainColour(), e.known.Board().Next(e.known.Agent(i).Cell, way))
	if predicted != newborn && way == predicted.heading().Back() {
		drop.Doses[following(predicted.chainColour())] = 1
	}
	return drop
}

func (e *expert) Codec(c *codec.Codec) {
	c.Values(&e.seed, &e.decidedOn, &e.expectedBudget, &e.decided, &e.extendOn, &e.finishOn,
		&e.offPlan, &e.expectedToFail, &e.plan.cutOn, &e.repairs, &e.repairOn, &e.foreignAgents)
	b := e.known.Board()
	c.Require(e.decidedOn >= 0 && e.repairs >= 0 && (e.decided.Cost() == 0 || isOpen(b, e.decided.Cell)), "the expert's last decision is out of range")
	e.plan.schedule.codec(c, e.known)
	e.plan.route.codec(c, b)
	codec.Slice(c, &e.tracker.all)
	for _, predicted := range e.tracker.all {
		c.Require(predicted.State <= lastState, "an agent's byte is unknown to the expert")
	}
	willMatch := e.decidedOn > 0 || e.missedTurns() || e.foreignAgents || e.known.BudgetLeft() == 0
	c.Require(willMatch || len(e.tracker.all) == e.known.Alive(), "the expert does not know the agents")
}

func isOpen(b *game.Board, c game.Cell) bool { return c >= 0 && int(c) < b.Cells() && b.Open(c) }
