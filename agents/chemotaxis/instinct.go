package chemotaxis

import game "hamelin/envs/chemotaxis"

// margin keeps rounding from breaking a tie between two concentrations.
const margin = 1 + 1e-9

// unlucky is a random number on which no chance comes up.
const unlucky = -1

// explorerBits picks an explorer's heading and hand.
const explorerBits = 0b1011

// uncued is the mind of a newborn that senses nothing, and explorer the first of
// the explorers' minds.
var (
	uncued    = mindOf(gait{patience: fullPatience}, game.North)
	explorer  = mindOf(gait{exploring: true}, game.North)
	ascending = mindOf(gait{style: homing}, game.North)
	lastMind  = mind(4 * len(gaits))
)

func expertInstinct(s *game.Sense) (game.Move, byte) {
	next := think(s, mind(s.Memory))
	return next.heading(), byte(next)
}

// think is the expert agent. It returns the next mind, whose heading is the move.
func think(s *game.Sense, m mind) mind {
	if m == newborn || m > lastMind {
		if sensesRampFlag(s) {
			return ascend(s)
		}
		return wake(s)
	}
	if m >= ascending {
		return ascend(s)
	}
	next := proceed(s, m)
	if nudged, ok := nudge(s, m.heading()); ok && m.heeds(nudged, next) {
		return nudged
	}
	return next
}

func (m mind) heeds(nudged, next mind) bool {
	g, blue, onItsWay := m.gait(), nudged.gait().colour == game.Blue, nudged.heading() == next.heading()
	switch {
	case g.style == climbing || g.exploring:
		return true
	case g.patience > 0:
		return blue || !onItsWay
	}
	return blue && !onItsWay
}

func proceed(s *game.Sense, m mind) mind {
	g := m.gait()
	if g.style == climbing {
		return climb(s, g.colour, m.heading())
	}
	if !g.exploring {
		for colour := range s.Levels {
			if isPeak(&s.Levels[colour], s.Exits) && (g.patience == 0 || game.Colour(colour) != game.Blue) {
				return m.obey(game.Colour(colour), s.Exits)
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
	sum := func(l *[5]float64) float64 { return l[game.North] + l[game.East] + (l[game.South] + l[game.West]) }
	if sum(&s.Levels[game.Red])+sum(&s.Levels[game.Green])+sum(&s.Levels[game.Blue]) < 1 {
		return newborn, false
	}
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
	if current[game.Stay] == 1 {
		// The drop under its feet hides the slope that it was on.
		around := *current
		around[game.Stay], around[heading.Back()] = 0, 0
		if up = ascent(&around, heading); up != game.Stay {
			return climber(colour, up)
		}
	}
	return climber(colour, heading).walk(s.Exits)
}

// ascent is the way to the highest neighbour above the agent. There is none if the
// highest lies behind, unless that is a fresh drop for another agent, or the level
// rises straight ahead too.
func ascent(levels *[5]float64, heading game.Move) game.Move {
	best := game.Stay
	for _, m := range [...]game.Move{heading, heading.Right(), heading.Left()} {
		if levels[m] > levels[best]*margin {
			best = m
		}
	}
	if back := levels[heading.Back()]; back > levels[best]*margin && back < 1 && levels[heading] <= levels[game.Stay]*margin {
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
	here := levels[game.Stay]
	if here == 0 {
		return false
	}
	low, high := here, 0.0
	for _, m := range game.Directions {
		if levels[m] > here*margin {
			return false
		}
		if exits.Has(m) {
			low, high = min(low, levels[m]), max(high, levels[m])
		}
	}
	// A drop one turn old is a plateau of five cells, and its rim is no signpost.
	rim := here-low > 0.17*(1-low) && here-high < 0.4*(here-low)
	return here > low*prominence && !rim
}

// wander moves an agent that has no orders. Blue draws it, so that a drop on the
// target is a beacon, and green beyond the blue makes that a chain.
func wander(s *game.Sense, m mind) mind {
	// The chances on each step, in 1024ths, to lose patience and to pick a new way.
	const tiring, redrawing = 24, 160
	if chance := s.Random & 1023; m < explorer && chance < tiring {
		m = becomes[m].tired
	} else if m >= explorer && chance < redrawing {
		return (explorer + mind(s.Random>>10)&explorerBits).walk(s.Exits)
	}
	blue, back := &s.Levels[game.Blue], m.heading().Back()
	if *blue == [5]float64{} {
		return m.walk(s.Exits)
	}
	switch next := climb(s, game.Blue, m.heading()); {
	case next.gait().colour != game.Blue && m < explorer:
		return next
	case blue[next.heading()] > blue[game.Stay]*margin && blue[next.heading()]*margin >= blue[back]:
		return becomes[m].adrift.facing(next.heading())
	case blue[back] > blue[game.Stay]*margin && curvature(blue, s.Exits) > 0:
		// Where blue is still rising, its source is far enough off to turn back for.
		return becomes[m].adrift.facing(back)
	}
	return m.walk(s.Exits)
}
