package pipers

import (
	"math"
	"slices"

	game "hamelin/envs/pipers"
)

// lookahead is the number of visits that are timed one by one. Chance will have
// upset the order of the later ones, so they are given average times.
const lookahead = 14

// A hunt's end is put off by so many standard deviations of its stops, when cautious
// and when repairing; and when cautious also by a share of its length.
const (
	caution         = 0.35
	repairCaution   = 0.2
	cautiousStretch = 0.06
)

const (
	// huntReach is the usual distance at which a hunter plays.
	huntReach = 9.0
	// A visited rat needs minSpare ticks more than a straight walk out. For each
	// metre of the field's side it needs sideSpare more when cautious, and
	// deadlineSpare if the visit is not timed.
	minSpare      = 3.0
	sideSpare     = 0.5
	deadlineSpare = 6.0
)

// route is the expected course of a hunt.
type route struct {
	// stops holds the start, then the end of each visit that is timed.
	stops [lookahead + 1]timedPlace
	// finish is the end of the hunt, with a margin for bad luck.
	finish  timedPlace
	visited ratSet
}

// timeVisits times a piper's visits, and drops those that cannot be made.
func (p *planner) timeVisits(w *workingPart) {
	clear(w.visited)
	margin, stretch := repairCaution, 0.0
	if p.cautious {
		margin, stretch = caution, cautiousStretch
	}
	kept, now, variance := w.visits[:0], w.start, 0.0
	w.stops[0], w.finish = now, now
	for i, rat := range w.visits {
		if !p.pending.has(rat) {
			continue
		}
		next, stop, ok := now, p.model.typicalStop, false
		if len(kept) < lookahead {
			next, stop, ok = p.visit(now, rat, w.finish.time-now.time)
			p.work += 45
		} else {
			// Where it will be by then is unknown, so take the middle of the half.
			next = timedPlace{vec{X: 1.5 * p.Field.Half, Y: p.Field.Half}, now.time + p.model.typicalRun(len(w.visits)-i)}
			ok = next.time < p.deadlines[rat]
			p.work += 8
		}
		next.time += stop
		spread := variance + float64(stop*stop)
		late := float64(margin*math.Sqrt(spread)) + float64(stretch*(next.time-w.stops[min(len(kept), 1)].time))
		finish := timedPlace{next.at, next.time + late}
		if !ok || finish.time > p.model.huntUntil || finish.time+next.at.Distance(p.Field.Gate())/game.RunSpeed > float64(p.horizon) {
			continue
		}
		now, variance, w.finish, kept = next, spread, finish, append(kept, rat)
		w.visited.add(rat)
		if len(kept) <= lookahead {
			w.stops[len(kept)] = now
		}
	}
	w.visits, w.timed = kept, min(len(kept), lookahead)
}

// visit returns the piper's arrival in earshot of a rat, and how long it can expect to play
// there. It fails if the rat would have too little time to get out, were the piper late by so many ticks.
func (p *planner) visit(from timedPlace, rat int32, late float64) (arrival timedPlace, stop float64, ok bool) {
	var at, way vec
	var run, distance float64
	for range 2 {
		at = p.forecast.place(rat, from.time+run)
		way = at.Sub(from.at)
		distance = way.Length()
		run = float64(max(0, distance-huntReach) * (1 / game.RunSpeed))
	}
	arrival = timedPlace{from.at.Add(way.Scale(game.RunSpeed * run / (distance + 1e-9))), from.time + run}
	toGate := at.Distance(p.Field.Gate())
	spare := float64(p.horizon) + lastWalk - arrival.time - late - toGate/game.WalkSpeed
	if spare < minSpare+float64(sideSpare*p.Field.Side*float64(bit(p.cautious))) || arrival.time < p.forecast.tracks[rat].entry {
		return arrival, 0, false
	}
	return arrival, p.model.stop(p.model.chance(spare, toGate)), true
}

// deadline returns when a rat will have little time to spare on its way out.
func (p *planner) deadline(rat int32) float64 {
	// No walk to the gate takes longer than 7.1 ticks for each metre of the side.
	out := float64(p.horizon) + lastWalk - float64(deadlineSpare*p.Field.Side)
	early, late := out-float64(7.1*p.Field.Side), out
	for range 5 {
		middle := float64((early + late) / 2)
		if middle < p.now || middle+p.forecast.place(rat, middle).Distance(p.Field.Gate())/game.WalkSpeed < out {
			early = middle
		} else {
			late = middle
		}
	}
	return early
}

// proposeVisits changes a piper's visits at random, and reports whether it did.
func (p *planner) proposeVisits(w *workingPart) bool {
	count := len(w.visits)
	w.visits = slices.DeleteFunc(w.visits, func(rat int32) bool { return !p.unswept.has(rat) })
	if len(w.visits) < count {
		return true
	}
	timed := min(count, lookahead)
	place := p.random.IntN(timed + 1)
	var rat int32
	switch choice := p.random.Float64(); {
	case choice < 0.1 && count > 0:
		// A visit that another piper makes too is the best one to drop.
		place = slices.IndexFunc(w.visits, func(rat int32) bool { return !p.unclaimed.has(rat) })
		if place < 0 {
			place = p.random.IntN(count)
		}
		w.visits = slices.Delete(w.visits, place, place+1)
		return true
	case choice < 0.6 && p.missed.count() > 0:
		rat = p.missed.nth(p.random.IntN(p.missed.count()))
		if p.random.IntN(4) > 0 {
			place = p.cheapestPlace(w, rat)
		}
	case choice < 0.3 && count > 1:
		rat = w.visits[p.random.IntN(count)]
	default:
		var found bool
		rat, found = p.pickNear(w.stops[place])
		if !found {
			return false
		}
	}

	old := slices.Index(w.visits, rat)
	switch way := p.random.IntN(4); {
	case old < 0 && way == 0 && place < count:
		w.visits[place] = rat
	case old < 0:
		w.visits = slices.Insert(w.visits, place, rat)
	case old == place || place == count && old == count-1:
		return false
	case way == 0 && place < count:
		w.visits[place], w.visits[old] = rat, w.visits[place]
	case way == 1 && place < count && old < lookahead:
		slices.Reverse(w.visits[min(place, old) : max(place, old)+1])
	default:
		w.visits = slices.Delete(w.visits, old, old+1)
		if old < place {
			place--
		}
		w.visits = slices.Insert(w.visits, place, rat)
	}
	return true
}

// cheapestPlace returns the index at which a visit makes the shortest detour.
func (p *planner) cheapestPlace(w *workingPart, rat int32) (place int) {
	timed, least := min(len(w.visits), lookahead), math.Inf(1)
	if timed == lookahead && p.random.IntN(2) == 0 {
		place = len(w.visits)
		for place > lookahead && p.deadlines[w.visits[place-1]] > p.deadlines[rat] {
			place--
		}
		return place
	}
	for i, before := range w.stops[:timed+1] {
		at, after := p.forecast.place(rat, before.time), p.Field.Gate()
		if i < timed {
			after = w.stops[i+1].at
		} else if w.join < len(w.waypoints) {
			after = w.waypoints[w.join]
		}
		if detour := before.at.Distance(at) + at.Distance(after) - before.at.Distance(after); detour < least {
			place, least = i, detour
		}
	}
	p.work += 20 * timed
	return place
}

// pickNear picks one of the nearest rats that no sweep meets.
func (p *planner) pickNear(centre timedPlace) (rat int32, found bool) {
	count := p.unswept.count()
	if count == 0 {
		return 0, false
	}
	reach := game.Earshot + float64((0.5+float64(p.random.Float64()))*math.Sqrt(p.model.area/float64(count)))
	for w := range p.near(centre, reach) {
		p.nearby[w] &= p.unswept[w]
	}
	count = p.nearby.count()
	if count == 0 {
		return 0, false
	}
	return p.nearby.nth(p.random.IntN(count)), true
}
