package pipers

import (
	"math"

	game "hamelin/envs/pipers"
)

// A piper that delivers stands up to gateShift to one side, and behind the gate by
// backOff less its last rat's distance. It backs off skew times as far across as
// that rat's line would take it, which keeps the rat clear of the gatepost.
const (
	gateShift  = 0.6
	backOff    = 3.4
	maxBackOff = 2.6
	skew       = 1.2
)

// flock is what a sweeping piper has gathered.
type flock struct {
	leading bool
	// last is the follower that has the farthest to go, at this squared distance from the gate.
	last     vec
	distance float64
}

// countFlocks finds who is leading rats, and returns the number of rats in the right
// half that nobody leads.
func (e *expert) countFlocks() (loose int) {
	clear(e.flocks)
	gate := e.Field.Gate()
	for rat := range e.Rats {
		leader, remains := e.known.Leader(rat), e.known.Remains(rat)
		if leader == game.Nobody || !e.sweeping[leader] {
			loose += bit(remains)
			continue
		}
		f, at := &e.flocks[leader], e.known.Rat(rat)
		if way := at.Sub(gate); remains && way.Dot(way) >= f.distance {
			*f = flock{true, at, way.Dot(way)}
		} else if !f.leading && e.known.Alive(rat) {
			// Let go so near the gate, a rat that is across might well come back.
			f.leading = e.known.Piper(leader).Distance(gate) < 2*game.StillRadius
		}
	}
	return loose
}

// follow gives the action of a piper that has no visits left.
func (e *expert) follow(id int) game.Action {
	part, at, now := &e.parts[id], e.known.Piper(id), float64(e.known.Tick())
	waypoint := func(k int) timedPlace {
		if k < len(part.waypoints) {
			return timedPlace{part.waypoints[k], e.time(k)}
		}
		return e.end()
	}
	k := max(part.join, e.waypointFrom(now))
	goal, play := waypoint(k), e.flocks[id].leading
	if now < part.earlyStart.time {
		goal = part.earlyStart
	} else if goal.time == now {
		goal, play = waypoint(k+1), true
	}
	return advance(e.Field, at, goal.at, play || at.X >= e.Field.Half && goal.within(at, now))
}

// deliver leads a flock out. The piper waits in the gate, on the side of its last
// rat, and backs off just in time for that rat to follow it through.
func (e *expert) deliver(id, loose int) game.Action {
	f, at, goal := e.flocks[id], e.known.Piper(id), e.Field.Gate()
	if !f.leading {
		// The plan counts on music at the gate for the rats that are near it.
		return advance(e.Field, at, goal, loose > 0 && at.Distance(goal) < game.GateRadius)
	}
	back := maxBackOff
	if f.distance > 0 {
		aside := f.last.Y - goal.Y
		goal.Y += min(max(aside, -gateShift), gateShift)
		back = min(max(backOff-math.Sqrt(f.distance), 0.05), maxBackOff)
		goal.Y -= float64(skew * back * (f.last.Y - goal.Y) / math.Sqrt(f.distance))
	}
	goal.X -= back
	return advance(e.Field, at, goal, true)
}
