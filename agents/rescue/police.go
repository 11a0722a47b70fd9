package rescue

import "hamelin/envs/rescue/mind"

var police = struct {
	blockade, ready, ownWay, asked, divides, perCycle, work, cutOff, crew, seniors, current, sure, age, rivals, askedRivals, errandRivals points
	fire, victim, refuge, errandPerCycle, errandCurrent, errandCutOff                                                                     points
	search                                                                                                                                searchWeights
}{
	blockade: 475, ready: 595, ownWay: 410, asked: 625, divides: 325, perCycle: 260, work: 235, cutOff: 14, crew: 85, seniors: 150, current: 310, sure: 22, rivals: 440, askedRivals: 995, errandRivals: 910, age: 26,
	fire: 340, victim: 220, refuge: 775, errandPerCycle: 115, errandCurrent: 190, errandCutOff: -70,
	search: searchWeights{base: 75, perCycle: -45, cutOff: 55, current: 50, perBuilding: 55, cries: 240, district: 135},
}

// policeMerit serves those who are stuck, and otherwise drives where others will
// have to, clearing what stands in the way.
func policeMerit(m *mind.Mind, o *mind.Option) points {
	w := &police
	errand := w.errandCurrent.when(o.Current) - w.errandPerCycle.times(o.Travel) - w.errandCutOff.when(!o.Reachable) - w.errandRivals.upTo(float32(o.Rivals), 2)
	switch o.Task {
	case mind.Job:
		// Whatever else it wants, a force clears what stops it: the way around is as likely closed.
		if o.Ready() && m.Stopped() {
			return vital + w.ownWay.times(o.Urgency)
		}
		return w.blockade + w.ready.when(o.Ready()) + w.ownWay.times(o.Urgency) + w.asked.times(o.Demand) + w.divides.times(o.Worth) -
			w.perCycle.times(o.Travel) - w.work.upTo(o.Work, 2) - w.cutOff.when(!o.Reachable) - w.crew.upTo(float32(o.Crew), 1) -
			w.seniors.upTo(float32(o.Seniors), 1) + w.current.when(o.Current) + w.sure.when(o.Sure) - w.age.upTo(o.Age, 15) -
			(w.rivals+w.askedRivals.times(o.Demand)).upTo(float32(o.Rivals), 2)
	case mind.OpenToFire:
		return w.fire + errand
	case mind.OpenToVictim:
		return w.victim + errand
	case mind.Shelter:
		if m.Self.Damage > 0 {
			return vital / 2
		}
		if o.Sure || o.Ready() {
			return useless
		}
		return w.refuge + errand
	default:
		return w.search.merit(o)
	}
}
