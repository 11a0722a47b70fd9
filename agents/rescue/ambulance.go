package rescue

import "hamelin/envs/rescue/mind"

var ambulance = struct {
	victim, perWork, perCycleLeft, perCycle, cutOff, ready, current, others, fires, safe, doomed points
	surplus, finishing, help, shortHanded, rivals                                                points
	search                                                                                       searchWeights
}{
	victim: 2930, perWork: 2, perCycleLeft: 8, perCycle: 135, cutOff: 405, ready: 1955, current: 100, others: 90, fires: 210, safe: 1355, doomed: 0,
	surplus: 180, finishing: 680, help: 315, shortHanded: 340, rivals: 420,
	search: searchWeights{base: -60, perCycle: 40, cutOff: 240, current: 80, perBuilding: 115, cries: 370, district: 8},
}

// ambulanceMerit saves the greatest number: the lightly buried first, and of those
// the ones who can wait least. Ambulances dig alone, which wastes no driving,
// unless the victim would not last.
func ambulanceMerit(m *mind.Mind, o *mind.Option) points {
	w := &ambulance
	switch o.Task {
	case mind.Job:
		need := int(o.Demand) + 1
		if need > m.Team[m.Self.Kind] || o.Fires >= mind.Ablaze {
			return useless
		}
		merit := w.victim - w.perWork.times(o.Work) - w.perCycleLeft.times(o.Urgency) - w.perCycle.times(o.Travel) - w.cutOff.when(!o.Reachable) +
			w.ready.when(o.Ready()) + w.current.when(o.Current) + w.others.when(o.Worth > 1) + w.fires.upTo(o.Fires, 4) -
			w.safe.when(o.Urgency > float32(mind.Cycles-m.Cycle))
		// Of those that meet at one victim, the juniors are the ones to move on.
		crew := int(o.Crew)
		if o.Ready() {
			crew = int(o.Seniors)
		}
		switch {
		case crew >= need && o.Work < 3*float32(crew):
			return useless
		case crew >= need:
			return merit - w.surplus - w.finishing.times(1-o.Work/(o.Work+40))*2
		case o.Crew > 0 && need > 1:
			return merit + w.help - w.doomed.upTo(float32(max(need-int(o.Crew)-1, 0)), 1)
		default:
			return merit - w.shortHanded.upTo(float32(need-1), 1) - w.rivals.when(int(o.Rivals) >= need)
		}
	case mind.Shelter:
		if m.Carrying() || m.Self.Damage > 0 {
			return vital
		}
		return useless
	default:
		return w.search.merit(o)
	}
}
