package chemotaxis

import game "hamelin/envs/chemotaxis"

// reading sums up one colour around a newborn.
type reading struct {
	colour game.Colour
	// levels has the agent's own level in place of each wall.
	levels [5]float64
	// way leads to the highest neighbour.
	way       game.Move
	low, high float64
}

func readingOf(s *game.Sense, colour game.Colour) reading {
	here := s.Levels[colour][game.Stay]
	r := reading{colour: colour, levels: s.Levels[colour], low: here, high: here}
	for _, m := range game.Directions {
		if !s.Exits.Has(m) {
			r.levels[m] = here
		} else if r.way == game.Stay || r.levels[m] > r.levels[r.way]*margin {
			r.way = m
		}
		r.low, r.high = min(r.low, r.levels[m]), max(r.high, r.levels[m])
	}
	return r
}

func (r *reading) contrast() float64 { return r.high - r.low }

// initialState is a newborn's first step. It heeds the colour that varies most around it,
// if that was dropped close by: blue starts a chain, and red or green a mode.
func initialState(s *game.Sense) state {
	// A drop is close if it is young and steep, or old and curves like a hilltop.
	const steep, domed = 0.04, 0.0015
	// A beacon on the target stays below this level at the start.
	const faint = 0.015
	strongest := readingOf(s, game.Blue)
	for _, colour := range [...]game.Colour{game.Green, game.Red} {
		if r := readingOf(s, colour); r.contrast() > strongest.contrast()*margin {
			strongest = r
		}
	}
	levels := &s.Levels[strongest.colour]
	near := strongest.contrast() > steep || strongest.low > 0 && curvature(levels, s.Exits) < -domed*levels[game.Stay]
	switch {
	case strongest.colour == game.Blue && (near || strongest.low > faint):
		return climber(game.Blue, strongest.way)
	case near:
		return startingState(strongest.colour, strongest.style(), strongest.way)
	case strongest.colour == game.Blue && strongest.contrast() > 0:
		return uncued.facing(strongest.way)
	}
	return uncued.walk(s.Exits)
}

// style reads the mode from where the drop lies: dead ahead, towards the colour's
// hand, or away from it.
func (r *reading) style() style {
	const aside = 0.3
	lean := (r.levels[r.way.Left()] - r.levels[r.way.Right()]) / r.contrast()
	if r.colour == game.Green {
		lean = -lean
	}
	switch {
	case lean > aside:
		return bearing
	case lean < -aside:
		return wallFollowing
	}
	return straight
}

// startingState is a newborn's state after red or green has sent it one way.
func startingState(colour game.Colour, s style, way game.Move) state {
	return stateOf(mode{style: s, rightHanded: colour == game.Green}, way)
}
