package pipers

import (
	"math"
	"math/rand/v2"

	game "hamelin/envs/pipers"
)

// search is the state of the annealer. It changes one piper's part at a time,
// and raises the weight of each rat for as long as the plan misses it.
type search struct {
	source  *rand.PCG
	random  *rand.Rand
	weights []float64
	// retreat is the share by which the horizon next recedes, if the search stalls.
	retreat float64
	heat    float64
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

// improve searches for so much work. It lets the horizon recede until the plan
// misses no rat, and then, if it may hurry, brings it as close as it can.
func (p *planner) improve(budget int, hurry, found bool) {
	start, lowest := p.work, math.Inf(1)
	stalled, floor := p.work, 0
	p.heat = mendHeat
	if hurry {
		p.heat = 1
		floor = p.lowestHorizon()
	}
	for burst := 1; ; burst++ {
		spent := float64(p.work-start) / float64(budget)
		if p.missed.count() == 0 && (!found || p.horizon < p.best.horizon || p.cost() < lowest-0.05) {
			if hurry {
				p.reckon()
			}
			if p.missed.count() == 0 {
				p.best.copyFrom(&p.plan)
				found, lowest, p.retreat = true, p.cost(), leastGrowth
				if hurry && p.horizon > floor {
					cut := float64(p.horizon-floor) * (lastCut + float64(firstCut*max(0, 1-float64(3*spent))))
					p.retime(p.horizon - 1 - int(cut))
				} else if p.visitCount() == 0 {
					break
				}
			}
		}
		if spent >= 1 && found || p.work-start > 3*budget+int(overtime)*p.effort {
			break
		}
		if missed := p.missed.count(); !found && p.work-stalled > max(int(stallShare*float64(budget)), int(stallWork)*p.effort) {
			share := p.retreat + growth*float64(missed-1)/float64(p.open.count()+4)
			later := p.horizon + 1 + int(share*(float64(p.horizon)-p.now+lastWalk))
			p.retime(min(max(later, p.lowestHorizon()), int(p.now)+mostKnots*p.spacing))
			stalled, p.retreat = p.work, min(p.retreat*retreatRise, mostRetreat)
		} else if burst%reckonPeriod == 0 {
			p.relax(weightDecay)
			if hurry {
				p.reckon()
			}
		}
		p.anneal(p.random.IntN(p.Pipers))
	}
	if found {
		p.copyFrom(&p.best)
	}
}

func (p *planner) visitCount() (n int) {
	for id := range p.parts {
		n += len(p.parts[id].visits)
	}
	return n
}

// lowestHorizon is the time that the slowest rat needs, with the best of help.
func (p *planner) lowestHorizon() int {
	lowest := float64(p.earliestHorizon())
	for rat := range p.open.all() {
		soonest := math.Inf(1)
		for id := 0; id < len(p.drafts) && soonest > lowest; id++ {
			d := &p.drafts[id]
			time := d.start.time
			for range 3 {
				time = d.start.time + max(0, p.forecast.place(rat, time).Distance(d.start.at)-game.Earshot)/game.RunSpeed
			}
			soonest = min(soonest, time+p.forecast.place(rat, time).Distance(p.Field.Gate())/game.WalkSpeed-lastWalk)
			p.work += 50
		}
		lowest = max(lowest, soonest)
	}
	return int(lowest)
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
	return tickWeight * (d.finish.time - d.start.time + d.haste) / (p.odds.usualStop + p.odds.usualRun(4))
}

// cost compares plans that miss nothing and share a horizon.
func (p *planner) cost() float64 {
	cost := float64(visitWeight * float64(p.unswept.count()))
	for id := range p.drafts {
		cost += p.huntCost(&p.drafts[id])
	}
	return cost
}

// anneal tries a few changes to one piper's part.
func (p *planner) anneal(id int) {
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
	if changed := p.energy(d); p.accepts(changed-energy, p.heat*temperature) {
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
	u.stops, u.finish, u.haste = d.stops, d.finish, d.haste
	copy(u.visited, d.visited)
	copy(u.swept, d.swept)
	p.trace(d)
	p.rejoin(d, 0, 0)
	if changed := p.energy(d); p.accepts(changed-energy, p.heat*routeTemperature) {
		return changed
	}
	d.visits, d.join, d.lead, d.stops, d.finish = append(d.visits[:0], u.visits...), join, lead, u.stops, u.finish
	d.haste = u.haste
	d.timed = min(len(d.visits), lookahead)
	copy(d.visited, u.visited)
	copy(d.swept, u.swept)
	return p.energy(d)
}

// accepts is the Metropolis rule. A float's bits stand in for its logarithm,
// which math.Log would round differently on different processors.
func (p *planner) accepts(rise, temperature float64) bool {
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
	if from.count() == 0 || p.random.Float64() < unsweptShare {
		from = p.unswept
	}
	if count := from.count(); count > 0 {
		return from.nth(p.random.IntN(count)), true
	}
	return 0, false
}
