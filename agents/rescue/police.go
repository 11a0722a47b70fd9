package rescue

import "hamelin/envs/rescue/compact"

var policeSearch = searchWeights{base: 45, perCycle: 5, cutOff: 45, current: 160, perBuilding: 60, cries: 370, district: 175}

// policeMerit serves those who are stuck, and otherwise drives where others will
// have to, to find out what stands in the way.
func policeMerit(m *compact.Menu, o *compact.Option) points {
	const toRefuge, toFire, toVictim points = 1335, 400, 195
	switch o.Task {
	case compact.Job:
		return blockadeMerit(m, o)
	case compact.OpenToFire:
		return toFire + errandMerit(o)
	case compact.OpenToVictim:
		return toVictim + errandMerit(o)
	case compact.Refuge:
		if m.Self.Damage > 0 {
			return vital / 2
		}
		if o.Sure || o.Ready() {
			return useless
		}
		return toRefuge + errandMerit(o)
	default:
		return policeSearch.merit(o)
	}
}

func blockadeMerit(m *compact.Menu, o *compact.Option) points {
	const (
		base     points = 840
		atHand   points = 510
		current  points = 610
		ownWay   points = 175
		divides  points = 410
		perCycle points = 355
		work     points = 330
		seniors  points = 240
		rivals   points = 135
		// Every force hears a request, and only the nearest should answer it.
		asked, askedRivals points = 1000, 2175
	)
	// A force clears what stops it, since the way around is as likely to be closed.
	if o.Ready() && m.Blocked() {
		return vital + ownWay.times(o.Urgency)
	}
	return base + atHand.when(o.Ready()) + current.when(o.Current) + ownWay.times(o.Urgency) + divides.times(o.Worth) +
		asked.times(o.Demand) - perCycle.times(o.Travel) - work.upTo(o.Work, 2) - seniors.upTo(float32(o.Seniors), 1) -
		(rivals+askedRivals.times(o.Demand)).upTo(float32(o.Rivals), 2)
}

func errandMerit(o *compact.Option) points {
	const current, perCycle, cutOff, rivals points = 230, 235, 65, 465
	return current.when(o.Current) - perCycle.times(o.Travel) - cutOff.when(!o.Reachable) - rivals.upTo(float32(o.Rivals), 2)
}
