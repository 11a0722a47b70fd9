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
	// sights holds, by cell, those that have been needed on the map of one revision.
	sights   []sight
	sightsOf uint64
}

type (
	cellRow = [cellWidth]float32
	// aboutAgent is the start of a row.
	aboutAgent = [cellAhead]float32
	// agentRows are those of one agent's neighbours.
	agentRows = [len(game.Directions) * cellWidth]float32
)

func (v *controller) Observe(into envs.Observations, mask []bool) {
	obs, m := into.Float32s(), v.shortlist()
	v.known.Summary((*[game.SummaryWidth]float32)(obs), v.paths)
	rows := obs[game.SummaryWidth:]
	clear(rows)
	for i, rank := range m.agents {
		var about aboutAgent
		var levels [len(game.Colours)][5]float64
		a, near := v.known.Agent(int(rank)), (*agentRows)(rows[i*len(agentRows{}):])
		v.known.LevelsAround(a.Cell, &levels)
		v.describeAgent(int(rank), &levels, &about)
		scale.Neighbours(&levels, uint32(v.board.Exits(a.Cell)), game.Threshold, near[cellLevels:], cellWidth)
		v.describeSteps(a, &about, near)
		for far := nearRows; i == 0 && far < shortlistRows; far++ {
			if v.board.Open(m.cells[far]) {
				r := (*cellRow)(rows[far*cellWidth:])
				*(*aboutAgent)(r[:]) = about
				v.describeFarCell(far, r)
			}
		}
	}
	v.writeMask(mask)
}

func (v *controller) writeMask(mask []bool) {
	clear(mask)
	mask[0] = true
	if v.known.BudgetLeft() == 0 {
		return
	}
	for i, cell := range &v.cache.cells {
		open := v.board.Open(cell)
		*(*[len(game.Colours)]bool)(mask[1+i*len(game.Colours):]) = [...]bool{open, open, open}
	}
}

func (v *controller) describeAgent(rank int, levels *[len(game.Colours)][5]float64, about *aboutAgent) {
	a, b := v.known.Agent(rank), v.board
	exits, nearer, born := b.Exits(a.Cell), b.NearerExits(a.Cell), scale.Flag(a.Heading != game.Stay)
	about[cellValid] = 1
	about[cellRank] = scale.Count(rank, 4)
	about[cellNeeded] = scale.Flag(rank < v.known.Needed())
	about[cellMoved] = scale.Flag(a.Moved)
	about[cellNewborn] = 1 - born
	about[cellExits] = shareOfFour[exits%exitSets]
	about[cellStraight] = scale.Flag(exits.Has(a.Heading))
	about[cellCrowded] = born * scale.Flag(v.known.Occupied(b.Next(a.Cell, a.Heading)))
	if !v.paths {
		return
	}
	about[cellDistance] = scale.Count(b.Distance(a.Cell), 20)
	about[cellOnCourse] = scale.Flag(nearer.Has(a.Heading))
	about[cellStrayed] = born * scale.Flag(nearer.Has(a.Heading.Back()))
	for colour := range levels {
		up := Uphill(&levels[colour], a.Heading)
		about[cellLures+colour] = 2*scale.Flag(nearer.Has(up)) - scale.Flag(up != game.Stay)
	}
}

// describeSteps fills in the rows of an agent's open neighbours, up to cellFar.
func (v *controller) describeSteps(a game.Agent, about *aboutAgent, rows *agentRows) {
	b, seen, turns := v.board, v.sightFrom(a.Cell), &turnFloats[a.Heading]
	row, column := b.RowColumn(a.Cell)
	targetRow, targetColumn := b.RowColumn(b.Target())
	south, east := scale.Count(targetRow-row, 4), scale.Count(targetColumn-column, 4)
	along := [...]float32{0 - south, east, south, 0 - east}
	across := [...]float32{scale.Abs(east), scale.Abs(south)}
	start := *about // an array that cannot overlap the rows is moved without a call
	for exits := b.Exits(a.Cell); exits != 0; exits &= exits - 1 {
		i := (exits.First() - game.North) & 3
		r, cell := (*cellRow)(rows[int(i)*cellWidth:]), b.Next(a.Cell, game.North+i)
		*(*aboutAgent)(r[:]) = start
		turn, sight := &turns[i], &sightFloats[seen[i]]
		r[cellAhead], r[cellBehind], r[cellSide] = turn[0], turn[1], turn[2]
		if v.paths {
			r[cellNearer], r[cellRun] = sight[0], sight[1]
		}
		r[cellClear], r[cellAlong], r[cellAcross] = sight[2], along[i], across[i%2]
		r[cellOccupied], r[cellCompany] = scale.Flag(v.known.Occupied(cell)), shareOfFour[v.known.Crowded(cell)%exitSets]
	}
}

func (v *controller) describeFarCell(row int, r *cellRow) {
	cell := v.cache.cells[row]
	r[cellOccupied], r[cellCompany] = scale.Flag(v.known.Occupied(cell)), shareOfFour[v.known.Crowded(cell)%exitSets]
	r[cellFar] = float32(row-nearRows+1) / float32(shortlistRows-nearRows)
	for colour := range game.Colours {
		r[cellLevels+colour] = scale.Level(v.known.Level(game.Colour(colour), cell))
	}
}

// turnFloats holds cellAhead, cellBehind and cellSide for each heading and direction.
var turnFloats = func() (table [1 + game.West][len(game.Directions)][cellNearer - cellAhead]float32) {
	for _, heading := range game.Directions {
		for i, m := range game.Directions {
			side := scale.Flag(m == heading.Right()) - scale.Flag(m == heading.Left())
			table[heading][i] = [...]float32{scale.Flag(m == heading), scale.Flag(m == heading.Back()), side}
		}
	}
	return table
}()

// shareOfFour holds the share of the directions that each set has.
var shareOfFour = func() (table [exitSets]float32) {
	for exits := range game.Exits(exitSets) {
		table[exits] = float32(exits.Count()) / 4
	}
	return table
}()

func abs(n int) int { return max(n, -n) }

func sign(yes bool) float32 { return 2*scale.Flag(yes) - 1 }
