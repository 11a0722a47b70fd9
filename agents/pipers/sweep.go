package pipers

import (
	"math"

	game "hamelin/envs/pipers"
)

// No two neighbouring waypoints of a sweep are farther apart than a piper can walk.
// A sweep ends at the gate at the horizon and, if the piper has followers, starts
// where it stands. The search moves one waypoint, and the others follow as far as
// these constraints demand.

// The shares of moves that nudge a waypoint by up to nudgeLength, straighten a bend,
// or start a sweep at a rat. The rest take the nearest of up to nearestSamples
// waypoints to a rat.
const (
	nudgeShare      = 0.22
	straightenShare = 0.1
	soonestShare    = 0.08
	nudgeLength     = 9.0
	nearestSamples  = 32
)

// within reports whether a piper can walk from t to another place and time, or back.
func (t timedPlace) within(at vec, time float64) bool {
	way, length := at.Sub(t.at), (time-t.time)*pace
	return way.Dot(way) <= float64(length*length)+1e-9
}

// nearest returns the place closest to at that is within a walk of t.
func (t timedPlace) nearest(at vec, time float64) vec {
	return t.at.Add(at.Sub(t.at).Clip(math.Abs(time-t.time) * pace))
}

func (p *planner) end() timedPlace { return timedPlace{p.Field.Gate(), float64(p.horizon)} }

// firstWaypoint returns the first waypoint that the piper's sweep may use.
func (p *planner) firstWaypoint(w *workingPart) int {
	return min(p.waypointFrom(w.start.time), len(w.waypoints))
}

// constrain brings waypoint k within a walk of a neighbour, and of an anchor on
// the other side, if there is one. It reports whether the waypoint moved.
func (p *planner) constrain(w *workingPart, k int, neighbour timedPlace, anchor timedPlace, anchored bool) bool {
	at, time := w.waypoints[k], p.time(k)
	if neighbour.within(at, time) && (!anchored || anchor.within(at, time)) {
		return false
	}
	// Project in turn onto the two discs, or else make straight for the anchor.
	at = neighbour.nearest(at, time)
	for tries := 0; anchored && !anchor.within(at, time); tries++ {
		if tries == 2 {
			at = neighbour.nearest(anchor.at, time)
			break
		}
		at = neighbour.nearest(anchor.nearest(at, time-math.Copysign(0.5, time-anchor.time)), time)
	}
	w.waypoints[k] = at
	return true
}

// repairSweep restores the constraints of a sweep whose ends have moved.
func (p *planner) repairSweep(w *workingPart) {
	neighbour := p.end()
	for k := len(w.waypoints) - 1; k >= p.firstWaypoint(w); k-- {
		p.constrain(w, k, neighbour, w.start, w.leading)
		neighbour = timedPlace{w.waypoints[k], p.time(k)}
	}
	p.work += 10 * len(w.waypoints)
}

// moveWaypoint moves a waypoint, and returns the range of waypoints that changed. Their old
// places are in the undo buffer.
func (p *planner) moveWaypoint(w *workingPart, k int, to vec) (from, until int) {
	old := p.undo.waypoints
	old[k], w.waypoints[k] = w.waypoints[k], to
	end, first := p.end(), p.firstWaypoint(w)
	for until = k + 1; until < len(w.waypoints); until++ {
		old[until] = w.waypoints[until]
		if !p.constrain(w, until, timedPlace{w.waypoints[until-1], p.time(until - 1)}, end, true) {
			break
		}
	}
	for from = k; from > first; from-- {
		old[from-1] = w.waypoints[from-1]
		if !p.constrain(w, from-1, timedPlace{w.waypoints[from], p.time(from)}, w.start, w.leading) {
			break
		}
	}
	p.work += 20 * (until - from)
	return from, until
}

// allows reports whether a waypoint can be moved to a place.
func (p *planner) allows(w *workingPart, k int, at vec) bool {
	return at.X > p.Field.Half && p.Field.Contains(at) && p.end().within(at, p.time(k)) && (!w.leading || w.start.within(at, p.time(k)))
}

// canRun reports whether the piper can be at a place in time, after its hunt.
func (w *workingPart) canRun(at vec, time float64) bool {
	way, length := at.Sub(w.finish.at), (time-w.finish.time)*game.SafeSpeed(false)
	return length >= 0 && way.Dot(way) <= length*length
}

// updateSweep finds where the piper takes up its sweep, and which rats the sweep
// meets, after a change to its hunt or to a range of waypoints.
func (p *planner) updateSweep(w *workingPart, from, until int) {
	before := w.join
	w.join = p.firstWaypoint(w)
	if !w.leading {
		w.join = max(w.join, min(p.waypointFrom(w.finish.time), len(w.waypoints)))
		for w.join < len(w.waypoints) && !w.canRun(w.waypoints[w.join], p.time(w.join)) {
			w.join++
		}
	}
	p.updateHeard(w, w.join, before)
	p.updateHeard(w, max(from, before, w.join), until)
	rows := w.heard[w.join*len(w.swept):]
	w.swept.unite(rows)
	p.work += 30 + len(rows)/2
	if w.earlyStart.time == 0 {
		return
	}
	if w.leading || w.join == len(w.waypoints) || w.earlyStart.time >= p.time(w.join) || w.earlyStart.time <= p.time(w.join-1) ||
		!w.canRun(w.earlyStart.at, w.earlyStart.time) || !w.earlyStart.within(w.waypoints[w.join], p.time(w.join)) {
		w.earlyStart = timedPlace{}
		return
	}
	for i, word := range p.near(w.earlyStart, p.reach) {
		w.swept[i] |= word
	}
}

// near returns the rats within reach of a place at a time, until the next call.
func (p *planner) near(centre timedPlace, reach float64) ratSet {
	p.probes = append(p.probes[:0], p.forecast.probe(centre.at, centre.time, reach))
	p.forecast.hear(p.probes, p.nearby)
	p.work += 30 + 2*len(p.forecast.blocks)
	return p.nearby
}

func (p *planner) updateHeard(w *workingPart, from, until int) {
	if from >= until {
		return
	}
	p.probes = p.probes[:0]
	for k := from; k < until; k++ {
		p.probes = append(p.probes, p.forecast.probe(w.waypoints[k], p.time(k), p.reach))
	}
	p.forecast.hear(p.probes, w.heard[from*len(w.swept):])
	p.work += len(p.probes) * (6 + 2*len(p.forecast.blocks))
}

// proposeMove picks a waypoint and a new place for it.
func (p *planner) proposeMove(w *workingPart) (k int, to vec, ok bool) {
	first := max(p.firstWaypoint(w), w.join-2)
	if first >= len(w.waypoints) {
		return 0, vec{}, false
	}
	randomWaypoint := func() int { return first + p.random.IntN(len(w.waypoints)-first) }
	rat, found := p.pickRat()
	switch choice := p.random.Float64(); {
	case !found || choice < nudgeShare:
		k = randomWaypoint()
		to = w.waypoints[k].Add(p.randomStep(nudgeLength))
	case choice < nudgeShare+straightenShare:
		k = randomWaypoint()
		span := 1 + p.random.IntN(1+p.random.IntN(12))
		to = w.waypoints[max(k-span, first)].Add(w.waypoints[min(k+span, len(w.waypoints)-1)]).Scale(0.5)
	case choice < nudgeShare+straightenShare+soonestShare && !w.leading:
		w.earlyStart = p.soonest(w, rat)
		k = p.waypointFrom(w.earlyStart.time)
		if k >= len(w.waypoints) {
			return 0, vec{}, false
		}
		to = w.earlyStart.at.Add(p.Field.Gate().Sub(w.earlyStart.at).Clip((p.time(k) - w.earlyStart.time) * pace))
		if p.random.IntN(2) == 0 {
			to = w.earlyStart.nearest(w.waypoints[k], p.time(k))
		}
	default:
		least := math.Inf(1)
		for range 1 + p.random.IntN(nearestSamples) {
			candidate := randomWaypoint()
			if way := p.forecast.place(rat, p.time(candidate)).Sub(w.waypoints[candidate]); way.Dot(way) < least {
				k, least = candidate, way.Dot(way)
			}
			p.work += 10
		}
		to = p.beside(rat, k, w.waypoints[k].Add(p.randomStep(3)))
	}
	to = p.end().nearest(to, p.time(k))
	if w.leading {
		to = w.start.nearest(to, p.time(k))
	}
	return k, to, p.allows(w, k, to)
}

// beside returns a place within reach of a rat at a waypoint's time: towards a given
// place if the gate is not too far from there, or else towards the gate.
func (p *planner) beside(rat int32, k int, towards vec) vec {
	at, reach := p.forecast.place(rat, p.time(k)), p.reach-0.02
	if to := at.Add(towards.Sub(at).Clip(reach)); p.end().within(to, p.time(k)) {
		return to
	}
	return at.Add(p.Field.Gate().Sub(at).Clip(reach))
}

// soonest returns when and where a piper can first play to a rat, after its hunt.
func (p *planner) soonest(w *workingPart, rat int32) timedPlace {
	reach, time := p.reach-0.02, w.finish.time
	for range 5 {
		time = w.finish.time + max(0, p.forecast.place(rat, time).Distance(w.finish.at)-reach)/game.SafeSpeed(false)
	}
	time = math.Ceil(time + 0.2)
	at := p.forecast.place(rat, time)
	p.work += 100
	return timedPlace{at.Add(w.finish.at.Sub(at).Clip(reach)), time}
}

func (p *planner) randomStep(longest float64) vec {
	return game.Stride(p.random.IntN(game.Headings)).Scale(p.random.Float64() * longest / game.WalkSpeed)
}
