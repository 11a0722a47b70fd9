package chemotaxis

import game "hamelin/envs/chemotaxis"

// margin keeps rounding from breaking a tie between two concentrations.
const margin = 1 + 1e-9

// unlucky is a random number on which no chance comes up.
const unlucky = -1

// uncued is the mind of a newborn that senses nothing, and explorer the first of
// the explorers' minds.
var (
	uncued   = mindOf(gait{patience: fullPatience}, game.North)
	explorer = mindOf(gait{exploring: true}, game.North)
	lastMind = mind(4 * len(gaits))
)

func expertInstinct(s *game.Sense) (game.Move, byte) {
	next := think(s, mind(s.Memory))
	return next.heading(), byte(next)
}

// think is the expert agent. It returns the next mind, whose heading is the move.
func think(s *game.Sense, m mind) mind {
	if m == newborn || m > lastMind {
		return wake(s)
	}
	if next, ok := nudge(s, m.heading()); ok {
		return next
	}
	g := m.gait()
	if g.style == climbing {
		return climb(s, g.colour, m.heading())
	}
	if !g.exploring {
		for colour := range s.Levels {
			if isPeak(&s.Levels[colour], s.Exits) && (g.patience == 0 || game.Colour(colour) != game.Blue) {
				return becomes[m].obeyed[colour].walk(s.Exits)
			}
		}
	}
	if g.exploring || g.patience > 0 {
		return wander(s, m)
	}
	return m.walk(s.Exits)
}

// nudge finds a fresh drop next to the agent. One colour behind it is meant for
// those that follow; it takes two to call it back.
func nudge(s *game.Sense, heading game.Move) (next mind, ok bool) {
	for _, way := range game.Directions {
		fresh := way != heading.Back()
		for colour := range s.Levels {
			if s.Levels[colour][way] != 1 {
				continue
			}
			if fresh {
				return climber(game.Colour(colour), way), true
			}
			fresh = true
		}
	}
	return newborn, false
}

// wake picks a newborn's language by the colour that varies most around it. Blue
// starts a chain. Red or green dropped close by says which way to face and which
// hand to use.
func wake(s *game.Sense) mind {
	const young, sharp = 0.04, 0.0015
	colour, way, contrast, falling := game.Blue, game.Stay, 0.0, false
	for c := range s.Levels {
		levels, highest := &s.Levels[c], game.Stay
		low, high := levels[game.Stay], levels[game.Stay]
		for _, m := range game.Directions {
			if s.Exits.Has(m) {
				low, high = min(low, levels[m]), max(high, levels[m])
				if highest == game.Stay || levels[m] > levels[highest]*margin {
					highest = m
				}
			}
		}
		if high-low > contrast*margin {
			colour, way, contrast = game.Colour(c), highest, high-low
			falling = low > 0 && curvature(levels, s.Exits) < -sharp*levels[game.Stay]
		}
	}
	switch {
	case way != game.Stay && colour == game.Blue:
		return climber(colour, way)
	case falling || contrast > young:
		return setOff(colour, way)
	}
	return uncued.walk(s.Exits)
}

var huggers = [...]mind{game.Red: mindOf(gait{}, game.North), game.Green: mindOf(gait{rightHanded: true}, game.North)}

// setOff is a newborn's mind after red or green has sent it one way.
func setOff(colour game.Colour, way game.Move) mind { return huggers[colour].facing(way) }

func climber(colour game.Colour, heading game.Move) mind {
	return 4*mind(game.Blue-colour) + mind(heading)
}

// following is the next colour of a chain: blue, green, red, blue.
func following(c game.Colour) game.Colour { return (c + 2) % 3 }

// climb goes up one colour, and takes up the next as soon as that agrees with it
// or it has run out.
func climb(s *game.Sense, colour game.Colour, heading game.Move) mind {
	current, next := &s.Levels[colour], following(colour)
	up := ascent(current, heading)
	if onward := ascent(&s.Levels[next], heading); onward != game.Stay && (up == game.Stay || current[onward] > current[game.Stay]*margin) {
		return climber(next, onward)
	}
	if up != game.Stay {
		return climber(colour, up)
	}
	return climber(colour, heading).walk(s.Exits)
}

// ascent is the way to the highest neighbour above the agent, unless that is behind it.
func ascent(levels *[5]float64, heading game.Move) game.Move {
	best := game.Stay
	for _, m := range [...]game.Move{heading, heading.Right(), heading.Left()} {
		if levels[m] > levels[best]*margin {
			best = m
		}
	}
	if levels[heading.Back()] > levels[best]*margin {
		return game.Stay
	}
	return best
}

// curvature is positive where the level is about to rise, and negative near a source.
func curvature(levels *[5]float64, exits game.Exits) float64 {
	return levels[game.North] + levels[game.East] + levels[game.South] + levels[game.West] - float64(float64(exits.Count())*levels[game.Stay])
}

// isPeak reports whether the agent stands on a signpost: a fresh drop, or the top
// of an old one. A field that has levelled out has none.
func isPeak(levels *[5]float64, exits game.Exits) bool {
	const prominence = 1.0002
	here, stands := levels[game.Stay], false
	if here == 0 {
		return false
	}
	for _, m := range game.Directions {
		if levels[m] > here*margin {
			return false
		}
		stands = stands || exits.Has(m) && here > levels[m]*prominence
	}
	return stands
}

// Chances on each step, in 1024ths. They are higher in a straight corridor, where
// agents that meet head-on would otherwise push against each other for ever.
var (
	tiring    = [2]uint32{24, 24}
	redrawing = [2]uint32{16, 64}
)

// wander moves an agent that has no orders. Blue draws it, so that a drop on the
// target is a beacon.
func wander(s *game.Sense, m mind) mind {
	const northSouth, eastWest = 1<<game.North | 1<<game.South, 1<<game.East | 1<<game.West
	chance, bits, corridor := uint32(s.Random)&1023, uint32(s.Random)>>10, 0
	if s.Exits == northSouth || s.Exits == eastWest {
		corridor = 1
	}
	if m < explorer && chance < tiring[corridor] {
		m = becomes[m].tired
	} else if m >= explorer && chance < redrawing[corridor] {
		return (explorer + mind(bits&0b1011)).walk(s.Exits)
	}
	blue, back := &s.Levels[game.Blue], m.heading().Back()
	if up := ascent(blue, m.heading()); up != game.Stay {
		return becomes[m].adrift.facing(up)
	}
	// Where blue is still rising, its source is far enough off to turn back for.
	if blue[back] > blue[game.Stay]*margin && curvature(blue, s.Exits) > 0 {
		return becomes[m].adrift.facing(back)
	}
	return m.walk(s.Exits)
}
