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

// adjacency is where a place's links begin in the atlas, and where the first few lead. Looking at
// that many for every place spares a branch on their number.
type adjacency struct {
	first int32
	to    [usualLinks]place
}

// nowhere never has a row.
const nowhere = math.MaxUint16

// findEdges lists the links whose both ends have a row.
func (o *observer) findEdges() []edge {
	adjacencies, links := o.atlas.adjacencies, o.atlas.links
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
		end, own := adjacencies[p+1].first, &adjacencies[p]
		consider(own.first, i, own.to[0])
		consider(own.first+1, i, own.to[1])
		for link := own.first + usualLinks; link < end; link++ {
			consider(link, i, links[link].to)
		}
	}
	return found[:min(n, o.edges)]
}

func (o *observer) writeEdges(table []float32) {
	const width, closed = len(edgeColumns), len(edgeColumns) - 1
	edges, links, pointers, known := o.findEdges(), o.atlas.links, o.pointers, o.agent.Belief
	// An agent that knows of no blockade may be on a map without roads.
	anyClosed := len(known.Blockades.All) > 0
	for i, e := range edges {
		l, row := &links[e.link], (*[width]float32)(table[i*width:][:width])
		row[0], row[1], row[2], row[3] = pointers[e.from], pointers[e.to], l.length, l.lanes
		if anyClosed {
			row[closed] = closedShares[known.Closure(l.road)&l.closable&city.Closed]
		}
	}
	if o.memory {
		return
	}
	// A road that is closed in sight is closed in the belief, so only those need a look.
	for i, e := range edges {
		if share := &table[i*width+closed]; *share != 0 && !known.At.Within(known.City.Roads[links[e.link].road].Middle, city.SightRange) {
			*share = 0
		}
	}
}
