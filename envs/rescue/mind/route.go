package mind

import (
	"bytes"
	"slices"

	"hamelin/envs/rescue/city"
	"hamelin/internal/aligned"
)

// door is a node by which a place is left or entered, and the cost between the two.
type door struct {
	node int16
	cost int32
}

// doors lists a spot's doors, nearest first. From a road, an end that lies behind
// a known blockade is no door.
func (m *Mind) doors(list []door, s city.Spot) []door {
	switch s.Place.Sort {
	case city.AtNode:
		return append(list, door{node: s.Place.Index})
	case city.InBuilding:
		for _, node := range m.City.Entrances(s.Place.Index) {
			list = append(list, door{node: node})
		}
		return list
	}
	road := &m.City.Roads[s.Place.Index]
	near := road.Side(s.Offset)
	toNear := min(s.Offset, road.Length-s.Offset) / m.City.CostUnit
	list = append(list, door{road.Ends[near], toNear})
	if !m.closures[s.Place.Index].Toward(near.Other()) {
		list = append(list, door{road.Ends[near.Other()], int32(road.Cost) - toNear})
	}
	return list
}

// goalDoors lists the nodes from which a move can end at a place.
func (m *Mind) goalDoors(list []door, goal city.Ref) []door {
	if goal.Sort != city.OnRoad {
		return m.doors(list, city.Spot{Place: goal})
	}
	ends := m.City.Roads[goal.Index].Ends
	return append(list, door{node: ends[city.Head]}, door{node: ends[city.Tail]})
}

func (m *Mind) findExits() {
	m.exits = m.doors(m.exits[:0], m.Self.Spot)
	own := m.regions.label[m.exits[0].node]
	m.menu.regions, m.menu.costs, m.menu.fresh = [2]int16{own, own}, m.City.From(m.exits[0].node).To, false
	for _, exit := range m.exits[1:] {
		if label := m.regions.label[exit.node]; label != own {
			m.menu.regions[1] = label
		}
	}
}

// Route is a way from node to node. Links is valid until the next plan of any mind
// in the game.
type Route struct {
	Start int16
	Links []city.Link
}

// Plan returns the shortest route that avoids the blockades known to the agent.
// If they leave none, it is the shortest of all, to be driven as far as it goes.
// It fails only if no roads join the two places.
func (l *Learner) Plan(from city.Spot, goal city.Ref) (route Route, ok bool) {
	s := l.scratch
	s.doors[0], s.doors[1] = l.doors(s.doors[0][:0], from), l.goalDoors(s.doors[1][:0], goal)
	const apart = 1 << 20
	var last int16
	best := int32(2 * apart)
	for _, end := range s.doors[1] {
		costs := l.City.From(end.node).To
		for _, start := range s.doors[0] {
			cost := start.cost + int32(costs[start.node])
			if l.regions.label[start.node] != l.regions.label[end.node] {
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
	if route.Links, open = l.descend(route.Start, last); open || best >= apart {
		return route, true
	}
	if detour, found := l.detour(s.doors[0], s.doors[1], last); found {
		return detour, true
	}
	return route, true
}

// KnowsRoadsAs reports whether two agents would plan the same routes.
func (l *Learner) KnowsRoadsAs(other *Mind) bool {
	return bytes.Equal(aligned.Raw(l.closures), aligned.Raw(other.closures))
}

// descend follows the shortest way between two nodes, and says if it seems open.
func (m *Mind) descend(from, to int16) (links []city.Link, open bool) {
	links, open = m.scratch.links[:0], true
	for costs := m.City.From(to).To; from != to; {
		link := m.City.Downhill(from, costs)
		open = open && !m.closures[link.Road].Toward(link.Toward)
		links, from = append(links, link), link.To
	}
	return links, open
}

// detour is an A* search, guided by the distances without blockades to the
// nearest door of the goal and one other.
func (m *Mind) detour(starts, ends []door, nearest int16) (Route, bool) {
	s := m.scratch
	first := m.City.From(nearest).To
	second := first
	for _, end := range ends {
		if end.node != nearest && m.regions.label[end.node] == m.regions.label[nearest] {
			second = m.City.From(end.node).To
		}
	}
	stamp := s.freshStamps()
	left := func(node int16) int32 { return int32(min(first[node], second[node])) }
	s.frontier = s.frontier[:0]
	for _, start := range starts {
		s.marks[start.node] = mark{stamp, start.cost, city.None, 0}
		s.frontier.Push(start.cost+left(start.node), start.node)
	}
	for len(s.frontier) > 0 {
		estimate, node := s.frontier.Pop()
		if estimate > s.marks[node].cost+left(node) {
			continue
		}
		// A step that leaves the estimate alone is the best there is, and is taken
		// without going through the heap.
		for node != city.None {
			if left(node) == 0 {
				return m.retrace(node), true
			}
			from, spent := node, s.marks[node].cost
			node = city.None
			for i, link := range m.City.Links(from) {
				cost, next := spent+int32(link.Cost), &s.marks[link.To]
				if next.stamp == stamp && next.cost <= cost || m.closures[link.Road].Toward(link.Toward) {
					continue
				}
				*next = mark{stamp, cost, from, int16(i)}
				if total := cost + left(link.To); total == estimate && node == city.None {
					node = link.To
				} else {
					s.frontier.Push(total, link.To)
				}
			}
		}
	}
	return Route{}, false
}

func (m *Mind) retrace(node int16) Route {
	links := m.scratch.links[:0]
	for mark := m.scratch.marks[node]; mark.from != city.None; mark = m.scratch.marks[node] {
		links, node = append(links, m.City.Links(mark.from)[mark.link]), mark.from
	}
	slices.Reverse(links)
	return Route{node, links}
}
