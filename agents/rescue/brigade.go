package rescue

import "hamelin/envs/rescue/mind"

var brigade = struct {
	fire, threat, work, age, stage, blaze, perCycle, cutOff, ready, current, dry points
	refill, emptiness, stay, refillPerCycle, refillCutOff                        points
	search                                                                       searchWeights
}{
	fire: 2040, threat: 35, work: 145, age: 245, stage: 200, blaze: 1415, perCycle: 140, cutOff: 215, ready: 1485, current: 100, dry: 50,
	refill: -95, emptiness: 455, stay: 1740, refillPerCycle: 9, refillCutOff: 365,
	search: searchWeights{base: -40, perCycle: 13, cutOff: 300, current: 40, perBuilding: 135, cries: 215, district: 150},
}

// brigadeMerit contains a blaze from its edge: young fires take little water and
// threaten most, while the old ones in the middle are left to burn out.
func brigadeMerit(m *mind.Mind, o *mind.Option) points {
	w := &brigade
	switch o.Task {
	case mind.Job:
		return w.fire + w.threat.upTo(o.Worth, 1500) - w.work.upTo(o.Work, 6) - w.age.upTo(o.Age, 15) - w.stage.times(o.Urgency) -
			w.blaze.upTo(o.Fires, 4) - w.perCycle.times(o.Travel) - w.cutOff.when(!o.Reachable) + w.ready.when(o.Ready()) +
			w.current.when(o.Current) - w.dry.when(o.Margin < 0)
	case mind.Shelter:
		switch {
		case m.Self.Damage > 0 || m.Self.Water == 0 && m.Tank > 0:
			return vital
		case m.Self.Water == m.Tank:
			return useless
		}
		return w.refill + w.emptiness.times(1-float32(m.Self.Water)/float32(m.Tank)) + w.stay.when(o.Ready()) -
			w.refillPerCycle.times(o.Travel) - w.refillCutOff.when(!o.Reachable)
	default:
		return w.search.merit(o)
	}
}
