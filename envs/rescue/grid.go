package rescue

import "hamelin/envs/rescue/city"

// humanGrid sorts the humans into the cells of a grid. The grid wraps around, so that its
// size does not depend on the map.
type humanGrid struct {
	// first and next chain the humans of a cell, each as its index plus one.
	first [gridSide * gridSide]int16
	next  []int16
}

// A cell is 32.768 m wide, so sight spans at most two each way.
const gridSide, gridShift = 32, 15

func gridCell(column, row int32) int32 { return row&(gridSide-1)*gridSide + column&(gridSide-1) }

func (c *humanGrid) fill(humans []human) {
	clear(c.first[:])
	for i := len(humans) - 1; i >= 0; i-- {
		at := humans[i].At
		first := &c.first[gridCell(at.X>>gridShift, at.Y>>gridShift)]
		c.next[i], *first = *first, int16(i+1)
	}
}

// humansAround lists the humans in close sight of a point, until the next call.
func (e *env) humansAround(p city.Point) []int16 {
	found, n := e.indices[:len(e.humans)], 0
	for row := (p.Y - city.SightRange) >> gridShift; row <= (p.Y+city.SightRange)>>gridShift; row++ {
		for column := (p.X - city.SightRange) >> gridShift; column <= (p.X+city.SightRange)>>gridShift; column++ {
			for link := e.grid.first[gridCell(column, row)]; link != 0; link = e.grid.next[link-1] {
				// Writing first and counting after avoids a branch that is hard to predict.
				found[n] = link - 1
				if p.Within(e.humans[link-1].At, city.SightRange) {
					n++
				}
			}
		}
	}
	return found[:n]
}
