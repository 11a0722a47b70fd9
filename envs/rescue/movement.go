package rescue

import (
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
)

// Distances in a cycle: 20 km/h, 3 km/h, and the 5 s that a car loses in a halt.
const (
	driveBudget = 333_333
	walkBudget  = 50_000
	haltCost    = 27_778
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
	var convoys convoys
	for i := range e.humans {
		h := &e.humans[i]
		if h.Action.Command != act.Move || h.Kind != city.Civilian && e.follow(i, &convoys) {
			continue
		}
		t := trip{env: e, spot: h.Spot, car: h.Kind != city.Civilian, cameBy: city.None}
		h.From, h.Trail[0] = h.At, int32(len(e.trail))
		if t.car {
			t.drive(&e.agents[i])
		} else {
			t.walkToRefuge()
		}
		h.Trail[1] = int32(len(e.trail))
		if t.spot != h.Spot {
			h.Spot, h.At = t.spot, e.City.Locate(t.spot)
		}
	}
}

// convoys remembers, under a hash of their start and goal, platoons that have driven
// in this cycle.
type convoys [256]struct {
	from   city.Spot
	goal   city.Ref
	leader int16
}

// follow spares a platoon the plan and the drive if another has made the same move
// with the same beliefs. If none has, it becomes that move's leader.
func (e *env) follow(platoon int, convoys *convoys) bool {
	a, h := &e.agents[platoon], &e.humans[platoon]
	if a.orders.Via[0].Sort != city.Nothing {
		return false
	}
	c := &convoys[uint8(31*h.Spot.Place.Index+h.Action.Target.Index)]
	if c.from != h.Spot || c.goal != h.Action.Target || !a.KnowsRoadsAs(&e.agents[c.leader].Belief) {
		c.from, c.goal, c.leader = h.Spot, h.Action.Target, int16(platoon)
		return false
	}
	leader := &e.humans[c.leader]
	h.Spot, h.At, h.From, h.Trail = leader.Spot, leader.At, leader.From, leader.Trail
	if stopped := e.agents[c.leader].refusal; stopped == act.NoRoute || stopped == act.Blocked {
		a.refusal = stopped
	}
	return true
}

// trip is one human's move. Its steps report whether the mover got all the way.
type trip struct {
	*env
	spot   city.Spot
	budget int32
	car    bool
	// cameBy is the road that the mover was last on in this cycle.
	cameBy  int16
	stopped act.Refusal
}

// drive follows the routes that the agent plans from its own knowledge.
func (t *trip) drive(a *agent) {
	t.budget = driveBudget
	arrived := true
	for i := 0; arrived && i < len(a.orders.Via) && a.orders.Via[i].Sort != city.Nothing; i++ {
		arrived = t.driveTo(a, a.orders.Via[i])
	}
	if arrived {
		t.driveTo(a, a.orders.Target)
	}
	if t.stopped != act.Accepted {
		a.refusal = t.stopped
	}
}

func (t *trip) driveTo(a *agent, goal city.Ref) bool {
	if goal != t.spot.Place {
		route, ok := a.Plan(t.spot, goal)
		if !ok {
			t.stopped = act.NoRoute
			return false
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
	t.budget = walkBudget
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
	node := t.spot.Place.Index
	if t.car && t.cameBy != city.None {
		if last := &t.City.Roads[t.cameBy]; last.Onward[last.EndAt(node)] != index {
			t.budget -= haltCost
		}
	}
	if t.budget <= 0 {
		return false
	}
	road := &t.City.Roads[index]
	t.spot = city.Spot{Place: city.RoadRef(index), Offset: road.OffsetOf(road.EndAt(node))}
	return true
}

// advance moves along the present road to an offset.
func (t *trip) advance(to int32) bool {
	index := t.spot.Place.Index
	road, from := &t.City.Roads[index], t.spot.Offset
	side := road.Side(from)
	blocked := road.Side(to) != side && t.closures[index].Toward(side.Other())
	if blocked {
		to = road.ShortOfMiddle(side)
	}
	step := min(max(to-from, -t.budget), t.budget)
	t.spot.Offset, t.budget, t.cameBy = from+step, t.budget-max(step, -step), index
	if blocked && t.spot.Offset == to {
		t.stopped = act.Blocked
	}
	return !blocked && t.spot.Offset == to
}
