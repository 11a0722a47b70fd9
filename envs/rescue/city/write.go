package city

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
)

// ModernFiles writes a generated city and a scenario on it as map.gml and
// scenario.xml. It relies on the generator's streets, which run along the axes.
func (c *City) ModernFiles(s Scenario) map[string][]byte {
	w := &gmlWriter{City: c, lastID: c.LastID, corners: map[Point]int64{}, edges: map[[2]Point]int64{}}
	for i := range c.Buildings {
		b := &c.Buildings[i]
		w.writeArea(&w.buildings, "building", b.ID, fmt.Sprintf(` rcr:floors="%d" rcr:buildingcode="%d"`, b.Floors, b.Material), w.houseRing(b))
	}
	for i, node := range c.Nodes {
		w.writeArea(&w.roads, "road", node.ID, "", w.streetRing(int16(i)))
	}
	const layout = xml.Header + `<rcr:map xmlns:rcr="urn:roborescue:map:gml" xmlns:gml="http://www.opengis.net/gml" xmlns:xlink="http://www.w3.org/1999/xlink">
<rcr:nodelist>
%s</rcr:nodelist>
<rcr:edgelist>
%s</rcr:edgelist>
<rcr:buildinglist>
%s</rcr:buildinglist>
<rcr:roadlist>
%s</rcr:roadlist>
<rcr:spacelist/>
</rcr:map>
`
	return map[string][]byte{
		"map.gml":      fmt.Appendf(nil, layout, &w.cornerList, &w.edgeList, &w.buildings, &w.roads),
		"scenario.xml": writeXMLItems(c.scenarioItems(s)),
	}
}

func (c *City) scenarioItems(s Scenario) (items []xmlItem) {
	add := func(name string, place Ref) {
		items = append(items, xmlItem{name: name, location: fmt.Sprint(c.ID(place))})
	}
	uses := [...]string{Refuge: "refuge", FireStation: "firestation", PoliceOffice: "policeoffice", AmbulanceCentre: "ambulancecentre"}
	for _, building := range slices.Concat(c.Refuges, c.Centres) {
		add(uses[c.Buildings[building].Use], BuildingRef(building))
	}
	for _, building := range s.Fires {
		add("fire", BuildingRef(building))
	}
	for kind, name := range [Kinds]string{"firebrigade", "policeforce", "ambulanceteam", "civilian"} {
		for _, spot := range s.Humans[kind] {
			add(name, spot.Place)
		}
	}
	return items
}

type gmlWriter struct {
	*City
	lastID                                 int64
	corners                                map[Point]int64
	edges                                  map[[2]Point]int64
	cornerList, edgeList, buildings, roads bytes.Buffer
}

// vertex is a corner of a ring. The edge from it to the next opens into the
// polygon with the id neighbour, or is a wall if that is 0.
type vertex struct {
	Point
	neighbour int64
}

func (w *gmlWriter) writeArea(list *bytes.Buffer, tag string, id int64, attributes string, ring []vertex) {
	fmt.Fprintf(list, "<rcr:%s gml:id=\"%d\"><gml:Face%s>\n", tag, id, attributes)
	for i, v := range ring {
		next := ring[(i+1)%len(ring)].Point
		if v.Point == next {
			continue
		}
		edge, orientation := w.edge(v.Point, next)
		fmt.Fprintf(list, `  <gml:directedEdge orientation="%s" xlink:href="#%d"`, orientation, edge)
		if v.neighbour != 0 {
			fmt.Fprintf(list, ` rcr:neighbour="%d"`, v.neighbour)
		}
		list.WriteString("/>\n")
	}
	fmt.Fprintf(list, "</gml:Face></rcr:%s>\n", tag)
}

// edge lists an edge once, for both the polygons that share it.
func (w *gmlWriter) edge(from, to Point) (id int64, orientation string) {
	if id, listed := w.edges[[2]Point{to, from}]; listed {
		return id, "-"
	}
	start, end := w.corner(from), w.corner(to)
	w.lastID++
	w.edges[[2]Point{from, to}] = w.lastID
	fmt.Fprintf(&w.edgeList, `<gml:Edge gml:id="%d"><gml:directedNode orientation="-" xlink:href="#%d"/><gml:directedNode orientation="+" xlink:href="#%d"/></gml:Edge>`+"\n",
		w.lastID, start, end)
	return w.lastID, "+"
}

func (w *gmlWriter) corner(p Point) int64 {
	if w.corners[p] == 0 {
		w.lastID++
		w.corners[p] = w.lastID
		fmt.Fprintf(&w.cornerList, `<gml:Node gml:id="%d"><gml:pointProperty><gml:Point><gml:coordinates>%.3f,%.3f</gml:coordinates></gml:Point></gml:pointProperty></gml:Node>`+"\n",
			w.lastID, float64(p.X)/1000, float64(p.Y)/1000)
	}
	return w.corners[p]
}

// The arms of a node's polygon, anticlockwise.
const (
	east = iota
	north
	west
	south
	arms
)

// roadsByArm gives the road that leaves a node in each direction, or nil.
func (c *City) roadsByArm(node int16) (roads [arms]*Road) {
	for _, link := range c.Links(node) {
		arm := south
		switch way := c.Nodes[link.To].At.minus(c.Nodes[node].At); {
		case way.X > 0:
			arm = east
		case way.X < 0:
			arm = west
		case way.Y > 0:
			arm = north
		}
		roads[arm] = &c.Roads[link.Road]
	}
	return roads
}

// crossingHalfWidth is half the width of the street that crosses an arm at a node, or 0.
func (c *City) crossingHalfWidth(node int16, arm int) int32 {
	roads := c.roadsByArm(node)
	if crossing := cmp.Or(roads[(arm+1)%arms], roads[(arm+3)%arms]); crossing != nil {
		return crossing.Width / 2
	}
	return 0
}

// armEnd gives the length of an arm, and the id of the polygon that it meets. Two
// polygons meet half-way, but never inside a junction.
func (c *City) armEnd(node int16, arm int) (length int32, neighbour int64) {
	road := c.roadsByArm(node)[arm]
	if road == nil {
		return c.crossingHalfWidth(node, arm), 0
	}
	other := road.Ends[road.EndAt(node).Other()]
	half := (road.Length + int32(arm/west)) / 2
	return min(max(half, c.crossingHalfWidth(node, arm)), road.Length-c.crossingHalfWidth(other, arm)), c.Nodes[other].ID
}

// streetRing is a cross with up to four arms. A house's path takes the place of an arm.
func (c *City) streetRing(node int16) (ring []vertex) {
	at := c.Nodes[node].At
	for arm, ahead := range [arms]Point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}} {
		point := func(forward, left int32) Point {
			return Point{at.X + forward*ahead.X - left*ahead.Y, at.Y + forward*ahead.Y + left*ahead.X}
		}
		length, neighbour := c.armEnd(node, arm)
		kerb, halfWidth := c.crossingHalfWidth(node, arm), c.crossingHalfWidth(node, (arm+1)%arms)
		if house := c.houseOn(node, ahead.Y); house != nil {
			right, left := c.doorway(house)
			if arm == north {
				right, left = left, right
			}
			kerbY := point(kerb, 0).Y
			ring = append(ring, vertex{Point: Point{right.X, kerbY}}, vertex{right, house.ID}, vertex{Point: left}, vertex{Point: Point{left.X, kerbY}})
		} else if halfWidth > 0 {
			ring = append(ring, vertex{point(length, -halfWidth), neighbour}, vertex{Point: point(length, halfWidth)})
			if kerb > 0 {
				ring = slices.Insert(ring, len(ring)-2, vertex{Point: point(kerb, -halfWidth)})
			}
		}
	}
	return ring
}

// houseOn finds the house that opens onto a node from the north (1) or the south (-1).
func (c *City) houseOn(node int16, side int32) *Building {
	for _, building := range c.Nodes[node].Doors {
		if b := &c.Buildings[building]; (b.At.Y-c.Nodes[node].At.Y)*side > 0 {
			return b
		}
	}
	return nil
}

// doorway is the middle half of the stretch where a house's front faces its node's polygon.
func (c *City) doorway(b *Building) (westEnd, eastEnd Point) {
	node, front := b.Entrances[0], b.Outline[:2]
	westward, _ := c.armEnd(node, west)
	eastward, _ := c.armEnd(node, east)
	from, to := max(front[0].X, c.Nodes[node].At.X-westward), min(front[1].X, c.Nodes[node].At.X+eastward)
	return Point{from + (to-from)/4, front[0].Y}, Point{to - (to-from)/4, front[0].Y}
}

// houseRing runs anticlockwise, as a street's does.
func (c *City) houseRing(b *Building) []vertex {
	o, street := b.Outline, c.Nodes[b.Entrances[0]].ID
	westEnd, eastEnd := c.doorway(b)
	if o[0].Y < o[2].Y {
		return []vertex{{Point: o[0]}, {westEnd, street}, {Point: eastEnd}, {Point: o[1]}, {Point: o[2]}, {Point: o[3]}}
	}
	return []vertex{{Point: o[1]}, {eastEnd, street}, {Point: westEnd}, {Point: o[0]}, {Point: o[3]}, {Point: o[2]}}
}
