package pipers

import (
	"math"
	"slices"

	game "hamelin/envs/pipers"
)

const (
	// A heading is good if it passes within aimReach of a waypoint.
	aimReach = 9.9
	// A hunter may be late for its sweep, so the sweep's first waypoints do not count. The delay
	// allowed for is a share of the time until the sweep: latePerVisit for each visit left, up to
	// lateShare. It is at most lateCap of the sweep's length.
	latePerVisit = 0.012
	lateShare    = 0.12
	lateCap      = 0.3
	// revisitTicks is the cost of coming back to a rat, besides aiming it.
	revisitTicks = 15.0
	// approachRange is the distance at which a hunter starts to look for a spot.
	approachRange = 25.0
	// backAwayRange is how near another rat may come while it aims.
	backAwayRange = game.Earshot + 0.5
	// hurrySpare is the ticks to spare, for each metre of the side, below which it
	// aims on its way to the gate.
	hurrySpare = 2.0
)

// hunter is what a piper remembers about its present visit. The fields are
// exported for Codec.
type hunter struct {
	// Spot is where it means to start playing to Target, at the tick When.
	Spot   vec
	When   int64
	Target int32
	// Aiming says that it is playing until the headings are good.
	Aiming bool
	// Good out of Drawn estimates the chance of a good heading.
	Good, Drawn float64
}

// noTarget is a hunter with no target.
var noTarget = hunter{Target: -1}

func (h *hunter) chance() float64 { return min(max(h.Good/h.Drawn, 0.002), 0.98) }

// revisitCost is the expected cost of coming back to a rat.
func (h *hunter) revisitCost() float64 { return 1/h.chance() + revisitTicks }

// hunt gives the action of a piper that has visits to make. It returns false
// once there are none.
func (e *expert) hunt(id int) (action game.Action, hunting bool) {
	h, at := &e.hunters[id], e.known.Piper(id)
	if h.Aiming && e.known.Playing(id) && e.keepsAiming(id) {
		return e.aimingAction(id), true
	}
	visits := &e.parts[id].visits
	for len(*visits) > 0 && !e.worthVisiting((*visits)[0]) {
		e.parts[id].cancel((*visits)[0])
	}
	if len(*visits) == 0 {
		*h = noTarget
		return game.Action{}, false
	}
	rat := (*visits)[0]
	if h.Aiming || h.Target != rat {
		*h = noTarget
	}
	if place := e.known.Rat(int(rat)); at.X < e.Field.Half || h.Target < 0 && at.Distance(place) > approachRange {
		_, meeting := intercept(e.Field, at, game.RunSpeed, game.Earshot, place, e.stride(rat), math.Inf(1))
		return advance(e.Field, at, meeting, false), true
	}
	if h.Target < 0 {
		e.measureChance(h, rat)
	}
	if tick := int64(e.known.Tick()); h.When <= tick {
		e.chooseSpot(id)
		if h.When == tick {
			h.Aiming = true
			return e.aimingAction(id), true
		}
	}
	return advance(e.Field, at, h.Spot, false), true
}

func (e *expert) stride(rat int32) vec { return game.Stride(e.known.Heading(int(rat))) }

func (e *expert) worthVisiting(rat int32) bool { return e.known.Alive(int(rat)) && !e.held(int(rat)) }

// held reports whether a rat belongs to a flock.
func (e *expert) held(rat int) bool {
	leader := e.known.Leader(rat)
	return leader != game.Nobody && e.flocks[leader].leading
}

// goodCourses returns which of the trial courses lead out, or to a sweep. It spares
// the start of a sweep whose piper may yet be late.
func (e *expert) goodCourses(courses []track) (good ratSet) {
	now, horizon, trial := float64(e.known.Tick()), float64(e.horizon), &e.trial
	good = resized(e.good, wordsFor(len(courses)))
	e.good = good
	trial.begin(e.Field, now)
	// The first row holds the courses that leave by themselves. Each probe adds one.
	e.rows = resized(e.rows, len(good))
	clear(e.rows)
	for i, c := range courses {
		if !trial.add(c.at, c.stride, horizon) {
			ratSet(e.rows).add(int32(i))
		}
	}
	e.probes = append(e.probes[:0], trial.probe(e.Field.Gate(), max(now, horizon), aimReach))
	for id := range e.parts {
		part := &e.parts[id]
		from := max(now, e.time(part.join))
		late := min(latePerVisit*float64(len(part.visits)), lateShare)
		from += min(float64(late*(from-now)), float64(lateCap*max(0, horizon-from)))
		for k := e.waypointFrom(from); k < len(part.waypoints); k++ {
			e.probes = append(e.probes, trial.probe(part.waypoints[k], e.time(k), aimReach))
		}
	}
	e.rows = append(e.rows, make([]uint64, len(good)*len(e.probes))...)
	trial.hear(e.probes, e.rows[len(good):])
	good.unite(e.rows)
	good[len(good)-1] &= math.MaxUint64 >> (-len(courses) & 63) // clears the bits past the last course
	return good
}

// measureChance starts a visit by trying every fifth heading.
func (e *expert) measureChance(h *hunter, rat int32) {
	e.courses = e.courses[:0]
	for heading := 2; heading < game.Headings; heading += 5 {
		e.courses = append(e.courses, track{at: e.known.Rat(int(rat)), stride: game.Stride(heading)})
	}
	h.Target, h.Good, h.Drawn = rat, float64(e.goodCourses(e.courses).count())+0.5, float64(len(e.courses)+1)
}

// keepsAiming judges the listeners' new headings. If the piper should stop, it
// also settles who still needs a visit.
func (e *expert) keepsAiming(id int) bool {
	h, at := &e.hunters[id], e.known.Piper(id)
	e.listeners, e.courses = e.listeners[:0], e.courses[:0]
	newcomers := 0
	for rat := range int32(e.Rats) {
		place, leader := e.known.Rat(int(rat)), e.known.Leader(int(rat))
		if leader == id && e.known.Remains(int(rat)) {
			e.listeners, e.courses = append(e.listeners, rat), append(e.courses, track{at: place, stride: e.stride(rat)})
		} else if closer(place, at, game.Earshot) && leader == game.Nobody && e.known.Remains(int(rat)) {
			newcomers++
		}
	}
	if len(e.listeners) == 0 {
		return false
	}
	good := e.goodCourses(e.courses)
	if i := slices.Index(e.listeners, h.Target); i >= 0 && e.planned == e.known.Tick() && !slices.Contains(e.parts[id].visits, h.Target) {
		good.add(int32(i)) // the search has just found another way
	}
	h.Good, h.Drawn = h.Good+float64(good.count()), h.Drawn+float64(len(e.listeners))
	cost := stoppingCost(len(e.listeners)+newcomers, h.chance(), h.revisitCost())
	if bad := len(e.listeners) - good.count(); float64(bad)*h.revisitCost() > cost {
		return true
	}
	for i, rat := range e.listeners {
		if !good.has(int32(i)) {
			e.missedRat = true
			continue
		}
		for other := range e.parts {
			e.parts[other].cancel(rat)
		}
	}
	return false
}

// aimingAction backs away from a rat that is about to hear. Otherwise it heads
// for the next visit, or for the gate if the listeners have no time to lose.
func (e *expert) aimingAction(id int) game.Action {
	at, goal := e.known.Piper(id), e.Field.Gate()
	spare := float64(e.horizon-e.known.Tick()) - at.Distance(goal)/game.WalkSpeed
	if next, ok := e.nextPlace(id); ok && spare > hurrySpare*e.Field.Side {
		goal = next
	}
	nearest := backAwayRange * backAwayRange
	for rat := range e.Rats {
		way := at.Sub(e.known.Rat(rat))
		if square := way.Dot(way); square < nearest && square >= game.Earshot*game.Earshot && e.known.Remains(rat) && way.Dot(e.stride(int32(rat))) > 0 {
			nearest, goal = square, at.Add(way)
		}
	}
	return advance(e.Field, at, inside(e.Field, goal), true)
}

// nextPlace returns roughly where the piper goes after its present visit.
func (e *expert) nextPlace(id int) (vec, bool) {
	switch part := &e.parts[id]; {
	case len(part.visits) > 1:
		return e.known.Rat(int(part.visits[1])), true
	case part.join < len(part.waypoints):
		return part.waypoints[part.join], true
	}
	return vec{}, false
}
