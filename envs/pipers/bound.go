package pipers

import "math"

// lowerBound returns a number of ticks in which no team can win from the seed's
// start. Each rat goes its own way until a piper could be in earshot, and then
// at best walks straight to the gate.
func (r *rules) lowerBound(seed uint64) float64 {
	toGate := math.Inf(1)
	for id := range r.Pipers {
		toGate = min(toGate, r.Field.GateDistance(r.start(id)))
	}
	random, bound := generator(seed), 1.0
	for range r.Rats {
		at, heading := r.spawnRat(&random)
		bound = max(bound, math.Ceil(r.earliestExit(at, strides[heading], toGate)-1e-6))
	}
	return bound
}

// earliestExit bounds one rat's time, given the pipers' shortest way to the gate.
func (r *rules) earliestExit(start, stride Vec, toGate float64) float64 {
	const closing = RunSpeed + WalkSpeed
	for tick := 0.0; ; {
		at := r.Field.Drift(start, stride, tick)
		distance, reach := r.Field.GateDistance(at), Earshot+float64(RunSpeed*tick)
		walk := distance / WalkSpeed
		throughGate := (toGate + distance - reach) / closing
		overFence := max((at.X-reach)/closing, (at.X-r.Field.Half-Earshot)/WalkSpeed)
		undisturbed := min(throughGate, overFence)
		if undisturbed <= 0 || walk <= math.Ceil(undisturbed) || r.Wander {
			return tick + walk
		}
		tick += math.Ceil(undisturbed)
	}
}
