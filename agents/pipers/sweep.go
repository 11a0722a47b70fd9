package pipers

import (
	"math"

	game "hamelin/envs/pipers"
)

// A sweep is like a rope: no link between two knots is longer than a piper can
// walk. Its end is tied to the gate at the horizon, and a towing piper holds its
// start. The search changes it by pulling one knot, which drags the others.

// The shares of pulls that nudge a knot by up to nudgeLength, straighten a bend, or
// start a sweep at a rat. The rest bend the nearest of up to pullSamples knots to a rat.
const (
	nudgeShare      = 0.22
	straightenShare = 0.1
	soonestShare    = 0.08
	nudgeLength     = 9.0
	pullSamples     = 32
)

// within reports whether a piper can walk from an event to a place and time, or back.
func (e event) within(at vec, time float64) bool {
	way, length := at.Sub(e.at), (time-e.time)*pace
	return way.Dot(way) <= float64(length*length)+1e-9
}

// nearest returns the place closest to at that is within a walk of the event.
func (e event) nearest(at vec, time float64) vec {
	return e.at.Add(at.Sub(e.at).Clip(math.Abs(time-e.time) * pace))
}

func (p *planner) end() event { return event{p.Field.Gate(), float64(p.horizon)} }

// firstKnot returns the first knot that the piper's sweep may use.
func (p *planner) firstKnot(d *draft) int { return min(p.knotFrom(d.start.time), len(d.knots)) }

// drag makes knot k follow an event, and keeps it within a walk of an anchor on
// the other side, if there is one. It reports whether the knot moved.
func (p *planner) drag(d *draft, k int, leader event, anchor event, anchored bool) bool {
	at, time := d.knots[k], p.time(k)
	if leader.within(at, time) && (!anchored || anchor.within(at, time)) {
		return false
	}
	// Close in on the overlap of the two reaches, or else make straight for the anchor.
	at = leader.nearest(at, time)
	for tries := 0; anchored && !anchor.within(at, time); tries++ {
		if tries == 2 {
			at = leader.nearest(anchor.at, time)
			break
		}
		at = leader.nearest(anchor.nearest(at, time-math.Copysign(0.5, time-anchor.time)), time)
	}
	d.knots[k] = at
	return true
}

// tighten mends a sweep whose ends have moved.
func (p *planner) tighten(d *draft) {
	leader := p.end()
	for k := len(d.knots) - 1; k >= p.firstKnot(d); k-- {
		p.drag(d, k, leader, d.start, d.towing)
		leader = event{d.knots[k], p.time(k)}
	}
	p.work += 10 * len(d.knots)
}

// pull moves a knot, and returns the range of knots that changed. Their old
// places are in the undo buffer.
func (p *planner) pull(d *draft, k int, to vec) (from, until int) {
	old := p.undo.knots
	old[k], d.knots[k] = d.knots[k], to
	end, first := p.end(), p.firstKnot(d)
	for until = k + 1; until < len(d.knots); until++ {
		old[until] = d.knots[until]
		if !p.drag(d, until, event{d.knots[until-1], p.time(until - 1)}, end, true) {
			break
		}
	}
	for from = k; from > first; from-- {
		old[from-1] = d.knots[from-1]
		if !p.drag(d, from-1, event{d.knots[from], p.time(from)}, d.start, d.towing) {
			break
		}
	}
	p.work += 20 * (until - from)
	return from, until
}

// allows reports whether a knot can be pulled to a place.
func (p *planner) allows(d *draft, k int, at vec) bool {
	return at.X > p.Field.Half && p.Field.Contains(at) && p.end().within(at, p.time(k)) && (!d.towing || d.start.within(at, p.time(k)))
}

// canRun reports whether the piper can be at a place in time, after its hunt.
func (d *draft) canRun(at vec, time float64) bool {
	way, length := at.Sub(d.finish.at), (time-d.finish.time)*game.SafeSpeed(false)
	return length >= 0 && way.Dot(way) <= length*length
}

// rejoin finds where the piper takes up its sweep, and which rats the sweep
// meets, after a change to its hunt or to a range of knots.
func (p *planner) rejoin(d *draft, from, until int) {
	before := d.join
	d.join = p.firstKnot(d)
	if !d.towing {
		d.join = max(d.join, min(p.knotFrom(d.finish.time), len(d.knots)))
		for d.join < len(d.knots) && !d.canRun(d.knots[d.join], p.time(d.join)) {
			d.join++
		}
	}
	p.listen(d, d.join, before)
	p.listen(d, max(from, before, d.join), until)
	rows := d.heard[d.join*len(d.swept):]
	d.swept.unite(rows)
	p.work += 30 + len(rows)/2
	if d.lead.time == 0 {
		return
	}
	if d.towing || d.join == len(d.knots) || d.lead.time >= p.time(d.join) || d.lead.time <= p.time(d.join-1) ||
		!d.canRun(d.lead.at, d.lead.time) || !d.lead.within(d.knots[d.join], p.time(d.join)) {
		d.lead = event{}
		return
	}
	for w, word := range p.near(d.lead, p.reach) {
		d.swept[w] |= word
	}
}

// near returns the rats within reach of an event, until the next call.
func (p *planner) near(e event, reach float64) set {
	p.probes = append(p.probes[:0], p.forecast.probe(e.at, e.time, reach))
	p.forecast.hear(p.probes, p.nearby)
	p.work += 30 + 2*len(p.forecast.blocks)
	return p.nearby
}

func (p *planner) listen(d *draft, from, until int) {
	if from >= until {
		return
	}
	p.probes = p.probes[:0]
	for k := from; k < until; k++ {
		p.probes = append(p.probes, p.forecast.probe(d.knots[k], p.time(k), p.reach))
	}
	p.forecast.hear(p.probes, d.heard[from*len(d.swept):])
	p.work += len(p.probes) * (6 + 2*len(p.forecast.blocks))
}

// proposePull picks a knot and a new place for it.
func (p *planner) proposePull(d *draft) (k int, to vec, ok bool) {
	first := max(p.firstKnot(d), d.join-2)
	if first >= len(d.knots) {
		return 0, vec{}, false
	}
	randomKnot := func() int { return first + p.random.IntN(len(d.knots)-first) }
	rat, found := p.pickRat()
	switch choice := p.random.Float64(); {
	case !found || choice < nudgeShare:
		k = randomKnot()
		to = d.knots[k].Add(p.randomStep(nudgeLength))
	case choice < nudgeShare+straightenShare:
		k = randomKnot()
		span := 1 + p.random.IntN(1+p.random.IntN(12))
		to = d.knots[max(k-span, first)].Add(d.knots[min(k+span, len(d.knots)-1)]).Scale(0.5)
	case choice < nudgeShare+straightenShare+soonestShare && !d.towing:
		d.lead = p.soonest(d, rat)
		if k = p.knotFrom(d.lead.time); k >= len(d.knots) {
			return 0, vec{}, false
		}
		to = d.lead.at.Add(p.Field.Gate().Sub(d.lead.at).Clip((p.time(k) - d.lead.time) * pace))
		if p.random.IntN(2) == 0 {
			to = d.lead.nearest(d.knots[k], p.time(k))
		}
	default:
		least := math.Inf(1)
		for range 1 + p.random.IntN(pullSamples) {
			candidate := randomKnot()
			if way := p.forecast.place(rat, p.time(candidate)).Sub(d.knots[candidate]); way.Dot(way) < least {
				k, least = candidate, way.Dot(way)
			}
			p.work += 10
		}
		to = p.beside(rat, k, d.knots[k].Add(p.randomStep(3)))
	}
	to = p.end().nearest(to, p.time(k))
	if d.towing {
		to = d.start.nearest(to, p.time(k))
	}
	return k, to, p.allows(d, k, to)
}

// beside returns a place within reach of a rat at a knot's time: towards a given
// place if the gate is not too far from there, or else towards the gate.
func (p *planner) beside(rat int32, k int, towards vec) vec {
	at, reach := p.forecast.place(rat, p.time(k)), p.reach-0.02
	if to := at.Add(towards.Sub(at).Clip(reach)); p.end().within(to, p.time(k)) {
		return to
	}
	return at.Add(p.Field.Gate().Sub(at).Clip(reach))
}

// soonest returns when and where a piper can first play to a rat, after its hunt.
func (p *planner) soonest(d *draft, rat int32) event {
	reach, time := p.reach-0.02, d.finish.time
	for range 5 {
		time = d.finish.time + max(0, p.forecast.place(rat, time).Distance(d.finish.at)-reach)/game.SafeSpeed(false)
	}
	time = math.Ceil(time + 0.2)
	at := p.forecast.place(rat, time)
	p.work += 100
	return event{at.Add(d.finish.at.Sub(at).Clip(reach)), time}
}

func (p *planner) randomStep(longest float64) vec {
	return game.Stride(p.random.IntN(game.Headings)).Scale(p.random.Float64() * longest / game.WalkSpeed)
}
