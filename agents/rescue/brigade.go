package rescue

import "hamelin/envs/rescue/compact"

var brigadeSearch = searchWeights{base: -40, perCycle: 15, cutOff: 300, current: 40, perBuilding: 135, cries: 215, district: 150}

func brigadeMerit(m *compact.Menu, o *compact.Option) points {
	switch o.Task {
	case compact.Job:
		return fireMerit(o)
	case compact.Refuge:
		return refillMerit(m, o)
	default:
		return brigadeSearch.merit(o)
	}
}

// fireMerit finishes small blazes first, and contains large ones from the edge:
// young fires take little water, while the old ones are left to burn out.
func fireMerit(o *compact.Option) points {
	const (
		base     points = 2040
		blaze    points = 1415 // for the fires around
		perStage points = 200
		age      points = 245
		work     points = 145
		inRange  points = 1485 // a cycle of driving is a cycle without water
		perCycle points = 140
		cutOff   points = 215
		current  points = 100
	)
	return base - blaze.upTo(o.Fires, 4) - perStage.times(o.Urgency) - age.upTo(o.Age, 15) - work.upTo(o.Work, 6) +
		inRange.when(o.Ready()) - perCycle.times(o.Travel) - cutOff.when(!o.Reachable) + current.when(o.Current)
}

// refillMerit tops a tank up when there is no fire worth the drive, and keeps a
// brigade in the refuge unless there is one within its hose's reach.
func refillMerit(m *compact.Menu, o *compact.Option) points {
	const (
		base   points = -95
		empty  points = 455
		stay   points = 1740
		cutOff points = 365
	)
	switch {
	case m.Self.Damage > 0 || m.Self.Water == 0 && m.Tank > 0:
		return vital
	case m.Self.Water == m.Tank:
		return useless
	default:
		return base + empty.times(1-float32(m.Self.Water)/float32(m.Tank)) + stay.when(o.Ready()) - cutOff.when(!o.Reachable)
	}
}
