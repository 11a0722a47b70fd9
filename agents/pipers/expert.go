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
	// sweeping marks the pipers who played on their sweep in the last tick, and
	// towing those of them who have a flock.
	sweeping, towing []bool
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
		sweeping: make([]bool, s.Pipers), towing: make([]bool, s.Pipers), expected: make([]vec, s.Pipers),
		wanted: make(set, wordsFor(s.Rats))}
}

func (e *expert) Start() {
	e.source.Seed(1, 1)
	e.origin, e.spacing, e.horizon = 0, 0, 0
	e.decided, e.planned, e.credit, e.surprised = -1, 0, 0, false
	clear(e.expected)
	for id := range e.parts {
		e.parts[id] = part{visits: e.parts[id].visits[:0], knots: e.parts[id].knots[:0]}
		// Whoever plays when the expert takes over is taken to be towing.
		e.hunters[id], e.sweeping[id] = idle, true
	}
	for rat := range e.weights {
		e.weights[rat] = baseWeight
	}
}

func (e *expert) Decide(orders []game.Order) {
	tick := e.sight.Tick()
	loose, farthest := e.countFlocks()
	switch {
	case loose == 0:
	case e.spacing == 0:
		e.firstPlan()
	case e.strayed() || tick >= e.planned+e.period():
		e.replan()
	}
	for id := range orders {
		order, hunting := game.Order{}, false
		if loose > 0 && !e.towing[id] {
			order, hunting = e.hunt(id)
		}
		if !hunting {
			order = e.sweep(id, loose == 0, farthest)
		}
		orders[id], e.sweeping[id], e.expected[id] = order, order.Play && !hunting, e.sight.Piper(id).Add(order.Step)
	}
	e.decided = tick
}

// countFlocks finds who is towing. It returns the number of rats left outside
// the flocks, and the greatest distance from the gate of one inside.
func (e *expert) countFlocks() (loose int, farthest float64) {
	clear(e.towing)
	gate := e.Field.Gate()
	for rat := range e.Rats {
		leader, remains := e.sight.Leader(rat), e.sight.Remains(rat)
		switch {
		case leader != game.Nobody && e.sweeping[leader] && remains:
			way := e.sight.Rat(rat).Sub(gate)
			e.towing[leader], farthest = true, max(farthest, way.Dot(way))
		case remains:
			loose++
		case leader != game.Nobody && e.sweeping[leader] && !e.towing[leader] && e.sight.Alive(rat):
			// Let go so near the gate, it might well come back.
			e.towing[leader] = e.sight.Piper(leader).Distance(gate) < 2*game.Trance
		}
	}
	return loose, math.Sqrt(farthest)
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
	e.observe(e.towing, e.hunters)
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
	e.improve(int(firstWork*guess), true, false)
}

func (e *expert) replan() {
	tick := e.sight.Tick()
	e.credit += int(workPerTick) * (tick - e.planned)
	e.planned, e.surprised = tick, false
	start := e.work
	e.observe(e.towing, e.hunters)
	e.wary = false
	e.relax(replanDecay)
	e.retime(e.horizon)
	e.improve(int(mendWork), false, false)
	if e.credit > int(hurryWork) && e.visitCount() > int(mostToHurry)*e.Pipers {
		e.retime(e.horizon)
		e.improve(e.credit, false, false)
	} else if e.credit > int(hurryWork) {
		e.best.copyFrom(&e.plan)
		e.wary = true
		e.retime(e.horizon)
		e.improve(e.credit, true, true)
	}
	e.credit -= e.work - start
}

// sweep gives the order for a piper that has no visits left.
func (e *expert) sweep(id int, allHeld bool, farthest float64) game.Order {
	part, at, now := &e.parts[id], e.sight.Piper(id), float64(e.sight.Tick())
	goal, play := e.end(), e.towing[id]
	if k := max(part.join, e.knotFrom(now)); k < len(part.knots) && !allHeld {
		goal = event{part.knots[k], e.time(k)}
		if goal.time == now {
			play, goal = true, e.end()
			if k+1 < len(part.knots) {
				goal = event{part.knots[k+1], e.time(k + 1)}
			}
		}
	}
	if lead := part.lead; now < lead.time && !allHeld {
		goal = lead
	}
	if allHeld || now >= float64(e.horizon) {
		// Back off just in time for the last rat to follow through the gate.
		goal.at.X -= min(max(backOff-farthest, 0.05), mostBackOff)
		return advance(e.Field, at, goal.at, play || at.Distance(goal.at) < game.Trance)
	}
	return advance(e.Field, at, goal.at, play || at.X >= e.Field.Half && goal.within(at, now))
}
