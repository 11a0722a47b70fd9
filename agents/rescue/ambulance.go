package rescue

import (
	"hamelin/envs/rescue/compact"
)

var ambulanceSearch = searchWeights{base: -60, perCycle: 40, cutOff: 240, current: 80, perBuilding: 115, cries: 370, district: 10}

func ambulanceMerit(m *compact.Menu, o *compact.Option) points {
	switch o.Task {
	case compact.Job:
		return victimMerit(m, o)
	case compact.Refuge:
		if m.Carrying() || m.Self.Damage > 0 {
			return vital
		}
		return useless
	default:
		return ambulanceSearch.merit(o)
	}
}

// victimMerit takes the earliest deadline that can still be met. The options are
// already those with little digging for their time left.
func victimMerit(m *compact.Menu, o *compact.Option) points {
	const (
		base         points = 2930
		perCycleLeft points = 8
		perDepth     points = 2
		outlives     points = 1355 // the game, even without help
		threatened   points = 210
		crowd        points = 90 // of other victims in the building
		here         points = 1955
		current      points = 100
		perCycle     points = 135
		cutOff       points = 405
	)
	need := int(o.Demand) + 1
	if need > m.Team[m.Self.Kind] || o.Fires >= compact.Ablaze {
		return useless
	}
	return base - perCycleLeft.times(o.Urgency) - perDepth.times(o.Work) - outlives.when(o.Urgency > float32(m.Cycles-m.Cycle)) +
		threatened.upTo(o.Fires, 4) + crowd.when(o.Worth > 1) + here.when(o.Ready()) + current.when(o.Current) -
		perCycle.times(o.Travel) - cutOff.when(!o.Reachable) + crewMerit(o, need)
}

// crewMerit has ambulances dig alone, which wastes no driving, unless the victim
// needs more of them to be out in time.
func crewMerit(o *compact.Option, need int) points {
	const (
		surplus     points = 1540
		workLeft    points = 1360 // makes up for being one too many
		help        points = 315
		shortHanded points = 340
		spokenFor   points = 420
		// lastCycles of digging are over before a newcomer could help.
		lastCycles = 3
	)
	// Of those that meet at one victim, the juniors are the ones to move on.
	crew := int(o.Crew)
	if o.Ready() {
		crew = int(o.Seniors)
	}
	switch {
	case crew >= need && o.Work < float32(lastCycles*crew):
		return 2 * useless
	case crew >= need:
		return workLeft.upTo(o.Work, 40) - surplus
	case o.Crew > 0 && need > 1:
		return help
	default:
		return -shortHanded.upTo(float32(need-1), 1) - spokenFor.when(int(o.Rivals) >= need)
	}
}
