package pipers

import (
	"math"
	"math/rand/v2"

	game "hamelin/envs/pipers"
)

// The weights in the annealer's energy.
const (
	// visitWeight is charged for each rat that no sweep meets, and tickWeight for
	// hunting for the length of a usual visit.
	visitWeight = 0.19
	tickWeight  = 0.33
	// A missed rat's weight starts at baseWeight and grows with each burst of
	// changes. It decays a little now and then, and more at each review.
	baseWeight   = 0.95
	weightGrowth = 0.15
	weightDecay  = 0.25
	reviewDecay  = 0.5
)

const (
	burstLength = 12
	// The temperatures for sweeps and for hunts, and their share when repairing.
	temperature            = 0.055
	routeTemperature       = 0.02
	repairTemperatureShare = 0.4
	// The shares of changes that go to a piper's hunt, if it has one and if not.
	routeShare      = 0.38
	firstVisitShare = 0.2
)

// search is the state of the annealer. It changes one piper's part at a time,
// and raises the weight of each rat for as long as the plan misses it.
type search struct {
	source  *rand.PCG
	random  *rand.Rand
	weights []float64
	// extension is the share by which the horizon is next put off, if the search stalls.
	extension float64
	bursts    int
	// work counts operations, weighted so that one takes about a nanosecond.
	work int
	// interrupted is asked again once work reaches nextPoll.
	interrupted func() bool
	nextPoll    int

	// unshared holds the pending rats that no other piper sweeps, and unclaimed
	// those that no other piper sweeps or visits.
	unshared, unclaimed ratSet
	// unswept and missed are the same, but count the piper in focus too.
	unswept, missed ratSet
	nearby          ratSet

	undo struct {
		workingPart
		visits    []int32
		waypoints []vec
	}
	best plan
}

func newSearch(s game.Settings, newSet func() ratSet) search {
	source := rand.NewPCG(0, 0)
	fresh := search{interrupted: func() bool { return false }, source: source, random: rand.New(source), weights: make([]float64, s.Rats),
		unshared: newSet(), unclaimed: newSet(), unswept: newSet(), missed: newSet(), nearby: newSet()}
	fresh.undo.swept, fresh.undo.visited, fresh.best.parts = newSet(), newSet(), make([]part, s.Pipers)
	return fresh
}

// focus prepares to change one piper's part.
func (p *planner) focus(id int) {
	copy(p.unshared, p.pending)
	copy(p.unclaimed, p.pending)
	for other := range p.working {
		if other != id {
			w := &p.working[other]
			p.unshared.subtract(p.unshared, w.swept)
			p.unclaimed.subtract(p.unclaimed, w.visited)
		}
	}
	p.energy(&p.working[id])
	p.work += 2 * len(p.working) * (2 + len(p.pending))
}

// energy scores the plan with the part in focus, and updates unswept and missed.
func (p *planner) energy(w *workingPart) float64 {
	for i := range p.pending {
		p.unswept[i] = p.unshared[i] &^ w.swept[i]
		p.missed[i] = p.unswept[i] & p.unclaimed[i] &^ w.visited[i]
	}
	energy := float64(visitWeight*float64(p.unswept.count())) + p.huntCost(w)
	for rat := range p.missed.all() {
		energy += p.weights[rat]
		p.work++
	}
	return energy
}

func (p *planner) huntCost(w *workingPart) float64 {
	return tickWeight * (w.finish.time - w.start.time) / (p.model.typicalStop + p.model.typicalRun(4))
}

// cost compares plans that miss nothing and share a horizon.
func (p *planner) cost() float64 {
	cost := float64(visitWeight * float64(p.unswept.count()))
	for id := range p.working {
		cost += p.huntCost(&p.working[id])
	}
	return cost
}

// anneal tries a burst of changes to one piper's part.
func (p *planner) anneal() {
	p.bursts++
	if p.bursts%50 == 0 {
		p.decayWeights(weightDecay)
		p.confirm()
	}
	id := p.random.IntN(p.Pipers)
	w := &p.working[id]
	p.focus(id)
	p.undo.waypoints, p.undo.heard = resized(p.undo.waypoints, len(w.waypoints)), resized(p.undo.heard, len(w.heard))
	energy, share := p.energy(w), 0.0
	if !w.leading && !p.Wander && p.model.typicalStop < float64(p.horizon)-p.now {
		share = routeShare
		if len(w.visits) == 0 {
			share = firstVisitShare
		}
	}
	incomplete := p.missed.count() > 0
	for range burstLength {
		if p.random.Float64() < share {
			energy = p.tryVisits(w, energy)
		} else {
			energy = p.tryMove(w, energy)
		}
		p.work += 80
		if incomplete && p.missed.count() == 0 {
			return
		}
	}
	for rat := range p.missed.all() {
		p.weights[rat] += weightGrowth / math.Sqrt(float64(p.Pipers))
	}
}

func (p *planner) tryMove(w *workingPart, energy float64) float64 {
	earlyStart := w.earlyStart
	k, to, ok := p.proposeMove(w)
	if !ok {
		w.earlyStart = earlyStart
		return energy
	}
	join, words := w.join, len(w.swept)
	from, until := p.moveWaypoint(w, k, to)
	rows := w.heard[max(from, min(join, until))*words : until*words]
	copy(p.undo.heard, rows)
	copy(p.undo.swept, w.swept)
	p.updateSweep(w, from, until)
	if changed := p.energy(w); p.accepts(changed-energy, temperature) {
		return changed
	}
	w.join, w.earlyStart = join, earlyStart
	copy(w.waypoints[from:until], p.undo.waypoints[from:])
	copy(rows, p.undo.heard)
	copy(w.swept, p.undo.swept)
	return p.energy(w)
}

func (p *planner) tryVisits(w *workingPart, energy float64) float64 {
	u := &p.undo
	u.visits = append(u.visits[:0], w.visits...)
	if !p.proposeVisits(w) {
		return energy
	}
	join, earlyStart := w.join, w.earlyStart
	u.stops, u.finish = w.stops, w.finish
	copy(u.visited, w.visited)
	copy(u.swept, w.swept)
	p.timeVisits(w)
	p.updateSweep(w, 0, 0)
	if changed := p.energy(w); p.accepts(changed-energy, routeTemperature) {
		return changed
	}
	w.visits, w.join, w.earlyStart, w.stops, w.finish = append(w.visits[:0], u.visits...), join, earlyStart, u.stops, u.finish
	w.timed = min(len(w.visits), lookahead)
	copy(w.visited, u.visited)
	copy(w.swept, u.swept)
	return p.energy(w)
}

// accepts is the Metropolis rule. A float's bits stand in for its logarithm,
// which math.Log would round differently on different processors.
func (p *planner) accepts(rise, temperature float64) bool {
	if !p.cautious {
		temperature *= repairTemperatureShare
	}
	log2 := float64(int64(math.Float64bits(1)-math.Float64bits(p.random.Float64()))) / (1 << 52)
	return rise <= temperature*math.Ln2*log2
}

// decayWeights takes the weights back towards baseWeight.
func (p *planner) decayWeights(share float64) {
	for rat, weight := range p.weights {
		p.weights[rat] = weight - float64(share*(weight-baseWeight))
	}
}

// pickRat picks a rat for a sweep to go after.
func (p *planner) pickRat() (rat int32, found bool) {
	from := p.missed
	if from.count() == 0 || p.random.Float64() < 0.3 {
		from = p.unswept
	}
	if count := from.count(); count > 0 {
		return from.nth(p.random.IntN(count)), true
	}
	return 0, false
}
