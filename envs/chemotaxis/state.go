package chemotaxis

import (
	"hamelin/envs"
	"hamelin/envs/chemotaxis/internal/scale"
)

// SummaryWidth is the length of a Summary.
const SummaryWidth = 9

// SummaryField describes a Summary.
var SummaryField = envs.Field{Name: "game", Shape: []int{SummaryWidth}, High: 1, Columns: []string{
	"budget_left", "budget_per_agent", "budget_per_step", "path_length", "delivered", "alive", "spawn_phase", "spawn_rate", "time"}}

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

// The planes of the state.
const (
	wallPlane = iota
	distancePlane
	agentPlane
	startPlane
	colourPlanes
)

func stateSpace(size int) envs.Space {
	return envs.Space{
		SummaryField,
		{Name: "planes", Kind: envs.Grid, Shape: []int{colourPlanes + len(Colours), size, size}, High: 1},
	}
}

func (e *env) State(state []float32) {
	k, side := ControllerKnowledge{e}, e.Size
	k.Summary((*[SummaryWidth]float32)(state), true)
	plane := func(i int) Plane { return Plane{state[SummaryWidth+i*side*side:][:side*side], side} }
	WriteWalls(e.board, plane(wallPlane).Values, side)
	clear(state[SummaryWidth+agentPlane*side*side:])
	plane(distancePlane).WriteDistances(e.board)
	plane(agentPlane).MarkAgents(k)
	plane(startPlane).Mark(e.board, e.board.start)
	for i, colour := range Colours {
		plane(colourPlanes+i).WriteLevels(k, colour)
	}
}
