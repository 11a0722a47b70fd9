package pipers

import (
	"cmp"
	"math"
	"slices"
)

// A tick until a rat's deadline counts as urgency metres of distance, for up to
// urgencyRange ticks for each metre of the field's side.
const (
	urgency      = 0.02
	urgencyRange = 6.0
)

// assignVisits shares out the visits that are not timed, together with the missed rats,
// among the pipers who hunt. Whoever is free first takes the nearest rat while
// it has room to time one, and after that the most urgent.
func (p *planner) assignVisits(everyone bool) {
	pool := p.pool[:0]
	p.assignees = p.assignees[:0]
	for id := range p.working {
		w := &p.working[id]
		if len(w.visits) > 0 || everyone && !w.leading {
			pool = append(pool, w.visits[w.timed:]...)
			w.visits = w.visits[:w.timed]
			p.timeVisits(w)
			p.assignees = append(p.assignees, assignee{w, w.stops[len(w.visits)]})
		}
	}
	for rat := range p.missed.all() {
		pool = append(pool, rat)
	}
	slices.SortFunc(pool, func(a, b int32) int { return cmp.Or(cmp.Compare(p.deadlines[a], p.deadlines[b]), cmp.Compare(a, b)) })
	pool = slices.DeleteFunc(slices.Compact(pool), func(rat int32) bool { return !p.unswept.has(rat) })
	p.pool = pool
	p.work += 60 * len(pool)

	for len(pool) > 0 && len(p.assignees) > 0 {
		first := &p.assignees[0]
		for i := range p.assignees {
			if p.assignees[i].free.time < first.free.time {
				first = &p.assignees[i]
			}
		}
		if len(first.visits) >= lookahead {
			first.free.time += p.model.typicalRun(len(pool)/len(p.assignees)) + p.model.typicalStop
			first.visits, pool = append(first.visits, pool[0]), pool[1:]
			continue
		}
		i := p.nearestIn(pool, first.free)
		if arrival, stop, ok := p.visit(first.free, pool[i], 0); ok {
			first.visits, first.free = append(first.visits, pool[i]), timedPlace{arrival.at, arrival.time + stop}
		}
		pool = slices.Delete(pool, i, i+1)
	}
	p.evaluate()
}

// assignee is a hunter that is being given visits, and when it is next free.
type assignee struct {
	*workingPart
	free timedPlace
}

// nearestIn returns the index of the rat to visit next, favouring urgent ones.
func (p *planner) nearestIn(pool []int32, from timedPlace) (index int) {
	least := math.Inf(1)
	for i, rat := range pool {
		bias := float64(urgency * min(max(p.deadlines[rat]-from.time, 0), float64(urgencyRange*p.Field.Side)))
		if bias >= least {
			break
		}
		if cost := p.forecast.place(rat, from.time+10).Distance(from.at) + bias; cost < least {
			index, least = i, cost
		}
		p.work += 15
	}
	return index
}

// hasBacklog reports whether any piper has visits that are not timed.
func (p *planner) hasBacklog() bool {
	return slices.ContainsFunc(p.parts, func(part part) bool { return len(part.visits) > part.timed })
}
