package rescue

import "hamelin/envs/rescue/mind"

var police = struct {
	blockade, ready, ownWay, asked, divides, perCycle, work, cutOff, crew, seniors, current, sure, age, rivals, askedRivals, errandRivals points
	fire, victim, refuge, errandPerCycle, errandCurrent, errandCutOff                                                                     points
	search                                                                                                                                searchWeights
}{
	blockade: 885, ready: 510, ownWay: 175, asked: 1000, divides: 410, perCycle: 355, work: 330, cutOff: 35, crew: 30, seniors: 220, current: 610, sure: 15, rivals: 135, askedRivals: 2175, errandRivals: 465, age: 45,
	fire: 400, victim: 195, refuge: 1335, errandPerCycle: 235, errandCurrent: 230, errandCutOff: 65,
	search: searchWeights{base: 45, perCycle: 5, cutOff: 45, current: 160, perBuilding: 60, cries: 370, district: 175},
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
