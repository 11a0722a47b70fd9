package pipers

import "hamelin/internal/archive"

// Archive keeps the plan but not the drafts, which each search works out anew.
func (e *expert) Archive(a *archive.Archive) {
	a.Values(e.source, &e.origin, &e.spacing, &e.horizon, &e.decided, &e.planned, &e.credit, &e.surprised)
	a.Values(&e.retreat, e.weights, e.hunters, e.sweeping, e.expected)
	for id := range e.parts {
		part := &e.parts[id]
		archive.Slice(a, &part.visits)
		archive.Slice(a, &part.knots)
		a.Values(&part.timed, &part.join, &part.lead.at, &part.lead.time)
	}
	if a.Loading() && a.OK() {
		a.Require(e.soundClock() && e.soundParts(), "the expert's plan is impossible")
	}
}

func (e *expert) soundClock() bool {
	const most = 1 << 40
	if e.origin < 0 || e.planned < 0 || e.origin > e.planned+e.spacing || e.planned > e.sight.Tick() || e.credit > 1<<32 || e.credit < -most || !(e.retreat >= 0 && e.retreat <= mostRetreat) {
		return false
	}
	return e.spacing == 0 && e.horizon == 0 || e.spacing > 0 && e.spacing < most && e.horizon >= 0 && e.horizon < most
}

func (e *expert) soundParts() bool {
	isRat := func(rat int32) bool { return rat >= 0 && int(rat) < e.Rats }
	knots := 0
	if e.spacing > 0 {
		knots = e.knotFrom(float64(e.horizon))
	}
	for id, part := range e.parts {
		h := e.hunters[id]
		sound := len(part.knots) == knots && part.join >= 0 && part.join <= knots && len(part.visits) <= e.Rats &&
			part.timed >= 0 && part.timed <= min(len(part.visits), lookahead) &&
			(part.lead == event{} || e.Field.Contains(part.lead.at)) &&
			(h == idle || isRat(h.Target) && e.Field.Contains(h.Spot) && h.Good > 0 && h.Good <= h.Drawn && h.Drawn < 1e18)
		for _, rat := range part.visits {
			sound = sound && isRat(rat)
		}
		for _, knot := range part.knots {
			sound = sound && e.Field.Contains(knot)
		}
		if !sound {
			return false
		}
	}
	for _, weight := range e.weights {
		if !(weight >= 0 && weight < 1e18) {
			return false
		}
	}
	return true
}
