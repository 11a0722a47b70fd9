package graph

import (
	"math"

	"hamelin/envs/rescue/city"
)

// edge is a link between two rows of places, which count from 1.
type edge struct {
	link     int32
	from, to uint16
}

// usualLinks is the most links that most places have.
const usualLinks = 2

// outset is where a place's links begin in the atlas, and where the first few lead. Looking at
// that many for every place spares a branch on their number.
type outset struct {
	first int32
	to    [usualLinks]place
}

// nowhere never has a row.
const nowhere = math.MaxUint16

// findEdges lists the links whose both ends have a row.
func (o *observer) findEdges() []edge {
	outsets, links := o.atlas.outsets, o.atlas.links
	o.found = resized(o.found, len(links)+1)
	found, n := o.found, 0
	consider := func(link int32, from int, to place) {
		e, row := &found[n], o.rowOf[to]
		e.link, e.from, e.to = link, uint16(from+1), row
		if row != 0 {
			n++
		}
	}
	for i, k := range o.keys {
		p := int(place(k))
		end, outset := outsets[p+1].first, &outsets[p]
		consider(outset.first, i, outset.to[0])
		consider(outset.first+1, i, outset.to[1])
		for link := outset.first + usualLinks; link < end; link++ {
			consider(link, i, links[link].to)
		}
	}
	return found[:min(n, o.edges)]
}

func (o *observer) writeEdges(table []float32) {
	links, pointers, known := o.atlas.links, o.pointers, o.agent.Belief
	hasRoads := len(known.City.Roads) > 0
	for i, e := range o.findEdges() {
		l, row := &links[e.link], (*[len(edgeColumns)]float32)(table[i*len(edgeColumns):])
		var closure city.Closure
		if hasRoads {
			closure = known.Closure(l.road) & l.closable
		}
		// A road that is closed in sight is closed in the belief, so only those need a look.
		if !o.memory && closure != city.Open && !known.At.Within(known.City.Roads[l.road].Middle, city.SightRange) {
			closure = city.Open
		}
		row[0], row[1], row[2], row[3], row[4] = pointers[e.from], pointers[e.to], l.length, l.lanes, closedShares[closure]
	}
}
