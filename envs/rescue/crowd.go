package rescue

import "hamelin/envs/rescue/city"

// crowd files the humans under the cells of a grid that wraps around, so that its
// size does not depend on the map.
type crowd struct {
	// first and next chain the humans of a cell, each as its index plus one.
	first [crowdSide * crowdSide]int16
	next  []int16
}

// A cell is 32.768 m wide, so sight spans at most two each way.
const crowdSide, crowdShift = 32, 15

func crowdCell(column, row int32) int32 { return row&(crowdSide-1)*crowdSide + column&(crowdSide-1) }

func (c *crowd) file(humans []human) {
	clear(c.first[:])
	for i := len(humans) - 1; i >= 0; i-- {
		at := humans[i].At
		first := &c.first[crowdCell(at.X>>crowdShift, at.Y>>crowdShift)]
		c.next[i], *first = *first, int16(i+1)
	}
}

// humansAround lists the humans in close sight of a point, until the next call.
func (e *env) humansAround(p city.Point) []int16 {
	found, n := e.indices[:len(e.humans)], 0
	for row := (p.Y - city.SightRange) >> crowdShift; row <= (p.Y+city.SightRange)>>crowdShift; row++ {
		for column := (p.X - city.SightRange) >> crowdShift; column <= (p.X+city.SightRange)>>crowdShift; column++ {
			for link := e.crowd.first[crowdCell(column, row)]; link != 0; link = e.crowd.next[link-1] {
				if found[n] = link - 1; p.Within(e.humans[link-1].At, city.SightRange) {
					n++
				}
			}
		}
	}
	return found[:n]
}
