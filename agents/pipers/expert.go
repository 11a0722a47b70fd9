package pipers

import (
	"math"

	"hamelin/envs"
	game "hamelin/envs/pipers"
)

// The search's budgets, in the units of search.work.
const (
	// firstWork is spent on the first plan for each tick that the game may last,
	// up to maxFirstWork in all, and workPerTick is earned as it goes.
	firstWork    = 14_000
	maxFirstWork = 1_400_000_000
	workPerTick  = 12_000
	// repairWork polishes the hunts at each review. Longer searches wait for minImproveWork.
	repairWork     = 80_000
	minImproveWork = 180_000
	// Saved work stays within maxSavedWork of zero, either way.
	maxSavedWork = 30_000_000
	// stallWork is spent on a horizon that misses rats before trying a later one.
	stallWork = 450_000
)

// The ticks between reviews of the plan, and the same once it misses a rat.
const (
	reviewPeriod    = 22
	missedRatPeriod = 10
)

// The first plan starts with every piper hunting if there are fewer rats than
// huntCrowd in earshot, and more than huntLoad to a piper. Long hunts pay only
// as a whole, so the search would not find them one visit at a time.
const (
	huntCrowd = 1.5
	huntLoad  = 18
	// huntGuess is that plan's horizon, as a share of the guessed length.
	huntGuess = 0.6
	// maxVisitsToShorten is the number of visits to a piper above which the horizon is left
	// alone: bringing it closer would spoil the aim of too many rats.
	maxVisitsToShorten = 1.2
)

// expert follows a plan, and keeps repairing and improving it. Every piper would
// compute the same plan from the same positions, so it is computed once.
type expert struct {
	*planner
	hunters []hunter
	// sweeping marks the pipers who played on their sweep in the last tick.
	sweeping []bool
	flocks   []flock
	// expected is where the last actions should have taken the pipers.
	expected []vec
	// decided and planned are the ticks of the last decision and the last search.
	decided, planned int
	// savedWork is the work that the search may still do. It can be negative.
	savedWork int
	// missedRat says that the plan has been found to miss a rat.
	missedRat bool

	// Scratch space for hunt.
	trial        forecast
	courses      []track
	listeners    []int32
	rows         []uint64
	good, wanted ratSet
}

func newExpert(known game.Knowledge) envs.Policy {
	s := known.Settings()
	if !worthPlanning(s) {
		return newGreedy(known)
	}
	return &expert{planner: newPlanner(known), hunters: make([]hunter, s.Pipers),
		sweeping: make([]bool, s.Pipers), flocks: make([]flock, s.Pipers), expected: make([]vec, s.Pipers),
		wanted: make(ratSet, wordsFor(s.Rats))}
}

// expertBytes counts a sweep for each piper, and one more for undoing changes.
func expertBytes(rules envs.Rules, role int) int {
	s := game.SettingsOf(rules)
	if !worthPlanning(s) {
		return greedyBytes(rules, role)
	}
	waypoints := int(guessLength(s)) / waypointSpacing(s)
	return 1000 + 85*s.Rats + (s.Pipers+1)*(800+waypoints*(60+10*wordsFor(s.Rats)))
}

// worthPlanning is false where the gate is in earshot of nearly everything, where
// the search would starve, and where wandering rats would undo a long plan.
func worthPlanning(s game.Settings) bool {
	return s.Field.Side > 15 && s.Rats <= 2000 && s.Rats*s.Pipers <= 50_000 && (!s.Wander || s.Rats <= 40*s.Pipers)
}

// guessLength returns the rough length of a game: the walk from a far corner,
// and each piper's share of a tour of the rats.
func guessLength(s game.Settings) float64 {
	area := s.Field.Side * s.Field.Half
	return float64(8*s.Field.Side) + 2.2*math.Sqrt(min(float64(s.Rats), area/40)*area)/float64(s.Pipers)
}

func (e *expert) Start(uint64) {
	e.source.Seed(1, 1) // the same for every piper, and unrelated to the game's
	e.origin, e.horizon = 0, 0
	e.decided, e.planned, e.savedWork, e.missedRat = -1, 0, 0, false
	e.extension = minExtension
	clear(e.expected)
	for id := range e.parts {
		e.parts[id] = part{visits: e.parts[id].visits[:0], waypoints: e.parts[id].waypoints[:0]}
		e.hunters[id], e.sweeping[id] = noTarget, false
	}
	for rat := range e.weights {
		e.weights[rat] = baseWeight
	}
}

func (e *expert) Decide(actions []float64) {
	tick, deviated := e.known.Tick(), e.deviated()
	if deviated {
		// Whoever has followers now is taken to be leading them out.
		for id := range e.hunters {
			e.hunters[id], e.sweeping[id] = noTarget, true
		}
	}
	loose := e.countFlocks()
	switch {
	case loose == 0:
	case e.horizon == 0:
		e.firstPlan()
	case deviated || tick >= e.planned+reviewPeriod || e.missedRat && tick >= e.planned+missedRatPeriod:
		e.review()
	}
	for id := range e.Pipers {
		action, hunting := game.Action{}, false
		if loose > 0 && !e.flocks[id].leading {
			action, hunting = e.hunt(id)
		}
		switch {
		case hunting:
		case loose == 0 || tick >= e.horizon:
			action = e.deliver(id, loose)
		default:
			action = e.follow(id)
		}
		action.Write(actions, id)
		e.sweeping[id], e.expected[id] = action.Play && !hunting, e.known.Piper(id).Add(action.Step)
	}
	e.decided = tick
}

// deviated reports whether the last actions were not the last thing to happen.
func (e *expert) deviated() bool {
	const rounding = 1e-6 // metres by which a step may change on its way through a view
	for id, at := range e.expected {
		if miss := e.known.Piper(id).Sub(at); miss.Dot(miss) > rounding*rounding {
			return true
		}
	}
	return e.known.Tick() != e.decided+1
}

func (e *expert) firstPlan() {
	guess, start := guessLength(e.Settings), e.work
	e.origin, e.planned = e.known.Tick(), e.known.Tick()
	e.observe(e.flocks, e.hunters)
	e.cautious = true
	e.setHorizon(e.origin + int(guess*huntGuess))
	if e.model.crowd < huntCrowd && float64(e.Rats) > huntLoad*float64(e.Pipers) && !e.Wander {
		for range 3 {
			e.assignVisits(true)
		}
	} else {
		e.setHorizon(e.lowestHorizon())
	}
	budget := min(firstWork*e.effort*int(min(guess, float64(e.Limit))), maxFirstWork)
	if e.complete(max(budget/30, stallWork*e.effort), 2*budget) {
		e.improve(budget-(e.work-start), e.lowestHorizon())
	}
}

// review repairs the plan, and spends any saved work on improving it.
func (e *expert) review() {
	tick, start := e.known.Tick(), e.work
	e.savedWork = min(e.savedWork+workPerTick*e.effort*(tick-e.planned), maxSavedWork*e.effort)
	e.planned, e.missedRat = tick, false
	e.observe(e.flocks, e.hunters)
	e.cautious = false
	e.decayWeights(reviewDecay)
	e.setHorizon(e.horizon)

	// An adviser that is ignored reviews at every tick, so its reviews must be cheap.
	stallLimit, polish := stallWork*e.effort, repairWork*e.effort
	if e.savedWork < -maxSavedWork*e.effort/2 {
		stallLimit, polish = stallLimit/20, 0
	}
	switch {
	case !e.complete(stallLimit, 5*stallLimit):
	case e.savedWork < minImproveWork*e.effort:
		e.improve(polish, e.horizon)
	case float64(e.visitCount()) > maxVisitsToShorten*float64(e.Pipers):
		e.improve(e.savedWork, e.horizon)
	default:
		e.cautious = true
		e.setHorizon(e.horizon)
		e.improve(e.savedWork, e.lowestHorizon())
	}
	e.savedWork = max(e.savedWork-(e.work-start), -maxSavedWork*e.effort)
}
