package belief

import (
	"bytes"
	"slices"

	"hamelin/envs/rescue/city"
	"hamelin/internal/aligned"
)

// endpoint is a node by which a place is left or entered, and the cost between the two.
type endpoint struct {
	node int16
	cost int32
}

// endpoints lists a spot's endpoints, nearest first. From a road, an end that lies behind
// a known blockade is left out.
func (b *Belief) endpoints(list []endpoint, s city.Spot) []endpoint {
	switch s.Place.Sort {
	case city.AtNode:
		return append(list, endpoint{node: s.Place.Index})
	case city.InBuilding:
		for _, node := range b.City.Entrances(s.Place.Index) {
			list = append(list, endpoint{node: node})
		}
		return list
	}
	road := &b.City.Roads[s.Place.Index]
	near := road.Side(s.Offset)
	toNear := min(s.Offset, road.Length-s.Offset) / b.City.CostUnit
	list = append(list, endpoint{road.Ends[near], toNear})
	if !b.closures[s.Place.Index].Toward(near.Other()) {
		list = append(list, endpoint{road.Ends[near.Other()], int32(road.Cost) - toNear})
	}
	return list
}

// goalEndpoints lists the nodes from which a move can end at a place.
func (b *Belief) goalEndpoints(list []endpoint, goal city.Ref) []endpoint {
	if goal.Sort != city.OnRoad {
		return b.endpoints(list, city.Spot{Place: goal})
	}
	ends := b.City.Roads[goal.Index].Ends
	return append(list, endpoint{node: ends[city.Head]}, endpoint{node: ends[city.Tail]})
}

// NearestNode returns the first node that a platoon would pass if it left its spot.
func (b *Belief) NearestNode() int16 { return b.exits[0].node }

func (b *Belief) findExits() {
	b.exits = b.endpoints(b.exits[:0], b.Self.Spot)
	own := b.regions.label[b.exits[0].node]
	b.regions.own = [2]int16{own, own}
	for _, exit := range b.exits[1:] {
		if label := b.regions.label[exit.node]; label != own {
			b.regions.own[1] = label
		}
	}
}

// Route is a way from node to node. Links is valid until the next plan of any agent
// in the game.
type Route struct {
	Start int16
	Links []city.Link
}

// Plan returns the route that a move takes: the shortest that avoids the blockades known to the agent.
// If they leave none, it is the shortest of all, to be driven as far as it goes.
// It fails only if no roads join the two places.
func (b *Belief) Plan(from city.Spot, goal city.Ref) (route Route, ok bool) {
	s := b.scratch
	s.endpoints[0], s.endpoints[1] = b.endpoints(s.endpoints[0][:0], from), b.goalEndpoints(s.endpoints[1][:0], goal)
	const apart = 1 << 20
	var last int16
	best := int32(2 * apart)
	for _, end := range s.endpoints[1] {
		costs := b.CostsFrom(end.node)
		for _, start := range s.endpoints[0] {
			cost := start.cost + int32(costs[start.node])
			if b.regions.label[start.node] != b.regions.label[end.node] {
				cost += apart
			}
			if cost < best && costs[start.node] != city.Unreachable {
				best, route.Start, last, ok = cost, start.node, end.node, true
			}
		}
	}
	if !ok {
		return route, false
	}
	var open bool
	route.Links, open = b.shortestWay(route.Start, last)
	if open || best >= apart {
		return route, true
	}
	if detour, found := b.detour(s.endpoints[0], s.endpoints[1], last); found {
		return detour, true
	}
	return route, true
}

// KnowsRoadsAs reports whether two agents would plan the same routes.
func (u *Updater) KnowsRoadsAs(other *Belief) bool {
	return bytes.Equal(aligned.Raw(u.closures), aligned.Raw(other.closures))
}

// shortestWay follows the shortest way between two nodes, and says if it seems open.
func (b *Belief) shortestWay(from, to int16) (links []city.Link, open bool) {
	links, open = b.scratch.links[:0], true
	for costs := b.CostsFrom(to); from != to; {
		stretch := b.City.Downhill(from, costs)
		along := b.City.Along(stretch)
		if int32(costs[from]) != int32(stretch.Cost)+int32(costs[stretch.Junction]) {
			along = along[:1+slices.IndexFunc(along, func(link city.Link) bool { return link.To == to })]
		}
		open = open && int(b.barred.open(stretch)) >= len(along)
		links, from = append(links, along...), along[len(along)-1].To
	}
	return links, open
}
