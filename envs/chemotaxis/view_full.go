package chemotaxis

import (
	"math"

	"hamelin/envs"
	"hamelin/internal/aligned"
)

const maxDoses = 3

func controllerFullSpace(size int) envs.Space {
	last := float64(size - 1)
	return envs.Space{
		{Name: "turn", High: maxLimit + 1},
		{Name: "limit", High: maxLimit},
		{Name: "goal", High: maxGoal},
		{Name: "period", High: maxPeriod},
		{Name: "budget", High: maxBudget},
		{Name: "budget_left", High: maxBudget},
		// Up to four agents arrive on the last turn.
		{Name: "delivered", High: maxGoal + 3},
		{Name: "start", Shape: []int{2}, High: last},
		{Name: "target", Shape: []int{2}, High: last},
		{Name: "blocked", Shape: []int{size, size}, High: 1},
		{Name: "spawn_turn", Shape: []int{size, size}, Low: -1, High: maxLimit},
		{Name: "concentration", Shape: []int{len(Colours), size, size}, High: 1},
	}
}

func (e *env) observeBoard(obs []float64) {
	b := e.board
	startRow, startColumn := b.RowColumn(b.start)
	targetRow, targetColumn := b.RowColumn(b.target)
	header := [...]int{e.played + 1, e.Limit, e.Goal, e.Period, e.Budget, e.budgetLeft, e.delivered,
		startRow, startColumn, targetRow, targetColumn}
	for i, n := range header {
		obs[i] = float64(n)
	}
	area := b.size * b.size
	blocked, spawnTurn, levels := obs[len(header):], obs[len(header)+area:], obs[len(header)+2*area:]
	markWalls(b, blocked)
	for i := range spawnTurn[:area] {
		spawnTurn[i] = -1
	}
	for _, a := range e.agents {
		row, column := b.RowColumn(a.Cell)
		spawnTurn[row*b.size+column] = float64(a.Born)
	}
	for colour := range Colours {
		e.readPlane(colour, levels[colour*area:][:area])
	}
}

// readPlane copies a colour's concentrations, row by row.
func (e *env) readPlane(colour int, levels []float64) {
	if !e.field[colour].Used() {
		clear(levels)
		return
	}
	for row := range e.size {
		e.field[colour].Row(row, levels[row*e.size:][:e.size])
	}
}

// markWalls writes 1 for a blocked cell and 0 for an open one, row by row.
func markWalls[T float32 | float64](b *Board, plane []T) {
	marks := [2]T{1, 0}
	for row := range b.size {
		out := plane[row*b.size:][:b.size]
		for i, open := range aligned.Raw(rowOf(b, b.open, row))[:len(out)] {
			out[i] = marks[open&1]
		}
	}
}

func controllerFullActions(size int) envs.ActionSpace {
	parts := []envs.Part{{Name: "row", Choices: size}, {Name: "column", Choices: size}}
	for _, colour := range Colours {
		parts = append(parts, envs.Part{Name: colour.String(), Choices: maxDoses + 1})
	}
	return envs.ActionSpace{Parts: parts}
}

func (b *Board) readDrop(action []float64) Drop {
	d := Drop{Cell: b.Cell(int(action[0]), int(action[1]))}
	for colour := range d.Doses {
		d.Doses[colour] = uint8(action[2+colour])
	}
	return d
}

func (b *Board) writeDrop(d Drop, action []float64) {
	row, column := 0, 0
	if d.Cost() > 0 {
		row, column = b.RowColumn(d.Cell)
	}
	action[0], action[1] = float64(row), float64(column)
	for colour, doses := range d.Doses {
		action[2+colour] = float64(doses)
	}
}

var agentFullSpace = envs.Space{
	{Name: "concentration", Shape: []int{len(Colours), 5}, High: 1},
	{Name: "blocked", Shape: []int{4}, High: 1},
	{Name: "memory", High: math.MaxUint8},
	{Name: "random", Low: math.MinInt32, High: math.MaxInt32},
}

var agentFullActions = envs.ActionSpace{Parts: []envs.Part{{Name: "move", Choices: 5}, {Name: "memory", Choices: 256}}}

func (e *env) observeSenses(obs []float64) {
	var s Sense
	out := obs[:0]
	for row := range e.agents {
		e.sense(row, &s)
		for colour := range s.Levels {
			out = append(out, s.Levels[colour][:]...)
		}
		for _, m := range Directions {
			out = append(out, float64(flag(!s.Exits.Has(m))))
		}
		out = append(out, float64(s.Memory), float64(s.Random))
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
		{Name: "game", Shape: []int{gameFeatures}, High: 1},
		{Name: "planes", Shape: []int{colourPlanes + len(Colours), size, size}, High: 1},
	}
}

func (e *env) State(state []float32) {
	b := e.board
	e.observeGame((*[gameFeatures]float32)(state), true)
	planes, area := state[gameFeatures:], b.size*b.size
	line := func(plane, row int) []float32 { return planes[plane*area+row*b.size:][:b.size] }
	mark := func(plane int, c Cell) {
		row, column := b.RowColumn(c)
		line(plane, row)[column] = 1
	}
	markWalls(b, planes)
	for row := range b.size {
		out := line(distancePlane, row)
		for i, distance := range rowOf(b, b.distance, row)[:len(out)] {
			out[i] = squash(max(int(distance), 0), len(out))
		}
	}
	clear(planes[agentPlane*area:])
	for i := range e.agents {
		mark(agentPlane, e.agents[i].Cell)
	}
	mark(startPlane, b.start)
	var levels [maxSize]float64
	for colour := range Colours {
		for row := 0; row < b.size && e.field[colour].Used(); row++ {
			out := line(colourPlanes+colour, row)
			e.field[colour].Row(row, levels[:len(out)])
			for i, level := range levels[:len(out)] {
				out[i] = loudness(level)
			}
		}
	}
}
