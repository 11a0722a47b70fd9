package chemotaxis

import (
	"math"

	"hamelin/envs"
)

// The floats of a candidate's row. Those marked * need shortest paths, and are
// zero without them. The first group describes the agent that the cell would cue.
const (
	cueValid    = iota
	cueRank     // among the living agents, by age
	cueNeeded   // it is one of the oldest that would meet the goal
	cueMoved    // on the last turn
	cueNewborn  // it has never moved
	cueExits    // of its cell
	cueStraight // straight on is open
	cueCrowded  // straight on is occupied
	cueDistance // * from the target
	cueOnCourse // * straight on is nearer the target
	cueStrayed  // * its last step led away
	cueLures    // * by colour: its steepest rise, unless behind, is nearer (1) or not (-1)
)

const (
	cueAhead = cueLures + len(Colours) + iota
	cueBehind
	cueSide   // right (1) or left (-1) of the agent's heading
	cueNearer // * than the agent (1), or not (-1)
	cueRun    // * length of the straight shortest path through the cell
	cueClear  // open cells straight on
	cueOccupied
	cueCompany // agents next to the cell
	cueAlong   // the target's offset in the cell's direction
	cueAcross  // and square to it
	cueFar     // steps from the agent, for the far rows
	cueLevels  // by colour
	cueSlopes  = cueLevels + len(Colours)
	cueWidth   = cueSlopes + len(Colours)
)

const gameFeatures = 9

var controllerCompactSpace = envs.Space{
	{Name: "game", Shape: []int{gameFeatures}, High: 1},
	{Name: "cells", Shape: []int{menuRows, cueWidth}, Low: -1, High: 1},
}

var controllerCompactActions = envs.ActionSpace{
	Parts:  []envs.Part{{Name: "drop", Choices: 1 + menuRows*len(Colours), Candidates: "cells", PerCandidate: len(Colours)}},
	Masked: true,
}

func (e *env) observeGame(obs *[gameFeatures]float32, paths bool) {
	*obs = [...]float32{
		squash(e.budgetLeft, 50),
		squash(e.budgetLeft, 5*e.needed()+1),
		0, // the budget for each step still to go
		0, // the shortest path's length
		1 - float32(e.needed())/float32(e.Goal),
		squash(len(e.agents), 8),
		float32(e.played%e.Period) / float32(e.Period),
		1 / float32(e.Period),
		float32(e.played) / float32(e.Limit),
	}
	if paths {
		obs[2] = squash(4*e.budgetLeft, e.wayToGo()+1)
		obs[3] = squash(e.board.Distance(e.board.start), 40)
	}
}

func (e *env) observeMenu(obs []float32, mask []bool) {
	m, b := e.currentMenu(), e.board
	e.observeGame((*[gameFeatures]float32)(obs), e.paths)
	rows := obs[gameFeatures:]
	clear(rows)
	row := func(i int) *[cueWidth]float32 { return (*[cueWidth]float32)(rows[i*cueWidth:]) }
	targetRow, targetColumn := b.RowColumn(b.target)
	for i, rank := range m.agents {
		a := &e.agents[rank]
		var about [cueAhead]float32
		slope := e.describeAgent(int(rank), &about)
		down, right := b.RowColumn(a.Cell)
		down, right = targetRow-down, targetColumn-right
		for j, move := range Directions {
			if b.exits[a.Cell].Has(move) {
				r := row(i*len(Directions) + j)
				*(*[cueAhead]float32)(r[:]) = about
				e.describeStep(a, move, down, right, r)
				for colour := range Colours {
					r[cueSlopes+colour] = slope[colour][j]
				}
			}
		}
		for far := nearRows; i == 0 && far < menuRows; far++ {
			if b.open[m.cells[far]] {
				*(*[cueAhead]float32)(row(far)[:]) = about
				row(far)[cueFar] = float32(far-nearRows+1) / float32(menuRows-nearRows)
			}
		}
	}
	mask[0] = true
	for i, cell := range &m.cells {
		valid := b.open[cell] && e.budgetLeft > 0
		*(*[len(Colours)]bool)(mask[1+i*len(Colours):]) = [...]bool{valid, valid, valid}
		if b.open[cell] {
			e.describeCell(cell, row(i))
		}
	}
}

// describeAgent also returns the slopes that the agent senses, by colour and direction.
func (e *env) describeAgent(rank int, about *[cueAhead]float32) (slope [len(Colours)][len(Directions)]float32) {
	a, b := &e.agents[rank], e.board
	var s Sense
	s.Smell(b, e.field, a.Cell)
	newborn := a.Heading == Stay
	about[cueValid] = 1
	about[cueRank] = squash(rank, 4)
	about[cueNeeded] = flag(rank < e.needed())
	about[cueMoved] = flag(a.Moved)
	about[cueNewborn] = flag(newborn)
	about[cueExits] = float32(s.Exits.Count()) / 4
	about[cueStraight] = flag(s.Exits.Has(a.Heading))
	about[cueCrowded] = flag(!newborn && e.occupied[b.Next(a.Cell, a.Heading)])
	if e.paths {
		about[cueDistance] = squash(b.Distance(a.Cell), 20)
		about[cueOnCourse] = flag(b.Nearer(a.Cell, a.Heading))
		about[cueStrayed] = flag(!newborn && b.Nearer(a.Cell, a.Heading.Back()))
	}
	for colour := range Colours {
		if !slopes(&s.Levels[colour], s.Exits, &slope[colour]) {
			continue
		}
		if up := Uphill(&s.Levels[colour], a.Heading); up != Stay && e.paths {
			about[cueLures+colour] = either(b.Nearer(a.Cell, up))
		}
	}
	return slope
}

// Uphill returns the direction of the highest level above the agent's own, or
// Stay. It never leads back, and prefers straight on, then left.
func Uphill(levels *[5]float64, heading Move) Move {
	// Levels compare as their bits do, and integers need no branch.
	best, highest := Stay, math.Float64bits(levels[Stay])
	for _, m := range &forwards[heading] {
		if level := math.Float64bits(levels[m]); level > highest {
			best, highest = m, level
		}
	}
	return best
}

// forwards lists, for each heading, straight on, left and right.
var forwards = [...][4]Move{
	Stay: Directions, North: {North, West, East}, East: {East, North, South}, South: {South, East, West}, West: {West, South, North},
}

// describeStep takes the target's offset from the agent.
func (e *env) describeStep(a *agent, move Move, down, right int, r *[cueWidth]float32) {
	const sight = 8
	b := e.board
	if a.Heading != Stay {
		turn := (move - a.Heading) & 3
		r[cueAhead], r[cueBehind], r[cueSide] = flag(turn == 0), flag(turn == 2), [...]float32{0, 1, 0, -1}[turn]
	}
	if e.paths {
		run := b.Run(a.Cell, move, sight)
		r[cueNearer], r[cueRun] = either(run > 0), float32(run)/sight
	}
	free := 1
	for cell := b.Next(a.Cell, move); free < sight && b.exits[cell].Has(move); free++ {
		cell = b.Next(cell, move)
	}
	r[cueClear] = float32(free) / sight
	r[cueAlong] = squash(down*rowSteps[move]+right*columnSteps[move], 4)
	r[cueAcross] = squash(abs(down*columnSteps[move]+right*rowSteps[move]), 4)
}

func (e *env) describeCell(c Cell, r *[cueWidth]float32) {
	taken := func(m Move) float32 { return flag(e.occupied[e.board.Next(c, m)]) }
	r[cueOccupied], r[cueCompany] = taken(Stay), (taken(North)+taken(East)+taken(South)+taken(West))/4
	for colour := range Colours {
		if e.field[colour].Used() {
			r[cueLevels+colour] = loudness(e.field[colour].At(int(c)))
		}
	}
}

func either(yes bool) float32 { return 2*flag(yes) - 1 }
