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

// within reports whether a piper can walk from e to another place and time, or back.
func (e timedPlace) within(at vec, time float64) bool {
	way, length := at.Sub(e.at), (time-e.time)*pace
	return way.Dot(way) <= float64(length*length)+1e-9
}

// nearest returns the place closest to at that is within a walk of e.
func (e timedPlace) nearest(at vec, time float64) vec {
	return e.at.Add(at.Sub(e.at).Clip(math.Abs(time-e.time) * pace))
}

func (p *planner) end() timedPlace { return timedPlace{p.Field.Gate(), float64(p.horizon)} }

// firstWaypoint returns the first waypoint that the piper's sweep may use.
func (p *planner) firstWaypoint(d *workingPart) int {
	return min(p.waypointFrom(d.start.time), len(d.waypoints))
}

// constrain brings waypoint k within a walk of a neighbour, and of an anchor on
// the other side, if there is one. It reports whether the waypoint moved.
func (p *planner) constrain(d *workingPart, k int, neighbour timedPlace, anchor timedPlace, anchored bool) bool {
	at, time := d.waypoints[k], p.time(k)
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
	d.waypoints[k] = at
	return true
}

// repairSweep restores the constraints of a sweep whose ends have moved.
func (p *planner) repairSweep(d *workingPart) {
	neighbour := p.end()
	for k := len(d.waypoints) - 1; k >= p.firstWaypoint(d); k-- {
		p.constrain(d, k, neighbour, d.start, d.leading)
		neighbour = timedPlace{d.waypoints[k], p.time(k)}
	}
	p.work += 10 * len(d.waypoints)
}

// moveWaypoint moves a waypoint, and returns the range of waypoints that changed. Their old
// places are in the undo buffer.
func (p *planner) moveWaypoint(d *workingPart, k int, to vec) (from, until int) {
	old := p.undo.waypoints
	old[k], d.waypoints[k] = d.waypoints[k], to
	end, first := p.end(), p.firstWaypoint(d)
	for until = k + 1; until < len(d.waypoints); until++ {
		old[until] = d.waypoints[until]
		if !p.constrain(d, until, timedPlace{d.waypoints[until-1], p.time(until - 1)}, end, true) {
			break
		}
	}
	for from = k; from > first; from-- {
		old[from-1] = d.waypoints[from-1]
		if !p.constrain(d, from-1, timedPlace{d.waypoints[from], p.time(from)}, d.start, d.leading) {
			break
		}
	}
	p.work += 20 * (until - from)
	return from, until
}

// allows reports whether a waypoint can be moved to a place.
func (p *planner) allows(d *workingPart, k int, at vec) bool {
	return at.X > p.Field.Half && p.Field.Contains(at) && p.end().within(at, p.time(k)) && (!d.leading || d.start.within(at, p.time(k)))
}

// canRun reports whether the piper can be at a place in time, after its hunt.
func (d *workingPart) canRun(at vec, time float64) bool {
	way, length := at.Sub(d.finish.at), (time-d.finish.time)*game.SafeSpeed(false)
	return length >= 0 && way.Dot(way) <= length*length
}

// updateSweep finds where the piper takes up its sweep, and which rats the sweep
// meets, after a change to its hunt or to a range of waypoints.
func (p *planner) updateSweep(d *workingPart, from, until int) {
	before := d.join
	d.join = p.firstWaypoint(d)
	if !d.leading {
		d.join = max(d.join, min(p.waypointFrom(d.finish.time), len(d.waypoints)))
		for d.join < len(d.waypoints) && !d.canRun(d.waypoints[d.join], p.time(d.join)) {
			d.join++
		}
	}
	p.updateHeard(d, d.join, before)
	p.updateHeard(d, max(from, before, d.join), until)
	rows := d.heard[d.join*len(d.swept):]
	d.swept.unite(rows)
	p.work += 30 + len(rows)/2
	if d.earlyStart.time == 0 {
		return
	}
	if d.leading || d.join == len(d.waypoints) || d.earlyStart.time >= p.time(d.join) || d.earlyStart.time <= p.time(d.join-1) ||
		!d.canRun(d.earlyStart.at, d.earlyStart.time) || !d.earlyStart.within(d.waypoints[d.join], p.time(d.join)) {
		d.earlyStart = timedPlace{}
		return
	}
	for w, word := range p.near(d.earlyStart, p.reach) {
		d.swept[w] |= word
	}
}

// near returns the rats within reach of a place at a time, until the next call.
func (p *planner) near(e timedPlace, reach float64) ratSet {
	p.probes = append(p.probes[:0], p.forecast.probe(e.at, e.time, reach))
	p.forecast.hear(p.probes, p.nearby)
	p.work += 30 + 2*len(p.forecast.blocks)
	return p.nearby
}

func (p *planner) updateHeard(d *workingPart, from, until int) {
	if from >= until {
		return
	}
	p.probes = p.probes[:0]
	for k := from; k < until; k++ {
		p.probes = append(p.probes, p.forecast.probe(d.waypoints[k], p.time(k), p.reach))
	}
	p.forecast.hear(p.probes, d.heard[from*len(d.swept):])
	p.work += len(p.probes) * (6 + 2*len(p.forecast.blocks))
}

// proposeMove picks a waypoint and a new place for it.
func (p *planner) proposeMove(d *workingPart) (k int, to vec, ok bool) {
	first := max(p.firstWaypoint(d), d.join-2)
	if first >= len(d.waypoints) {
		return 0, vec{}, false
	}
	randomWaypoint := func() int { return first + p.random.IntN(len(d.waypoints)-first) }
	rat, found := p.pickRat()
	switch choice := p.random.Float64(); {
	case !found || choice < nudgeShare:
		k = randomWaypoint()
		to = d.waypoints[k].Add(p.randomStep(nudgeLength))
	case choice < nudgeShare+straightenShare:
		k = randomWaypoint()
		span := 1 + p.random.IntN(1+p.random.IntN(12))
		to = d.waypoints[max(k-span, first)].Add(d.waypoints[min(k+span, len(d.waypoints)-1)]).Scale(0.5)
	case choice < nudgeShare+straightenShare+soonestShare && !d.leading:
		d.earlyStart = p.soonest(d, rat)
		k = p.waypointFrom(d.earlyStart.time)
		if k >= len(d.waypoints) {
			return 0, vec{}, false
		}
		to = d.earlyStart.at.Add(p.Field.Gate().Sub(d.earlyStart.at).Clip((p.time(k) - d.earlyStart.time) * pace))
		if p.random.IntN(2) == 0 {
			to = d.earlyStart.nearest(d.waypoints[k], p.time(k))
		}
	default:
		least := math.Inf(1)
		for range 1 + p.random.IntN(nearestSamples) {
			candidate := randomWaypoint()
			if way := p.forecast.place(rat, p.time(candidate)).Sub(d.waypoints[candidate]); way.Dot(way) < least {
				k, least = candidate, way.Dot(way)
			}
			p.work += 10
		}
		to = p.beside(rat, k, d.waypoints[k].Add(p.randomStep(3)))
	}
	to = p.end().nearest(to, p.time(k))
	if d.leading {
		to = d.start.nearest(to, p.time(k))
	}
	return k, to, p.allows(d, k, to)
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
func (p *planner) soonest(d *workingPart, rat int32) timedPlace {
	reach, time := p.reach-0.02, d.finish.time
	for range 5 {
		time = d.finish.time + max(0, p.forecast.place(rat, time).Distance(d.finish.at)-reach)/game.SafeSpeed(false)
	}
	time = math.Ceil(time + 0.2)
	at := p.forecast.place(rat, time)
	p.work += 100
	return timedPlace{at.Add(d.finish.at.Sub(at).Clip(reach)), time}
}

func (p *planner) randomStep(longest float64) vec {
	return game.Stride(p.random.IntN(game.Headings)).Scale(p.random.Float64() * longest / game.WalkSpeed)
}
