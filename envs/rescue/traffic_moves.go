package rescue

import (
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
)

// driveInTraffic makes one car's move with traffic=jams. The rest of this file is what
// that adds to a trip.
func (e *env) driveInTraffic(i int16) {
	h, c := &e.humans[i], &e.traffic.cars[i]
	t := e.startTrip(h, driveBudget-c.Delay)
	t.haltCost, t.heedsCars, t.lane, t.atSpeed = haltCost, true, c.Lane, c.Delay == 0
	arrived := t.drive(&e.agents[i])
	if !arrived && t.cameBy == city.None && h.Spot.Place.Sort == city.InBuilding {
		// It could not get onto the road.
		t.spot, e.trail = h.Spot, e.trail[:h.Trail[0]]
	}
	t.end(h)
	e.endMove(i, &t, arrived)
}

// join takes a car onto the start of a lane, if there is room and its turn comes in this cycle.
func (t *trip) join(l lane, halted bool) bool {
	if t.traffic.first[l] != 0 {
		if ahead, at := t.carAhead(l, 0); at < carGap {
			t.stopped, t.behind = act.Jammed, ahead
			if !halted && t.cameBy != city.None {
				t.stopShort(carGap - at)
			}
			return false
		}
	}
	if halted {
		t.budget = t.traffic.pass(int32(l), t.budget, haltHeadway)
	} else if t.cameBy == city.None {
		t.budget = t.traffic.pass(int32(l), t.budget, startHeadway)
	}
	if t.budget > 0 {
		t.lane = l
	}
	return t.budget > 0
}

// stopShort takes back the end of the drive to a node, to keep the gap to a car just past it.
func (t *trip) stopShort(distance int32) {
	road := &t.City.Roads[t.cameBy]
	position := max(road.Length-distance, t.lane.along(road, t.cameFrom))
	t.spot = city.Spot{Place: city.RoadRef(t.cameBy), Offset: t.lane.along(road, position)}
	t.trail = t.trail[:len(t.trail)-1]
}

// reachDoor reports whether a car at a node can halt and have its turn at a door in this cycle.
func (t *trip) reachDoor() bool {
	if t.cameBy != city.None {
		t.budget -= haltCost
	}
	if t.budget > 0 {
		t.budget = t.traffic.pass(int32(2*len(t.City.Roads))+int32(t.spot.Place.Index), t.budget, haltHeadway)
	}
	return t.budget > 0
}

// followLane puts a car on the lane that leads to an offset, and returns how far it can
// go: there, or to the gap behind a standing car, which is returned too. It never backs up.
func (t *trip) followLane(road *city.Road, from, to int32) (end int32, ahead int16) {
	l := laneOf(t.spot.Place.Index, city.Head)
	if to > from {
		l = laneOf(t.spot.Place.Index, city.Tail)
	}
	end, ahead = to, city.None
	if t.traffic.first[l] != 0 {
		start := l.along(road, from)
		next, at := t.carAhead(l, start+1)
		if limit := max(at-carGap, start); limit < l.along(road, to) {
			end, ahead = l.along(road, limit), next
		}
	}
	if turnsBack := l != t.lane; turnsBack && end != from {
		t.lane = l
		if t.atSpeed || t.cameBy != city.None {
			t.budget = max(t.budget-haltCost, 0)
		}
	}
	return end, ahead
}
