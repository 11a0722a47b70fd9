package rescue

import (
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
)

// Distances in a cycle, at 20 km/h and at 3 km/h.
const (
	driveBudget = 333_333
	walkBudget  = 50_000
)

// What a car loses of that distance. A halt at a crossing costs the original's cars 8 s,
// and setting off from rest 2 s. traffic=free charges 5 s for a halt, and nothing else.
const (
	haltCost     = 44_444
	startCost    = 11_111
	freeHaltCost = 27_778
)

// directCivilians sends every civilian who is fit to walk toward a refuge.
func (e *env) directCivilians() {
	for i := len(e.starts); i < len(e.humans); i++ {
		h := &e.humans[i]
		h.Action = act.Action{}
		if h.Damage == 0 && h.Buriedness == 0 && h.HP > 0 && h.Carrier == city.None &&
			e.cycle >= belief.FirstCycle && !e.City.IsRefuge(h.Spot.Place) {
			h.Action.Command = act.Move
		}
	}
}

func (e *env) move() {
	if e.Jams {
		for _, i := range e.startMoves() {
			e.driveInTraffic(i)
		}
	} else {
		e.driveFreely()
	}
	for i := len(e.starts); i < len(e.humans); i++ {
		if h := &e.humans[i]; h.Action.Command == act.Move {
			t := e.startTrip(h, walkBudget)
			t.walkToRefuge()
			t.end(h)
		}
	}
}

// driveFreely moves cars that pass through each other. Platoons that make the same move
// with the same beliefs end in the same place, so only the first is worked out.
func (e *env) driveFreely() {
	// recent holds platoons that have driven, under a hash of their start and goal.
	var recent [256]struct {
		from    city.Spot
		goal    city.Ref
		platoon int16
	}
	for i := range e.starts {
		a, h := &e.agents[i], &e.humans[i]
		if h.Action.Command != act.Move {
			continue
		}
		if a.orders.Via[0].Sort == city.Nothing {
			same := &recent[uint8(31*h.Spot.Place.Index+h.Action.Target.Index)]
			if same.from == h.Spot && same.goal == h.Action.Target && a.KnowsRoadsAs(&e.agents[same.platoon].Belief) {
				e.copyMove(i, int(same.platoon))
				continue
			}
			same.from, same.goal, same.platoon = h.Spot, h.Action.Target, int16(i)
		}
		t := e.startTrip(h, driveBudget)
		t.haltCost = freeHaltCost
		t.drive(a)
		t.end(h)
	}
}

func (e *env) copyMove(to, from int) {
	h, first := &e.humans[to], &e.humans[from]
	h.Spot, h.At, h.From, h.Trail = first.Spot, first.At, first.From, first.Trail
	if stopped := e.agents[from].refusal; stopped == act.NoRoute || stopped == act.Blocked {
		e.agents[to].refusal = stopped
	}
}

// trip is one human's move. Its steps report whether the mover got all the way.
type trip struct {
	*env
	spot             city.Spot
	budget, haltCost int32
	// cameBy is the road that the mover was last on in this cycle, and cameFrom the
	// offset at which it began there.
	cameBy   int16
	cameFrom int32
	stopped  act.Refusal

	// A mover that heedsCars is on a lane, and may be stopped behind a car.
	heedsCars bool
	// atSpeed says that it began the cycle in full motion.
	atSpeed bool
	lane    lane
	behind  int16
}

func (e *env) startTrip(h *human, budget int32) trip {
	h.From, h.Trail[0] = h.At, int32(len(e.trail))
	return trip{env: e, spot: h.Spot, budget: budget, cameBy: city.None, behind: city.None}
}

func (t *trip) end(h *human) {
	h.Trail[1] = int32(len(t.trail))
	if t.spot != h.Spot {
		h.Spot, h.At = t.spot, t.City.Locate(t.spot)
	}
}

// drive follows the routes that the agent plans from its own knowledge.
func (t *trip) drive(a *agent) (arrived bool) {
	arrived = true
	for i := 0; arrived && i < len(a.orders.Via) && a.orders.Via[i].Sort != city.Nothing; i++ {
		arrived = t.driveTo(a, a.orders.Via[i])
	}
	arrived = arrived && t.driveTo(a, a.orders.Target)
	if t.stopped != act.Accepted {
		a.refusal = t.stopped
	}
	return arrived
}

func (t *trip) driveTo(a *agent, goal city.Ref) bool {
	if goal != t.spot.Place {
		route, ok := a.Plan(t.spot, goal)
		if !ok {
			t.stopped = act.NoRoute
			return false
		}
		if t.heedsCars && len(route.Links) > 0 && t.spot.Place == city.RoadRef(route.Links[0].Road) {
			// Going back to the start of its own road would cost the car its place in a queue.
			route.Start, route.Links = route.Links[0].To, route.Links[1:]
		}
		if !t.leaveBy(route.Start) {
			return false
		}
		for _, link := range route.Links {
			if !t.cross(link.Road) {
				return false
			}
		}
	}
	switch goal.Sort {
	case city.InBuilding:
		if t.heedsCars && t.lane != noLane && !t.reachDoor() {
			return false
		}
		t.spot, t.cameBy = city.Spot{Place: goal}, city.None
	case city.OnRoad:
		if goal != t.spot.Place && !t.enter(goal.Index) {
			return false
		}
		road := &t.City.Roads[goal.Index]
		if t.blocks[goal.Index] == 0 && t.closures[goal.Index] == city.Open {
			return t.advance(road.Length / 2)
		}
		return t.advance(road.ShortOfMiddle(road.Side(t.spot.Offset)))
	}
	return true
}

// walkToRefuge follows the shortest way to a refuge, blockades or not.
func (t *trip) walkToRefuge() {
	node := t.spot.Place.Index
	switch t.spot.Place.Sort {
	case city.InBuilding:
		node = t.City.Buildings[node].Exit
	case city.OnRoad:
		// One who is part of the way along goes on; anyone else makes for the nearer end.
		road := &t.City.Roads[node]
		near := road.Side(t.spot.Offset)
		if t.City.Nodes[road.Ends[near]].Homeward == node {
			near = near.Other()
		}
		node = road.Ends[near]
	}
	if t.City.Nodes[node].Refuge == city.None {
		return
	}
	for going := t.leaveBy(node); going; {
		n := &t.City.Nodes[t.spot.Place.Index]
		if n.Homeward == city.None {
			t.spot = city.Spot{Place: city.BuildingRef(n.Refuge)}
			return
		}
		going = t.cross(n.Homeward)
	}
}

// leaveBy takes the mover from its place to one of that place's nodes.
func (t *trip) leaveBy(node int16) bool {
	if t.spot.Place.Sort == city.OnRoad {
		road := &t.City.Roads[t.spot.Place.Index]
		if !t.advance(road.OffsetOf(road.EndAt(node))) {
			return false
		}
	}
	t.spot, t.trail = city.Spot{Place: city.NodeRef(node)}, append(t.trail, node)
	return true
}

// cross takes the mover from a node along a whole road.
func (t *trip) cross(index int16) bool {
	road := &t.City.Roads[index]
	far := road.Ends[road.EndAt(t.spot.Place.Index).Other()]
	return t.enter(index) && t.leaveBy(far)
}

// enter takes the mover from a node onto a road.
func (t *trip) enter(index int16) bool {
	node, road := t.spot.Place.Index, &t.City.Roads[index]
	start, halts := road.EndAt(node), false
	if t.cameBy != city.None {
		last := &t.City.Roads[t.cameBy]
		halts = last.Onward[last.EndAt(node)] != index
	}
	if halts {
		t.budget -= t.haltCost
	}
	if t.budget <= 0 || t.heedsCars && !t.join(laneOf(index, start.Other()), halts) {
		return false
	}
	t.spot = city.Spot{Place: city.RoadRef(index), Offset: road.OffsetOf(start)}
	return true
}

// advance moves along the present road to an offset.
func (t *trip) advance(to int32) bool {
	index := t.spot.Place.Index
	road, from := &t.City.Roads[index], t.spot.Offset
	obstacle, ahead := act.Accepted, int16(city.None)
	if side := road.Side(from); road.Side(to) != side && t.closures[index].Toward(side.Other()) {
		to, obstacle = road.ShortOfMiddle(side), act.Blocked
	}
	if t.heedsCars && to != from {
		to, ahead = t.followLane(road, from, to)
		if ahead != city.None {
			obstacle = act.Jammed
		}
	}
	step := min(max(to-from, -t.budget), t.budget)
	t.spot.Offset, t.budget = from+step, t.budget-max(step, -step)
	t.cameBy, t.cameFrom = index, from
	if t.spot.Offset != to {
		return false
	}
	t.stopped, t.behind = obstacle, ahead
	return obstacle == act.Accepted
}
