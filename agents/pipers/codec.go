package pipers

import "hamelin/envs/codec"

// Codec keeps the plan but not the working parts, which each search works out anew.
func (e *expert) Codec(c *codec.Codec) {
	c.Values(e.source, &e.origin, &e.horizon, &e.decided, &e.planned, &e.savedWork, &e.missedRat)
	c.Values(&e.extension, e.weights, e.hunters, e.sweeping, e.expected)
	for id := range e.parts {
		part := &e.parts[id]
		codec.Slice(c, &part.visits)
		codec.Slice(c, &part.waypoints)
		c.Values(&part.timed, &part.join, &part.earlyStart.at, &part.earlyStart.time)
	}
	if c.Decoding() && c.OK() {
		c.Require(e.validTimes() && e.validParts(), "the expert's plan is impossible")
	}
}

func (e *expert) validTimes() bool {
	between := func(low, value, high int) bool { return low <= value && value <= high }
	return between(0, e.planned, e.known.Tick()) && between(0, e.origin, e.planned+e.spacing) &&
		between(0, e.horizon, e.planned+2*maxWaypoints*e.spacing) && between(-maxSavedWork*e.effort, e.savedWork, maxSavedWork*e.effort) &&
		e.extension >= minExtension && e.extension <= maxExtension
}

func (e *expert) validParts() bool {
	isRat := func(rat int32) bool { return rat >= 0 && int(rat) < e.Rats }
	isPlace := func(at vec) bool { return at.Distance(e.Field.Gate()) <= e.Field.Side }
	waypoints := e.waypointFrom(float64(e.horizon))
	for id, part := range e.parts {
		h := e.hunters[id]
		valid := len(part.waypoints) == waypoints && part.join >= 0 && part.join <= waypoints && len(part.visits) <= e.Rats &&
			part.timed >= 0 && part.timed <= min(len(part.visits), lookahead) &&
			isPlace(part.earlyStart.at) &&
			(h == noTarget || isRat(h.Target) && isPlace(h.Spot) && h.Good > 0 && h.Good <= h.Drawn && h.Drawn < 1e18)
		for _, rat := range part.visits {
			valid = valid && isRat(rat)
		}
		for _, waypoint := range part.waypoints {
			valid = valid && isPlace(waypoint)
		}
		if !valid {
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
