package pipers

import (
	"math"

	game "hamelin/envs/pipers"
)

// The search's budgets, in the units of search.work.
const (
	// firstWork is spent on the first plan for each tick that the game may last,
	// up to mostFirstWork in all, and workPerTick is earned as it goes.
	firstWork     = 14_000
	mostFirstWork = 1_400_000_000
	workPerTick   = 12_000
	// mendWork polishes the hunts at each review. Credit is saved up to lumpWork.
	mendWork = 80_000
	lumpWork = 180_000
	// Credit stays within mostCredit of zero, either way.
	mostCredit = 30_000_000
	// stallWork is spent on a horizon that misses rats before trying a later one.
	stallWork = 450_000
)

// The ticks between reviews of the plan, and the same after a surprise.
const (
	reviewPeriod   = 22
	surprisePeriod = 10
)

// The first plan starts with every piper hunting if there are fewer rats than
// huntCrowd in earshot, and more than huntLoad to a piper. Long hunts pay only
// as a whole, so the search would not find them one visit at a time.
const (
	huntCrowd = 1.5
	huntLoad  = 18
	// huntGuess is that plan's horizon, as a share of the guessed length.
	huntGuess = 0.6
	// mostToHurry is the number of visits to a piper above which the horizon stays
	// put: bringing it closer would spoil the aim of too many rats.
	mostToHurry = 1.2
)

// expert follows a plan, and keeps mending and improving it. Every piper would
// compute the same plan from the same positions, so it is computed once.
type expert struct {
	*planner
	hunters []hunter
	// sweeping marks the pipers who played on their sweep in the last tick.
	sweeping []bool
	flocks   []flock
	// expected is where the last orders should have taken the pipers.
	expected []vec
	// decided and planned are the ticks of the last decision and the last search.
	decided, planned int
	// credit is the work that the search may still do.
	credit int
	// surprised says that the plan has been found to miss a rat.
	surprised bool

	// Scratch space for hunt.
	trial        forecast
	courses      []track
	listeners    []int32
	rows         []uint64
	good, wanted set
}

func newExpert(sight game.Sight) game.Strategy {
	s := sight.Settings()
	if !worthPlanning(s) {
		return newGreedy(sight)
	}
	return &expert{planner: newPlanner(sight), hunters: make([]hunter, s.Pipers),
		sweeping: make([]bool, s.Pipers), flocks: make([]flock, s.Pipers), expected: make([]vec, s.Pipers),
		wanted: make(set, wordsFor(s.Rats))}
}

// expertBytes counts a sweep for each piper, and one more for undoing changes.
func expertBytes(s game.Settings) int {
	if !worthPlanning(s) {
		return greedyBytes(s)
	}
	knots := int(guessLength(s)) / knotSpacing(s)
	return 1000 + 85*s.Rats + (s.Pipers+1)*(800+knots*(60+10*wordsFor(s.Rats)))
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

func (e *expert) Start() {
	e.source.Seed(1, 1) // the same for every piper, and unrelated to the game's
	e.origin, e.horizon = 0, 0
	e.decided, e.planned, e.credit, e.surprised = -1, 0, 0, false
	e.retreat = leastRetreat
	clear(e.expected)
	for id := range e.parts {
		e.parts[id] = part{visits: e.parts[id].visits[:0], knots: e.parts[id].knots[:0]}
		e.hunters[id], e.sweeping[id] = idle, false
	}
	for rat := range e.weights {
		e.weights[rat] = baseWeight
	}
}

func (e *expert) Decide(orders []game.Order) {
	tick, strayed := e.sight.Tick(), e.strayed()
	if strayed {
		// Whoever has followers now is taken to be towing them.
		for id := range e.hunters {
			e.hunters[id], e.sweeping[id] = idle, true
		}
	}
	loose := e.countFlocks()
	switch {
	case loose == 0:
	case e.horizon == 0:
		e.firstPlan()
	case strayed || tick >= e.planned+reviewPeriod || e.surprised && tick >= e.planned+surprisePeriod:
		e.review()
	}
	for id := range orders {
		order, hunting := game.Order{}, false
		if loose > 0 && !e.flocks[id].towing {
			order, hunting = e.hunt(id)
		}
		switch {
		case hunting:
		case loose == 0 || tick >= e.horizon:
			order = e.deliver(id, loose)
		default:
			order = e.follow(id)
		}
		orders[id], e.sweeping[id], e.expected[id] = order, order.Play && !hunting, e.sight.Piper(id).Add(order.Step)
	}
	e.decided = tick
}

// strayed reports whether the last orders were not the last thing to happen.
func (e *expert) strayed() bool {
	for id, at := range e.expected {
		if e.sight.Piper(id) != at {
			return true
		}
	}
	return e.sight.Tick() != e.decided+1
}

func (e *expert) firstPlan() {
	guess, start := guessLength(e.Settings), e.work
	e.origin, e.planned = e.sight.Tick(), e.sight.Tick()
	e.observe(e.flocks, e.hunters)
	e.wary = true
	e.retime(e.origin + int(guess*huntGuess))
	if e.odds.crowd < huntCrowd && float64(e.Rats) > huntLoad*float64(e.Pipers) && !e.Wander {
		for range 3 {
			e.deal(true)
		}
	} else {
		e.retime(e.lowestHorizon())
	}
	budget := min(firstWork*e.effort*int(min(guess, float64(e.Limit))), mostFirstWork)
	if e.complete(max(budget/30, stallWork*e.effort), 2*budget) {
		e.improve(budget-(e.work-start), e.lowestHorizon())
	}
}

// review mends the plan, and spends any credit on improving it.
func (e *expert) review() {
	tick, start := e.sight.Tick(), e.work
	e.credit = min(e.credit+workPerTick*e.effort*(tick-e.planned), mostCredit*e.effort)
	e.planned, e.surprised = tick, false
	e.observe(e.flocks, e.hunters)
	e.wary = false
	e.relax(reviewDecay)
	e.retime(e.horizon)

	// An adviser that is ignored reviews at every tick, and has to be thrifty.
	patience, polish := stallWork*e.effort, mendWork*e.effort
	if e.credit < -mostCredit*e.effort/2 {
		patience, polish = patience/20, 0
	}
	switch {
	case !e.complete(patience, 5*patience):
	case e.credit < lumpWork*e.effort:
		e.improve(polish, e.horizon)
	case float64(e.visitCount()) > mostToHurry*float64(e.Pipers):
		e.improve(e.credit, e.horizon)
	default:
		e.wary = true
		e.retime(e.horizon)
		e.improve(e.credit, e.lowestHorizon())
	}
	e.credit = max(e.credit-(e.work-start), -mostCredit*e.effort)
}
