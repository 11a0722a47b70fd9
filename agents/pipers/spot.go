package pipers

import (
	"math"

	game "hamelin/envs/pipers"
)

const (
	// spotDegrees is the angle between the spots around a target.
	spotDegrees = 15
	// onwardWeight is the share of the run to the next visit that a spot is charged.
	onwardWeight = 0.7
	// wantedSaving is the share of a visit saved by each listener that needs one.
	wantedSaving = 0.85
	// nowBonus, in ticks, keeps a hunter from dithering.
	nowBonus = 2.0
)

// chooseSpot looks for the place and time at which to play to the target: soon,
// on the way, and out of the hearing of rats that are already on a good course.
func (e *expert) chooseSpot(id int) {
	h, at := &e.hunters[id], e.known.Piper(id)
	target, tick := e.known.Rat(int(h.Target)), int64(e.known.Tick())
	clear(e.wanted)
	for other := range e.parts {
		for _, rat := range e.parts[other].visits {
			e.wanted.add(rat)
		}
	}
	e.listeners = e.listeners[:0]
	for rat := range e.Rats {
		if closer(e.known.Rat(rat), target, 3*game.Earshot) && e.known.Remains(rat) {
			e.listeners = append(e.listeners, int32(rat))
		}
	}
	next, onward := e.nextPlace(id)
	least, disturbs := math.Inf(1), false
	consider := func(spot vec, ticks, bias float64) {
		cost := ticks + bias
		if onward {
			cost += float64(onwardWeight / game.RunSpeed * spot.Distance(next))
		}
		listeners, wanted := 0, 0
		for _, rat := range e.listeners {
			if closer(e.Field.Drift(e.known.Rat(int(rat)), e.stride(rat), ticks), spot, game.Earshot) {
				listeners++
				if e.wanted.has(rat) {
					wanted++
				}
			}
		}
		stop := stoppingCost(listeners, h.chance(), h.revisitCost())
		cost += stop - float64(float64(wanted)*h.revisitCost()*wantedSaving)
		if cost < least {
			least, disturbs, h.Spot, h.When = cost, listeners > wanted, spot, tick+int64(ticks)
		}
	}
	h.Spot, h.When = target, tick+1
	if at.Distance(target) < game.Earshot {
		consider(at, 0, -nowBonus)
	}
	// Waiting lets a rat draw clear of its neighbours.
	for _, delay := range [...]float64{1, 15, 40} {
		for heading := 0; heading < game.Headings; heading += spotDegrees {
			offset := game.Stride(heading).Scale((game.Earshot - 0.1) / game.WalkSpeed)
			spot, ticks := target.Add(offset), delay
			for range 3 {
				ticks = max(ticks, math.Ceil(at.Distance(spot)/game.SafeSpeed(false)))
				spot = inside(e.Field, e.Field.Drift(target, e.stride(h.Target), ticks).Add(offset))
			}
			if delay == 1 || ticks == delay {
				consider(spot, ticks, 0)
			}
		}
		if !disturbs {
			break
		}
	}
}

// inside returns the nearest place in the right half that is clear of the walls.
func inside(f game.Field, at vec) vec {
	const clearance = 0.01
	return vec{X: min(max(at.X, f.Half+clearance), f.Side-clearance), Y: min(max(at.Y, clearance), f.Side-clearance)}
}
