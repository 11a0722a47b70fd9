package pipers

import "hamelin/envs/codec"

// Codec keeps the plan but not the drafts, which each search works out anew.
func (e *expert) Codec(c *codec.Codec) {
	c.Values(e.source, &e.origin, &e.horizon, &e.decided, &e.planned, &e.credit, &e.surprised)
	c.Values(&e.retreat, e.weights, e.hunters, e.sweeping, e.expected)
	for id := range e.parts {
		part := &e.parts[id]
		codec.Slice(c, &part.visits)
		codec.Slice(c, &part.knots)
		c.Values(&part.timed, &part.join, &part.lead.at, &part.lead.time)
	}
	if c.Decoding() && c.OK() {
		c.Require(e.soundClock() && e.soundParts(), "the expert's plan is impossible")
	}
}

func (e *expert) soundClock() bool {
	between := func(low, value, high int) bool { return low <= value && value <= high }
	return between(0, e.planned, e.sight.Tick()) && between(0, e.origin, e.planned+e.spacing) &&
		between(0, e.horizon, e.planned+2*mostKnots*e.spacing) && between(-mostCredit*e.effort, e.credit, mostCredit*e.effort) &&
		e.retreat >= leastRetreat && e.retreat <= mostRetreat
}

func (e *expert) soundParts() bool {
	isRat := func(rat int32) bool { return rat >= 0 && int(rat) < e.Rats }
	isPlace := func(at vec) bool { return at.Distance(e.Field.Gate()) <= e.Field.Side }
	knots := e.knotFrom(float64(e.horizon))
	for id, part := range e.parts {
		h := e.hunters[id]
		sound := len(part.knots) == knots && part.join >= 0 && part.join <= knots && len(part.visits) <= e.Rats &&
			part.timed >= 0 && part.timed <= min(len(part.visits), lookahead) &&
			isPlace(part.lead.at) &&
			(h == idle || isRat(h.Target) && isPlace(h.Spot) && h.Good > 0 && h.Good <= h.Drawn && h.Drawn < 1e18)
		for _, rat := range part.visits {
			sound = sound && isRat(rat)
		}
		for _, knot := range part.knots {
			sound = sound && isPlace(knot)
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
