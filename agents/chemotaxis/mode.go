package chemotaxis

import (
	"slices"

	game "hamelin/envs/chemotaxis"
)

// style is a way of walking. An agent's hand is the side that it prefers, left or right.
type style uint8

const (
	// wallFollowing goes straight until it meets a wall, then follows it.
	wallFollowing style = iota
	// straight goes straight, and turns to its hand at a wall.
	straight
	// zigzag goes diagonally: it turns to its hand where it can, and changes hands.
	zigzag
	// bearing keeps a bearing, and follows what is in the way until it has it again,
	// as in Pledge's maze algorithm.
	bearing
	// climbing is the style of chains. Where there is no slope it goes straight.
	climbing
	// onRamp is the style of ramps, in which an agent heeds nothing but the slope of blue.
	onRamp
)

const (
	// maxTurns is the most that an agent with a bearing counts.
	maxTurns = 3
	// An agent that never had a cue has a time to live, which falls by chance. At 0 it explores.
	fullTTL = 16
)

// mode is what an expert agent remembers, apart from its heading.
type mode struct {
	style       style
	rightHanded bool
	// contact says that a wall follower has just had the wall at its hand.
	contact bool
	// turns counts the quarter turns away from a bearing.
	turns int8
	// colour is the one that a climbing agent is on.
	colour game.Colour
	// ttl, the time to live, is zero once the agent has had a cue, or explores.
	ttl       uint8
	exploring bool
}

// modes lists the modes in the order of their bytes. Climbing blue comes first, so that the
// bytes 1 to 4 mean what they mean to the greedy agent. A route uses only the first routeModes.
var modes, routeModes = func() (all []mode, onRoutes int) {
	all = []mode{{style: climbing, colour: game.Blue}, {style: climbing, colour: game.Green}, {style: climbing, colour: game.Red}}
	for _, right := range []bool{false, true} {
		for s := wallFollowing; s < climbing; s++ {
			all = append(all, mode{style: s, rightHanded: right})
		}
		all = append(all, mode{rightHanded: right, contact: true})
		for turns := range int8(maxTurns) {
			all = append(all, mode{style: bearing, rightHanded: right, turns: turns + 1})
		}
	}
	onRoutes = len(all) + 2 // with the two at fullTTL, in which an uncued agent starts
	for ttl := uint8(fullTTL); ttl > 0; ttl-- {
		all = append(all, mode{ttl: ttl}, mode{ttl: ttl, contact: true})
	}
	for _, right := range []bool{false, true} {
		all = append(all, mode{exploring: true, rightHanded: right}, mode{exploring: true, rightHanded: right, contact: true})
	}
	return append(all, mode{style: onRamp}), onRoutes
}()

// state is an expert agent's byte: a mode and a heading, or newborn.
type state uint8

const newborn state = 0

func stateOf(m mode, heading game.Move) state {
	return state(4*slices.Index(modes, m)) + state(heading)
}

func (s state) mode() *mode { return &modes[(max(s, 1)-1)/4] }

func (s state) heading() game.Move { return game.Move(s-1)&3 + game.North }

func (s state) facing(heading game.Move) state { return (s-1)&^3 + state(heading) }

func (m mode) sides(heading game.Move) (hand, other game.Move) {
	if m.rightHanded {
		return heading.Right(), heading.Left()
	}
	return heading.Left(), heading.Right()
}

// walk takes one step in a mode.
func (m mode) walk(heading game.Move, exits game.Exits) (mode, game.Move) {
	hand, other := m.sides(heading)
	first := func(moves ...game.Move) game.Move {
		if i := slices.IndexFunc(moves, exits.Has); i >= 0 {
			return moves[i]
		}
		return heading.Back()
	}
	move := first(heading, hand, other)
	switch m.style {
	case wallFollowing:
		if m.contact && exits.Has(hand) {
			m.contact, move = false, hand
		} else {
			move = first(heading, other, hand)
			m.contact = move != heading || !exits.Has(hand)
		}
	case zigzag:
		move = first(hand, heading, other)
		m.rightHanded = m.rightHanded != (move == hand)
	case bearing:
		move = first(hand, heading, other)
		if m.turns == 0 {
			move = first(heading, other, hand)
			if move == hand {
				break
			}
		}
		var away [5]int8
		away[hand], away[other], away[heading.Back()] = -1, 1, 2
		m.turns += away[move]
		if m.turns > maxTurns {
			m = mode{style: wallFollowing, rightHanded: m.rightHanded, contact: true}
		}
	}
	return m, move
}

// obey reads a signpost. Red means "take the next opening to the left, and follow
// the left wall", and green the mirror of that. An agent that already follows that
// wall leaves it: straight on at a corner, and otherwise diagonally. Blue goes
// round the styles of the open floor.
func (m mode) obey(colour game.Colour, heading game.Move, exits game.Exits) mode {
	right := colour == game.Green
	hand, _ := m.sides(heading)
	switch {
	case colour == game.Blue:
		next := [onRamp + 1]style{wallFollowing: straight, straight: zigzag, zigzag: bearing, bearing: straight}
		return mode{style: next[m.style], rightHanded: m.rightHanded}
	case m.style != wallFollowing || m.rightHanded != right:
		return mode{style: wallFollowing, rightHanded: right, contact: true}
	case exits.Has(hand):
		return mode{style: straight, rightHanded: right}
	}
	return mode{style: zigzag, rightHanded: !right}
}

// transitions holds all that a state can become, so that a step is a look-up.
type transitions struct {
	walked [16]state
	obeyed [len(game.Colours)][16]state
	// aged has one less time to live, and detached has lost its contact with the wall.
	aged, detached state
}

var transitionsOf = tabulate()

func tabulate() (table [256]transitions) {
	for _, m := range modes {
		for _, heading := range game.Directions {
			t := &table[stateOf(m, heading)]
			for i := range t.walked {
				exits := game.Exits(i << game.North)
				t.walked[i] = stateOf(m.walk(heading, exits))
				for _, colour := range game.Colours {
					t.obeyed[colour][i] = stateOf(m.obey(colour, heading, exits).walk(heading, exits))
				}
			}
			aged, detached := m, m
			if m.ttl > 0 {
				aged.ttl--
				aged.exploring = aged.ttl == 0
			}
			detached.contact = false
			t.aged, t.detached = stateOf(aged, heading), stateOf(detached, heading)
		}
	}
	return table
}

// walk returns the state after a step, whose heading is that step.
func (s state) walk(exits game.Exits) state { return transitionsOf[s].walked[exits>>game.North&15] }

// obey returns the state after a step from a signpost.
func (s state) obey(colour game.Colour, exits game.Exits) state {
	return transitionsOf[s].obeyed[colour][exits>>game.North&15]
}
