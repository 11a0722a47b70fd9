package chemotaxis

import (
	"hamelin/envs"
	"hamelin/envs/chemotaxis/internal/scale"
	"hamelin/internal/aligned"
)

// SummaryWidth is the length of a Summary.
const SummaryWidth = 9

// Summary writes how the game stands, in numbers from 0 to 1. Without paths, the
// two that need shortest paths are 0.
func (k ControllerKnowledge) Summary(into *[SummaryWidth]float32, paths bool) {
	e := k.env
	*into = [...]float32{
		scale.Count(e.budgetLeft, 50),
		scale.Count(e.budgetLeft, 5*e.needed()+1),
		0, // the budget for each step still to go
		0, // the shortest path's length
		1 - float32(e.needed())/float32(e.Goal),
		scale.Count(len(e.agents), 8),
		float32(e.played%e.Period) / float32(e.Period),
		1 / float32(e.Period),
		float32(e.played) / float32(e.Limit),
	}
	if paths {
		into[2] = scale.Count(4*e.budgetLeft, e.wayToGo()+1)
		into[3] = scale.Count(e.board.Distance(e.board.start), 40)
	}
}

// The planes of the state, after the walls.
const (
	distancePlane = 1 + iota
	agentPlane
	startPlane
	colourPlanes
)

func stateSpace(size int) envs.Space {
	return envs.Space{
		{Name: "game", Shape: []int{SummaryWidth}, High: 1},
		{Name: "planes", Kind: envs.Grid, Shape: []int{colourPlanes + len(Colours), size, size}, High: 1},
	}
}

func (e *env) State(state []float32) {
	b := e.board
	ControllerKnowledge{e}.Summary((*[SummaryWidth]float32)(state), true)
	planes, area := state[SummaryWidth:], b.size*b.size
	line := func(plane, row int) []float32 { return planes[plane*area+row*b.size:][:b.size] }
	mark := func(plane int, c Cell) {
		row, column := b.RowColumn(c)
		line(plane, row)[column] = 1
	}
	WriteWalls(b, planes)
	for row := range b.size {
		out := line(distancePlane, row)
		for i, distance := range rowOf(b, b.distance, row)[:len(out)] {
			out[i] = scale.Count(max(int(distance), 0), len(out))
		}
	}
	clear(planes[agentPlane*area:])
	for i := range e.agents {
		mark(agentPlane, e.agents[i].Cell)
	}
	mark(startPlane, b.start)
	var levels [MaxSize]float64
	for colour := range Colours {
		for row := 0; row < b.size && e.field[colour].Used(); row++ {
			out := line(colourPlanes+colour, row)
			e.field[colour].Row(row, levels[:len(out)])
			for i, level := range levels[:len(out)] {
				out[i] = scale.Level(level)
			}
		}
	}
}

// WriteWalls writes 1 for a blocked cell and 0 for an open one, row by row.
func WriteWalls[T float32 | float64](b *Board, plane []T) {
	marks := [2]T{1, 0}
	for row := range b.size {
		out := plane[row*b.size:][:b.size]
		for i, open := range aligned.Raw(rowOf(b, b.open, row))[:len(out)] {
			out[i] = marks[open&1]
		}
	}
}
