package rescue

import "hamelin/envs/rescue/mind"

var brigade = struct {
	fire, threat, work, age, stage, blaze, perCycle, cutOff, ready, current, crew, dry, covered points
	refill, emptiness, stay, refillPerCycle, refillCutOff                                       points
	search                                                                                      searchWeights
}{
	fire: 1900, threat: 5, work: 745, age: 205, stage: 105, blaze: 950, perCycle: 170, cutOff: 130, ready: 505, current: 95, crew: -17, dry: -90, covered: 70,
	refill: -55, emptiness: 670, stay: 1460, refillPerCycle: 19, refillCutOff: 210,
	search: searchWeights{base: -30, perCycle: -27, cutOff: 205, current: 75, perBuilding: 80, cries: 280, district: 175},
}

// brigadeMerit contains a blaze from its edge: young fires take little water and
// threaten most, while the old ones in the middle are left to burn out.
func brigadeMerit(m *mind.Mind, o *mind.Option) points {
	w := &brigade
	switch o.Task {
	case mind.Job:
		return w.fire + w.threat.upTo(o.Worth, 1500) - w.work.upTo(o.Work, 6) - w.age.upTo(o.Age, 15) - w.stage.times(o.Urgency) -
			w.blaze.upTo(o.Fires, 4) - w.perCycle.times(o.Travel) - w.cutOff.when(!o.Reachable) + w.ready.when(o.Ready()) +
			w.current.when(o.Current) + w.crew.upTo(float32(o.Crew), 1) - w.dry.when(o.Margin < 0) - w.covered.when(o.Rivals > 0)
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
