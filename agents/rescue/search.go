package rescue

import "hamelin/envs/rescue/compact"

// searchWeights says how one kind of platoon looks for victims.
type searchWeights struct {
	base, perCycle, cutOff, current points
	// perBuilding is for each building that the visit rules out.
	perBuilding, cries, district points
}

// merit sends a searcher after cries, and otherwise through its own district, so
// that the team covers the city without a word about it.
func (w *searchWeights) merit(o *compact.Option) points {
	return w.base - w.perCycle.times(o.Travel) - w.cutOff.when(!o.Reachable) + w.current.when(o.Current) +
		w.perBuilding.times(o.Worth) + w.cries.upTo(o.Urgency, 2) + w.district.when(o.Task == compact.SearchDistrict)
}
