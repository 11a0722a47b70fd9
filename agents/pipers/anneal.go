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
	// changes. It sinks back a little now and then, and more at each review.
	baseWeight   = 0.95
	weightGrowth = 0.15
	weightDecay  = 0.25
	reviewDecay  = 0.5
)

const (
	burstLength = 12
	// The temperatures for sweeps and for hunts, and their share when mending.
	temperature      = 0.055
	routeTemperature = 0.02
	mendHeat         = 0.4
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
	// retreat is the share by which the horizon next recedes, if the search stalls.
	retreat float64
	bursts  int
	// work counts operations, weighted so that one takes about a nanosecond.
	work int

	// Of the open rats, the other pipers do not sweep unshared, and neither
	// sweep nor visit unclaimed.
	unshared, unclaimed set
	// Nobody sweeps unswept, and nobody sweeps or visits missed.
	unswept, missed set
	nearby          set

	undo struct {
		draft
		visits []int32
		knots  []vec
	}
	best plan
}

func newSearch(s game.Settings, newSet func() set) search {
	source := rand.NewPCG(0, 0)
	a := search{source: source, random: rand.New(source), weights: make([]float64, s.Rats),
		unshared: newSet(), unclaimed: newSet(), unswept: newSet(), missed: newSet(), nearby: newSet()}
	a.undo.swept, a.undo.visited, a.best.parts = newSet(), newSet(), make([]part, s.Pipers)
	return a
}

// focus prepares to change one piper's part.
func (p *planner) focus(id int) {
	copy(p.unshared, p.open)
	copy(p.unclaimed, p.open)
	for other := range p.drafts {
		if d := &p.drafts[other]; other != id {
			p.unshared.subtract(p.unshared, d.swept)
			p.unclaimed.subtract(p.unclaimed, d.visited)
		}
	}
	p.energy(&p.drafts[id])
	p.work += 2 * len(p.drafts) * (2 + len(p.open))
}

// energy scores the plan with the draft in focus, and updates unswept and missed.
func (p *planner) energy(d *draft) float64 {
	for w := range p.open {
		p.unswept[w] = p.unshared[w] &^ d.swept[w]
		p.missed[w] = p.unswept[w] & p.unclaimed[w] &^ d.visited[w]
	}
	energy := float64(visitWeight*float64(p.unswept.count())) + p.huntCost(d)
	for rat := range p.missed.all() {
		energy += p.weights[rat]
		p.work++
	}
	return energy
}

func (p *planner) huntCost(d *draft) float64 {
	return tickWeight * (d.finish.time - d.start.time) / (p.odds.usualStop + p.odds.usualRun(4))
}

// cost compares plans that miss nothing and share a horizon.
func (p *planner) cost() float64 {
	cost := float64(visitWeight * float64(p.unswept.count()))
	for id := range p.drafts {
		cost += p.huntCost(&p.drafts[id])
	}
	return cost
}

// anneal tries a burst of changes to one piper's part.
func (p *planner) anneal() {
	if p.bursts++; p.bursts%50 == 0 {
		p.relax(weightDecay)
		p.confirm()
	}
	id := p.random.IntN(p.Pipers)
	d := &p.drafts[id]
	p.focus(id)
	p.undo.knots, p.undo.heard = resized(p.undo.knots, len(d.knots)), resized(p.undo.heard, len(d.heard))
	energy, share := p.energy(d), 0.0
	if !d.towing && !p.Wander && p.odds.usualStop < float64(p.horizon)-p.now {
		share = routeShare
		if len(d.visits) == 0 {
			share = firstVisitShare
		}
	}
	incomplete := p.missed.count() > 0
	for range burstLength {
		if p.random.Float64() < share {
			energy = p.tryVisits(d, energy)
		} else {
			energy = p.tryPull(d, energy)
		}
		if p.work += 80; incomplete && p.missed.count() == 0 {
			return
		}
	}
	for rat := range p.missed.all() {
		p.weights[rat] += weightGrowth / math.Sqrt(float64(p.Pipers))
	}
}

func (p *planner) tryPull(d *draft, energy float64) float64 {
	lead := d.lead
	k, to, ok := p.proposePull(d)
	if !ok {
		d.lead = lead
		return energy
	}
	join, words := d.join, len(d.swept)
	from, until := p.pull(d, k, to)
	rows := d.heard[max(from, min(join, until))*words : until*words]
	copy(p.undo.heard, rows)
	copy(p.undo.swept, d.swept)
	p.rejoin(d, from, until)
	if changed := p.energy(d); p.accepts(changed-energy, temperature) {
		return changed
	}
	d.join, d.lead = join, lead
	copy(d.knots[from:until], p.undo.knots[from:])
	copy(rows, p.undo.heard)
	copy(d.swept, p.undo.swept)
	return p.energy(d)
}

func (p *planner) tryVisits(d *draft, energy float64) float64 {
	u := &p.undo
	if u.visits = append(u.visits[:0], d.visits...); !p.proposeVisits(d) {
		return energy
	}
	join, lead := d.join, d.lead
	u.stops, u.finish = d.stops, d.finish
	copy(u.visited, d.visited)
	copy(u.swept, d.swept)
	p.trace(d)
	p.rejoin(d, 0, 0)
	if changed := p.energy(d); p.accepts(changed-energy, routeTemperature) {
		return changed
	}
	d.visits, d.join, d.lead, d.stops, d.finish = append(d.visits[:0], u.visits...), join, lead, u.stops, u.finish
	d.timed = min(len(d.visits), lookahead)
	copy(d.visited, u.visited)
	copy(d.swept, u.swept)
	return p.energy(d)
}

// accepts is the Metropolis rule. A float's bits stand in for its logarithm,
// which math.Log would round differently on different processors.
func (p *planner) accepts(rise, temperature float64) bool {
	if !p.wary {
		temperature *= mendHeat
	}
	log2 := float64(int64(math.Float64bits(1)-math.Float64bits(p.random.Float64()))) / (1 << 52)
	return rise <= temperature*math.Ln2*log2
}

// relax lets the weights sink back.
func (p *planner) relax(share float64) {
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
