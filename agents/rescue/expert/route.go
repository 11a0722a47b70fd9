package expert

import (
	"slices"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
)

// A move takes the shortest way that is not known to be closed. Waypoints steer it along a
// quicker one: with fewer halts, on roads that are known to be open, and around standing cars.
// These are the costs, in metres.
const (
	freeHalt = 28
	jamsHalt = 44
	// unknownRisk is for a road that may be closed, and closedRisk for one that once was. They
	// fade as the police work, until the cycle roadsOpen.
	unknownRisk = 50
	closedRisk  = 140
	roadsOpen   = 150
	// policeRisk is unknownRisk for a force on an errand. Otherwise it is glad to find a blockade.
	policeRisk     = 23
	jammedLaneCost = 800
	// heuristicWeight, in percent, makes the search weighted A*, which is quick but not exact.
	heuristicWeight = 170
)

// maxRoute is more roads than a car passes in a cycle.
const maxRoute = 48

// router is working space for an A* search.
type router struct {
	visits   []visit
	stamp    uint32
	frontier city.Frontier
	nodes    []int16
}

// visit says how a node was reached. It counts only if its stamp is the search's.
type visit struct {
	stamp      uint32
	cost       int32
	from, road int16
	settled    bool
}

func newRouter(c *city.City) router {
	return router{visits: make([]visit, len(c.Nodes)), frontier: make(city.Frontier, 0, 2*len(c.Roads)), nodes: make([]int16, 0, len(c.Nodes))}
}

// chooseRoute adds waypoints to a move, and remembers the roads that it will take.
func (p *planner) chooseRoute() {
	p.route = p.route[:0]
	if p.order.Command != act.Move {
		return
	}
	p.Goal = p.order.Target
	const shortWay = 4
	plain, ok := p.Plan(p.Self.Spot, p.Goal)
	if !ok {
		return
	}
	if n := len(plain.Links); n > 0 && (n > shortWay || p.Cycle < p.JammedUntil) && p.ReachesPlace(p.Goal) && p.search(plain.Links[n-1].To) {
		p.setWaypoints(p.router.nodes)
	}
	from := p.Self.Spot
	for _, place := range p.order.Via {
		if place.Sort != city.Nothing {
			p.extendRoute(from, place)
			from = city.Spot{Place: place}
		}
	}
	p.extendRoute(from, p.Goal)
}

func (p *planner) extendRoute(from city.Spot, to city.Ref) {
	leg, _ := p.Plan(from, to)
	if here := from.Place; here.Sort == city.OnRoad && here != to {
		road := &p.City.Roads[here.Index]
		if end := road.EndAt(leg.Start); end != road.Side(from.Offset) || p.Refusal() == act.Jammed {
			p.route = append(p.route, city.Link{Road: here.Index, To: leg.Start, Toward: end})
		}
	}
	p.route = append(p.route, leg.Links[:min(len(leg.Links), maxRoute-len(p.route))]...)
}

// search finds the nodes of the cheapest way to a node, and reports whether there is one.
func (p *planner) search(goal int16) bool {
	r, left := &p.router, p.City.CostsFrom(goal)
	r.stamp++
	r.frontier = r.frontier[:0]
	perUnit := int32(int(p.City.CostUnit) * heuristicWeight / 100)
	reach := func(node int16, v visit) {
		if old := &r.visits[node]; old.stamp != r.stamp || !old.settled && v.cost < old.cost {
			*old = v
			r.frontier.Push(v.cost/16+int32(int64(left[node])*int64(perUnit)/16), node)
		}
	}
	if here := p.Self.Spot; here.Place.Sort == city.OnRoad {
		road := &p.City.Roads[here.Place.Index]
		for end, node := range road.Ends {
			toward := city.End(end)
			if toward == road.Side(here.Offset) || !p.Closure(here.Place.Index).Toward(toward) {
				length := max(road.OffsetOf(toward)-here.Offset, here.Offset-road.OffsetOf(toward))
				reach(node, visit{stamp: r.stamp, cost: length + p.jamCost(here.Place.Index, node), from: city.None, road: here.Place.Index})
			}
		}
	} else {
		reach(p.NearestNode(), visit{stamp: r.stamp, from: city.None, road: city.None})
	}
	halt, fading := int32(freeHalt*1000), 1000*max(roadsOpen-p.now, 0)/roadsOpen
	if p.Jams {
		halt = int32(jamsHalt * 1000)
	}
	risks := [4]int32{unknown: int32(unknownRisk * fading), foundClosed: int32(closedRisk * fading)}
	if p.Self.Kind == city.PoliceForce {
		risks = [4]int32{}
		if p.Goal == p.Errand {
			risks[unknown] = int32(policeRisk * fading)
		}
	}
	for len(r.frontier) > 0 {
		_, node := r.frontier.Pop()
		v := &r.visits[node]
		if node == goal {
			r.retrace(goal)
			return true
		}
		if v.settled {
			continue
		}
		v.settled = true
		onward := int16(city.None)
		if v.road != city.None {
			last := &p.City.Roads[v.road]
			onward = last.Onward[last.EndAt(node)]
		}
		for _, link := range p.City.Links(node) {
			if link.Road == v.road || p.Closure(link.Road).Toward(link.Toward) {
				continue
			}
			cost := v.cost + int32(link.Cost)*p.City.CostUnit + risks[p.roads[link.Road]&3] + p.jamCost(link.Road, link.To)
			if v.road != city.None && link.Road != onward {
				cost += halt
			}
			reach(link.To, visit{stamp: r.stamp, cost: cost, from: node, road: link.Road})
		}
	}
	return false
}

// jamCost is the cost of the standing car, if any, on the lane of a road that leads to a node.
func (p *planner) jamCost(road, to int16) int32 {
	if p.Cycle < p.JammedUntil {
		for _, lane := range p.JammedLanes {
			if lane.Road == road && lane.To == to {
				return int32(jammedLaneCost * 1000)
			}
		}
	}
	return 0
}

func (r *router) retrace(node int16) {
	r.nodes = r.nodes[:0]
	for ; node != city.None; node = r.visits[node].from {
		r.nodes = append(r.nodes, node)
	}
	slices.Reverse(r.nodes)
}

// setWaypoints puts one at each node after which a way stops being the shortest.
func (p *planner) setWaypoints(nodes []int16) {
	via := p.order.Via[:0]
	if p.Self.Spot.Place.Sort == city.OnRoad && p.Cycle < p.JammedUntil {
		via = append(via, city.NodeRef(nodes[0]))
	}
	shortest, length := p.City.CostsFrom(nodes[0]), 0
	for i := 1; i < len(nodes) && len(via) < act.MaxWaypoints; i++ {
		step := int(p.City.CostsFrom(nodes[i-1])[nodes[i]])
		length += step
		if length > int(shortest[nodes[i]]) {
			via = append(via, city.NodeRef(nodes[i-1]))
			shortest, length = p.City.CostsFrom(nodes[i-1]), step
		}
	}
}
