package graph

import "hamelin/envs/rescue/city"

// candidate is a link from a row of places, and the row that it leads to. Rows count from 1.
type candidate struct {
	link     int32
	from, to uint16
}

// findEdges lists the links whose both ends have a row.
func (o *observer) findEdges() []candidate {
	// Few places have more links. Writing this many for each spares the branch on their number.
	const usual = 2
	firstLink, links := o.atlas.firstLink, o.atlas.links
	o.candidates = resized(o.candidates, len(links)+usual)
	all, n := o.candidates, 0
	for i, k := range o.keys {
		first, end, from := firstLink[place(k)], firstLink[place(k)+1], uint16(i+1)
		*(*[usual]candidate)(all[n:]) = [usual]candidate{{link: first, from: from}, {link: first + 1, from: from}}
		for link := first + usual; link < end; link++ {
			all[n+int(link-first)] = candidate{link: link, from: from}
		}
		n += int(end - first)
	}
	kept := 0
	for _, c := range all[:n] {
		c.to = o.rowOf[links[c.link].to]
		all[kept] = c
		if c.to != 0 {
			kept++
		}
	}
	return all[:min(kept, o.edges)]
}

func (o *observer) writeEdges(table []float32) {
	links, pointers, known := o.atlas.links, o.pointers, o.agent.Belief
	hasRoads := len(known.City.Roads) > 0
	for i, c := range o.findEdges() {
		l, row := &links[c.link], (*[len(edgeColumns)]float32)(table[i*len(edgeColumns):])
		var closure city.Closure
		if hasRoads {
			closure = known.Closure(l.road) & l.closable
		}
		// A road that is closed in sight is closed in the belief, so only those need a look.
		if !o.memory && closure != city.Open && !known.At.Within(known.City.Roads[l.road].Middle, city.SightRange) {
			closure = city.Open
		}
		row[0], row[1], row[2], row[3], row[4] = pointers[c.from], pointers[c.to], l.length, l.lanes, closedShares[closure]
	}
}
