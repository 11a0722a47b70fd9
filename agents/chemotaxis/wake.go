package chemotaxis

import game "hamelin/envs/chemotaxis"

// scent sums up one colour around a newborn.
type scent struct {
	colour game.Colour
	// levels has the agent's own level in place of each wall.
	levels [5]float64
	// way leads to the highest neighbour.
	way       game.Move
	low, high float64
}

func scentOf(s *game.Sense, colour game.Colour) scent {
	here := s.Levels[colour][game.Stay]
	c := scent{colour: colour, levels: s.Levels[colour], low: here, high: here}
	for _, m := range game.Directions {
		if !s.Exits.Has(m) {
			c.levels[m] = here
		} else if c.way == game.Stay || c.levels[m] > c.levels[c.way]*margin {
			c.way = m
		}
		c.low, c.high = min(c.low, c.levels[m]), max(c.high, c.levels[m])
	}
	return c
}

func (c *scent) contrast() float64 { return c.high - c.low }

// wake is a newborn's first step. It heeds the colour that varies most around it,
// if that was dropped close by: blue starts a chain, and red or green a gait.
func wake(s *game.Sense) mind {
	// A drop is close if it is young and steep, or old and curves like a hilltop.
	const steep, domed = 0.04, 0.0015
	// A beacon on the target stays below this level at the start.
	const faint = 0.015
	strongest := scentOf(s, game.Blue)
	for _, colour := range [...]game.Colour{game.Green, game.Red} {
		if c := scentOf(s, colour); c.contrast() > strongest.contrast()*margin {
			strongest = c
		}
	}
	levels := &s.Levels[strongest.colour]
	near := strongest.contrast() > steep || strongest.low > 0 && curvature(levels, s.Exits) < -domed*levels[game.Stay]
	switch {
	case strongest.colour == game.Blue && (near || strongest.low > faint):
		return climber(game.Blue, strongest.way)
	case near:
		return setOff(strongest.colour, strongest.style(), strongest.way)
	case strongest.colour == game.Blue && strongest.contrast() > 0:
		return uncued.facing(strongest.way)
	}
	return uncued.walk(s.Exits)
}

// style reads the gait from where the drop lies: dead ahead, towards the colour's
// hand, or away from it.
func (c *scent) style() style {
	const aside = 0.3
	lean := (c.levels[c.way.Left()] - c.levels[c.way.Right()]) / c.contrast()
	if c.colour == game.Green {
		lean = -lean
	}
	switch {
	case lean > aside:
		return holding
	case lean < -aside:
		return hugging
	}
	return cruising
}

// setOff is a newborn's mind after red or green has sent it one way.
func setOff(colour game.Colour, s style, way game.Move) mind {
	return mindOf(gait{style: s, rightHanded: colour == game.Green}, way)
}
