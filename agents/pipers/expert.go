package pipers

import (
	"math"

	game "hamelin/envs/pipers"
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
	return &expert{planner: newPlanner(sight), hunters: make([]hunter, s.Pipers),
		sweeping: make([]bool, s.Pipers), flocks: make([]flock, s.Pipers), expected: make([]vec, s.Pipers),
		wanted: make(set, wordsFor(s.Rats))}
}

func (e *expert) Start() {
	e.source.Seed(1, 1)
	e.origin, e.spacing, e.horizon = 0, 0, 0
	e.decided, e.planned, e.credit, e.surprised = -1, 0, 0, false
	e.retreat = leastGrowth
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
	case e.spacing == 0:
		e.firstPlan()
	case strayed || tick >= e.planned+e.period():
		e.replan()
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

func (e *expert) period() int {
	if e.surprised {
		return int(surprisePeriod)
	}
	return int(replanPeriod)
}

// firstPlan spends work in proportion to a guess at the game's length.
func (e *expert) firstPlan() {
	area := e.Field.Side * e.Field.Half
	guess := float64(8*e.Field.Side) + 2.2*math.Sqrt(min(float64(e.Rats), area/40)*area)/float64(e.Pipers)
	e.origin, e.planned = e.sight.Tick(), e.sight.Tick()
	e.spacing = int(max(min(max(guess/knotsPerGame, leastSpacing), mostSpacing), guess/1000))
	e.observe(e.flocks, e.hunters)
	e.wary = true
	e.retime(e.origin + int(guess))
	if crowd := earshotArea * float64(e.Rats) / area; crowd < huntCrowd && e.Rats > int(huntLoad)*e.Pipers && !e.Wander {
		e.retime(e.origin + int(guess*huntGuess))
		for range 3 {
			e.deal(true)
		}
	} else {
		e.retime(e.lowestHorizon())
	}
	e.improve(int(firstWork*min(guess, float64(e.Limit)))*e.effort, true, false)
}

func (e *expert) replan() {
	tick := e.sight.Tick()
	e.credit += int(workPerTick) * e.effort * (tick - e.planned)
	e.planned, e.surprised = tick, false
	start := e.work
	e.observe(e.flocks, e.hunters)
	e.wary = false
	e.relax(replanDecay)
	e.retime(e.horizon)
	e.improve(int(mendWork)*e.effort, false, false)
	if e.credit > int(hurryWork)*e.effort && e.visitCount() > int(mostToHurry)*e.Pipers {
		e.retime(e.horizon)
		e.improve(e.credit, false, false)
	} else if e.credit > int(hurryWork)*e.effort {
		e.best.copyFrom(&e.plan)
		e.wary = true
		e.retime(e.horizon)
		e.improve(e.credit, true, true)
	}
	e.credit -= e.work - start
}
