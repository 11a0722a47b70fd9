package chemotaxis

import (
	"slices"

	game "hamelin/envs/chemotaxis"
)

// style is a way of walking that needs no chemicals. Each has a mirror image.
type style uint8

const (
	// hugging goes straight until it meets a wall, then keeps that at its hand.
	hugging style = iota
	// cruising goes straight, and turns to its hand at a wall.
	cruising
	// weaving goes diagonally: it turns to its hand where it can, and changes hands.
	weaving
	// holding keeps a bearing, and hugs what is in the way until it has it again.
	holding
	// climbing is the style of chains. Where there is no slope it cruises.
	climbing
	// homing is the style of ramps, in which an agent heeds nothing but the slope of blue.
	homing
)

const (
	// maxTurns is the most that a holding agent counts.
	maxTurns = 3
	// An agent that never had a cue loses patience by chance, and at last explores.
	fullPatience = 16
)

// gait is what an expert agent remembers, apart from its heading.
type gait struct {
	style       style
	rightHanded bool
	// contact says that a hugging agent has just had the wall at its hand.
	contact bool
	// turns counts a holding agent's quarter turns away from its bearing.
	turns int8
	// colour is the one that a climbing agent is on.
	colour game.Colour
	// patience is zero once the agent has had a cue, or explores.
	patience  uint8
	exploring bool
}

// gaits numbers the gaits. Climbing blue comes first, so that the bytes 1 to 4
// mean what they mean to the greedy agent. Those that routes can use come next.
var gaits, routeGaits = func() (all []gait, onRoutes int) {
	all = []gait{{style: climbing, colour: game.Blue}, {style: climbing, colour: game.Green}, {style: climbing, colour: game.Red}}
	for _, right := range []bool{false, true} {
		for s := hugging; s < climbing; s++ {
			all = append(all, gait{style: s, rightHanded: right})
		}
		all = append(all, gait{rightHanded: right, contact: true})
		for turns := range int8(maxTurns) {
			all = append(all, gait{style: holding, rightHanded: right, turns: turns + 1})
		}
	}
	onRoutes = len(all) + 2
	for patience := uint8(fullPatience); patience > 0; patience-- {
		all = append(all, gait{patience: patience}, gait{patience: patience, contact: true})
	}
	for _, right := range []bool{false, true} {
		all = append(all, gait{exploring: true, rightHanded: right}, gait{exploring: true, rightHanded: right, contact: true})
	}
	return append(all, gait{style: homing}), onRoutes
}()

// mind is an expert agent's byte: a gait and a heading, or newborn.
type mind uint8

const newborn mind = 0

func mindOf(g gait, heading game.Move) mind { return mind(4*slices.Index(gaits, g)) + mind(heading) }

func (m mind) gait() *gait { return &gaits[(max(m, 1)-1)/4] }

func (m mind) heading() game.Move { return game.Move(m-1)&3 + game.North }

func (m mind) facing(heading game.Move) mind { return (m-1)&^3 + mind(heading) }

func (g gait) sides(heading game.Move) (hand, other game.Move) {
	if g.rightHanded {
		return heading.Right(), heading.Left()
	}
	return heading.Left(), heading.Right()
}

// walk takes one step in a gait.
func (g gait) walk(heading game.Move, exits game.Exits) (gait, game.Move) {
	hand, other := g.sides(heading)
	first := func(moves ...game.Move) game.Move {
		if i := slices.IndexFunc(moves, exits.Has); i >= 0 {
			return moves[i]
		}
		return heading.Back()
	}
	move := first(heading, hand, other)
	switch g.style {
	case hugging:
		if g.contact && exits.Has(hand) {
			g.contact, move = false, hand
		} else {
			move = first(heading, other, hand)
			g.contact = move != heading || !exits.Has(hand)
		}
	case weaving:
		move = first(hand, heading, other)
		g.rightHanded = g.rightHanded != (move == hand)
	case holding:
		if move = first(hand, heading, other); g.turns == 0 {
			if move = first(heading, other, hand); move == hand {
				break
			}
		}
		var away [5]int8
		away[hand], away[other], away[heading.Back()] = -1, 1, 2
		if g.turns += away[move]; g.turns > maxTurns {
			g = gait{style: hugging, rightHanded: g.rightHanded, contact: true}
		}
	}
	return g, move
}

// obey reads a signpost. Red means "take the next opening to the left, and follow
// the left wall", and green the mirror of that. An agent that already follows that
// wall leaves it: straight on at a corner, and otherwise diagonally. Blue goes
// round the styles of the open floor.
func (g gait) obey(colour game.Colour, heading game.Move, exits game.Exits) gait {
	right := colour == game.Green
	hand, _ := g.sides(heading)
	switch {
	case colour == game.Blue:
		next := [homing + 1]style{hugging: cruising, cruising: weaving, weaving: holding, holding: cruising}
		return gait{style: next[g.style], rightHanded: g.rightHanded}
	case g.style != hugging || g.rightHanded != right:
		return gait{style: hugging, rightHanded: right, contact: true}
	case exits.Has(hand):
		return gait{style: cruising, rightHanded: right}
	}
	return gait{style: weaving, rightHanded: !right}
}

// transitions holds all that a mind can become, so that a step is a look-up.
type transitions struct {
	walked [16]mind
	obeyed [len(game.Colours)][16]mind
	// tired has lost one unit of patience, and adrift its contact with the wall.
	tired, adrift mind
}

var becomes = tabulate()

func tabulate() (table [256]transitions) {
	for _, g := range gaits {
		for _, heading := range game.Directions {
			t := &table[mindOf(g, heading)]
			for i := range t.walked {
				exits := game.Exits(i << game.North)
				t.walked[i] = mindOf(g.walk(heading, exits))
				for _, colour := range game.Colours {
					t.obeyed[colour][i] = mindOf(g.obey(colour, heading, exits).walk(heading, exits))
				}
			}
			tired, adrift := g, g
			if g.patience > 0 {
				tired.patience--
				tired.exploring = tired.patience == 0
			}
			adrift.contact = false
			t.tired, t.adrift = mindOf(tired, heading), mindOf(adrift, heading)
		}
	}
	return table
}

// walk returns the mind after a step, whose heading is that step.
func (m mind) walk(exits game.Exits) mind { return becomes[m].walked[exits>>game.North&15] }

// obey returns the mind after a step from a signpost.
func (m mind) obey(colour game.Colour, exits game.Exits) mind {
	return becomes[m].obeyed[colour][exits>>game.North&15]
}
