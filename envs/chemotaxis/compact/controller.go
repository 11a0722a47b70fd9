package compact

import (
	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
	"hamelin/envs/chemotaxis/internal/scale"
)

// The floats of a candidate's row. Those marked * need shortest paths, and are
// zero without them. The first group describes the agent that the cell lies next to.
const (
	cellValid    = iota
	cellRank     // among the living agents, by age
	cellNeeded   // it is one of the oldest that would meet the goal
	cellMoved    // on the last turn
	cellNewborn  // it has never moved
	cellExits    // of its cell
	cellStraight // straight on is open
	cellCrowded  // straight on is occupied
	cellDistance // * from the target
	cellOnCourse // * straight on is nearer the target
	cellStrayed  // * its last step led away
	cellLures    // * by colour: its steepest rise, unless behind, is nearer (1) or not (-1)
)

const (
	cellAhead = cellLures + len(game.Colours) + iota
	cellBehind
	cellSide   // right (1) or left (-1) of the agent's heading
	cellNearer // * than the agent (1), or not (-1)
	cellRun    // * length of the straight shortest path through the cell
	cellClear  // open cells straight on
	cellOccupied
	cellCompany // agents next to the cell
	cellAlong   // the target's offset in the cell's direction
	cellAcross  // and square to it
	cellFar     // steps from the agent, for the far rows
	cellLevels  // by colour
	cellSlopes  = cellLevels + len(game.Colours)
	cellWidth   = cellSlopes + len(game.Colours)
)

var cellColumns = [cellWidth]string{
	"valid", "rank", "needed", "moved", "newborn", "exits", "straight", "crowded", "distance", "on_course", "strayed", "red_lures", "green_lures", "blue_lures",
	"ahead", "behind", "side", "nearer", "run", "clear", "occupied", "company", "along", "across", "far",
	"red", "green", "blue", "red_slope", "green_slope", "blue_slope",
}

var controllerSpace = envs.Space{
	game.SummaryField,
	{Name: "cells", Kind: envs.Entities, Shape: []int{shortlistRows, cellWidth}, Low: -1, High: 1, Columns: cellColumns[:]},
}

var controllerActions = envs.ActionSpace{
	Parts:  []envs.Part{{Name: "drop", Choices: 1 + shortlistRows*len(game.Colours), Candidates: "cells", PerCandidate: len(game.Colours)}},
	Masked: true,
}

type controller struct {
	known game.ControllerKnowledge
	board *game.Board
	paths bool
	cache shortlist
}

func (v *controller) Observe(into envs.Observations, mask []bool) {
	obs, m, b := into.Float32s(), v.shortlist(), v.board
	v.known.Summary((*[game.SummaryWidth]float32)(obs), v.paths)
	rows := obs[game.SummaryWidth:]
	clear(rows)
	row := func(i int) *[cellWidth]float32 { return (*[cellWidth]float32)(rows[i*cellWidth:]) }
	targetRow, targetColumn := b.RowColumn(b.Target())
	for i, rank := range m.agents {
		a := v.known.Agent(int(rank))
		var about [cellAhead]float32
		slope := v.describeAgent(int(rank), &about)
		down, right := b.RowColumn(a.Cell)
		down, right = targetRow-down, targetColumn-right
		for j, move := range game.Directions {
			if b.Exits(a.Cell).Has(move) {
				r := row(i*len(game.Directions) + j)
				*(*[cellAhead]float32)(r[:]) = about
				v.describeStep(a, move, down, right, r)
				for colour := range game.Colours {
					r[cellSlopes+colour] = slope[colour][j]
				}
			}
		}
		for far := nearRows; i == 0 && far < shortlistRows; far++ {
			if b.Open(m.cells[far]) {
				*(*[cellAhead]float32)(row(far)[:]) = about
				row(far)[cellFar] = float32(far-nearRows+1) / float32(shortlistRows-nearRows)
			}
		}
	}
	mask[0] = true
	for i, cell := range &m.cells {
		valid := b.Open(cell) && v.known.BudgetLeft() > 0
		*(*[len(game.Colours)]bool)(mask[1+i*len(game.Colours):]) = [...]bool{valid, valid, valid}
		if b.Open(cell) {
			v.describeCell(cell, row(i))
		}
	}
}

// describeAgent also returns the slopes that the agent senses, by colour and direction.
func (v *controller) describeAgent(rank int, about *[cellAhead]float32) (slope [len(game.Colours)][len(game.Directions)]float32) {
	a, b := v.known.Agent(rank), v.board
	var s game.Sense
	v.known.SenseAt(a.Cell, &s)
	newborn := a.Heading == game.Stay
	about[cellValid] = 1
	about[cellRank] = scale.Count(rank, 4)
	about[cellNeeded] = scale.Flag(rank < v.known.Needed())
	about[cellMoved] = scale.Flag(a.Moved)
	about[cellNewborn] = scale.Flag(newborn)
	about[cellExits] = float32(s.Exits.Count()) / 4
	about[cellStraight] = scale.Flag(s.Exits.Has(a.Heading))
	about[cellCrowded] = scale.Flag(!newborn && v.known.Occupied(b.Next(a.Cell, a.Heading)))
	if v.paths {
		about[cellDistance] = scale.Count(b.Distance(a.Cell), 20)
		about[cellOnCourse] = scale.Flag(b.Nearer(a.Cell, a.Heading))
		about[cellStrayed] = scale.Flag(!newborn && b.Nearer(a.Cell, a.Heading.Back()))
	}
	for colour := range game.Colours {
		if !scale.Slopes(&s.Levels[colour], uint8(s.Exits), &slope[colour]) {
			continue
		}
		if up := Uphill(&s.Levels[colour], a.Heading); up != game.Stay && v.paths {
			about[cellLures+colour] = sign(b.Nearer(a.Cell, up))
		}
	}
	return slope
}

// describeStep takes the target's offset from the agent.
func (v *controller) describeStep(a game.Agent, move game.Move, down, right int, r *[cellWidth]float32) {
	const lookAhead = 8
	b := v.board
	if a.Heading != game.Stay {
		turn := (move - a.Heading) & 3
		r[cellAhead], r[cellBehind], r[cellSide] = scale.Flag(turn == 0), scale.Flag(turn == 2), [...]float32{0, 1, 0, -1}[turn]
	}
	if v.paths {
		run := b.Run(a.Cell, move, lookAhead)
		r[cellNearer], r[cellRun] = sign(run > 0), float32(run)/lookAhead
	}
	free := 1
	for cell := b.Next(a.Cell, move); free < lookAhead && b.Exits(cell).Has(move); free++ {
		cell = b.Next(cell, move)
	}
	r[cellClear] = float32(free) / lookAhead
	rowStep, columnStep := move.Offset()
	r[cellAlong] = scale.Count(down*rowStep+right*columnStep, 4)
	r[cellAcross] = scale.Count(abs(down*columnStep+right*rowStep), 4)
}

func (v *controller) describeCell(c game.Cell, r *[cellWidth]float32) {
	taken := func(m game.Move) float32 { return scale.Flag(v.known.Occupied(v.board.Next(c, m))) }
	r[cellOccupied], r[cellCompany] = taken(game.Stay), (taken(game.North)+taken(game.East)+taken(game.South)+taken(game.West))/4
	for colour := range game.Colours {
		r[cellLevels+colour] = scale.Level(v.known.Level(game.Colour(colour), c))
	}
}

func abs(n int) int { return max(n, -n) }

func sign(yes bool) float32 { return 2*scale.Flag(yes) - 1 }
