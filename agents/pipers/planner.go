package pipers

import (
	"math"
	"slices"

	game "hamelin/envs/pipers"
)

const (
	// sweepReach is just inside earshot. wanderReach allows for rats that stray.
	sweepReach  = 9.97
	wanderReach = 8.0
	// The ticks between waypoints, in all but the longest games.
	minSpacing = 20
	maxSpacing = 60
)

// workingPart is a part with all that the search works out about it.
type workingPart struct {
	*part
	// start is when and where the piper is first in the right half.
	start timedPlace
	// leading says that it has followers, so that it can neither run nor hunt.
	leading bool
	// target is the rat that it is aiming, or -1.
	target int32
	route
	// heard has the rats in earshot of each waypoint from join on, and swept is their union.
	heard []uint64
	swept ratSet
}

// handles reports whether the piper will deal with a listener, whatever the plan: it
// is leading it, or the rat is a bystander at its present visit.
func (w *workingPart) handles(rat int32) bool { return w.leading || w.target >= 0 && w.target != rat }

// planner improves a plan.
type planner struct {
	plan
	game.Settings
	known   game.Knowledge
	working []workingPart
	model   huntModel
	// cautious is set while the search brings the horizon closer. Hunts then get wide
	// margins, so that later repairs have time to spare.
	cautious bool
	// effort multiplies every budget, for games with many rats.
	effort int
	// reach is the distance at which a sweep counts on being heard.
	reach float64

	now      float64
	forecast forecast
	// pending holds the rats that the plan has to account for.
	pending ratSet
	// deadlines holds the last time at which each rat is worth a visit.
	deadlines []float64

	search
	probes    []probe
	pool      []int32
	assignees []assignee
}

func newPlanner(known game.Knowledge) *planner {
	s := known.Settings()
	newSet := func() ratSet { return make(ratSet, wordsFor(s.Rats)) }
	p := &planner{Settings: s, known: known, working: make([]workingPart, s.Pipers), reach: sweepReach, effort: max(1, s.Rats/200),
		pending: newSet(), deadlines: make([]float64, s.Rats), search: newSearch(s, newSet)}
	if s.Wander {
		p.reach = wanderReach
	}
	p.spacing, p.parts = waypointSpacing(s), make([]part, s.Pipers)
	for id := range p.working {
		p.working[id] = workingPart{part: &p.parts[id], swept: newSet(), route: route{visited: newSet()}}
	}
	return p
}

func waypointSpacing(s game.Settings) int {
	guess := guessLength(s)
	return int(max(min(max(guess/60, minSpacing), maxSpacing), guess/1000))
}

// observe brings the working parts up to the present, given who has a flock.
func (p *planner) observe(flocks []flock, hunters []hunter) {
	p.now, p.bursts = float64(p.known.Tick()), 0
	past := p.waypointFrom(p.now)
	p.origin += past * p.spacing
	for id := range p.working {
		w := &p.working[id]
		w.waypoints, w.join = slices.Delete(w.waypoints, 0, min(past, len(w.waypoints))), max(0, w.join-past)
		w.start, w.leading = timedPlace{p.known.Piper(id), p.now}, flocks[id].leading
		w.target = -1
		if hunters[id].Aiming {
			w.target = hunters[id].Target
		}
		if w.start.at.X < p.Field.Half {
			w.start = timedPlace{p.Field.Gate(), p.now + math.Ceil(w.start.at.Distance(p.Field.Gate())/game.SafeSpeed(w.leading))}
		}
		if w.leading {
			w.visits, w.timed = w.visits[:0], 0
		}
		w.finish = w.start
		if len(w.visits) > 0 && w.join < len(w.waypoints) {
			w.finish = timedPlace{w.waypoints[w.join], p.time(w.join)}
		} else if len(w.visits) > 0 {
			w.finish = p.end()
		}
	}
}

// earliestHorizon is when every flock, and some piper, can be at the gate.
func (p *planner) earliestHorizon() int {
	first, flocks := math.Inf(1), p.now
	for id := range p.working {
		w := &p.working[id]
		distance := w.start.at.Distance(p.Field.Gate())
		if w.leading {
			flocks = max(flocks, w.start.time+distance/pace)
			first = p.now
		} else {
			first = min(first, w.start.time+distance/game.RunSpeed)
		}
	}
	return int(math.Ceil(max(first, flocks)))
}

// setHorizon moves the horizon, and works everything out anew.
func (p *planner) setHorizon(horizon int) {
	p.horizon = max(horizon, p.earliestHorizon())
	p.trackRats()
	waypoints := p.waypointFrom(float64(p.horizon))
	for id := range p.working {
		w := &p.working[id]
		for len(w.waypoints) < waypoints {
			w.waypoints = append(w.waypoints, p.Field.Gate())
		}
		w.waypoints, w.heard = w.waypoints[:waypoints], resized(w.heard, waypoints*len(p.pending))
		p.repairSweep(w)
		w.join = waypoints
	}
	p.updateModel()
	if !p.hasBacklog() {
		p.evaluate()
		return
	}
	// The sweeps stand as they were until assignVisits has shown how long the hunts take.
	for id := range p.working {
		w := &p.working[id]
		clear(w.visited)
		for _, rat := range w.visits {
			w.visited.add(rat)
		}
		p.updateSweep(w, 0, 0)
	}
	p.focus(0)
	p.assignVisits(false)
	if p.missed.count() > 0 {
		p.assignVisits(false)
	}
}

// trackRats finds the pending rats: those that will not be out, or at the gate, by themselves.
func (p *planner) trackRats() {
	horizon := float64(p.horizon)
	p.forecast.begin(p.Field, p.now)
	clear(p.pending)
	for rat := range p.Rats {
		stride, leader := game.Stride(p.known.Heading(rat)), p.known.Leader(rat)
		if p.Wander || p.Remove && !p.known.Remains(rat) {
			stride = vec{}
		}
		remains := p.forecast.add(p.known.Rat(rat), stride, horizon)
		if remains && (leader == game.Nobody || !p.working[leader].handles(int32(rat))) &&
			p.forecast.place(int32(rat), horizon).Distance(p.Field.Gate()) > p.reach {
			p.pending.add(int32(rat))
		}
	}
	if p.Rats > lookahead {
		for rat := range p.pending.all() {
			p.deadlines[rat] = p.deadline(rat)
		}
	}
	p.work += 60 * p.Rats
}

// evaluate times every hunt by the present model, and finds what the plan misses.
func (p *planner) evaluate() {
	// The model and the hunts' lengths depend on each other. A repair leaves the model
	// alone, since any small change in it could delay the start of a sweep.
	for range 1 + bit(p.cautious) {
		if p.cautious {
			p.updateModel()
		}
		for id := range p.working {
			w := &p.working[id]
			p.timeVisits(w)
			p.updateSweep(w, 0, 0)
		}
		p.focus(0)
	}
}

// bit is 1 for true and 0 for false.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
